"""A record against a second run of the same inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.gate.snapshot import subject
from harness.record.schema import Record, Result
from harness.record.standing import settled
from harness.report.wording import amount, deviation

TIMING = "latency"
# Shares of the recorded value and of its limit; the larger counts. For a value that is perfect at 1, both are
# of the distance from 1. Other hardware rounds differently, and training makes other weights of that.
SAME_MODEL, RETRAINED = (0.01, 0.01), (0.2, 0.05)
TOLERANCES = (
    f"Statuses must be equal. A value may differ by {SAME_MODEL[0]:.0%} of itself or {SAME_MODEL[1]:.0%} of "
    f"its limit; for a network that trained to other weights, by {RETRAINED[0]:.0%} or {RETRAINED[1]:.0%}."
).replace("%", " %")


@dataclass
class Reproduction:
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    compared: int = 0
    identical: int = 0


def reproduction(old: Record, new: Record) -> Reproduction:
    found = Reproduction(list(_definitions(old, new)), list(_circumstances(old, new)))
    weights = {(each.surrogate, each.scenario): each.model_sha256 for each in old.assessments}
    retrained = [
        (each.surrogate, each.scenario)
        for each in new.assessments
        if weights.get((each.surrogate, each.scenario)) != each.model_sha256
    ]
    found.notes += [f"{name} on {scenario} trained to other weights." for name, scenario in retrained]
    # Deviations are judged as on the day of the record.
    then, now = (
        {subject(result): result for result in record.results}
        for record in (old, settled(new.model_copy(update={"created": old.created})))
    )
    for name in then | now:
        if name not in then or name not in now:
            found.differences.append(f"{name}: only the {'record' if name in then else 'rerun'} has it.")
            continue
        first, second = then[name], now[name]
        change = f"{name}: {_outcome(first, second)} in the record, {_outcome(second, first)} now"
        if (first.check, first.gated) != (second.check, second.gated):
            found.differences.append(f"{name}: the check or the model's role is not that of the case.")
        elif first.check == TIMING:
            found.notes.append(f"{change}. Timings are not compared.")
        else:
            found.compared += 1
            found.identical += first.value == second.value
            allowed = _tolerance(first, (first.surrogate, first.scenario) in retrained)
            if (first.status, first.deviation) != (second.status, second.deviation):
                found.differences.append(f"{change}.")
            elif abs((first.value or 0) - (second.value or 0)) > allowed:
                found.differences.append(f"{change}; the tolerance is {amount(allowed, first.unit)}.")
    return found


def _tolerance(result: Result, retrained: bool) -> float:
    of_value, of_limit = RETRAINED if retrained else SAME_MODEL
    perfect = 0 if result.bound == "at_most" else 1
    return max(of_value * abs((result.value or 0) - perfect), of_limit * abs(result.limit - perfect))


def _outcome(result: Result, other: Result) -> str:
    accepted = "" if result.deviation is None else ", accepted"
    return f"{amount(result.value, result.unit, other.value)} ({result.status}{accepted})"


def _definitions(old: Record, new: Record) -> Iterator[str]:
    """What the record says of its case must be what the case file says."""
    for key in ("requirements", "deviations"):
        # A later release may write out more defaults.
        then, now = old.case.get(key, []), new.case.get(key, [])
        if len(then) != len(now) or any(b | a != b for a, b in zip(then, now, strict=True)):
            yield f"The record's {key} are not those of the case file."
    if old.omitted != new.omitted:
        yield "The record's omissions are not those of the case file."
    for name, held in new.inputs.items():
        if held not in old.inputs.values():
            yield f"The rerun read {name}, which is not among the record's inputs."


def _circumstances(old: Record, new: Record) -> Iterator[str]:
    for name, now in new.environment.items():
        if (then := old.environment.get(name, "not recorded")) != now:
            yield f"{name} was {then}, and is {now}."
    for before, today in zip(old.deviations, new.deviations, strict=False):
        if today.state == "expired" != before.state:
            yield f"Today: {deviation(today, new)}"
