"""FTCS's own grid, solved by eigenmodes: exact in time, and linear in the number of nodes.

The faces and the start can excite only a few dozen shapes. The grid's responses to them at rates from the
slowest to the fastest span those shapes (a rational Krylov space), and the modes are found within that span.
"""

import numpy as np
from scipy.linalg import qr
from scipy.linalg.lapack import dptsv

from harness.core.types import Array
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.modes import Modes, Network
from harness.problems.wall.solvers.profiles import profiles
from harness.problems.wall.solvers.state_space import Response

RATES_A_DECADE = 4
# Shapes that the responses hold less than this share of are left out.
NEGLIGIBLE = 1e-10


def applies(grid: Grid, scenario: WallScenario) -> bool:
    return grid.wall.is_linear and all(np.ptp(face.h.y) == 0 for face in scenario.faces)


def solve(grid: Grid, scenario: WallScenario, times: Array, modes: Modes | None = None) -> Array:
    """As `ftcs.solve`. Scenarios with the same kinds of face, h and start can share their `modes`."""
    modes = modes or modes_of(grid, scenario)
    start = None if scenario.initial is None else modes.projection @ scenario.initial(grid.radii)
    return profiles(Response(modes.space, scenario, start), modes.shapes, times)


def modes_of(grid: Grid, scenario: WallScenario) -> Modes:
    gaps, mass = grid.conductors

    def conduct(temperatures: Array) -> Array:
        inward = gaps[:, None] * np.diff(temperatures, axis=0)
        return np.asarray(-np.diff(inward, axis=0, prepend=0, append=0))

    films = np.array([face.h.y[0] for face in scenario.faces])
    network = Network(conduct, mass, grid.radii, scenario.faces, films)
    free, root = network.free, network.mass**0.5
    sources = network.loads[:, [face.kind != "adiabatic" for face in scenario.faces]]
    spanning = [np.ones(len(root))]
    if scenario.initial is not None:
        spanning.append(scenario.initial(grid.radii)[free])
        sources = np.column_stack([sources, network.mass * (spanning[-1] - spanning[-1].mean())])
    diagonal = (np.append(gaps, 0) + np.append(0, gaps) + network.losses)[free]
    beside = -gaps[free.start : free.stop - 1]
    # Below the slowest mode of an insulated wall a response no longer changes its shape.
    slowest, fastest = 0.01 / ((1 / gaps).sum() * mass.sum()), (diagonal / network.mass).max()
    rates = np.geomspace(slowest, fastest, round(RATES_A_DECADE * np.log10(fastest / slowest)) + 2)
    # One tridiagonal system for all rates, whose blocks do not touch.
    bands = (diagonal + rates[:, None] * network.mass).ravel(), np.tile(np.append(beside, 0), len(rates))[:-1]
    responses = dptsv(*bands, np.tile(sources, (len(rates), 1)))[2]
    columns = root * np.vstack([*spanning, responses.T.reshape(-1, len(root))])
    columns /= np.linalg.norm(columns, axis=1, keepdims=True).clip(min=1e-300)
    vectors, sizes, _ = qr(columns.T, overwrite_a=True, mode="economic", pivoting=True, check_finite=False)
    return network.modes(vectors[:, np.abs(sizes.diagonal()) > NEGLIGIBLE] / root[:, None])
