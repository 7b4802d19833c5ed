"""A model that stays with its owner: the harness writes queries, and the owner returns the values."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from harness.case.units import conversion
from harness.core.errors import InputError, Mistake, NotEvaluated
from harness.core.types import Array, Indices
from harness.readers.dataset import Column

if TYPE_CHECKING:
    from harness.readers.grid import Grid

NUMBER, SCENARIO = "query", "scenario"
# Returned inputs may be rounded to six digits.
SAME_INPUT = 1e-5
ASK_AGAIN = "answer every query that `harness queries` writes for this case"


def distinct_rows(queries: Array) -> Array:
    """In their order. A question that was asked twice could get two answers."""
    return queries[np.sort(np.unique(_keys(queries), return_index=True)[1])]


def write_header(stream: TextIO, units: Mapping[str, str]) -> None:
    """`units` has the inputs and then the outputs, in order."""
    names = (f"{name} [{unit}]" if unit != "1" else name for name, unit in units.items())
    stream.write(",".join([NUMBER, SCENARIO, *names]) + "\n")


def write_queries(stream: TextIO, scenario: str, queries: Array, outputs: int) -> None:
    line = f"%d,{scenario}" + ",%.15g" * queries.shape[1] + "," * outputs + "\n"
    for start in range(0, len(queries), 50_000):
        block = queries[start : start + 50_000]
        rows = np.column_stack([start + 1 + np.arange(len(block)), block])
        stream.write(line * len(rows) % tuple(rows.ravel().tolist()))


def open_answers(file: Path, outputs: Sequence[str]) -> "Grid":
    from harness.readers.formats import open_data  # A case without files should not wait for Arrow.
    from harness.readers.grid import Grid
    from harness.readers.table import require_names

    names = [NUMBER, SCENARIO, *outputs]
    table = open_data(file, names)
    if not isinstance(table, Grid):
        raise InputError(Mistake("this is no table of answers", "save it as CSV or xlsx", str(file)))
    require_names(table, [names])
    return table


class Answers:
    """One scenario's returned values, as a program that knows those points and no others."""

    def __init__(
        self, table: "Grid", scenario: str, queries: Array, units: Mapping[str, str], outputs: Sequence[str]
    ) -> None:
        inputs = [name for name in units if name not in outputs]
        rows = _row_of_each_query(table, scenario, len(queries))
        for name, asked in zip(inputs, queries.T, strict=True):
            if table.has(name):
                (returned,) = table.columns([name])
                moved = np.abs(returned.values[rows] - asked) > SAME_INPUT * np.abs(asked).max()
                if moved.any():
                    first = int(moved.argmax())
                    cause = f"{name} is {returned.values[rows[first]]:.9g}, but {asked[first]:.9g} was asked"
                    raise table.mistake(cause, f"{ASK_AGAIN}, and keep six digits", int(rows[first]))
        returned_values = [_in_unit(table, each, units[each.name]) for each in table.columns(outputs)]
        keys = _keys(queries)
        order = np.argsort(keys)
        self._keys, self._values = keys[order], np.column_stack(returned_values)[rows[order]]

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        keys = _keys(inputs[0])
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        if (self._keys[places] != keys).any():
            raise NotEvaluated("The file of predictions has no values at the points that this needs.")
        return [self._values[places]]

    def clock(self) -> Array:
        return np.zeros(3)

    def software(self) -> None:
        return None

    def close(self) -> None:
        """Nothing was left open."""


def _row_of_each_query(table: "Grid", scenario: str, count: int) -> Indices:
    rows = np.flatnonzero([name.casefold() == scenario.casefold() for name in table.texts(SCENARIO)])
    numbers = table.columns([NUMBER])[0].values[rows]
    if len(stray := np.flatnonzero((numbers < 1) | (numbers > count) | (numbers % 1 != 0))):
        cause = f"{scenario} has queries 1 to {count:,}, and none numbered {numbers[stray[0]]:.15g}"
        raise table.mistake(cause, ASK_AGAIN, int(rows[stray[0]]))
    times = np.bincount(numbers.astype(int) - 1, minlength=count)
    if times.max() > 1:
        cause = f"query {times.argmax() + 1} of {scenario} is answered more than once"
        raise table.mistake(cause, "keep one answer", int(rows[numbers == times.argmax() + 1][1]))
    if not times.all():
        cause = (
            f"{count - len(rows):,} queries of {scenario} have no answer; the first is {times.argmin() + 1}"
        )
        raise table.mistake(cause, ASK_AGAIN)
    return rows[np.argsort(numbers)]


def _in_unit(table: "Grid", column: Column, unit: str) -> Array:
    if column.unit not in (None, unit) and conversion(str(column.unit), unit) != (1.0, 0.0):
        cause = f"{column.name} is in {column.unit}, but was asked for in {unit}"
        raise table.mistake(cause, f"give the model `units: {{{column.name}: {column.unit}}}`")
    return column.values


def _keys(rows: Array) -> np.typing.NDArray[np.void]:
    """One comparable value for each row. Adding zero makes −0 and 0 the same."""
    return np.ascontiguousarray(rows + 0.0).view(f"V{8 * rows.shape[1]}")[:, 0]
