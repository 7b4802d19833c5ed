"""The only place where a status or a verdict is decided."""

import math
from collections.abc import Iterable
from datetime import date
from typing import Literal

from harness.core.types import Bound, DeviationState, Status, Verdict


def within(value: float, bound: Bound, limit: float) -> bool:
    return value <= limit if bound == "at_most" else value >= limit


def judge(
    value: float | None, bound: Bound, limit: float, floor: float | None, unit: str = "1"
) -> tuple[Status, str]:
    """A result's status and the reason for it."""
    if value is None or not math.isfinite(value):
        return "error", "The check gave no finite value."
    if floor is not None and not within(floor, bound, limit):
        unit = "" if unit == "1" else f" {unit}"
        return "error", (
            f"The reference itself reaches only {floor:.3g}{unit}, so a limit of {limit:g}{unit} cannot be "
            "judged. Refine it, narrow any uncertainty that the case states for it, or set a limit that it "
            "can judge."
        )
    if within(value, bound, limit):
        return "pass", ""
    return "fail", f"{value:.4g} is {'above' if bound == 'at_most' else 'below'} the limit of {limit:g}."


def judge_deviation(value: float, bound: Bound, worst: float, expires: date, today: date) -> DeviationState:
    """What a deviation does for a failed value. It holds through its last day."""
    if today > expires:
        return "expired"
    return "applied" if within(value, bound, worst) else "exceeded"


def verdict(gated: Iterable[Status | Literal["accepted"]]) -> Verdict:
    """A case passes only if something was gated, and all of it passed or is accepted by a deviation."""
    statuses = set(gated)
    if "fail" in statuses:
        return "fail"
    if not statuses or "error" in statuses:
        return "incomplete"
    return "pass-with-deviations" if "accepted" in statuses else "pass"
