"""Results that are worse than they were, by more than the baseline allows."""

from collections.abc import Iterator

from harness.gate.snapshot import Demand, Outcome, Snapshot, subject
from harness.record.schema import Allowance, Finding
from harness.report.wording import amount, number

# From best to worst, so that a failure cannot hide by ceasing to be evaluated.
STATUSES = {"pass": "met", "fail": "not met", "error": "not evaluated"}


def regressions(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    before, order = {each.key: each for each in old.results}, list(STATUSES)
    for now in new.results:
        then = before.get(now.key)
        if order.index(now.status) > order.index(then.status if then else "pass"):
            text = f"It is {STATUSES[now.status]}, and was {STATUSES[then.status] if then else 'not judged'}."
            yield Finding(kind="regression", subject=subject(now), text=text)
        elif then and _measure_alike(demand := old.requirements[now.requirement], new, now):
            timed = then.yardsticks is not None
            if words := _slower(then, now, demand.allowance) if timed else _worse(then, now, demand):
                yield Finding(kind="regression", subject=subject(now), text=words)


def _measure_alike(demand: Demand, new: Snapshot, now: Outcome) -> bool:
    """If they do not, that is reported as a weakening."""
    today = new.requirements[now.requirement]
    return (demand.check, demand.options) == (today.check, today.options)


def _worse(then: Outcome, now: Outcome, demand: Demand) -> str | None:
    if then.value is None or now.value is None:
        return None
    # Skill and R² are perfect at 1, so their error is the distance from that.
    error, worsening = (
        (then.value, now.value - then.value)
        if demand.bound == "at_most"
        else (1 - then.value, then.value - now.value)
    )
    allowed = max(demand.allowance.relative * abs(error), demand.allowance.floor)
    if worsening <= allowed:
        return None
    was, today = amount(then.value, demand.unit, now.value), amount(now.value, demand.unit, then.value)
    return (
        f"It went from {was} to {today}: worse by {amount(worsening, demand.unit, allowed)}, "
        f"where {amount(allowed, demand.unit, worsening)} is allowed."
    )


def _slower(then: Outcome, now: Outcome, allowance: Allowance) -> str | None:
    if not (then.yardsticks and now.yardsticks and now.undisturbed_s):
        return None
    ratio, allowed = now.yardsticks / then.yardsticks, 1 + allowance.relative
    if ratio <= allowed or now.undisturbed_s * (1 - 1 / ratio) <= allowance.floor:
        return None
    return (
        f"A call went from {number(then.yardsticks)} to {number(now.yardsticks)} yardsticks: "
        f"{number(ratio, allowed)} times as long, where {number(allowed)} is allowed."
    )
