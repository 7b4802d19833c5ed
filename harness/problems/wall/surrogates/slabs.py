"""Fits the separable PINN's weights one slab of time after another, so that no later event leaks back.

A slab starts exactly where the last one ended, or from the initial condition. Its weights minimise the
squares, in kelvin, of the error at the training points within it and of the PDE residual at Radau times and
Gauss radii. Temperature is continuous by construction; heat flux at interfaces and the boundary conditions
weigh so much that they hold to round-off. Slabs end at the history's kinks and shrink until their highest
time unit is negligible, which is how the network adapts to any history.
"""

from functools import cache

import numpy as np
from numpy.polynomial import legendre, polynomial
from scipy.linalg import null_space
from scipy.linalg.lapack import dgetrf, dgetrs, dposv

from harness.core.types import Array, Indices
from harness.problems.wall.surrogates.lesson import Lesson
from harness.training.arrays import Numbers, library

TIME_DEGREE = 4
CONSTRAINT_WEIGHT = 1e4
SHORTEST_SLAB = 1e-3  # s

RADAU = legendre.legroots([0] * (TIME_DEGREE - 1) + [-1, 1])
# As shares of a slab.
STAGES = (RADAU + 1) / 2
# From the values at the start and at the stages: to the time units' weights, and to d/ds at each stage.
TO_MODES = np.linalg.inv(legendre.legvander(np.append(-1, RADAU), TIME_DEGREE))
RATE = 2 * legendre.legval(RADAU, legendre.legder(TO_MODES)).T
# The start's and each stage's share of a value, from these powers of the place within the slab.
EXPONENTS = np.arange(TIME_DEGREE + 1)[:, None]
SHARES = np.linalg.inv(np.append(0, STAGES) ** EXPONENTS)


def locate(edges: Numbers, x: Numbers) -> tuple[Numbers, Numbers]:
    """The interval that holds each x, and x's place in it from −1 to 1."""
    x = 1 * x  # Contiguous, as torch wants it.
    index = library(x).searchsorted(edges[1:-1], x)
    low, high = edges[index], edges[1:][index]
    return index, 2 * (x - low) / (high - low) - 1


def fit_slabs(lesson: Lesson, degree: int, tolerance: float) -> dict[str, Array]:
    system = _SlabSystem(lesson, degree)
    longest = lesson.scenario.duration / 20
    times, slabs, state, length = [0.0], [], system.initial_state(), longest
    for kink in lesson.scenario.kinks[1:].tolist():
        while (start := times[-1]) < kink:
            end = kink if start + 1.2 * length >= kink else start + length
            modes = system.solve(state, start, end)
            excess = float(np.abs(modes[-1]).reshape(-1, degree + 1).sum(axis=1).max()) / tolerance
            if excess <= 1 or length <= SHORTEST_SLAB:
                times.append(end)
                slabs.append(modes)
                state = modes.sum(axis=0)
            if excess > 1:
                length = (end - start) * min(max(0.7 * excess**-0.5, 0.05), 0.7)
            else:
                length = max(length, (end - start) * min(0.9 * (excess + 1e-9) ** -0.25, 4.0))
            length = min(max(length, SHORTEST_SLAB), longest)
    by_time = np.reshape(slabs, (len(slabs), TIME_DEGREE + 1, -1, degree + 1))
    return {"times": np.array(times), "radii": system.edges, "W": by_time.swapaxes(1, 2).copy()}


