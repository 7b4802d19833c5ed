"""Faults that a model of any problem can have."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from harness.case.outside import STD
from harness.core.types import Array, Model, Scenario
from harness.problems.catalogue import Family, Fault, Site, fault_into, size

FAULTS: list[Fault] = []
fault = partial(fault_into, FAULTS)
VISIBLE = size(0.01, "%", "The fifth digit of a display, and about 1,000 roundings of float32.")
ONE_STEP = size(1, "%", "One step of a set point that has a hundred.")
STALLED_CALLS = 20
# Small enough for any standard limit on accuracy, so that only the stated deviation is wrong.
SLIGHT_BIAS = 1 + 5e-5


@dataclass(frozen=True)
class Filtered:
    """A model with one change made to each field."""

    model: Model
    change: Callable[[Array], Array]

    def predict(self, scenarios: Sequence[Scenario], points: Array) -> dict[str, Array]:
        return {name: self.change(values) for name, values in self.model.predict(scenarios, points).items()}


@dataclass
class Stalling:
    """Adds up the time that it would have lost, and never sleeps."""

    model: Model
    seconds: float
    calls: int = 0

    def predict(self, scenarios: Sequence[Scenario], points: Array) -> dict[str, Array]:
        self.calls += 1
        return self.model.predict(scenarios, points)

    @property
    def lost(self) -> float:
        return self.seconds * (self.calls // STALLED_CALLS)


@dataclass(frozen=True)
class Stating:
    """A model that states, as its standard deviation, so many times its real error."""

    model: Model
    site: Site
    times: float = 1.0

    def predict(self, scenarios: Sequence[Scenario], points: Array) -> dict[str, Array]:
        found, exact = (each.predict(scenarios, points) for each in (self.model, self.site.exact))
        errors = {name: np.hypot(found[name] - true, self.site.resolution) for name, true in exact.items()}
        return {name + STD: self.times * error for name, error in errors.items()} | found


def single(values: Array) -> Array:
    """As float32 holds them."""
    return values.astype(np.float32).astype(float)


@fault(Family.STATE, VISIBLE)
def random_noise(site: Site, percent: float, rng: Generator) -> Model:
    """Each value is off by a fresh random share of this spread, as when dropout is left on."""
    half_width = 3**0.5 * percent / 100
    return Filtered(
        site.exact, lambda values: values * rng.uniform(1 - half_width, 1 + half_width, values.shape)
    )


@fault(Family.STATE, VISIBLE)
def hidden_state(site: Site, percent: float, rng: Generator) -> Model:
    """The answers swell by this share and fall back over every seven fields given, as a stale buffer does."""
    given = itertools.count()
    return Filtered(site.exact, lambda values: values * (1 + percent / 100 * (next(given) % 7) / 6))


@fault(Family.STATE, size(1, "%", "A small part of what batch normalisation does if it is left learning."))
def batch_dependence(site: Site, percent: float, rng: Generator) -> Model:
    """Each value is drawn this share of the way to the mean of its batch."""
    return Filtered(site.exact, lambda values: values + percent / 100 * (values.mean() - values))


@fault(Family.STATED)
def overconfident(site: Site, _: float, rng: Generator) -> Model:
    """It is 0.005 % too high, and states a standard deviation of a tenth of that."""
    return Stating(Filtered(site.exact, lambda values: SLIGHT_BIAS * values), site, 0.1)


@fault(Family.STATED)
def padded_bands(site: Site, _: float, rng: Generator) -> Model:
    """It is 0.005 % too high, and states a standard deviation of ten times that."""
    return Stating(Filtered(site.exact, lambda values: SLIGHT_BIAS * values), site, 10)


@fault(Family.SPEED, size(1, "s", "A display that is refreshed each second loses a frame."))
def stalls(site: Site, seconds: float, rng: Generator) -> Model:
    """One call in 20 takes this long."""
    return Stalling(site.exact, seconds)
