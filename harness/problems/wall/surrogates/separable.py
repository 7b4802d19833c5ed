"""The separable PINN: T(t, r) = Σ_ij W_ij a_i(t) b_j(r).

The units a and b are Legendre polynomials on slabs of time and on elements of the wall. Only W is learned,
by least squares on data and physics (see `slabs`). Each round of training makes the units finer.
"""

from collections.abc import Mapping

import numpy as np

from harness.core.types import Progress, Samples
from harness.problems.wall.surrogates.lesson import Lesson
from harness.problems.wall.surrogates.slabs import fit_slabs, locate
from harness.training.arrays import Numbers, library, takes_arrays
from harness.training.fit import Fit
from harness.training.network import Network

# Each round's radial degree, and how many kelvin a slab's highest time unit may carry.
ROUNDS = ((3, 1.0), (6, 0.02), (8, 0.004), (10, 0.001))
# Training stops when a round lowers the validation RMSE by less than this many kelvin.
LEAST_GAIN = 1e-3


@takes_arrays
def forward(weights: Mapping[str, Numbers], inputs: Numbers) -> Numbers:
    xp = library(inputs)
    slab, time = locate(weights["times"], inputs[:, 0])
    element, radius = locate(weights["radii"], inputs[:, 1])
    _, elements, time_units, radial_units = weights["W"].shape
    local = weights["W"].reshape(-1, time_units, radial_units)[slab * elements + element]
    profile = xp.einsum("nij,jn->ni", local, _legendre_units(radius, radial_units))
    temperature = xp.einsum("ni,in->n", profile, _legendre_units(time, time_units))
    # Polynomials ring just after a step; the maximum principle is built in as a hard constraint.
    return xp.minimum(xp.maximum(temperature, weights["lowest"][slab]), weights["highest"][slab])


def _legendre_units(x: Numbers, count: int) -> Numbers:
    """P_0 … P_{count−1}, each a row."""
    units = [library(x).ones_like(x), x]
    for n in range(1, count - 1):
        # The same as ((2n + 1) x P_n − n P_{n−1}) / (n + 1), in fewer operations.
        product = x * units[-1]
        units.append(product + (product - units[-2]) * (n / (n + 1)))
    return library(x).stack(units)


def fit(lesson: Lesson, device: str, progress: Progress) -> Fit:
    """On the CPU, whatever the device: each of its small systems waits for the one before."""
    losses: list[list[float]] = []
    for done, (degree, tolerance) in enumerate(ROUNDS):
        weights = fit_slabs(lesson, degree, tolerance)
        lowest, highest = lesson.scenario.allowed_range(lesson.start.y, weights["times"][1:])
        if any(face.kind == "flux" for face in lesson.scenario.faces):
            lowest, highest = np.zeros_like(lowest), np.full_like(highest, np.inf)
        weights |= {"lowest": lowest, "highest": highest}
        network = Network(forward, weights, "cpu")
        losses.append([_squared_error(network, split) for split in (lesson.train, lesson.validation)])
        progress(done + 1, len(ROUNDS))
        if done and losses[-2][1] ** 0.5 - losses[-1][1] ** 0.5 < LEAST_GAIN:
            break
    slabs, elements, time_units, radial_units = weights["W"].shape
    account = (
        f"Least squares on data, PDE, boundary, interface and initial terms. Budget: {len(ROUNDS)} rounds of "
        f"refinement, stopping when the validation RMSE gains less than {LEAST_GAIN:g} K. It ran "
        f"{len(losses)} and ended with {slabs} slabs of {time_units} time units and {elements} elements of "
        f"{radial_units} radial units."
    )
    return Fit(weights, np.array(losses), account, device="cpu")


def _squared_error(network: Network, samples: Samples) -> float:
    return float(np.mean((network(samples.points) - samples.values) ** 2))
