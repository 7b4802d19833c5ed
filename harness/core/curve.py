"""A piecewise-linear function: a history, a property table or a profile."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from harness.core.types import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """Linear between its points. One point is a constant; two at the same x are a step."""

    x: Array
    y: Array
    # Where the points came from, for the report.
    origin: str = field(default="", compare=False)

    @classmethod
    def constant(cls, value: float) -> "Curve":
        return cls(np.zeros(1), np.full(1, float(value)))

    @property
    def is_constant(self) -> bool:
        return len(self.x) == 1

    def __call__(self, x: ArrayLike) -> Array:
        """The value at x; at a step, the value after it."""
        return np.asarray(np.interp(np.asarray(x, dtype=float), self.x, self.y))

    def before(self, x: ArrayLike) -> Array:
        """The value as x is approached from below."""
        return self(np.nextafter(x, -np.inf))

    def covers(self, low: float, high: float) -> bool:
        # The slack forgives rounding in unit conversions and nothing more.
        slack = 1e-9 * max(abs(low), abs(high))
        return self.is_constant or bool(self.x[0] <= low + slack and high - slack <= self.x[-1])

    def until(self, end: float) -> "Curve":
        """The same from 0 to `end`, and no more. A step at 0 stays, and one at the end does not."""
        kept = (self.x >= 0) & (self.x < end) & (not self.is_constant)
        x, y = np.append(self.x[kept], end), np.append(self.y[kept], self.before(end))
        return Curve(x, y) if x[0] == 0 else Curve(np.append(0, x), np.append(self(0), y))

    def joined(self, other: "Curve", join: Callable[[Array, Array], Array]) -> "Curve":
        """`join` of the two at the points of both, and linear between those."""
        x = np.union1d(self.x, other.x)
        y = np.column_stack([join(self.before(x), other.before(x)), join(self(x), other(x))])
        kept = np.column_stack([np.abs(y[:, 0] - y[:, 1]) > 1e-9, np.ones(len(x), bool)])
        return Curve(x.repeat(2)[kept.ravel()], y[kept])

    def corners(self) -> Array:
        """Where the slope changes or the value steps."""
        if len(self.x) < 3:
            return self.x[:0]
        run, rise = self.x[1:] - self.x[:-1], self.y[1:] - self.y[:-1]
        # A point that is given twice has no slope, and would hide the bend there.
        moves = (run != 0) | (rise != 0)
        run, rise, ends = run[moves], rise[moves], self.x[1:][moves]
        ahead, behind = rise[1:] * run[:-1], rise[:-1] * run[1:]
        bent = np.abs(ahead - behind) > 1e-9 * (np.abs(ahead) + np.abs(behind))
        return np.unique(ends[:-1][bent])

    def range_until(self, start: float, x: Array) -> tuple[Array, Array]:
        """The lowest and highest value between `start` and each x."""
        later = self.x > start
        values = np.concatenate([self([start]), self.y[later]])
        passed = np.searchsorted(self.x[later], x, side="right")
        now = self(x)
        return (
            np.minimum(np.minimum.accumulate(values)[passed], now),
            np.maximum(np.maximum.accumulate(values)[passed], now),
        )


class SampledCurve(Curve):
    """Its points are samples of something that may do anything between them."""
