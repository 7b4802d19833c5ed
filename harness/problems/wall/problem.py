"""The wall problem as the pipeline sees it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.adapters.kinds import Setting
from harness.case.load import CaseFile
from harness.case.outside import OutsideSurrogate
from harness.case.surrogate import Surrogate
from harness.checks.metrics import metrics
from harness.checks.trial import Trial
from harness.core.errors import refuse
from harness.core.types import Progress
from harness.jobs import Job, Workspace
from harness.problems.problem import Entrant
from harness.problems.wall import describe, describe_bounds, describe_imported, entrants, export
from harness.problems.wall.binding import Binding
from harness.problems.wall.blueprint import blueprint
from harness.problems.wall.describe_envelope import describe_envelope
from harness.problems.wall.envelope.bench import EnvelopeBench
from harness.problems.wall.envelope.describe import claim, scope
from harness.problems.wall.envelope.reference import EnvelopeReference
from harness.problems.wall.fingerprint import fingerprint
from harness.problems.wall.geometry import Wall
from harness.problems.wall.kinds import SI_UNITS, Outside, Trained, WallOperator
from harness.problems.wall.reference import WallReference
from harness.problems.wall.scenario import WallScenario
from harness.problems.wall.schema import ScenarioSection, WallCase
from harness.problems.wall.school import School
from harness.problems.wall.solvers.verified import VerifiedSolution, solve_verified
from harness.record.blueprint import Blueprint
from harness.record.exhibits import Exhibits
from harness.record.schema import ReferenceEntry, Result


class WallProblem:
    def __init__(self, source: CaseFile, workspace: Workspace) -> None:
        assert isinstance(source.case, WallCase)
        self.source, self.case, self.inputs, self.workspace = source, source.case, source.inputs, workspace
        self.wall = self.case.wall.build()
        self.sections = {section.name: section for section in self.case.scenarios}
        self.listed = [section.build() for section in self.case.scenarios]
        # What page one must say of each scenario that has imported temperatures.
        self.imports: dict[str, str] = {}
        claimed, nodes = self.case.envelope, self.case.reference.nodes
        self.envelope = (
            EnvelopeReference(self.wall, claimed.build(), nodes, self.case.seed) if claimed else None
        )
        self.school = School(
            workspace, lambda name: WallBench(self, self.sections[name]).reference, self.envelope
        )

    @property
    def scope(self) -> str:
        claimed = scope(self.case, self.envelope.envelope, self.listed) if self.envelope else []
        return " ".join([describe.scope(self.case, self.imports), *claimed])

    def describe_case(self) -> Exhibits:
        return describe.case(self.wall, self.listed) + describe_bounds.case(self.wall)

    def describe_envelope(self) -> Exhibits:
        return (
            claim(self.envelope.envelope, self.listed)
            if self.envelope
            else describe_envelope(self.wall, self.listed)
        )

    def bench(self, scenario: str) -> "WallBench | EnvelopeBench":
        if self.envelope and scenario == self.envelope.name:
            return EnvelopeBench(self.source, self.envelope, self.school)
        return WallBench(self, self.sections[scenario])

    def regenerate(self, folder: Path) -> list[str]:
        raise refuse("a wall case has no stored reference to regenerate", "leave out --regenerate", "problem")


class WallBench:
    def __init__(self, problem: WallProblem, section: ScenarioSection) -> None:
        self.problem, self.section, self.workspace = problem, section, problem.workspace
        settings, scenario = problem.case.reference, section.build()
        recipe = (problem.wall, scenario, settings.nodes, settings.output_step)
        entry = self.workspace.cache.path(".npz", *recipe)
        self.workspace.complete(Job(f"Solving {scenario.name}", entry, partial(_solve, *recipe)))
        with np.load(entry) as stored:
            solution = VerifiedSolution(**stored)
        self.reference = WallReference(
            problem.wall,
            scenario,
            solution,
            settings.nodes,
            settings.output_step,
            settings.test_points,
            problem.case.seed,
            section.imported,
            problem.case.stated_uncertainty(scenario),
        )
        if section.imported:
            problem.imports[scenario.name] = describe_imported.summary(self.reference)

    def prepare(self, surrogates: Sequence[Surrogate]) -> None:
        self.problem.school.train(surrogates, self.reference)

    def entrant(self, surrogate: Surrogate) -> AbstractContextManager[Entrant]:
        assert isinstance(surrogate, Trained | WallOperator | Outside)
        given = self.section.given_to(surrogate.columns, self.problem.wall)
        if not isinstance(surrogate, Outside):
            return self.problem.school.entrant(surrogate, self.reference, given)
        seen = any(
            self._repeats(each)
            for name, each in self.problem.sections.items()
            if name in surrogate.trained_names
        )
        return entrants.outside_entrant(
            surrogate,
            self._binding(surrogate),
            self.setting(surrogate),
            given,
            seen,
            lambda: self.reference.test,
        )

    def setting(self, surrogate: OutsideSurrogate) -> Setting:
        given = self.section.given_to(surrogate.columns, self.problem.wall)
        queries = partial(entrants.queries, surrogate, self._binding(surrogate), given)
        return Setting(self.problem.inputs, self.reference.name, SI_UNITS, queries)

    def _repeats(self, other: ScenarioSection) -> bool:
        mine, theirs = self.section.imported, other.imported
        if mine and theirs and mine.shares_samples(self.section.duration, theirs, other.duration):
            return True
        return self.reference.repeats(other.build())

    def _binding(self, surrogate: OutsideSurrogate) -> Binding:
        assert isinstance(surrogate, Outside)
        return Binding.of(surrogate, self.reference, self.section.bound)

    def blueprint(self, surrogate: Surrogate) -> Blueprint:
        assert isinstance(surrogate, Trained)
        return blueprint(
            surrogate, self.reference, self.problem.school.files[surrogate.name, self.section.name]
        )

    def describe_reference(self) -> ReferenceEntry:
        entry, stated = describe.reference(self.reference, self.section.bound), self.problem.case.uncertainty
        return entry.showing(describe_bounds.reference(self.reference, stated.basis if stated else None))

    def fingerprint(self) -> dict[str, list[str]]:
        return fingerprint(self.problem.case, self.section)

    def unscored(self, entrant: Entrant) -> list[str]:
        return sorted(entrant.seen)

    def describe_trial(self, trial: Trial[Any], entrant: Entrant) -> Exhibits:
        return describe.trial(trial, entrant) + describe_bounds.trial(trial, self.problem.case.requirements)

    def scores(self, trial: Trial[Any]) -> dict[str, float | None]:
        scored, error = trial.scored
        return metrics(error, scored.values)

    def conclude(
        self, trial: Trial[Any], surrogate: Surrogate, results: Sequence[Result]
    ) -> tuple[list[Result], Exhibits]:
        return list(results), Exhibits()

    def export(self, folder: Path) -> Path:
        return export.write_csv(self.reference, folder)


def _solve(
    wall: Wall, scenario: WallScenario, nodes: int, output_step: float, file: Path, progress: Progress
) -> None:
    np.savez(file, **vars(solve_verified(wall, scenario, nodes, output_step, progress)))