class _SlabSystem:
    """A state is the coefficients of every radial unit. The unknowns are the states at the Radau times."""

    def __init__(self, lesson: Lesson, degree: int) -> None:
        self.lesson, self.degree = lesson, degree
        wall, scenario = lesson.wall, lesson.scenario
        inner, outer = (face.kind != "adiabatic" for face in scenario.faces)
        self.edges = wall.graded_edges(1.0, 4.0, inner, outer, scenario.initial)
        elements = np.arange(len(self.edges) - 1)
        self.layers = wall.layer_at((self.edges[:-1] + self.edges[1:]) / 2)

        self.owner = np.repeat(elements, degree - 1)
        gauss = np.tile(_gauss(degree - 1), len(elements))
        self.radii = self.edges[self.owner] + (gauss + 1) / 2 * np.diff(self.edges)[self.owner]
        self.inside = [self._units(self.owner, gauss, order) for order in range(3)]
        self.lower, self.upper = (
            [self._units(elements, np.full(len(elements), side), order) for order in range(2)]
            for side in (-1.0, 1.0)
        )
        self.interfaces = np.flatnonzero(np.diff(self.layers))
        jumps = [self.upper[order][:-1] - self.lower[order][1:] for order in range(2)]
        smooth = np.vstack([jumps[0], np.delete(jumps[1], self.interfaces, axis=0)])
        self.basis = null_space(smooth) if len(smooth) else np.eye(smooth.shape[1])

        self.storage_rows = np.asfortranarray(np.kron(RATE[:, 1:], self.inside[0] @ self.basis))
        self.storage_load = -np.kron(RATE[:, :1], self.inside[0])
        self.linear = self._operators(np.zeros((TIME_DEGREE, smooth.shape[1]))) if wall.is_linear else None

        order = np.argsort(lesson.train.points[:, 0])
        self.data_times, self.data_values = lesson.train.points[order, 0], lesson.train.values[order]
        self.data_units = self._units(*locate(self.edges, lesson.train.points[order, 1]), 0)
        # One column for each point.
        self.data_basis = self.basis.T @ self.data_units.T
        # With constant properties and film coefficients, every slab has the same constraints.
        self.same_constraints = wall.is_linear and all(face.h.is_constant for face in scenario.faces)
        self.constraints: tuple[Array, Array] | None = None

    def initial_state(self) -> Array:
        places = _gauss(4 * self.degree)
        radii = self.edges[:-1] + (places[:, None] + 1) / 2 * np.diff(self.edges)
        return np.ravel(legendre.legfit(places, self.lesson.start(radii), self.degree).T)

    def solve(self, state: Array, start: float, end: float) -> Array:
        """The slab's weights: one row for each time unit."""
        states = state[None].repeat(TIME_DEGREE + 1, axis=0)
        # A history counts with its value before a step at the slab's end.
        times = np.nextafter(np.minimum(start + (end - start) * STAGES, end), -np.inf)
        data_rows, data_load = self._data(state, start, end)
        # Properties that depend on temperature are taken from the previous pass.
        for _ in range(8):
            conduction, interfaces, k_faces = self.linear or self._operators(states[1:])
            if self.constraints is None or not self.same_constraints:
                self.constraints = self._constraints(times, k_faces, interfaces)
            constraint_rows, face_scales = self.constraints
            rows = np.concatenate([self.storage_rows + (start - end) * conduction, constraint_rows])
            load = np.concatenate([self.storage_load @ state, self._face_load(times, face_scales)])
            stages = _least_squares(rows, load, data_rows, data_load).reshape(TIME_DEGREE, -1) @ self.basis.T
            settled = self.linear or np.abs(stages - states[1:]).max() < 1e-3
            states[1:] = stages
            if settled:
                break
        return np.asarray(TO_MODES @ states)

    def _units(self, element: Indices, place: Array, order: int) -> Array:
        """The `order`th radial derivative of every unit: one row for each point."""
        local = np.vander(place, self.degree + 1 - order, increasing=True) @ _powers(self.degree, order)
        rows = np.zeros((len(place), len(self.edges) - 1, self.degree + 1))
        rows[np.arange(len(place)), element] = local * (2 / np.diff(self.edges)[element, None]) ** order
        return rows.reshape(len(place), -1)

    def _operators(self, stages: Array) -> tuple[Array, Array, Array]:
        """At each stage: (1/ρc r) ∂/∂r (k r ∂/∂r), the flux jump at each interface, and k at the faces."""
        wall, layer = self.lesson.wall, self.layers[self.owner]
        value, slope, curvature = self.inside
        temperature = stages @ value.T
        k, capacity = wall.conductivity(layer, temperature), wall.heat_capacity(layer, temperature)
        drift = k / self.radii + wall.conductivity_slope(layer, temperature) * (stages @ slope.T)
        conduction = (k / capacity)[..., None] * curvature + (drift / capacity)[..., None] * slope
        k_lower, k_upper = (
            wall.conductivity(self.layers, stages @ end[0].T) for end in (self.lower, self.upper)
        )
        jumps = (k_upper[..., None] * self.upper[1])[:, :-1] - (k_lower[..., None] * self.lower[1])[:, 1:]
        jumps = jumps[:, self.interfaces]
        return (
            _block_diagonal(conduction @ self.basis),
            jumps / np.linalg.norm(jumps, axis=2, keepdims=True),
            np.array([k_lower[:, 0], k_upper[:, -1]]),
        )

    def _constraints(self, times: Array, conductivity: Array, interfaces: Array) -> tuple[Array, Array]:
        """The rows of the faces and interfaces at each stage, and the factors on the faces' rows."""
        rows = np.empty((TIME_DEGREE, 2, self.lower[0].shape[1]))
        surfaces = ((self.lower[0][0], -self.lower[1][0]), (self.upper[0][-1], self.upper[1][-1]))
        for side, (face, (value, outward)) in enumerate(
            zip(self.lesson.scenario.faces, surfaces, strict=True)
        ):
            if face.held:
                rows[:, side] = value
            else:
                rows[:, side] = np.outer(face.h(times), value) + np.outer(conductivity[side], outward)
        scales = CONSTRAINT_WEIGHT / np.linalg.norm(rows, axis=2)
        weighted = np.concatenate([rows * scales[..., None], interfaces * CONSTRAINT_WEIGHT], axis=1)
        return _block_diagonal(weighted @ self.basis), scales

    def _face_load(self, times: Array, scales: Array) -> Array:
        loads = np.zeros((TIME_DEGREE, 2 + len(self.interfaces)))
        for side, face in enumerate(self.lesson.scenario.faces):
            load = face.temperature(times)
            loads[:, side] = load if face.held else face.h(times) * load + face.heat_flux(times)
        loads[:, :2] *= scales
        return loads.ravel()

    def _data(self, state: Array, start: float, end: float) -> tuple[Array, Array]:
        inside = slice(*self.data_times.searchsorted([start, end]).tolist())
        shares = SHARES @ ((self.data_times[inside] - start) / (end - start)) ** EXPONENTS
        columns = (shares[1:, None] * self.data_basis[:, inside]).reshape(self.storage_rows.shape[1], -1)
        return columns.T, self.data_values[inside] - shares[0] * (self.data_units[inside] @ state)


