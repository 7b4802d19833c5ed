"""Forward-time, central-space solution of ρc ∂T/∂t = (1/r) ∂/∂r (k r ∂T/∂r).

Each node holds the heat capacity C of its cell and each gap the conductance G of its layers in series:

    C_i (T_i' − T_i) / Δt = G_{i−1} (T_{i−1} − T_i) − G_i (T_i − T_{i+1})
"""

import numpy as np
from scipy.linalg import solve_banded

from harness.core.types import Array, Indices, Mask
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.solvers.compiled import compiled
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.look_up import look_up

# At the limit itself the shortest wave would never decay.
STABILITY_MARGIN = 0.98
# Properties lag by this many sub-steps at most. That error shrinks with the step, so the grid study sees it.
PROPERTY_REFRESH = 4


def solve(grid: Grid, scenario: WallScenario, times: Array, least_substeps: int = 1) -> Array:
    """Temperatures at each time and node. `times` starts at 0 and includes the scenario's kinks."""
    substeps = np.ceil(np.diff(times) / stable_step(grid, scenario)).astype(np.intp)
    boundaries = np.array(
        [[[c(times[:-1]), c.before(times[1:])] for c in face.histories] for face in scenario.faces]
    )
    history = np.empty((len(times), grid.nodes))
    _march(
        history,
        np.array(initial_state(grid, scenario)),
        np.zeros((3, grid.nodes + 1)),
        times,
        np.maximum(substeps, least_substeps),
        np.ascontiguousarray(boundaries.transpose(3, 0, 1, 2)),
        np.array([face.held for face in scenario.faces]),
        grid.radii[[0, -1]],
        grid.gap_logs,
        grid.cell_volumes,
        grid.tables,
        not grid.wall.is_linear,
    )
    return history


def stable_step(grid: Grid, scenario: WallScenario) -> float:
    """The longest step with Δt ≤ C_i / ΣG at every node, for the largest k and h and the smallest ρc."""
    _, conductivity, heat_capacity = grid.tables
    gaps = 1 / ((1 / conductivity.max(axis=1)) @ grid.gap_logs)
    inner, outer = (face.h.y.max() for face in scenario.faces)
    links = np.concatenate([[inner * grid.radii[0]], gaps, [outer * grid.radii[-1]]])
    limits = heat_capacity.min(axis=1) @ grid.cell_volumes / (links[:-1] + links[1:])
    return STABILITY_MARGIN * float(limits.min())


def initial_state(grid: Grid, scenario: WallScenario) -> Array:
    """As given, or the steady state of the boundaries just before t = 0, by iteration on k(T)."""
    if scenario.initial is not None:
        return scenario.initial(grid.radii)
    temperature = np.full(grid.nodes, max(float(face.temperature.before(0)) for face in scenario.faces))
    gaps, capacities = np.empty(grid.nodes - 1), np.empty(grid.nodes)
    for _ in range(200):
        _coefficients(temperature, grid.gap_logs, grid.cell_volumes, grid.tables, gaps, capacities)
        bands = np.array([np.append(0, -gaps), np.append(gaps, 0) + np.append(0, gaps), np.append(-gaps, 0)])
        load = np.zeros(grid.nodes)
        for face, node, neighbour in ((scenario.inner, 0, (0, 1)), (scenario.outer, -1, (2, -2))):
            value, h, flux = (float(curve.before(0)) for curve in face.histories)
            if face.held:
                bands[1, node], bands[neighbour], load[node] = 1, 0, value
            else:
                bands[1, node] += h * grid.radii[node]
                load[node] = (h * value + flux) * grid.radii[node]
        previous, temperature = temperature, solve_banded((1, 1), bands, load)
        if np.abs(temperature - previous).max() < 1e-9:
            break
    return temperature


@compiled
def _coefficients(
    temperature: Array,
    gap_logs: Array,
    cell_volumes: Array,
    tables: tuple[Array, Array, Array],
    gaps: Array,
    inverse_capacities: Array,
) -> None:
    known, conductivity, heat_capacity = tables
    for node in range(len(temperature)):
        resistance = capacity = 0.0
        for layer in range(len(gap_logs)):
            if cell_volumes[layer, node] > 0:
                capacity += cell_volumes[layer, node] * look_up(
                    known, heat_capacity, layer, temperature[node]
                )
            if node > 0 and gap_logs[layer, node - 1] > 0:
                mean = (temperature[node - 1] + temperature[node]) / 2
                resistance += gap_logs[layer, node - 1] / look_up(known, conductivity, layer, mean)
        inverse_capacities[node] = 1 / capacity
        if node > 0:
            gaps[node - 1] = 1 / resistance


@compiled
def _march(
    history: Array,
    temperature: Array,
    scratch: Array,
    times: Array,
    substeps: Indices,
    boundaries: Array,
    held: Mask,
    face_radii: Array,
    gap_logs: Array,
    cell_volumes: Array,
    tables: tuple[Array, Array, Array],
    nonlinear: bool,
) -> None:
    """`boundaries[interval, face, (temperature, h, flux), (start, end)]` is linear within each interval."""
    nodes, gaps, inverse_capacities, outflow = len(temperature), scratch[0], scratch[1], scratch[2]
    _coefficients(temperature, gap_logs, cell_volumes, tables, gaps, inverse_capacities)
    for node in range(nodes):
        history[0, node] = temperature[node]
    for interval in range(len(times) - 1):
        count = substeps[interval]
        step = (times[interval + 1] - times[interval]) / count
        ends = boundaries[interval]
        for substep in range(count):
            if nonlinear and substep % PROPERTY_REFRESH == 0:
                _coefficients(temperature, gap_logs, cell_volumes, tables, gaps, inverse_capacities)
            share = substep / count
            for face in range(2):
                node = face * (nodes - 1)
                value = ends[face, 0, 0] + share * (ends[face, 0, 1] - ends[face, 0, 0])
                if held[face]:
                    temperature[node] = value
                else:
                    h = ends[face, 1, 0] + share * (ends[face, 1, 1] - ends[face, 1, 0])
                    flux = ends[face, 2, 0] + share * (ends[face, 2, 1] - ends[face, 2, 0])
                    inflow = (h * (value - temperature[node]) + flux) * face_radii[face]
                    outflow[face * nodes] = -inflow if face else inflow
            for gap in range(nodes - 1):
                outflow[gap + 1] = gaps[gap] * (temperature[gap] - temperature[gap + 1])
            for node in range(nodes):
                temperature[node] += step * inverse_capacities[node] * (outflow[node] - outflow[node + 1])
        for face in range(2):
            if held[face]:
                temperature[face * (nodes - 1)] = ends[face, 0, 1]
        for node in range(nodes):
            history[interval + 1, node] = temperature[node]
