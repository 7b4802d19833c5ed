"""A causal operator from the inner face's histories to T(r, t): a learned state-space model.

A bank of first-order filters, with time constants spread evenly in their logarithm, remembers the driving
temperature θ. Least squares learns the temperature at each node from those memories. Where h differs from
h₀, θ = T_fluid + (h / h₀ − 1)(T_fluid − T_surface) feeds the model's own surface temperature back.
It is told where the layers are, and learns their properties from the data alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lstsq

from harness.core.types import Array, Indices, Progress, Scenario
from harness.problems.wall.envelope.truth import Truth
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.solvers.elements import Elements
from harness.problems.wall.solvers.modes import StateField
from harness.problems.wall.solvers.state_space import Response, StateSpace, filtered, fine_times, sides
from harness.training.fit import Fit

FASTEST_RATE = 30.0  # 1/s
# Of each transient, the fit takes this many times at random, and as many of its first times after kinks.
TIMES = 200
# Per row, in K: neighbouring filters are nearly alike, and their weights must not cancel wildly.
RIDGE = 1e-5


@dataclass(frozen=True)
class Lesson:
    truth: Truth
    train: Sequence[WallScenario]
    validation: Sequence[WallScenario]
    # h₀ of the inner face; zero for one that is held.
    film: float
    seed: int


@dataclass(frozen=True)
class Operator:
    weights: Mapping[str, Array]

    def __call__(self, scenario: WallScenario) -> StateField:
        return StateField(Response(self._space, scenario), self.weights["edges"], self.weights["readout"])

    def predict(self, scenarios: Sequence[Scenario], points: Array) -> dict[str, Array]:
        fields = (self(each) for each in scenarios if isinstance(each, WallScenario))
        return {"temperature": np.array([field(*points.T) for field in fields])}

    @cached_property
    def _space(self) -> StateSpace:
        weights = self.weights
        return StateSpace(weights["rates"], weights["gains"], weights["readout"][[0, -1]], weights["films"])


def fit(lesson: Lesson, device: str, progress: Progress, *, filters: int) -> Fit:
    """On the CPU, whatever the device: the one solve takes less time than importing torch."""
    first, rng = lesson.train[0], np.random.default_rng(lesson.seed)
    elements, scale = Elements(lesson.truth.wall, True, False), lesson.film or 1.0
    rates = np.geomspace(0.3 / first.duration, FASTEST_RATE, filters)
    films = np.array([lesson.film, first.outer.h.y[0]])
    bank = StateSpace(rates, np.array([rates / scale, 0 * rates]), np.zeros((2, filters + 2)), films)
    # The fit sees each memory's distance from θ, θ itself, and the outer face's constant drive.
    features = np.eye(filters + 2)
    features[filters] = np.append(-np.ones(filters), [1, 0]) / scale
    outer = (
        first.outer.temperature.y[0]
        if first.outer.held
        else float(first.outer.inflow(np.zeros(()), np.zeros(())))
    )
    features[-1] /= abs(outer) or 1
    rows, targets = [], []
    for done, scenario in enumerate(lesson.train, start=1):
        true, times, face = lesson.truth(scenario), fine_times(scenario), scenario.inner
        asked = sides(times)
        drive = face.temperature(asked)
        if not face.held:
            surface = true(times, elements.radii[:1])
            drive = face.inflow(asked, surface) + lesson.film * surface
        chosen = _chosen(times, asked, rng)
        rows.append(filtered(bank, times, drive, outer)[chosen] @ features)
        targets.append(true(times[chosen, None], elements.radii))
        progress(done, len(lesson.train))
    count = sum(map(len, rows))
    design = np.vstack([*rows, RIDGE * count**0.5 * np.eye(filters + 2)])
    wanted = np.vstack([*targets, np.zeros((filters + 2, len(elements.radii)))])
    readout = np.ascontiguousarray((features @ lstsq(design, wanted, lapack_driver="gelsy")[0]).T)
    weights = {
        "rates": rates,
        "gains": bank.gains,
        "films": films,
        "edges": elements.edges,
        "readout": readout,
    }
    losses = [
        _squared_error(Operator(weights), lesson.truth, each) for each in (lesson.train, lesson.validation)
    ]
    account = (
        f"{readout.size:,} parameters on {filters} filters, by one least-squares solve on {count:,} profiles."
    )
    return Fit(weights, np.array([losses]), account, device="cpu")


def _chosen(times: Array, asked: Array, rng: np.random.Generator) -> Indices:
    """Rows to fit; none from just before a kink, where the reference already shows what follows."""
    usable = np.flatnonzero(asked == times)
    early = usable[np.diff(times, prepend=0)[usable] < 0.3]
    return np.concatenate([rng.choice(usable, TIMES), rng.choice(early, TIMES)])


def _squared_error(operator: Operator, truth: Truth, scenarios: Sequence[WallScenario]) -> float:
    times = np.linspace(0, scenarios[0].duration, TIMES)[:, None]
    radii = np.linspace(truth.wall.inner_radius, truth.wall.outer_radius, 16)
    return float(
        np.mean([(operator(each)(times, radii) - truth(each)(times, radii)) ** 2 for each in scenarios])
    )
