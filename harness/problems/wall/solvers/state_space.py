"""Marches uncoupled first-order states exactly through piecewise-linear boundaries.

    ż = −λ z + B u,    T_surface = S (z, u)

u is, for each face, its temperature if it is held, or else the inflow h T_fluid + q − (h − h₀) T_surface.
The film coefficient h₀ is part of λ. So the steps are exact where h = h₀, and second order elsewhere.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from harness.core.types import Array, Indices, Mask
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.solvers.compiled import compiled, subroutine

# Where h differs from h₀: the seconds after each kink at which to stop. The flux bends most at first.
AFTER_KINK = np.append(0, np.cumsum(np.repeat(2.0 ** np.arange(-8, 2), [2, 2, 2, 2, 4, 8, 16, 32, 64, 128])))
# Then even steps, until they can grow by this share of the time since the kink.
EVEN_STEP, GROWTH = 4.0, 1 / 2048
# A step so long that it ends in the steady state.
FOR_EVER = 1e30
# Sums may be reordered, so that they are vectorised.
REORDERED = {"reassoc", "contract"}


@dataclass(frozen=True, eq=False)
class StateSpace:
    # λ: (states,). B: (2, states). S: (2, states + 2). h₀: (2,).
    rates: Array
    gains: Array
    surfaces: Array
    films: Array

    def march(self, held: Mask, times: Array, boundaries: Array, start: Array) -> Array:
        """`boundaries[face, (temperature, h, flux), time]`. An empty start stands for the steady state."""
        origins = np.maximum(np.arange(-1, len(times) - 1), 0)
        rows, steps = np.empty((len(times), len(self.rates) + 2)), times - times[origins]
        rows[0], steps[0] = (np.append(start, [0, 0]), 0) if len(start) else (0, FOR_EVER)
        return self.step(held, steps, boundaries, rows, origins, rows)

    def step(
        self, held: Mask, steps: Array, boundaries: Array, earlier: Array, origins: Indices, rows: Array
    ) -> Array:
        """Fills each row, in order, by one step from its origin among the earlier rows."""
        scratch = np.zeros((4, 2, max(len(self.rates), 2)))
        system = (self.rates, self.gains, self.surfaces, self.films)
        _step(*system, held, steps, boundaries, earlier, origins, rows, scratch)
        return rows


class Response:
    """One scenario's (z, u), at any time. `start` is z, or None for the steady state just before t = 0."""

    def __init__(self, space: StateSpace, scenario: WallScenario, start: Array | None = None) -> None:
        self.space, self.faces = space, scenario.faces
        self.held = np.array([face.held for face in self.faces])
        self.exact = all((face.h.y == film).all() for face, film in zip(self.faces, space.films, strict=True))
        self.times = scenario.kinks.repeat(2) if self.exact else fine_times(scenario)
        first = np.empty(0) if start is None else start
        self.rows = space.march(self.held, self.times, self._boundaries(sides(self.times)), first)

    def __call__(self, time: Array) -> Array:
        """One row of (z, u) for each time, by a step from the last stop before it: nothing later counts."""
        origins = np.maximum(self.times.searchsorted(time, side="right") - 1, 0)
        steps, rows = np.maximum(time - self.times[origins], 0), np.empty((len(time), self.rows.shape[1]))
        return self.space.step(self.held, steps, self._boundaries(time), self.rows, origins, rows)

    def _boundaries(self, time: Array) -> Array:
        return np.array([[curve(time) for curve in face.histories] for face in self.faces])


def fine_times(scenario: WallScenario) -> Array:
    """Times between which a surface's temperature is close to linear. Each kink comes twice."""
    kinks, gaps = scenario.kinks, np.diff(scenario.kinks)
    longest, growing_from = gaps.max(), EVEN_STEP / GROWTH
    even = np.arange(AFTER_KINK[-1], min(longest, growing_from), EVEN_STEP)
    growing = growing_from * np.exp(np.arange(0, np.log(longest / growing_from), GROWTH))
    offsets = np.concatenate([[0], AFTER_KINK[:-1], even, growing])
    counts = np.maximum(np.searchsorted(offsets, gaps - 1e-6), 2)
    return np.concatenate([*(k + offsets[:n] for k, n in zip(kinks, counts, strict=False)), kinks[[-1, -1]]])


