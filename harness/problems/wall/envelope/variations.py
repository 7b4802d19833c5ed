"""What each envelope check does with one point: the transients that it makes, and what must be zero."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from harness.core.curve import Curve
from harness.core.types import Array, Axis
from harness.problems.wall.envelope.family import SHORTEST_RAMP, WHOLE_MINUTE, Envelope, Point, with_history
from harness.problems.wall.scenario import SHOCK_MARGIN, WallScenario

if TYPE_CHECKING:
    from harness.problems.wall.envelope.reference import EnvelopeReference

BEFORE_CUT = (SHOCK_MARGIN, 1.0, 5.0, 20.0)


@dataclass(frozen=True)
class Variation:
    """Σ weight × T(transient, time + delay) must vanish; or, if `one_sided`, must not be above zero."""

    transients: Sequence[WallScenario]
    weights: Sequence[float]
    times: Array
    words: str
    delay: float = 0.0
    one_sided: bool = False
    # A time that the transients must be shown until, since they differ only later than the violation.
    shown_until: float = 0.0

    def residual(self, temperature: Callable[[WallScenario, Array], Array]) -> Array:
        """`temperature` gives one row for each time. The last transient is the delayed one."""
        delays = [*[0.0] * (len(self.transients) - 1), self.delay]
        parts = zip(self.transients, self.weights, delays, strict=True)
        total = np.sum(
            [weight * temperature(each, self.times + delay) for each, weight, delay in parts], axis=0
        )
        return np.asarray(np.maximum(total, 0) if self.one_sided else np.abs(total))


def minute_axis(envelope: Envelope, name: str) -> Axis:
    return Axis(name, WHOLE_MINUTE, envelope.duration - 10, True, simplest=WHOLE_MINUTE)


def other_future(reference: "EnvelopeReference", point: Point) -> Variation:
    envelope, cut = reference.envelope, _minutes(point["cut_s"])
    first, (low, high) = envelope.scenario(point), envelope.temperatures
    now = float(first.inner.temperature(cut))
    # Away from where the first is about to go.
    if first.inner.temperature(cut + WHOLE_MINUTE) < now or now == low:
        target = high if envelope.reheats else now
    else:
        target = low
    second = with_history(first, _diverted(envelope, first.inner.temperature, cut, target))
    words, h = f"from {cut:g} s the second goes to {target:g} K", first.inner.h
    # h moves once at most, so its future is open only if it has not begun to.
    if envelope.films and envelope.film_change and h(cut) == h(0):
        least, most = envelope.films
        last = most if h.y[-1] < h.y[0] or h.y[0] == least else least
        moved = envelope.spanning([(cut, h.y[0]), (cut + math.ceil(envelope.film_change), last)])
        second = replace(second, inner=replace(second.inner, h=moved))
        words += f" and h = {last:g} W/(m²·K)"
    times = np.append(reference.times(point, first), cut - np.array(BEFORE_CUT))
    times = times[(times < cut) & envelope.settled(first, times)]
    return Variation((first, second), (1, -1), times, f"{words} instead", shown_until=cut + WHOLE_MINUTE)


def held_steady(reference: "EnvelopeReference", point: Point) -> Variation:
    steady = reference.envelope.scenario(point)
    later = point["later_s"]
    times = reference.times(point, steady)
    return Variation(
        (steady, steady),
        (1, -1),
        times[times <= steady.duration - later],
        f"compared with {later:g} s later",
        later,
    )


def hotter(reference: "EnvelopeReference", point: Point) -> Variation:
    envelope, cut, share = reference.envelope, _minutes(point["cut_s"]), point["hotter_share_1"]
    first = envelope.scenario(point)
    history = first.inner.temperature
    target = envelope.temperatures[1] if envelope.reheats else float(history(cut))
    hot = history.joined(
        _diverted(envelope, history, cut, target), lambda a, b: a + share * np.maximum(b - a, 0)
    )
    second = with_history(first, hot)
    words = f"from {cut:g} s the second is hotter, by {100 * share:.3g} % of the way to {target:g} K"
    return Variation((first, second), (1, -1), reference.times(point, first, second), words, one_sided=True)


def delayed(reference: "EnvelopeReference", point: Point) -> Variation:
    envelope, delay = reference.envelope, _minutes(point["delay_s"])
    first = envelope.scenario(point)

    def later(curve: Curve) -> Curve:
        moved = Curve(np.append(0, curve.x + delay), np.append(curve.y[0], curve.y))
        return curve if curve.is_constant else moved.until(envelope.duration)

    inner = replace(first.inner, temperature=later(first.inner.temperature), h=later(first.inner.h))
    times = reference.times(point, first)
    # The second is cut off at the end, which a model that samples its history sees one sample earlier.
    times = times[times < envelope.duration - delay - min(WHOLE_MINUTE, envelope.duration / 5)]
    return Variation(
        (first, replace(first, inner=inner)), (1, -1), times, f"the second is {delay:g} s later", delay
    )


def averaged(reference: "EnvelopeReference", point: Point) -> Variation:
    envelope = reference.envelope
    first = envelope.scenario(point)
    own = {name.removeprefix("other_"): value for name, value in point.items() if name.startswith("other_")}
    other, events = envelope.told({axis.name: point[axis.name] for axis in envelope.steady_axes} | own)
    second = with_history(first, other.inner.temperature)
    mean = with_history(
        first, first.inner.temperature.joined(second.inner.temperature, lambda a, b: (a + b) / 2)
    )
    told = ", then ".join(event.words for event in events if event.start != -1)
    words = f"the second is {told}; the third is their mean"
    return Variation((first, second, mean), (0.5, 0.5, -1), reference.times(point, first, second), words)


def _minutes(seconds: float) -> float:
    return WHOLE_MINUTE * (seconds // WHOLE_MINUTE)


def _diverted(envelope: Envelope, history: Curve, cut: float, target: float) -> Curve:
    """The same up to the cut, with any step there, which a sample shows; then the fastest ramp."""
    now = float(history(cut))
    past = [(x, y) for x, y in zip(history.x.tolist(), history.y.tolist(), strict=True) if x <= cut]
    if past[-1][0] < cut:
        past.append((cut, now))
    length = max(np.ceil(abs(target - now) / envelope.fastest), SHORTEST_RAMP)
    return envelope.spanning([*past, (cut + length, target)])
