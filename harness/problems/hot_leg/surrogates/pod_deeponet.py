"""POD-DeepONet: field f is mean_f + Σ_k branch(parameters)_fk × mode_fk.

The trunk is the training runs' leading POD modes, computed once. The branch has one hidden layer of seeded
tanh units.
"""

from collections.abc import Mapping

from harness.core.types import Progress
from harness.problems.hot_leg.surrogates.lesson import Lesson, scaled_inputs
from harness.training.arrays import Numbers, library, single, takes_arrays
from harness.training.fit import Fit


@takes_arrays
def forward(weights: Mapping[str, Numbers], inputs: Numbers) -> Numbers:
    modes = weights["modes"]
    coefficients = (hidden_units(weights, inputs) @ weights["last"]).reshape(-1, *modes.shape[:2])
    fields = single(coefficients.swapaxes(0, 1)) @ modes
    fields += weights["mean"]
    return fields.swapaxes(0, 1)


def hidden_units(weights: Mapping[str, Numbers], inputs: Numbers) -> Numbers:
    xp, centred = library(inputs), 2 * scaled_inputs(weights, inputs) - 1
    units = xp.tanh(centred @ weights["matrix"] + weights["bias"])
    return xp.concat([xp.ones_like(centred[:, :1]), centred, units], axis=1)


def fit(lesson: Lesson, device: str, progress: Progress, **settings: int) -> Fit:
    from harness.problems.hot_leg.surrogates import pod_training  # Only training needs torch.

    return pod_training.fit(lesson, device, progress, **settings)
