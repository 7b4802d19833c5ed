"""Hypothesis against a property: it looks for a violation of the limit, and shrinks the one it has."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from harness.core.errors import NotEvaluated
from harness.core.types import Array, Axis, Property
from harness.remembered import remembered

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

EXAMPLES = 60

Coordinates = tuple[float, ...]
Point = Mapping[str, float]


def attack(claim: Property, limit: float, saved: Iterable[Point], seed: int) -> tuple[Point, float] | None:
    """A violation that the search missed, among points saved from an earlier run or drawn by Hypothesis."""
    if broken := [(point, value) for point in saved if (value := claim.at(point)) > limit]:
        return max(broken, key=lambda each: each[1])
    points = _examples(tuple((axis.low, axis.high) for axis in claim.axes), seed)
    values = claim.violation(points.copy())
    return (claim.named(points[values.argmax()]), float(values.max())) if values.max() > limit else None


@lru_cache(maxsize=64)
@remembered
def _examples(box: tuple[tuple[float, float], ...], seed: int) -> Array:
    """Drawn first, so that they can be evaluated as one batch and serve every property on this box."""
    from hypothesis import strategies as st

    drawn: list[Coordinates] = []
    _find(st.tuples(*(st.floats(*ends) for ends in box)), drawn.append, seed)
    return np.array(drawn)


def _find(
    points: "SearchStrategy[Coordinates]", wanted: Callable[[Coordinates], object], seed: int
) -> Coordinates | None:
    """Everything is set here because Hypothesis changes its defaults when it sees CI."""
    from hypothesis import HealthCheck, Phase, Verbosity, find, settings
    from hypothesis.errors import NoSuchExample

    fixed = settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        return find(points, lambda point: bool(wanted(point)), settings=fixed, random=Random(seed))
    except NoSuchExample:
        return None


def shrink(claim: Property, limit: float, point: Point, value: float, seed: int) -> tuple[Point, float]:
    """The violation at `point`, with as few events and digits as still violate."""
    from hypothesis import strategies as st

    def one_of(values: list[float]) -> st.SearchStrategy[float]:
        # Nearly every draw is the last, the point's own, so Hypothesis starts from the known violation.
        return st.integers(0, 127).map(lambda index: values[min(index, len(values) - 1)])

    # Hypothesis shrinks in order, and what can vanish should do so, last first, before the rest is rounded.
    vanishing = [axis for axis in reversed(claim.axes) if axis.simplest == 0]
    axes = [*vanishing, *(axis for axis in claim.axes if axis.simplest != 0)]
    names = [axis.name for axis in axes]

    # Kept from Hypothesis, which would shrink a model's crash or hang as it does a violation.
    faults: list[NotEvaluated] = []

    # Remembered, so that a model which answers differently each time cannot unsay a violation.
    @cache
    def violation(coordinates: Coordinates) -> float:
        try:
            return -math.inf if faults else claim.at(dict(zip(names, coordinates, strict=True)))
        except NotEvaluated as fault:
            faults.append(fault)
            return -math.inf

    simpler = st.tuples(*(one_of(_roundings(axis, point[axis.name])) for axis in axes))
    if found := _find(simpler, lambda each: violation(each) > limit, seed):
        point, value = {axis.name: found[names.index(axis.name)] for axis in claim.axes}, violation(found)
    if faults:
        raise faults[0]
    return point, value


def _roundings(axis: Axis, value: float) -> list[float]:
    """Coarsest first, which is the way that Hypothesis shrinks."""
    coarsest = -math.floor(math.log10(axis.high - axis.low or 1))
    rounded = [min(max(round(value, coarsest + digits), axis.low), axis.high) for digits in range(6)]
    return list(dict.fromkeys([*([] if axis.simplest is None else [axis.simplest]), *rounded, value]))
