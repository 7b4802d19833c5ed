"""Distance from the reference."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from harness.case.base import Section
from harness.case.requirement import Options, Scale
from harness.case.units import Quantity
from harness.checks.budget import PlusUncertainty, plus_uncertainty
from harness.checks.check import check
from harness.checks.metrics import Metric, metric_floors, metric_scale, metrics
from harness.core.errors import Mistake, NotEvaluated, refuse
from harness.core.types import Array, Axis, Measurement, Property
from harness.problems.wall.checks.budget import budgets
from harness.problems.wall.checks.domain import WallTrial, time_axis, worst_points
from harness.problems.wall.geometry import Wall
from harness.problems.wall.scenario import WallScenario

FEWEST_POINTS = 30


class Interval(Section):
    start: float
    end: float

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.start >= self.end:
            raise refuse("the range is empty", "make `to` larger than `from`")
        return self


class Window(Interval):
    start: Annotated[float, Quantity("s", "non-negative"), Field(alias="from")]
    end: Annotated[float, Quantity("s"), Field(alias="to")]


class Band(Interval):
    start: Annotated[float, Quantity("m"), Field(alias="from")]
    end: Annotated[float, Quantity("m"), Field(alias="to")]


Region = Annotated[
    Annotated[Band, Tag("radii")] | Annotated[str, Tag("layer")],
    Discriminator(lambda given: "radii" if isinstance(given, dict | Band) else "layer"),
]


class Selection(Options):
    """Where and when a check looks."""

    region: Region | None = None
    """A layer's name, or radii from and to."""
    window: Window | None = None

    def located(self, scale: Scale) -> Scale:
        region = self.region
        where = f"{region.start:g}–{region.end:g} m" if isinstance(region, Band) else region
        when = f"{self.window.start:g}–{self.window.end:g} s" if self.window else None
        return scale._replace(quantity=", ".join(filter(None, (scale.quantity, where, when))))

    def times(self, scenario: WallScenario) -> tuple[float, float]:
        return (self.window.start, self.window.end) if self.window else (0, scenario.duration)

    def radii(self, wall: Wall) -> tuple[float, float]:
        if isinstance(self.region, Band):
            return self.region.start, self.region.end
        if self.region is None:
            return wall.inner_radius, wall.outer_radius
        index = [layer.name for layer in wall.layers].index(self.region)
        return float(wall.edges[index]), float(wall.edges[index + 1])

    def outside(self, wall: Wall, scenario: WallScenario, at: tuple[str | int, ...]) -> Iterator[Mistake]:
        """What this selects that the wall or the scenario does not have."""
        names = [layer.name for layer in wall.layers]
        if isinstance(self.region, str) and self.region not in names:
            yield Mistake(
                f"there is no layer '{self.region}'", f"use {' or '.join(names)}", at=(*at, "region")
            )
        elif self.radii(wall)[0] < wall.inner_radius or self.radii(wall)[1] > wall.outer_radius:
            remedy = f"stay within {wall.inner_radius:g} to {wall.outer_radius:g} m"
            yield Mistake("the region reaches outside the wall", remedy, at=(*at, "region"))
        if self.window and self.window.end > scenario.duration:
            cause = f"the window ends after scenario '{scenario.name}', which lasts {scenario.duration:g} s"
            yield Mistake(cause, "shorten it, or limit the requirement's `scenarios:`", at=(*at, "window"))


class AccuracyOptions(Selection, PlusUncertainty):
    metric: Metric

    @property
    def scale(self) -> Scale:
        scale = metric_scale(self.metric, "K")
        if self.plus_uncertainty and scale.unit != "K":
            remedy = "use rmse, mae or max_abs_error"
            raise refuse(f"no uncertainty can be added to {scale.quantity}", remedy, "plus_uncertainty")
        return self.located(self.widened(scale))


@check(
    AccuracyOptions,
    "e = T − T_ref;  RMSE = √mean(e²);  MAE = mean|e|;  NMAE = MAE / range(T_ref);  "
    "R² = 1 − mean(e²) / var(T_ref)",
    from_samples=True,
)
def accuracy(trial: WallTrial, options: AccuracyOptions) -> Measurement | Property:
    """The error at test points that fill time and radius evenly (a scrambled Sobol design), off the
    reference's grid and apart from all training data. The largest error is then sought further by an
    optimiser. Settling windows are skipped, and so are the faces themselves, which a model may be given.
    Where a scenario imports wall temperatures, the test points are their samples and no others. For those,
    and for a file of predictions, the largest error is that at the test points. Where the quantity says
    "plus", the value is the error plus 2 u_val of the uncertainty budget, in the same norm.
    """
    trial.require_unseen()
    reference, (scored, errors) = trial.reference, trial.scored
    inner, outer = options.radii(reference.wall)
    start, end = options.times(reference.scenario)
    time, radius = scored.points.T
    chosen = (start <= time) & (time <= end) & (inner <= radius) & (radius <= outer)
    if (count := np.count_nonzero(chosen)) < (1 if reference.imported else FEWEST_POINTS):
        more = "import more channels" if reference.imported else "raise test_points"
        raise NotEvaluated(
            f"Too few test points ({count}) lie in this region and window. Widen it, or {more}."
        )
    places, error, truth = (
        each if count == len(each) else each.compress(chosen, axis=0)
        for each in (scored.points, errors, scored.values)
    )

    def as_demanded(found: Measurement | Property) -> Measurement | Property:
        if not options.plus_uncertainty:
            return found
        largest, rms = budgets(trial, places, (inner, outer))
        return plus_uncertainty(found, largest if options.metric == "max_abs_error" else rms, options)

    if options.metric != "max_abs_error" or reference.imported or trial.samples_only:
        value = metrics(error, truth)[options.metric]
        if value is None:
            raise NotEvaluated(f"The reference is constant here, so {options.scale.quantity} has no meaning.")
        floor = metric_floors(scored.uncertainty, truth)[options.metric]
        uncertainty = 1 - floor if options.metric == "r2" and floor is not None else floor
        worst = dict(zip(reference.coordinates, places[np.abs(error).argmax()].tolist(), strict=True))
        return as_demanded(Measurement(value, worst, floor, uncertainty, {"points": len(error)}))

    def size_of_error(points: Array) -> Array:
        points = points.copy()
        margin = 1e-7 * reference.wall.thickness
        points[:, 1] = points[:, 1].clip(
            reference.wall.inner_radius + margin, reference.wall.outer_radius - margin
        )
        size = np.abs(trial.predict(points) - reference.temperature(points[:, 0], points[:, 1]))
        return np.where(reference.settled(points[:, 0]), size, -np.inf)

    axes = (
        Axis("time_s", start, end, marks=time_axis(trial).marks),
        Axis("radius_m", inner, outer, marks=reference.wall.edges.tolist()),
    )
    leads = worst_points(places, error)
    return as_demanded(
        Property(axes, size_of_error, 16_384, leads, uncertainty=reference.uncertainty.largest)
    )
