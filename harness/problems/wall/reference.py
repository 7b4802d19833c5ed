"""One scenario's verified solution, as the checks and the surrogates use it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from harness.core.curve import Curve
from harness.core.digest import seed_for
from harness.core.errors import refuse
from harness.core.types import Array, Mask, Model, Samples, Scenario, Scored, Uncertainty
from harness.problems.wall.geometry import Wall
from harness.problems.wall.imported import Channel, Imported
from harness.problems.wall.input_uncertainty import Input
from harness.problems.wall.probe import Probe
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.sensitivity import Sensitivity, propagate
from harness.problems.wall.solvers import ftcs
from harness.problems.wall.solvers.field import Field
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.verified import VerifiedSolution, output_times, settled
from harness.sampling import Design, unit_design


@dataclass(frozen=True)
class Formula:
    """A function of t and r, as a model."""

    temperature: Callable[[Array, Array], Array]

    def predict(self, scenarios: Sequence[Scenario], points: Array) -> dict[str, Array]:
        return {"temperature": self.temperature(points[:, 0], points[:, 1])[None]}


@dataclass(frozen=True, eq=False)
class WallReference:
    wall: Wall
    scenario: WallScenario
    solution: VerifiedSolution
    nodes: int
    output_step: float
    test_points: int
    seed: int
    imported: Imported | None = None
    stated_uncertainty: Mapping[Input, float] = field(default_factory=dict)

    fields = ("temperature",)
    coordinates = ("time_s", "radius_m")

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def scenarios(self) -> Sequence[WallScenario]:
        return (self.scenario,)

    @cached_property
    def temperature(self) -> Field:
        return Field(
            Grid(self.wall, self.solution.values.shape[1]), self.solution.times, self.solution.values
        )

    @cached_property
    def model(self) -> Model:
        return Formula(self.temperature)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return self.solution.uncertainty

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return propagate(self._coarsest, self.scenario, self.solution, self.stated_uncertainty)

    @cached_property
    def start(self) -> Curve:
        """Temperature against radius at t = 0: as given, or the steady state."""
        radii = np.union1d(self.temperature.grid.radii, self.wall.edges)
        if self.scenario.initial is None:
            return Curve(radii, self.temperature(np.zeros(1), radii))
        radii = np.union1d(radii, np.clip(self.scenario.initial.x, radii[0], radii[-1]))
        return Curve(radii, self.scenario.initial(radii))

    @cached_property
    def spans(self) -> Array:
        """One (start, end) row for each stretch of time outside the settling windows."""
        spans = np.concatenate([[0], self.solution.settling.ravel(), [self.scenario.duration]]).reshape(-1, 2)
        return np.asarray(spans[spans[:, 1] > spans[:, 0]])

    def settled(self, time: Array) -> Mask:
        return settled(self.solution.settling, time)

    def of(self, scenario: Scenario) -> "WallReference":
        assert scenario is self.scenario
        return self

    def surface(self, side: int, time: Array) -> Array:
        """The temperature of the inner (0) or outer (−1) surface."""
        face = self.scenario.faces[side]
        return face.temperature(time) if face.held else self._surfaces[side](time)

    def probe(self, predict: Callable[[Array], Array]) -> Probe:
        return Probe(predict, self.wall, self.scenario, self.spans)

    @cached_property
    def peak_flux(self) -> float:
        return self.probe(lambda points: self.temperature(points[:, 0], points[:, 1])).peak_flux()

    def sample(self, split: str, design: Design, size: int, spans: Array | None = None) -> Samples:
        """A design over (t, r) without the settling windows, in order of time. Each split has its own."""
        spans = self.spans if spans is None else spans
        unit = unit_design(design, size, 2, seed_for(self.seed, self.name, split), ordered=True)
        elapsed = np.concatenate([[0], np.cumsum(np.diff(spans))])
        time = Curve(elapsed.repeat(2)[1:-1], spans.ravel())(unit[:, 0] * elapsed[-1])
        radius = self.wall.inner_radius + unit[:, 1] * self.wall.thickness
        # Column by column in memory, which is how the points are read.
        return Samples(np.array([time, radius]).T, self.temperature(time, radius))

    @cached_property
    def test(self) -> Samples:
        return self.sample("test", "sobol", self.test_points)

    def scored(self, given: frozenset[str]) -> Scored:
        if not self.imported:
            return Scored(*self.test, self.uncertainty)
        parts = [self.samples_of(each) for each in self.imported.channels if each.name not in given]
        points, values = (np.concatenate(each) for each in zip(*parts, strict=True))
        return Scored(points, values, Uncertainty(self.imported.uncertainty, self.imported.uncertainty))

    def samples_of(self, channel: Channel) -> Samples:
        """Those after the start, which is given, and outside the settling windows."""
        time, first = np.unique(channel.history.x, return_index=True)
        kept = (time > 0) & (time <= self.scenario.duration * (1 + 1e-9))
        time = time.clip(max=self.scenario.duration)
        if not (kept := kept & self.settled(time)).any():
            cause = f"no sample of {channel.name} lies within '{self.name}' and outside its settling windows"
            raise refuse(cause, "lengthen the scenario", "scenarios")
        radius = np.clip(channel.radius, self.wall.inner_radius, self.wall.outer_radius)
        points = np.column_stack([time[kept], np.full(kept.sum(), radius)])
        return Samples(points, channel.history.y[first[kept]])

    def in_test(self, points: Array) -> Mask:
        """No two points of a Sobol design share a time, so one look-up each is enough."""
        rows = np.searchsorted(self.test.points[:, 0], points[:, 0]).clip(max=self.test_points - 1)
        return np.asarray((self.test.points[rows] == points).all(axis=1))

    def repeats(self, other: WallScenario) -> bool:
        """Whether this is the same transient for as long as both last, however the two are written."""
        mine = self.scenario
        times = np.union1d(mine.kinks, other.kinks).clip(max=min(mine.duration, other.duration))
        # Two points within each stretch between kinks fix the line there, whatever happens at its ends.
        times = np.concatenate([times[:-1] + share * np.diff(times) for share in (0.25, 0.75)])
        pairs = [(ftcs.initial_state(self._coarsest, mine), ftcs.initial_state(self._coarsest, other))]
        for a, b in zip(mine.faces, other.faces, strict=True):
            pairs += [(x(times), y(times)) for x, y in zip(a.histories, b.histories, strict=True)]
        return all(np.allclose(x, y, rtol=2e-5) for x, y in pairs)

    def uncertainty_at(self, time: Array) -> Array:
        """How far the profile at each time may be off."""
        solution = self.solution
        between_grids = np.interp(time, solution.times, solution.grid_gap) / 2
        between_solvers = np.interp(time, solution.cross_check_times, solution.cross_check_gap)
        return np.asarray(np.maximum(between_grids, between_solvers))

    @cached_property
    def baselines(self) -> Mapping[str, Model]:
        radii = self.start.x
        layer = self.wall.layer_at((radii[1:] + radii[:-1]) / 2)
        gaps = np.diff(np.log(radii)) / self.wall.conductivity(layer, self.start.y[1:])
        depth = Curve(radii, np.append(0, np.cumsum(gaps)) / gaps.sum())

        def steady_profile(time: Array, radius: Array) -> Array:
            inner, outer = self.surface(0, time), self.surface(-1, time)
            return inner + (outer - inner) * depth(radius)

        return {
            "initial_profile": Formula(lambda time, radius: self.start(radius)),
            "steady_profile": Formula(steady_profile),
        }

    @property
    def output_grid(self) -> tuple[Array, Array]:
        return output_times(self.scenario.duration, self.output_step), self._coarsest.radii

    @property
    def query(self) -> Array:
        """One radial profile."""
        return np.column_stack([np.full(self.nodes, self.scenario.duration / 2), self._coarsest.radii])

    @property
    def solve(self) -> tuple[Callable[[], object], Array]:
        times, radii = self.output_grid
        once = partial(ftcs.solve, self._coarsest, self.scenario, np.union1d(times, self.scenario.kinks))
        return once, np.column_stack([times.repeat(len(radii)), np.tile(radii, len(times))])

    @cached_property
    def _coarsest(self) -> Grid:
        return Grid(self.wall, self.nodes)

    @cached_property
    def _surfaces(self) -> list[Curve]:
        return [Curve(self.solution.times, self.solution.values[:, side].copy()) for side in (0, -1)]
