"""A gridded solution as a continuous function of time and radius."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.core.types import Array
from harness.problems.wall.solvers.compiled import compiled, subroutine
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.look_up import clip, look_up, row_at


@dataclass(frozen=True, eq=False)
class Field:
    """Linear in time and cubic in thermal resistance ∫dr/(kr).

    Temperature has a kink in r at an interface but none in resistance, so heat fluxes survive.
    """

    grid: Grid
    times: Array
    values: Array

    def __call__(self, time: Array, radius: Array) -> Array:
        time, radius = np.broadcast_arrays(time, radius)
        result = np.empty(time.size)
        _interpolate(self.values, self.times, *self._geometry, time.flatten(), radius.flatten(), result)
        return result.reshape(time.shape)

    @cached_property
    def _geometry(self) -> tuple[Array, ...]:
        known, conductivity, _ = self.grid.tables
        return self.grid.radii, np.log(self.grid.radii), np.log(self.grid.wall.edges), known, conductivity


@subroutine
def _at_zero(first: float, second: float, to_first: float, to_second: float) -> float:
    return first + to_first / (to_first - to_second) * (second - first)


@compiled
def _interpolate(
    values: Array,
    times: Array,
    radii: Array,
    log_radii: Array,
    log_edges: Array,
    known: Array,
    conductivity: Array,
    time: Array,
    radius: Array,
    result: Array,
) -> None:
    spacing, row = radii[1] - radii[0], 0
    for point in range(len(time)):
        # Points mostly come in order of time, so the last one's interval is tried first.
        if not times[row] <= time[point] < times[row + 1]:
            row, end = 0, len(times) - 1
            while end - row > 1:
                middle = (row + end) // 2
                row, end = (middle, end) if times[middle] <= time[point] else (row, middle)
        later = (time[point] - times[row]) / (times[row + 1] - times[row])
        first = row_at((radius[point] - radii[0]) / spacing - 1, len(radii) - 4)
        # The four nearest nodes' temperatures, and their resistances from the point.
        a = values[row, first] + later * (values[row + 1, first] - values[row, first])
        b = values[row, first + 1] + later * (values[row + 1, first + 1] - values[row, first + 1])
        c = values[row, first + 2] + later * (values[row + 1, first + 2] - values[row, first + 2])
        d = values[row, first + 3] + later * (values[row + 1, first + 3] - values[row, first + 3])
        to_a = to_b = to_c = to_d = 0.0
        log_radius = math.log(radius[point])
        for layer in range(len(log_edges) - 1):
            low, high = log_edges[layer], log_edges[layer + 1]
            if low < log_radii[first + 3] and high > log_radii[first]:
                resistivity = 1 / look_up(known, conductivity, layer, (b + c) / 2)
                here = clip(log_radius, low, high)
                to_a += (clip(log_radii[first], low, high) - here) * resistivity
                to_b += (clip(log_radii[first + 1], low, high) - here) * resistivity
                to_c += (clip(log_radii[first + 2], low, high) - here) * resistivity
                to_d += (clip(log_radii[first + 3], low, high) - here) * resistivity
        # Neville's scheme, evaluated where the resistance from the point is zero.
        ab, bc, cd = _at_zero(a, b, to_a, to_b), _at_zero(b, c, to_b, to_c), _at_zero(c, d, to_c, to_d)
        cubic = _at_zero(_at_zero(ab, bc, to_a, to_c), _at_zero(bc, cd, to_b, to_d), to_a, to_d)
        # Just after a step a cubic would overshoot, which conduction never does.
        result[point] = clip(cubic, min(a, b, c, d), max(a, b, c, d))
