"""The wall's part in a study: sparse, noisy or partly withheld samples of one solved transient."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from harness.checks.calibration import Bands
from harness.checks.metrics import metrics
from harness.checks.trial import Trial
from harness.core.digest import seed_for
from harness.core.errors import refuse
from harness.core.types import Array, Model, Samples
from harness.problems.course import Course
from harness.problems.laboratory import Metric, Scores
from harness.problems.wall import entrants
from harness.problems.wall.checks.calibration import bands_of
from harness.problems.wall.kinds import Trained
from harness.problems.wall.problem import WallProblem
from harness.problems.wall.reference import WallReference
from harness.problems.wall.study_data import WallData
from harness.sampling import Design

ERRORS = "Error at the test points"


class WallLaboratory:
    metrics = (
        Metric("r2", "R²", ERRORS),
        Metric("rmse", "RMSE, K", ERRORS, "RMSE"),
        Metric("mae", "MAE, K", ERRORS),
        Metric("max_abs_error", "Largest, K", ERRORS, "Largest error"),
    )

    def __init__(self, problem: WallProblem) -> None:
        self.solved, self.device = cache(problem.school.solved), problem.workspace.device

    def experiment(self, scenario: str, data: WallData, draw: int) -> "WallExperiment":
        solved = self.solved(scenario)
        # Models learn the solved transient, so that is what they are scored on, and not imported channels.
        same = {each.name: getattr(solved, each.name) for each in fields(solved) if each.name != "imported"}
        return WallExperiment(Sampled(**same, data=data, draw=draw), self.device)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sampled(WallReference):
    """The test points are the same in every draw, and have no noise."""

    data: WallData
    draw: int

    def sample(self, split: str, design: Design, size: int, spans: Array | None = None) -> Samples:
        if window := self.data.held_out:
            within = [self.spans.clip(window.start, window.end)]
            around = [self.spans.clip(max=window.start), self.spans.clip(min=window.end)]
            spans = np.vstack(within if split == "test" else around)
            if not len(spans := spans[spans[:, 1] > spans[:, 0]]):
                cause = (
                    f"`held_out` and the settling windows of '{self.name}' leave no time for {split} points"
                )
                raise refuse(cause, "move the window", "studies")
        if split == "test":
            return super().sample(split, design, size, spans)
        split = f"{split} {self.draw}" if self.draw else split
        points, values = super().sample(split, design, size, spans)
        rng = np.random.default_rng(seed_for(self.seed, self.name, split, "noise"))
        return Samples(points, values + rng.normal(0, self.data.noise, size))


@dataclass(frozen=True)
class WallExperiment:
    reference: Sampled
    device: str

    def describe(self, surrogate: Trained) -> str:
        data = self.reference.data
        return (
            f"{surrogate.train_points:,} training and {surrogate.validation_points:,} validation points"
            + (f" with {data.noise:g} K of noise" if data.noise else "")
            + f"; {self.reference.test_points:,} test points"
            + (f", alone from {data.held_out.start:g} to {data.held_out.end:g} s" if data.held_out else "")
        )

    def course(self, surrogate: Trained) -> Course:
        return entrants.course(surrogate, self.reference)

    def model(self, surrogate: Trained, file: Path) -> Model:
        return entrants.trained_entrant(surrogate, self.reference, file, self.device, frozenset()).model

    def scores(self, trial: Trial[Any]) -> Scores:
        return metrics(trial.error, self.reference.test.values)

    def baselines(self) -> Mapping[str, Scores]:
        steady = Trial(self.reference.baselines["steady_profile"], self.reference, 0)
        return {"steady profile": self.scores(steady)}

    def bands(self, trial: Trial[Any]) -> Mapping[str, Bands]:
        found = bands_of(trial)
        return {"temperature": found} if found else {}
