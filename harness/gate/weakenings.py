"""Ways in which a suite demands less than it did."""

from collections.abc import Iterator

from harness.core.judge import within
from harness.gate.snapshot import Demand, Snapshot, subject
from harness.record.schema import DeviationEntry, Finding
from harness.report.wording import INDEPENDENCE, amount, number

# The points in a window vary a little with the seed.
FEWEST_POINTS = 0.9


def weakenings(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    for look in (_requirements, _references, _candidates, _results, _deviations):
        for about, text in look(old, new):
            yield Finding(kind="weakening", subject=about, text=text)


def _requirements(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    for name, then in old.requirements.items():
        now = new.requirements.get(name)
        if now is None:
            yield name, "The requirement was removed."
        elif (then.check, then.options) != (now.check, now.options):
            yield name, f"It measured {_measure(then)}, and now measures {_measure(now)}."
        elif not within(now.limit, then.bound, then.limit):
            was, today = amount(then.limit, then.unit, now.limit), amount(now.limit, now.unit, then.limit)
            yield name, f"Its limit was loosened from {was} to {today}."
        elif now.allowance.relative > then.allowance.relative or now.allowance.floor > then.allowance.floor:
            yield name, "Its allowance was widened. The baseline's still applies."


def _measure(demand: Demand) -> str:
    options = ", ".join(f"{key}: {value}" for key, value in demand.options.items())
    return f"{demand.check} ({options})" if options else demand.check


def _references(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    for name, then in old.references.items():
        now = new.references.get(name)
        if now is None:
            yield name, "The scenario was removed."
        elif parts := [part for part, held in then.items() if not set(held) & set(now.get(part, ()))]:
            yield name, f"The reference changed in its {', '.join(parts)}."


def _candidates(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    order = list(INDEPENDENCE)
    for name, scenarios in old.independence.items():
        if name not in new.independence:
            yield name, f"The candidate was {'made a comparison' if name in new.comparisons else 'removed'}."
            continue
        for scenario, then in scenarios.items():
            now = new.independence[name].get(scenario, then)
            about = f"{name} on {scenario}"
            if lost := sorted({*new.unscored.get(about, ())} - {*old.unscored.get(about, ())}):
                yield about, f"It is no longer scored on {'; '.join(lost)}."
            if order.index(now) > order.index(then):
                text = f"Its independence was {INDEPENDENCE[then]}, and is now {INDEPENDENCE[now]}."
                yield about, text


def _results(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    today = {each.key: each for each in new.results}
    for then in old.results:
        now = today.get(then.key)
        if now is None:
            # Otherwise its cause has been named.
            kept = then.requirement in new.requirements and then.scenario in new.references
            if kept and then.surrogate in new.independence:
                yield subject(then), "It is no longer judged."
            continue
        for what, was, count, share in (
            ("runs", then.runs, now.runs, 1.0),
            ("points", then.points, now.points, FEWEST_POINTS),
        ):
            if was and count and count < share * was:
                yield subject(then), f"It is scored on {count:,.0f} {what}, and was on {was:,.0f}."
        if now.points and not then.points and then.value is not None:
            yield subject(then), "Its worst point was searched for, and is now taken from samples."
        if then.baseline_mse and now.baseline_mse:
            # Fewer training runs make a poorer rival, which raises the skill of any model.
            growth = now.baseline_mse / then.baseline_mse
            if growth > 1 + old.requirements[then.requirement].allowance.relative:
                yield subject(then), f"What it has to beat has {number(growth)} times the error that it had."


def _deviations(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    def covers(then: DeviationEntry, now: DeviationEntry) -> bool:
        return (
            (then.requirement, then.scenario) == (now.requirement, now.scenario)
            and then.surrogate in (None, now.surrogate)
            and then.field in (None, now.field)
            and within(now.worst_accepted, new.requirements[now.requirement].bound, then.worst_accepted)
            and now.expires <= then.expires
        )

    for now in new.deviations:
        if not any(covers(then, now) for then in old.deviations):
            yield f"{now.requirement} on {now.scenario}", "A deviation was added, widened or extended."
