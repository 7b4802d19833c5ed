"""Designs on the unit cube."""

from typing import Literal

import numpy as np

from harness.core.types import Array
from harness.remembered import remembered

Design = Literal["latin-hypercube", "sobol", "random"]


@remembered
def unit_design(
    design: Design, size: int, dimensions: int, seed: int, stream: int = 0, ordered: bool = False
) -> Array:
    """Each `stream` of a seed scrambles afresh. If `ordered`, the first coordinate rises."""
    from scipy.stats import qmc

    rng = np.random.default_rng(np.random.SeedSequence(seed, n_children_spawned=stream))
    if design == "random":
        unit = rng.random((size, dimensions))
    elif design == "latin-hypercube":
        unit = qmc.LatinHypercube(dimensions, rng=rng).random(size)
    else:
        unit = qmc.Sobol(dimensions, rng=rng).random_base2((size - 1).bit_length())[:size]
    return unit.take(np.argsort(unit[:, 0]), axis=0) if ordered else unit
