"""Error statistics, and skill over trivial baselines."""

from typing import Any, Literal

import numpy as np

from harness.case.requirement import Options, Scale
from harness.checks.check import check
from harness.checks.trial import Trial
from harness.core.errors import NotEvaluated
from harness.core.types import Array, Measurement, Uncertainty

Metric = Literal["r2", "rmse", "mae", "nmae", "max_abs_error"]
# A reference that varies by less than this share of its size is constant but for round-off.
CONSTANT = 1e-9
# Enough to fix a baseline's error.
BASELINE_POINTS = 1 << 17


def metric_scale(metric: Metric, unit: str) -> Scale:
    return {
        "r2": Scale("R²", "1", "at_least"),
        "rmse": Scale("RMSE", unit),
        "mae": Scale("MAE", unit),
        "nmae": Scale("NMAE", "%"),
        "max_abs_error": Scale("largest error", unit),
    }[metric]


def metrics(error: Array, truth: Array) -> dict[str, float | None]:
    """R² and NMAE are None where the reference does not vary."""
    size = np.abs(error)
    return _relative_to(
        truth, float(np.sqrt(np.vdot(size, size) / size.size)), float(size.mean()), float(size.max())
    )


def metric_floors(uncertainty: Uncertainty, truth: Array) -> dict[str, float | None]:
    """What the exact solution could score against this reference."""
    return _relative_to(truth, uncertainty.rms, uncertainty.rms, uncertainty.largest)


def _relative_to(truth: Array, rmse: float, mae: float, largest: float) -> dict[str, float | None]:
    spread = float(np.ptp(truth))
    varies = spread > CONSTANT * abs(truth[0])
    return {
        "r2": 1 - rmse**2 / float(truth.var()) if varies else None,
        "rmse": rmse,
        "mae": mae,
        "nmae": 100 * mae / spread if varies else None,
        "max_abs_error": largest,
    }


class SkillOptions(Options):
    measures = Scale("skill", "1", "at_least")


@check(SkillOptions, "S = 1 − MSE(model) / MSE(best baseline)", from_samples=True)
def skill(trial: Trial[Any], options: SkillOptions) -> Measurement:
    """How much of the error of the best trivial baseline the model removes, on the test points. No baseline
    is fitted to anything. A model that is no better than a baseline scores zero or less.
    """
    trial.require_unseen()
    reference, (scored, error) = trial.reference, trial.scored
    some = slice(None, None, max(len(error) // BASELINE_POINTS, 1))
    points, truth, uncertainty = scored.points[some], scored.values[some], scored.uncertainty.rms
    errors = {
        name: float(
            np.mean((baseline.predict(reference.scenarios, points)[reference.fields[0]][0] - truth) ** 2)
        )
        for name, baseline in reference.baselines.items()
    }
    best = min(errors.values())
    if best**0.5 <= max(uncertainty, CONSTANT * abs(truth[0])):
        raise NotEvaluated(
            "A trivial baseline is already exact in this scenario, so skill has no meaning. "
            "Limit the requirement to other scenarios."
        )
    return Measurement(
        1 - float(np.mean(error**2)) / best,
        floor=1 - uncertainty**2 / best,
        details={f"rmse_of_{name}": square**0.5 for name, square in errors.items()},
    )