def sides(times: Array) -> Array:
    """Where to read the histories: of a time that comes twice, first just before it."""
    asked, firsts = times.copy(), np.flatnonzero(times[1:] == times[:-1])
    asked[firsts] = np.nextafter(times[firsts], -np.inf)
    return asked


def filtered(space: StateSpace, times: Array, inner: Array, outer: float) -> Array:
    """(z, u) from a steady start, where u is known."""
    boundaries = np.zeros((2, 3, len(times)))
    boundaries[0, 0], boundaries[1, 0] = inner, outer
    return space.march(np.ones(2, bool), times, boundaries, np.empty(0))


@subroutine
def step_weights(rate: float, step: float) -> tuple[float, float, float]:
    """z' = decay z + early B u + late B u', if u is linear over the step."""
    x = rate * step
    if abs(x) < 1e-4:
        return 1 - x * (1 - x / 2), step * (0.5 - x / 3 + x * x / 8), step * (0.5 - x / 6 + x * x / 24)
    decay = np.exp(-x) if x < 40 else 0.0
    late = (1 - (1 - decay) / x) / rate
    return decay, (1 - decay) / rate - late, late


@partial(compiled, fastmath=REORDERED)
def _step(
    rates: Array,
    gains: Array,
    surfaces: Array,
    films: Array,
    held: Mask,
    steps: Array,
    boundaries: Array,
    earlier: Array,
    origins: Indices,
    rows: Array,
    scratch: Array,
) -> None:
    count = len(rates)
    decay, early, late = scratch[0, 0], scratch[1], scratch[2]
    # How this step's u moves each surface, and that step's length.
    reach, known, weighed = scratch[3], scratch[0, 1, :count], -1.0
    for n in range(len(steps)):
        if abs(steps[n] - weighed) > 1e-9:
            weighed = steps[n]
            for k in range(count):
                decay[k], before, after = step_weights(rates[k], weighed)
                for face in range(2):
                    early[face, k], late[face, k] = before * gains[face, k], after * gains[face, k]
            for face in range(2):
                for other in range(2):
                    reach[face, other] = surfaces[face, count + other]
                    for k in range(count):
                        reach[face, other] += surfaces[face, k] * late[other, k]
        last, row = earlier[origins[n]], rows[n]
        inner, outer = last[count], last[count + 1]
        for k in range(count):
            known[k] = decay[k] * last[k] + early[0, k] * inner + early[1, k] * outer
        inner, inner_excess = _drive(boundaries[0, :, n], held[0], films[0], surfaces[0], known)
        outer, outer_excess = _drive(boundaries[1, :, n], held[1], films[1], surfaces[1], known)
        if inner_excess != 0 or outer_excess != 0:
            a, b = 1 + inner_excess * reach[0, 0], inner_excess * reach[0, 1]
            c, d = outer_excess * reach[1, 0], 1 + outer_excess * reach[1, 1]
            inner, outer = (
                (d * inner - b * outer) / (a * d - b * c),
                (a * outer - c * inner) / (a * d - b * c),
            )
        for k in range(count):
            row[k] = known[k] + late[0, k] * inner + late[1, k] * outer
        row[count], row[count + 1] = inner, outer


@partial(subroutine, fastmath=REORDERED)
def _drive(boundary: Array, held: bool, film: float, surface: Array, known: Array) -> tuple[float, float]:
    """A face's u if this step's u did not move the surface, and h − h₀."""
    if held:
        return boundary[0], 0.0
    excess, temperature = boundary[1] - film, 0.0
    if excess != 0:
        for k in range(len(known)):
            temperature += surface[k] * known[k]
    return boundary[1] * boundary[0] + boundary[2] - excess * temperature, excess