def _least_squares(square: Array, load: Array, rows: Array, values: Array) -> Array:
    """Minimises |A x − b|² + |D x − d|², where A is square, in under half the time of a QR factorisation.

    With y = A x − b and G = D A⁻¹ that is the ridge regression |y|² + |G y − (d − G b)|², whose normal
    equations are well conditioned. They are solved on the shorter side of G.
    """
    factors, pivots = _checked(*dgetrf(square, overwrite_a=True))
    if len(rows):
        g = dgetrs(factors, pivots, rows.T, trans=1)[0].T
        misfit = values - g @ load
        if len(rows) < len(square):
            load = load + _checked(*dposv(g @ g.T + np.eye(len(rows)), misfit))[1] @ g
        else:
            load = load + _checked(*dposv(g.T @ g + np.eye(len(square)), misfit @ g))[1]
    return np.asarray(dgetrs(factors, pivots, load)[0])


def _checked(first: Numbers, second: Numbers, failure: int) -> tuple[Numbers, Numbers]:
    if failure:
        raise np.linalg.LinAlgError("a slab's equations are singular")
    return first, second


@cache
def _gauss(count: int) -> Array:
    return legendre.leggauss(count)[0]


@cache
def _powers(degree: int, order: int) -> Array:
    """Column n holds the coefficients of the `order`th derivative of P_n."""
    columns = (np.pad(legendre.leg2poly([0] * n + [1]), (0, degree - n)) for n in range(degree + 1))
    return np.asarray(polynomial.polyder(np.column_stack(list(columns)), order))


def _block_diagonal(blocks: Array) -> Array:
    """Column by column in memory, as LAPACK takes it."""
    spread = np.eye(len(blocks))[:, None, :, None] * blocks[:, :, None]
    return np.asfortranarray(spread.reshape(-1, len(blocks) * blocks.shape[2]))
