"""Schema fields that hold a curve: histories against time, and tables against another quantity."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationInfo,
    create_model,
)
from pydantic_core import core_schema

from harness.case.base import WITHOUT_SOURCE, File, Prose, Section, inputs_of
from harness.case.inputs import Inputs
from harness.case.source import Text
from harness.case.units import Quantity, conversion, to_si
from harness.core.curve import Curve, SampledCurve
from harness.core.errors import InputError, Mistake, refuse
from harness.core.types import Array
from harness.readers.dataset import Column, Dataset
from harness.readers.limits import TEXT_BYTES, require_size
from harness.readers.names import time_name, unit_spelling
from harness.readers.series import faults_in_points, faults_in_table, series_rules

Points = Annotated[list[tuple[float, float]], Field(min_length=2)]
# The files that each case has opened, so that one with many channels is parsed once.
_OPENED: WeakKeyDictionary[Inputs, dict[tuple[Path, str | None], Dataset]] = WeakKeyDictionary()
# A bracket need not hold a unit: (A) is as often a loop as an ampere. Units of these kinds are believed.
KINDS = ("K", "s", "Pa", "m/s", "kg/s", "W/m^2", "W/(m^2*K)")


def within_text_limit(named: Any) -> Any:
    """Before the file is hashed."""
    if isinstance(named, Text):
        require_size(named.file.parent / named, TEXT_BYTES)
    return named


class FileHistory(Section):
    file: Annotated[File, BeforeValidator(within_text_limit)]
    part: Prose | None = None
    """The sheet, curve, section or run, where the file has several."""
    time: Prose | None = None
    """The name of the column of times. It can be left out where one column is named as a time."""
    column: Prose
    unit: str
    time_unit: str = "s"
    start: Annotated[float, Quantity("s", "any")] = 0.0
    """The file's time at which the scenario starts."""

    def read(self, values: Quantity, inputs: Inputs) -> SampledCurve:
        data = self._open(inputs)
        if (name := self.time or time_name(data)) is None:
            data.columns([self.column])
            cause = f"{self.file.name} has no single column that is named as a time"
            raise refuse(cause, f"add `time:` with one of {', '.join(data.names[:8])}", "file")
        time, value = data.columns([name, self.column])
        if len(time.values) < 2:
            raise data.mistake("fewer than two rows follow the header", "export the whole history")
        x, y = to_si(time.values, self.time_unit, "s"), to_si(value.values, self.unit, values.si)
        _require_stated_unit(time, self.time_unit, "s", "time_unit")
        _require_stated_unit(value, self.unit, values.si, "unit")
        if faults := faults_in_table(x, y, series_rules("time", values.possible, steps=False)):
            raise InputError(*(data.mistake(cause, remedy, row).mistakes[0] for row, cause, remedy in faults))
        origin = "; ".join([f"column {self.column} of {inputs.relative(self.file)}", *data.notes])
        return SampledCurve(x - self.start, y, origin)

    def _open(self, inputs: Inputs) -> Dataset:
        from harness.readers.formats import open_data  # A case without files should not wait for Arrow.
        from harness.readers.grid import Grid

        opened, key = _OPENED.setdefault(inputs, {}), (self.file.resolve(), self.part)
        names = [self.time, self.column] if self.time else [self.column]
        data = opened.get(key)
        # Other names can lead to another header, or to another sheet.
        if data is None or not all(map(data.has, names)) or (isinstance(data, Grid) and data.singled_out):
            data = opened[key] = open_data(self.file, names, part=self.part)
            for companion in data.companions:
                inputs.use(Text(companion.name).placed(companion, 1))
        return data


@dataclass(frozen=True)
class Varying:
    """Marks a schema field as a constant or as `points` of `values` against `argument`."""

    values: Quantity
    argument: str = "time"
    argument_si: str = "s"

    @property
    def unit_key(self) -> str:
        return f"{self.argument}_unit"

    @property
    def inline(self) -> type[Section]:
        # Only seconds go without saying: a table in degC read as K would be a silent error.
        fields: dict[str, Any] = {self.unit_key: (str, "s" if self.argument == "time" else ...)}
        return create_model(
            "Points",
            __base__=Section,
            __cls_kwargs__=WITHOUT_SOURCE,
            unit=(str, ...),
            points=(Points, ...),
            **fields,
        )

    def parse(self, given: Any, info: ValidationInfo) -> Curve:
        if isinstance(given, list):
            raise refuse("these points have no unit", f"write {{unit: {self.values.si}, points: […]}}")
        if not isinstance(given, dict):
            return Curve.constant(self.values.parse(given))
        if "file" in given and self.argument == "time":
            return FileHistory.model_validate(given, context=info.context).read(self.values, inputs_of(info))
        table = self.inline.model_validate(given).model_dump()
        x, y = np.array(table["points"]).T
        x, y = self._to_si(x, y, table[self.unit_key], table["unit"])
        rules = series_rules(self.argument, self.values.possible, steps=self.argument == "time")
        if faults := faults_in_points(x, y, rules):
            raise InputError(*(Mistake(cause, remedy, at=("points", row)) for row, cause, remedy in faults))
        return Curve(x, y, "given in the case")

    def _to_si(self, x: Array, y: Array, x_unit: str, y_unit: str) -> tuple[Array, Array]:
        return to_si(x, x_unit, self.argument_si), to_si(y, y_unit, self.values.si)

    def write(self, curve: Curve) -> object:
        if curve.is_constant:
            return self.values.write(curve.y[0])
        points = np.column_stack([curve.x, curve.y]).tolist()
        return {"unit": self.values.si, self.unit_key: self.argument_si, "points": points}

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.with_info_plain_validator_function(
            self.parse, serialization=core_schema.plain_serializer_function_ser_schema(self.write)
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        forms: list[type[Section]] = [self.inline, FileHistory] if self.argument == "time" else [self.inline]
        constant = self.values.__get_pydantic_json_schema__(schema, handler)
        return {"anyOf": [constant, *(form.model_json_schema() for form in forms)]}


def _require_stated_unit(column: Column, declared: str, si: str, key: str) -> None:
    """A unit that the file itself states must be the one that the case declares."""
    if column.unit is None:
        return
    stated = unit_spelling(column.unit)
    if (scale := _conversion_of(stated, si)) == conversion(declared, si):
        return
    cause = f"the file gives {column.name} in {column.unit}, but the case says {declared}"
    if scale is not None:
        raise refuse(cause, f"write `{key}: {stated}`, or correct the file", key)
    if any(_conversion_of(stated, kind) for kind in KINDS):
        raise refuse(cause, f"name a column whose unit is like {si}, or correct the file", key)


def _conversion_of(unit: str, si: str) -> tuple[float, float] | None:
    try:
        return conversion(unit, si)
    except InputError:
        return None
