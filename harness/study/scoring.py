"""A trained model's figures on the test data, and their statistics over seeds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from harness.case.requirement import Requirement
from harness.checks import examiner
from harness.checks.check import Check
from harness.checks.trial import Trial
from harness.core.errors import NotEvaluated
from harness.problems.laboratory import Experiment, Scores
from harness.record.study import Shown, Statistic

LEVEL = 95.0
BANDS = f"The stated deviation: coverage of {LEVEL:g} % intervals, and its RMS over the RMS error"
MEASURES = "Values of the case’s checks. No limit is applied"


class Scored(NamedTuple):
    scores: Scores
    reasons: list[str]


def score(
    experiment: Experiment, trial: Trial[Any], measured: Sequence[Requirement], checks: Mapping[str, Check]
) -> Scored:
    try:
        scores, reasons = dict(experiment.scores(trial)), []
        for field, bands in experiment.bands(trial).items():
            stated, actual = (math.sqrt((each**2).mean()) for each in (bands.std, bands.error))
            scores[f"{field}.coverage"] = 100 * (1 - float(bands.missed(LEVEL).mean()))
            scores[f"{field}.width"] = stated / actual if actual else None
    except NotEvaluated as error:
        return Scored({}, [str(error)])
    for requirement in (each for each in measured if each.applies_to(trial.reference.name)):
        check = checks[requirement.check]
        for field in requirement.fields(trial.reference.fields):
            try:
                _, found = examiner.measured(trial, check, requirement.options(check.options, field))
                scores[f"{requirement.id}.{field}"] = found.value if math.isfinite(found.value) else None
            except NotEvaluated as error:
                reasons.append(f"{requirement.id}: {error}")
    return Scored(scores, reasons)


def shown_beside_errors(fields: Sequence[str], measured: Sequence[Requirement]) -> Iterator[Shown]:
    for field in fields:
        prefix = f"{field} " if len(fields) > 1 else ""
        yield Shown(key=f"{field}.coverage", label=f"{prefix}coverage, %", group=BANDS)
        yield Shown(key=f"{field}.width", label=f"{prefix}width", group=BANDS)
    for each in measured:
        unit = "" if each.scale.unit == "1" else f", {each.scale.unit}"
        for field in each.fields(fields):
            name = f"{each.id} ({field})" if len(each.fields(fields)) > 1 else each.id
            yield Shown(
                key=f"{each.id}.{field}", label=f"{name}: {each.scale.quantity}{unit}", group=MEASURES
            )


def statistics(repeats: Sequence[Scores]) -> dict[str, Statistic]:
    """A seed that gave nothing leaves no mean, which the others would flatter."""
    found = {}
    for key in dict.fromkeys(key for each in repeats for key in each):
        values = [each.get(key) for each in repeats]
        known = [] if None in values else [value for value in values if value is not None]
        found[key] = Statistic(
            values=values, mean=fmean(known) if known else None, deviation=stdev(known) if known[1:] else None
        )
    return found
