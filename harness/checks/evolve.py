"""Finds a largest violation among costly points on many axes: a (1 + 4) evolution strategy."""

from collections.abc import Generator

import numpy as np

from harness.core.types import Array, Property, from_unit

# Each round scouts the whole box, and climbs from the best scout until so many generations gain under 1 %.
SCOUTS, CHILDREN, PATIENCE, GAIN = 64, 4, 12, 1.01
# A child moves about half of its coordinates, by a share of the box between these powers of ten.
MOVED, STEP_POWERS = 0.5, (-1.7, -0.8)
# Scouts cover this margin too, which is clipped, so that the box's faces and corners are reached.
MARGIN = 0.05


def evolve(claim: Property, seed: int) -> tuple[Array, Array]:
    """Exactly `design_size` points, and their violations."""
    proposals = _proposals(len(claim.axes), np.random.default_rng(seed))
    unit, left = next(proposals), claim.design_size
    points, values = [], []
    while True:
        points.append(from_unit(claim.axes, unit[:left]))
        values.append(claim.violation(points[-1]))
        if not (left := left - len(points[-1])):
            return np.vstack(points), np.concatenate(values)
        unit = proposals.send(values[-1])


def _proposals(size: int, rng: np.random.Generator) -> Generator[Array, Array, None]:
    """Yields batches in the unit cube, and is sent their violations."""
    from scipy.stats import qmc

    scouting = qmc.Sobol(size, rng=rng)
    while True:
        batch = (scouting.random(SCOUTS) * (1 + 2 * MARGIN) - MARGIN).clip(0, 1)
        values = yield batch
        parent, best, idle = batch[values.argmax()], values.max(), 0
        while idle < PATIENCE:
            steps = rng.standard_normal((CHILDREN, size)) * 10 ** rng.uniform(*STEP_POWERS, (CHILDREN, 1))
            batch = (parent + steps * (rng.random(steps.shape) < MOVED)).clip(0, 1)
            values = yield batch
            idle = 0 if values.max() > GAIN * best else idle + 1
            # Equals are taken too, so that it drifts across flat ground.
            if values.max() >= best:
                parent, best = batch[values.argmax()], values.max()
