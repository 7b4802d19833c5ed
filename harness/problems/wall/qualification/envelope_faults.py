"""Faults in how a model goes from one transient to another, for the checks of an envelope."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

import numpy as np
from numpy.random import Generator

from harness.core.curve import Curve
from harness.core.types import Array, Model
from harness.problems.catalogue import Family, Fault, NotApplicable, fault_into, size
from harness.problems.common_faults import ONE_STEP
from harness.problems.wall.envelope.family import Envelope
from harness.problems.wall.qualification.local_faults import POCKET_ERROR
from harness.problems.wall.qualification.site import (
    THERMOCOUPLE,
    EnvelopeSite,
    Temperature,
    Transient,
    WallSite,
)
from harness.record.qualification import Size

FAULTS: list[Fault] = []
AHEAD = 10.0  # s
Change = Callable[[Transient, Envelope, float], Temperature]


def fault(family: Family, sized: Size | None = None) -> Callable[[Change], Change]:
    def declare(change: Change) -> Change:
        @fault_into(FAULTS, family, sized)
        @wraps(change)
        def plant(site: WallSite, amount: float, rng: Generator) -> Model:
            if not isinstance(site, EnvelopeSite):
                raise NotApplicable("It is planted in an envelope only.")
            envelope = site.reference.envelope
            return site.model(lambda transient: change(transient, envelope, amount), rng.random(2))

        return change

    return declare


@fault(Family.DYNAMICS, size(1, "%", "The weight of one sample in a centred mean over a hundred."))
def future_leak(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """This share of what the inner boundary temperature will do in the next 10 s shows already."""
    history = true.scenario.inner.temperature
    return true.plus(lambda t, r: percent / 100 * (history(t + AHEAD) - history(t)))


@fault(Family.DYNAMICS, size(1, "%", "One kelvin in a transient of a hundred."))
def absolute_time(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """The later a transient comes, the stronger its effect: by this share at the end."""
    growth = percent / 100 / envelope.duration
    return lambda t, r: (1 + growth * t) * true.exact(t, r) - growth * t * true.start(r)


@fault(Family.DYNAMICS, THERMOCOUPLE)
def drift(true: Transient, envelope: Envelope, kelvin: float) -> Temperature:
    """Even a steady wall has warmed by this much at the end, as the errors of a recurrence add up."""
    return true.plus(lambda t, r: kelvin * t / envelope.duration)


@fault(Family.RESPONSE, THERMOCOUPLE)
def non_linearity(true: Transient, envelope: Envelope, kelvin: float) -> Temperature:
    """It is right at both ends of the range of temperatures, and this much too warm in the middle."""
    low, high = envelope.temperatures

    def bowed(t: Array, r: Array) -> Array:
        exact = true.exact(t, r)
        share = ((exact - low) / (high - low)).clip(0, 1)
        return np.asarray(exact + 4 * kelvin * share * (1 - share))

    return bowed


@fault(Family.RESPONSE, size(10, "%", "A tenth of one sample's change, as from a filter that rings."))
def wrong_way_first(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """The wall moves against the inner boundary temperature, by this share of its last second's change."""
    history = true.scenario.inner.temperature
    return true.plus(lambda t, r: percent / 100 * (history(t - 1) - history(t)))


@fault(Family.IGNORED)
def ignores_h(true: Transient, envelope: Envelope, _: float) -> Temperature:
    """It takes the film coefficient to be in the middle of its range."""
    low, high = _films(envelope)
    return _with_film(true, (low * high) ** 0.5)


@fault(Family.IGNORED)
def ignores_change_of_h(true: Transient, envelope: Envelope, _: float) -> Temperature:
    """It keeps the film coefficient that a transient starts with."""
    if not envelope.film_change:
        raise NotApplicable("The envelope's h never changes within a transient.")
    return _with_film(true, float(true.scenario.inner.h(0)))


@fault(Family.POCKET, ONE_STEP)
def pocket_in_start(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """Transients that start in this share of the range of temperatures are 2 K too warm."""
    return _if(true, _starts_within(true, envelope, percent), POCKET_ERROR)


@fault(Family.POCKET, size(10, "%", "One cell of a table of ten values by ten."))
def pocket_in_start_and_h(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """The same for this share of both the temperatures and the logarithm of the first h."""
    low, high = np.log(_films(envelope))
    film = _within(np.log(float(true.scenario.inner.h(0))), low, high, percent, true.place[1])
    return _if(true, film and _starts_within(true, envelope, percent), POCKET_ERROR)


@fault(Family.NO_ANSWER, ONE_STEP)
def nan_at_some_starts(true: Transient, envelope: Envelope, percent: float) -> Temperature:
    """For transients that start in this share of the range of temperatures, it answers NaN."""
    return _if(true, _starts_within(true, envelope, percent), np.nan)


def _films(envelope: Envelope) -> tuple[float, float]:
    if not envelope.films or envelope.films[0] == envelope.films[1]:
        raise NotApplicable("The envelope has no range of h.")
    return envelope.films


def _with_film(true: Transient, h: float) -> Temperature:
    inner = replace(true.scenario.inner, h=Curve.constant(h))
    return true.solved(scenario=replace(true.scenario, inner=inner))


def _starts_within(true: Transient, envelope: Envelope, percent: float) -> bool:
    return _within(float(true.scenario.inner.temperature(0)), *envelope.temperatures, percent, true.place[0])


def _within(value: float, low: float, high: float, percent: float, place: float) -> bool:
    width = (high - low) * percent / 100
    return bool(0 <= value - low - place * (high - low - width) <= width)


def _if(true: Transient, inside: bool, error: float) -> Temperature:
    return true.plus(lambda t, r: error) if inside else true.exact
