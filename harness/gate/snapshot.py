"""The little of a record that a later run is compared with."""

from typing import Any

from harness.core.errors import InputError, Mistake
from harness.core.types import Bound, Independence, Status
from harness.record.exhibits import Stored
from harness.record.schema import Allowance, DeviationEntry, Record, Result


class Demand(Stored):
    check: str
    options: dict[str, Any]
    bound: Bound
    limit: float
    unit: str
    allowance: Allowance


class Outcome(Stored):
    requirement: str
    surrogate: str
    scenario: str
    field: str
    status: Status
    value: float | None
    # How many runs or points it was scored on.
    runs: float | None = None
    points: float | None = None
    # For a skill: the error of what the model has to beat.
    baseline_mse: float | None = None
    # For a timing: an undisturbed call, in yardsticks and in seconds.
    yardsticks: float | None = None
    undisturbed_s: float | None = None

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.requirement, self.surrogate, self.scenario, self.field


def subject(result: Result | Outcome) -> str:
    return f"{result.requirement}, {result.surrogate} on {result.scenario} ({result.field})"


class Snapshot(Stored):
    id: str
    dated: str
    # Why it was accepted as a baseline, if it was.
    reason: str | None
    seed: str
    requirements: dict[str, Demand]
    # The fingerprint of each scenario's reference.
    references: dict[str, dict[str, list[str]]]
    # Of each candidate, on each of its scenarios.
    independence: dict[str, dict[str, Independence]]
    comparisons: list[str]
    deviations: list[DeviationEntry]
    # The gated ones.
    results: list[Outcome]
    # The test data that a candidate is not scored on, by its name and the scenario.
    unscored: dict[str, list[str]] = {}


def snapshot(record: Record) -> Snapshot:
    requirements = {}
    for each in record.requirements:
        if each.options is None or each.allowance is None:
            cause = f"the record of '{record.id}' from {record.created} holds too little to be compared"
            raise InputError(Mistake(cause, "run that case again with this release"))
        requirements[each.id] = Demand(**{key: getattr(each, key) for key in Demand.model_fields})
    independence: dict[str, dict[str, Independence]] = {}
    for model in record.assessments:
        if model.gated:
            independence.setdefault(model.surrogate, {})[model.scenario] = model.independence
    return Snapshot(
        id=record.id,
        dated=record.created,
        reason=None,
        seed=record.environment["seed"],
        requirements=requirements,
        references={each.scenario: each.fingerprint for each in record.references},
        independence=independence,
        comparisons=list(dict.fromkeys(each.surrogate for each in record.assessments if not each.gated)),
        deviations=record.deviations,
        results=[_outcome(result) for result in record.results if result.gated],
        unscored={
            f"{each.surrogate} on {each.scenario}": each.unscored
            for each in record.assessments
            if each.gated and each.unscored
        },
    )


def _outcome(result: Result) -> Outcome:
    known = {**result.details, **dict(result)}
    return Outcome(**{key: known.get(key) for key in Outcome.model_fields})
