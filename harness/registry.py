"""The problems that a case can name. Entries are "module:name", so nothing is imported until it is used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from harness.case.inputs import Inputs
from harness.case.load import CaseFile, read_case
from harness.case.schema import Case
from harness.case.source import Entries
from harness.checks.check import Check
from harness.core.errors import InputError, Mistake
from harness.jobs import Workspace
from harness.problems.catalogue import Catalogue
from harness.problems.laboratory import Laboratory
from harness.problems.problem import Problem


@dataclass(frozen=True)
class Entry:
    # What `harness init` calls it; also the name of its starter.
    short_name: str
    schema_name: str
    checks_name: str
    problem_name: str
    # What `harness qualify` plants and verifies.
    catalogue_name: str
    # What `harness study` varies and scores.
    laboratory_name: str
    # Shipped files that the starter names.
    starter_files: tuple[str, ...]

    def schema(self) -> type[Case]:
        schema: type[Case] = resolve_name(self.schema_name)
        return schema

    def checks(self) -> Mapping[str, Check]:
        checks: Mapping[str, Check] = resolve_name(self.checks_name)
        return checks

    def catalogue(self) -> Catalogue:
        catalogue: Catalogue = resolve_name(self.catalogue_name)
        return catalogue

    def problem(self) -> type[Problem]:
        problem: type[Problem] = resolve_name(self.problem_name)
        return problem

    def open(self, source: CaseFile, workspace: Workspace) -> Problem:
        return self.problem()(source, workspace)

    def laboratory(self, source: CaseFile, workspace: Workspace) -> Laboratory:
        laboratory: type[Laboratory] = resolve_name(self.laboratory_name)
        return laboratory(self.open(source, workspace))


PROBLEMS = {
    "pressurizer-wall": Entry(
        "wall",
        "harness.problems.wall.schema:WallCase",
        "harness.problems.wall.checks.table:CHECKS",
        "harness.problems.wall.problem:WallProblem",
        "harness.problems.wall.qualification.catalogue:CATALOGUE",
        "harness.problems.wall.laboratory:WallLaboratory",
        (
            "requirements/wall.yaml",
            "requirements/wall-envelope.yaml",
            "requirements/wall-stress.yaml",
            "requirements/calibration.yaml",
        ),
    ),
    "hot-leg": Entry(
        "hot-leg",
        "harness.problems.hot_leg.schema:HotLegCase",
        "harness.problems.hot_leg.checks.table:CHECKS",
        "harness.problems.hot_leg.problem:HotLegProblem",
        "harness.problems.hot_leg.qualification.catalogue:CATALOGUE",
        "harness.problems.hot_leg.laboratory:HotLegLaboratory",
        (
            "requirements/hot-leg.yaml",
            "requirements/hot-leg-balances.yaml",
            "requirements/calibration.yaml",
            "data/hot-leg.npz",
        ),
    ),
}


def load_case(
    file: Path, adjust: Callable[[Entries, Inputs], None] | None = None, copied: bool = False
) -> CaseFile:
    source = read_case(file, {name: entry.schema for name, entry in PROBLEMS.items()}, adjust, copied)
    if source.case.report.templates:
        from harness.report.templating import check_templates

        check_templates(source.case.report.templates)
    return source


def by_short_name(name: str) -> Entry:
    entries = {entry.short_name: entry for entry in PROBLEMS.values()}
    if name not in entries:
        raise InputError(Mistake(f"'{name}' is no known problem", f"use {' or '.join(entries)}"))
    return entries[name]
