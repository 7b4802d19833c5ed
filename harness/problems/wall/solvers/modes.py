"""The wall as a sum of its eigenmodes, with exact time integration. It needs constant properties.

On spectral elements, M Ṫ = −K T + loads. The modes of K φ = λ M φ are uncoupled states.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.core.types import Array
from harness.problems.wall.geometry import Wall
from harness.problems.wall.scenario import Face, WallScenario
from harness.problems.wall.solvers.elements import Elements, interpolation
from harness.problems.wall.solvers.state_space import Response, StateSpace

CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Modes:
    space: StateSpace
    # (nodes, states + 2): from (z, u) to temperatures. (states, nodes): from temperatures to z.
    shapes: Array
    projection: Array


class Network:
    """Nodes that store heat and conduct it, with their faces applied. A held face's node is not free."""

    def __init__(
        self,
        conduct: Callable[[Array], Array],
        mass: Array,
        radii: Array,
        faces: tuple[Face, Face],
        films: Array,
    ) -> None:
        """`conduct` multiplies columns of temperatures by the stiffness K."""
        ends = np.zeros((len(radii), 2))
        ends[0, 0] = ends[-1, 1] = 1
        held = np.array([face.held for face in faces])
        self.conduct, self.films, self.given = conduct, films, ends * held
        self.free = free = slice(int(held[0]), len(radii) - int(held[1]))
        self.loads = np.where(held, -conduct(ends), radii[:, None] * ends)[free]
        # What the films add to the diagonal of K.
        self.losses = radii * (ends @ films)
        self.mass = mass[free]

    def modes(self, basis: Array) -> Modes:
        """Those within the span of `basis`, whose columns are orthonormal with the mass as weight."""
        whole, weighted = np.zeros((2, len(self.given), basis.shape[1]))
        whole[self.free] = basis
        rates, vectors = np.linalg.eigh(whole.T @ (self.conduct(whole) + self.losses[:, None] * whole))
        shapes = whole @ vectors
        weighted[self.free] = self.mass[:, None] * shapes[self.free]
        readout, gains = np.hstack([shapes, self.given]), self.loads.T @ shapes[self.free]
        return Modes(StateSpace(rates, gains, readout[[0, -1]], self.films), readout, weighted.T)


@dataclass(frozen=True, eq=False)
class StateField:
    """Temperatures that are read from a response, by `readout` at the nodes of elements with these edges."""

    response: Response
    edges: Array
    readout: Array

    def on_grid(self, times: Array, radii: Array) -> Array:
        return np.asarray(self.response(times) @ self._readout_at(radii).T)

    def __call__(self, time: Array, radius: Array) -> Array:
        if time.ndim == 2 and time.shape[1] == radius.ndim == 1:
            return self.on_grid(time[:, 0], radius)
        time, radius = np.broadcast_arrays(time, radius)
        shape, time, radius = time.shape, time.ravel(), radius.ravel()
        if width := _grid_width(time, radius):
            return self.on_grid(time[::width], radius[:width]).reshape(shape)
        values = np.empty(time.size)
        for start in range(0, time.size, CHUNK):
            part = slice(start, start + CHUNK)
            (times, rows), (radii, columns) = (
                np.unique(x[part], return_inverse=True) for x in (time, radius)
            )
            values[part] = np.einsum("ij,ij->i", self.response(times)[rows], self._readout_at(radii)[columns])
        return values.reshape(shape)

    def _readout_at(self, radii: Array) -> Array:
        return interpolation(self.edges, radii) @ self.readout


def _grid_width(time: Array, radius: Array) -> int:
    """How many radii there are if the points are a small grid, one time after another. Otherwise zero."""
    width = int((time != time[0]).argmax()) if len(time) else 0
    if not 0 < width <= CHUNK or len(time) % width or len(time) > width * CHUNK:
        return 0
    times, radii = time.reshape(-1, width), radius.reshape(-1, width)
    return width * bool((times == times[:, :1]).all() and (radii == radii[0]).all())


class ModalSolver:
    """Solves any number of one wall's scenarios, and keeps the modes that they share."""

    def __init__(self, wall: Wall, film: float | None = None) -> None:
        """`film` is the inner face's h₀, if it must not depend on the scenario."""
        assert wall.is_linear
        self.wall, self.film = wall, film
        self._elements: dict[tuple[bool, bool], Elements] = {}
        self._modes: dict[object, Modes] = {}

    def __call__(self, scenario: WallScenario) -> StateField:
        inner, outer = scenario.faces
        driven = (inner.kind != "adiabatic", outer.kind != "adiabatic")
        films = (self.film if self.film and inner.kind == "convective" else _film(inner), _film(outer))
        if driven not in self._elements:
            self._elements[driven] = Elements(self.wall, *driven)
        elements, key = self._elements[driven], (inner.kind, outer.kind, films)
        if key not in self._modes:
            stiffness, mass = elements.assemble(np.zeros(len(elements.radii)))
            network = Network(stiffness.dot, mass, elements.radii, scenario.faces, np.array(films))
            self._modes[key] = network.modes(np.diag(network.mass**-0.5))
        modes = self._modes[key]
        start = None if scenario.initial is None else modes.projection @ scenario.initial(elements.radii)
        return StateField(Response(modes.space, scenario, start), elements.edges, modes.shapes)


def _film(face: Face) -> float:
    """Near the face's h, and to two digits so that scenarios can share it."""
    low, high = face.h.y.min(), face.h.y.max()
    return float(f"{(max(low, high / 100) * high) ** 0.5:.2g}")
