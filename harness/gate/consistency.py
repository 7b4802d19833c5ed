"""Whether a record's statuses and verdict follow from its own numbers and its own case."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import product

from harness.case.units import parse_quantity
from harness.core.judge import judge
from harness.gate.snapshot import subject
from harness.record.schema import Record
from harness.record.standing import settled


def contradictions(record: Record) -> list[str]:
    found: list[str] = []
    for look in (_requirements, _models, _results, _completeness, _deviations, _standing):
        try:
            found.extend(look(record))
        except (LookupError, TypeError, ValueError, AttributeError):
            # The case is held as plain values and dates as text, so they can be anything.
            found.append("Its case, dates or requirements are incomplete or malformed.")
    return list(dict.fromkeys(found))


def _requirements(record: Record) -> Iterator[str]:
    stated = {each["id"]: each for each in record.case["requirements"]}
    if list(stated) != [each.id for each in record.requirements]:
        yield "Its requirements are not those of its case."
        return
    for entry in record.requirements:
        given = stated[entry.id]
        if not _is(entry.limit, given.get(entry.bound), entry.unit):
            yield f"{entry.id}: the limit is not the one in its case."
        keys = ("check", "scenarios", "approved_by")
        if any(given.get(key) != getattr(entry, key) for key in keys):
            yield f"{entry.id}: the check, scenarios or approver are not those in its case."


def _models(record: Record) -> Iterator[str]:
    scenarios = [each.scenario for each in record.references]
    if record.id != record.case["id"] or record.marking != record.case.get("marking"):
        yield "Its id or marking is not that of its case."
    listed = [each["name"] for each in record.case.get("scenarios", ())]
    if listed and scenarios != [*listed, *["envelope"] * ("envelope" in record.case)]:
        yield "Its scenarios are not those of its case."
    due = [
        (model["name"], scenario, model["role"] == "candidate")
        for scenario, model in product(scenarios, record.case["surrogates"])
        if scenario in model.get("scenarios", scenarios)
    ]
    if sorted(due) != sorted((each.surrogate, each.scenario, each.gated) for each in record.assessments):
        yield "Its models or their roles are not those of its case."


def _results(record: Record) -> Iterator[str]:
    demands = {each.id: (each.check, each.bound, each.limit, each.unit) for each in record.requirements}
    gated = {(each.surrogate, each.scenario): each.gated for each in record.assessments}
    for result in record.results:
        if demands.get(result.requirement) != (result.check, result.bound, result.limit, result.unit):
            yield f"{subject(result)}: the check or limit is not that of the requirement."
        if gated.get((result.surrogate, result.scenario)) != result.gated:
            yield f"{subject(result)}: whether it is gated does not follow from the model's role."
        status, _ = judge(result.value, result.bound, result.limit, result.floor)
        if status != result.status:
            yield f"{subject(result)}: the status is {result.status}, but its numbers give {status}."
        if result.counterexample and result.status != "fail":
            yield f"{subject(result)}: it has a counterexample, but has not failed."


def _completeness(record: Record) -> Iterator[str]:
    given: dict[tuple[str, str, str], list[str]] = {}
    for result in record.results:
        given.setdefault((result.requirement, result.surrogate, result.scenario), []).append(result.field)
    for entry, model in product(record.requirements, record.assessments):
        if entry.scenarios is None or model.scenario in entry.scenarios:
            fields = given.pop((entry.id, model.surrogate, model.scenario), [])
            if not fields or Counter(fields) != Counter(entry.fields or set(fields)):
                yield f"{entry.id}, {model.surrogate} on {model.scenario}: a result is missing or repeated."
    for requirement, surrogate, scenario in given:
        yield f"{requirement}, {surrogate} on {scenario}: nothing calls for this result."


def _deviations(record: Record) -> Iterator[str]:
    stated, units = record.case.get("deviations", []), {each.id: each.unit for each in record.requirements}
    if len(stated) != len(record.deviations) or not all(
        all(given.get(key) == value for key, value in entry if key not in ("state", "worst_accepted"))
        and _is(entry.worst_accepted, given["worst_accepted"], units[entry.requirement])
        for given, entry in zip(stated, record.deviations, strict=True)
    ):
        yield "Its deviations are not those of its case."


def _standing(record: Record) -> Iterator[str]:
    due = settled(record)
    if (due.deviations, due.results) != (record.deviations, record.results):
        yield "What its deviations accept does not follow from its results and its date."
    if due.verdict != record.verdict:
        yield f"The verdict is {record.verdict}, but its results give {due.verdict}."


def _is(value: float, typed: str | None, unit: str) -> bool:
    """Another release of pint may round a conversion differently."""
    return typed is not None and math.isclose(
        value, parse_quantity(typed, unit, difference=True), rel_tol=1e-12
    )
