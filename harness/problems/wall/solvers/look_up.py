"""Reading evenly spaced tables from compiled code, which checks no index."""

from harness.core.types import Array
from harness.problems.wall.solvers.compiled import subroutine


@subroutine
def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@subroutine
def row_at(position: float, last: int) -> int:
    """From 0 to `last`, for NaN too."""
    return last if position > last else int(position) if position > 0 else 0


@subroutine
def look_up(temperatures: Array, table: Array, layer: int, temperature: float) -> float:
    """A layer's property from `Grid.tables`."""
    last = len(temperatures) - 1
    position = (temperature - temperatures[0]) / (temperatures[last] - temperatures[0]) * last
    position = clip(position, 0.0, last + 0.0)
    row = row_at(position, last - 1)
    value: float = table[layer, row] + (position - row) * (table[layer, row + 1] - table[layer, row])
    return value
