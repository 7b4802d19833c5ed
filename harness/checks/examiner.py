"""Takes a requirement through its check, the reference's floor, Hypothesis and the judge to a result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.case.requirement import Options, Requirement
from harness.case.surrogate import Surrogate
from harness.checks.attack import attack, shrink
from harness.checks.budget import with_comparison_error
from harness.checks.check import Check
from harness.checks.search import search
from harness.checks.trial import Trial
from harness.core.digest import seed_for
from harness.core.errors import ModelFault, NotEvaluated
from harness.core.judge import judge
from harness.core.types import Measurement, Property, Reference
from harness.record.schema import Counterexample, Result


class Examiner:
    """Examines any number of models against one reference."""

    def __init__(
        self, reference: Reference, checks: Mapping[str, Check], seed: int, earlier: Sequence[Result] = ()
    ) -> None:
        self.checks, self.reference = checks, reference
        self.truth = Trial(reference.model, reference, seed_for(seed, "checks", reference.name))
        # An earlier run's counterexamples are tried again, so that a rerun cannot shake one off.
        self.saved = [result for result in earlier if result.scenario == reference.name]

    def examine(
        self,
        trial: Trial[Any],
        surrogate: Surrogate,
        requirement: Requirement,
        accepted: Sequence[float] = (),
        hypothesis: bool = True,
    ) -> list[Result]:
        """One result for each field. `accepted` are values beyond the limit that deviations tolerate.

        Without `hypothesis` nothing is attacked or shrunk, so a failure is one but a pass is not yet.
        """
        results = []
        for field in requirement.fields(self.reference.fields):
            try:
                outcome = self._outcome(trial, requirement, field, accepted, hypothesis)
            except NotEvaluated as error:
                outcome = {"status": "error", "reason": str(error)}
            results.append(self._result(surrogate, requirement, field, **outcome))
        return results

    def not_evaluated(self, surrogate: Surrogate, requirement: Requirement, reason: str) -> list[Result]:
        fields = requirement.fields(self.reference.fields)
        return [
            self._result(surrogate, requirement, field, status="error", reason=reason) for field in fields
        ]

    def claim(self, trial: Trial[Any], requirement: Requirement, field: str) -> Measurement | Property:
        check = self.checks[requirement.check]
        return check.measure(trial, requirement.options(check.options, field))

    def _outcome(
        self,
        trial: Trial[Any],
        requirement: Requirement,
        field: str,
        accepted: Sequence[float],
        hypothesis: bool,
    ) -> dict[str, Any]:
        check, limit, scale = self.checks[requirement.check], requirement.limit, requirement.scale
        if trial.samples_only and not check.from_samples:
            raise NotEvaluated("This check needs the model itself. A file of predictions cannot show it.")
        options = requirement.options(check.options, field)
        claim, found = measured(trial, check, options)
        claim = claim if hypothesis else None
        saved = [r.counterexample.point for r in self.saved if r.counterexample and r.check == check.name]
        for bar in sorted([limit, *accepted]):
            if claim and found.value <= bar and (missed := attack(claim, bar, saved, trial.seed)):
                found = replace(found, worst_point=missed[0], value=missed[1])
        if check.physics:
            true_claim, true = measured(self.truth, check, options)
            there = true_claim.at(found.worst_point) if true_claim and found.worst_point else true.value
            found = replace(found, floor=max(true.value, there, found.floor or 0.0))
        found = with_comparison_error(found)
        status, reason = judge(found.value, scale.bound, limit, found.floor, scale.unit)
        if not math.isfinite(found.value):
            raise ModelFault(reason)
        counterexample = None
        if status == "fail" and claim and found.worst_point:
            # Shrunk no further than the highest bar that it breaks, so that a rerun breaks that too.
            broken = max(bar for bar in (limit, *accepted) if bar < found.value)
            point, value = shrink(claim, broken, found.worst_point, found.value, trial.seed)
            counterexample = Counterexample(point=dict(point), value=value)
            # The simpler point can be the worse one, and no deviation may accept what that exceeds.
            if any(found.value <= bar < value for bar in accepted):
                found = with_comparison_error(replace(found, worst_point=point, value=value))
                status, reason = judge(value, scale.bound, limit, found.floor, scale.unit)
        return {"status": status, "reason": reason, "counterexample": counterexample, **vars(found)}

    def _result(self, surrogate: Surrogate, requirement: Requirement, field: str, **outcome: Any) -> Result:
        return Result(
            requirement=requirement.id,
            check=requirement.check,
            surrogate=surrogate.name,
            scenario=self.reference.name,
            field=field,
            gated=surrogate.gated,
            bound=requirement.scale.bound,
            limit=requirement.limit,
            unit=requirement.scale.unit,
            **outcome,
        )


def measured(trial: Trial[Any], check: Check, options: Options) -> tuple[Property | None, Measurement]:
    """The check's property, if it states one, and its value: for a property, the worst that is found."""

    def measure() -> tuple[Property | None, Measurement]:
        found = check.measure(trial, options)
        if isinstance(found, Property):
            return found, search(found, seed_for(trial.seed, check.name))
        return None, found

    return trial.once((check.name, options), measure)
