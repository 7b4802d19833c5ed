"""A second solver that shares no discretisation with FTCS, to cross-check it.

Galerkin spectral elements, with edges on the interfaces, in space; LSODA's implicit adaptive steps in time.
"""

import warnings
from itertools import pairwise

import numpy as np

from harness.core.types import Array
from harness.problems.wall.geometry import Wall
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.solvers.elements import Elements, interpolation

TOLERANCE = 2e-5  # K


def solve(wall: Wall, scenario: WallScenario, times: Array, radii: Array) -> Array:
    """Temperatures at each time and radius."""
    mesh = _Mesh(wall, scenario)
    kinks, state = scenario.kinks, mesh.start()
    states = np.empty((len(times), len(state)))
    # A multistep method must start afresh at a step, and stop at each kink lest it pass over a short pulse.
    for start, end in pairwise(np.union1d(scenario.shocks, [0, scenario.duration])):
        wanted = (start <= times) & (times <= end)
        stops = np.union1d(times[wanted], [start, *kinks[(start < kinks) & (kinks < end)], end])
        found = _integrate(mesh, state, stops, stops[1:][np.isin(stops[1:], [*kinks, end])])
        states[wanted], state = found[np.searchsorted(stops, times[wanted])], found[-1]
    for face, node in mesh.faces:
        if face.held:
            states[:, node] = face.temperature(times)
    return np.asarray(states @ interpolation(mesh.edges, radii).T)


def _integrate(mesh: "_Mesh", state: Array, stops: Array, critical: Array) -> Array:
    from scipy.integrate import ODEintWarning, odeint  # Slow to import, and a cached solution needs none.

    # At the last stop the boundaries keep the values that they had before it.
    last = np.nextafter(stops[-1], 0)
    with warnings.catch_warnings(action="error", category=ODEintWarning):
        return odeint(
            lambda state, time: mesh.rate(state, min(time, last)),
            state,
            stops,
            Dfun=lambda state, time: mesh.jacobian(state, min(time, last)),
            tcrit=critical,
            rtol=1e-10,
            atol=TOLERANCE,
            mxstep=100_000,
        )


class _Mesh(Elements):
    def __init__(self, wall: Wall, scenario: WallScenario) -> None:
        inner, outer = (face.kind != "adiabatic" for face in scenario.faces)
        super().__init__(wall, inner, outer, scenario.initial)
        self.scenario, self.faces = scenario, ((scenario.inner, 0), (scenario.outer, -1))
        self._linear = self.assemble(np.zeros(len(self.radii))) if wall.is_linear else None

    def rate(self, state: Array, time: float) -> Array:
        temperature = state.copy()
        for face, node in self.faces:
            if face.held:
                temperature[node] = face.temperature(time)
        stiffness, mass = self._linear or self.assemble(temperature)
        heating: Array = stiffness @ (temperature[0] - temperature)
        for face, node in self.faces:
            if face.held:
                heating[node] = 0
            elif face.kind != "adiabatic":
                heating[node] += self.radii[node] * face.inflow(np.asarray(time), temperature[node])
        return heating / mass

    def jacobian(self, state: Array, time: float) -> Array:
        stiffness, mass = self._linear or self.assemble(state)
        matrix = -stiffness
        for face, node in self.faces:
            matrix[node, node] -= self.radii[node] * face.h(time)
            if face.held:
                matrix[node] = matrix[:, node] = 0
        return matrix / mass[:, None]

    def start(self) -> Array:
        if self.scenario.initial is not None:
            return self.scenario.initial(self.radii)
        temperature = np.full(len(self.radii), max(float(face.temperature(0)) for face, _ in self.faces))
        for _ in range(1 if self.wall.is_linear else 60):
            matrix, load = self.assemble(temperature)[0], np.zeros(len(self.radii))
            for face, node in self.faces:
                value, h, flux = (float(curve.before(0)) for curve in face.histories)
                matrix[node, node] += self.radii[node] * h
                load[node] = self.radii[node] * (h * value + flux)
                if face.held:
                    matrix[node] = 0
                    matrix[node, node], load[node] = 1, value
            temperature = np.linalg.solve(matrix, load)
        return temperature
