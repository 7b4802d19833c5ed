"""One surrogate's training on one lesson: as a job for each member, and as folds of a cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from harness.case.outside import STD
from harness.core.digest import seed_for
from harness.core.types import Progress, Samples
from harness.jobs import Job, Workspace, in_turn
from harness.problems.fitting import fitting_job
from harness.record.blueprint import Column
from harness.record.model_file import read_model, write_model
from harness.training.device import resolve_device
from harness.training.ensemble import calibrated
from harness.training.network import SPREAD


@dataclass(frozen=True)
class Course:
    label: str
    module: str
    # A dataclass with `train`, `validation` and `seed`. It never holds test data.
    lesson: Any
    settings: Mapping[str, Any]
    card: Mapping[str, Any]
    # More than one makes an ensemble.
    members: int = 1
    # Each repeat has seeds of its own.
    repeat: int = 0
    # Whether it needs more than one core's share of the memory.
    large: bool = False

    def jobs(self, workspace: Workspace) -> list[Job]:
        def job(number: int) -> Job:
            seed = seed_for(self.lesson.seed, str(number)) if number else self.lesson.seed
            label = f"{self.label}, seed {number + 1}" if number or self.members > 1 else self.label
            lesson = replace(self.lesson, seed=seed)
            return fitting_job(label, workspace, self.module, lesson, self.settings, self.card, self.large)

        return [job(self.repeat * self.members + member) for member in range(self.members)]

    def fold(self, index: int, folds: int) -> Any:
        """The lesson with its samples pooled, and one of `folds` random parts kept for validation."""
        lesson = self.lesson
        points, values = map(np.concatenate, zip(lesson.train, lesson.validation, strict=True))
        held = np.random.default_rng(seed_for(lesson.seed, "folds")).permutation(len(points)) % folds == index
        train, validation = (Samples(points[rows], values[rows]) for rows in (~held, held))
        return replace(lesson, train=train, validation=validation)


def complete(workspace: Workspace, courses: Sequence[Course]) -> list[Path]:
    """Each course's model file. All trainings go to the executor in one batch."""
    jobs = [course.jobs(workspace) for course in courses]
    workspace.complete(*{job.entry: job for members in jobs for job in members}.values())
    return [
        _joined(workspace, course, [job.entry for job in members])
        for course, members in zip(courses, jobs, strict=True)
    ]


def with_deviations(fields: list[Column], file: Path) -> list[Column]:
    """A model's outputs. An ensemble's deviations are magnified by a factor, and so is their round-off."""
    factors = np.ravel(read_model(file)[1].get(SPREAD, []))
    return fields + [
        Column(name + STD, unit, 0.0, max(float(factor), 1.0) * (high - low))
        for (name, unit, low, high), factor in zip(fields, factors, strict=False)
    ]


def _joined(workspace: Workspace, course: Course, files: Sequence[Path]) -> Path:
    if len(files) == 1:
        return files[0]
    entry = workspace.cache.path(".safetensors", [file.name for file in files])
    job = Job(f"{course.label}, ensemble", entry, partial(_join, course, files, workspace.device))
    # Here, where the members' files are.
    replace(workspace, executor=in_turn).complete(job)
    return entry


def _join(course: Course, files: Sequence[Path], device: str, file: Path, progress: Progress) -> None:
    cards, members = zip(*map(read_model, files), strict=True)
    forward, first = import_module(course.module).forward, cards[0]
    weights, account = calibrated(forward, members, course.lesson.validation, resolve_device(device))
    changes = {
        "outputs": [*first.outputs, *(name + STD for name in first.outputs)],
        "training": f"{account} The losses shown are the first member's: {first.training}",
        "parameters": first.parameters and first.parameters * len(cards),
    }
    write_model(file, first.model_copy(update=changes), weights)
