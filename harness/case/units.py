"""Numbers with units. The number is parsed here, strictly; pint sees only the unit."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

from harness.core.errors import refuse
from harness.core.types import Array

if TYPE_CHECKING:
    import pint

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# Pint evaluates arithmetic, so digits are allowed only as small exponents.
UNIT = re.compile(r"(?:[^\W\d]|[°%/*·⋅() ⁻²³]|(?:\^|\*\*)-?[0-9](?![0-9^]|\*\*)){1,60}")
# Pint's own answers for what most cases use, since it takes 0.3 s to load. A test compares them.
USUAL = {
    ("mm", "m"): (1e-3, 0.0),
    ("ms", "s"): (1e-3, 0.0),
    ("MPa", "Pa"): (1e6, 0.0),
    ("GPa", "Pa"): (1e9, 0.0),
    ("degC", "K"): (1.0, 273.15),
}


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint

    return pint.UnitRegistry()


def conversion(unit: str, si: str) -> tuple[float, float]:
    """The scale and offset that take a value in `unit` to `si`."""
    return (1.0, 0.0) if unit == si else USUAL.get((unit, si)) or by_pint(unit, si)


@cache
def by_pint(unit: str, si: str) -> tuple[float, float]:
    import pint

    remedy = f"use a unit like {si}" + (", degC or degF" if si == "K" else "")
    unknown = refuse(f"'{unit}' is not a known unit", remedy)
    if not UNIT.fullmatch(unit):
        raise unknown
    try:
        parsed = _registry().parse_units(unit)
    except Exception:  # Pint's parser raises half a dozen unrelated types.
        raise unknown from None
    try:
        zero, far = (float(_registry().Quantity(x, parsed).to(si).magnitude) for x in (0.0, 1e6))
    except pint.PintError:
        raise refuse(f"'{unit}' ({parsed}) cannot be converted to {si}", remedy) from None
    return float(f"{(far - zero) / 1e6:.14g}"), float(f"{zero:.14g}")


def si_unit(text: str) -> str:
    """The SI unit of a quantity of any dimension, or "1"."""
    unit = re.sub(rf"^{NUMBER}", "", text.strip()).strip()
    try:
        base = _registry().Quantity(1.0, _registry().parse_units(unit if UNIT.fullmatch(unit) else ""))
    except Exception:  # The same error as for any other unit is raised when the quantity is parsed.
        return "1"
    return f"{base.to_base_units().units:~C}".replace("**", "^") or "1"


def to_si(values: Array, unit: str, si: str) -> Array:
    scale, offset = conversion(str(unit), si)
    with np.errstate(over="ignore"):
        return values * scale + offset


def parse_quantity(text: object, si: str, *, difference: bool = False) -> float:
    """`si` is "1" for a pure number. With `difference`, `2 degC` is 2 K."""
    found = (
        re.fullmatch(rf"({NUMBER})\s*([^\s\d.,].*)?", str(text).strip()) if isinstance(text, str) else None
    )
    example = "1.5" if si == "1" else f"1.5 {si}"
    if not found:
        remedy = f"write it like `{example}`, with a decimal point and no thousands separator"
        raise refuse(f"'{text}' is not a number{'' if si == '1' else ' with a unit'}", remedy)
    value, unit = float(found[1]), found[2]
    if not unit and si != "1":
        raise refuse(f"{found[1]} has no unit", f"write `{found[1]} {si}`, or give the unit that you mean")
    scale, offset = conversion(" ".join(unit.split()), si) if unit else (1.0, 0.0)
    value = value * scale + (0 if difference else offset)
    if not math.isfinite(value):
        raise refuse(f"'{text}' is too large", "check its exponent")
    # Rounded so that 145 mm is 0.145 m and not its neighbour.
    return float(f"{value:.15g}")


@dataclass(frozen=True)
class Quantity:
    """Marks a schema field as a number with a unit, held in `si`."""

    si: str
    # What is physically possible: `positive`, `non-negative` or `any`.
    sign: str = "positive"
    difference: bool = False

    def parse(self, text: object) -> float:
        value = parse_quantity(text, self.si, difference=self.difference)
        if not self.possible(np.asarray(value)):
            raise refuse(f"'{text}' is {value:g} {self.si}, but must be {self.sign}", "check value and unit")
        return value

    def possible(self, values: Array) -> Any:
        return values > 0 if self.sign == "positive" else (values >= 0) | (self.sign == "any")

    def write(self, value: float) -> str:
        return f"{value:.15g} {self.si}"

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_plain_validator_function(
            self.parse, serialization=core_schema.plain_serializer_function_ser_schema(self.write)
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"type": "string", "pattern": rf"^{NUMBER}\s*[^\s\d.,]", "examples": [f"1 {self.si}"]}
