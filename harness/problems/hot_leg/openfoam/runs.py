"""CFD runs as jobs, each kept as its own cache entry so that an interrupted campaign resumes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from harness.core.digest import digest, file_digest
from harness.core.errors import EnvironmentFault
from harness.core.types import Progress
from harness.jobs import Job, Workspace
from harness.problems.hot_leg.openfoam.admission import MASS_LIMIT, admit, measure
from harness.problems.hot_leg.openfoam.case_files import plug_flow
from harness.problems.hot_leg.openfoam.dictionaries import Pace, brisk
from harness.problems.hot_leg.openfoam.flow import Flow, Solution
from harness.problems.hot_leg.openfoam.mesh import Grid, Mesh
from harness.problems.hot_leg.openfoam.recipe import TOLERANCE
from harness.problems.hot_leg.openfoam.solver import OpenFoam

MAKE_A_RUN = ("admission", "case_files", "dictionaries", "flow", "mesh", "runs", "section", "solver")


@dataclass(frozen=True)
class Run:
    name: str = field(compare=False)
    grid: Grid
    flow: Flow
    # Finished runs on the same grid, each with its weight, to scale and start from. Naming them keeps timing
    # out of the result.
    starts: "tuple[tuple[Run, float], ...]" = ()
    tolerance: float = TOLERANCE

    @cached_property
    def key(self) -> str:
        return digest(self.grid, self.flow, self.tolerance, [(run.key, share) for run, share in self.starts])

    @property
    def mesh(self) -> Mesh:
        return _mesh(self.grid)


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.foam = workspace, OpenFoam.find()

    def entry(self, run: Run) -> Path:
        return self.workspace.cache.folder / f"{digest(run.key, self.foam.version, _code_digest())}.npz"

    def solution(self, run: Run) -> Solution:
        return Solution.load(self.entry(run))

    def complete(self, label: str, runs: Sequence[Run]) -> None:
        jobs = (Job(f"Solving {run.name}", self.entry(run), partial(self._solve, run)) for run in runs)
        self.workspace.complete(*jobs, label=label)

    def _solve(self, run: Run, file: Path, progress: Progress) -> None:
        # On a cluster this is another machine, but the key names the version that the run found.
        if (foam := _installed()).version != self.foam.version:
            raise EnvironmentFault(f"a worker has {foam.version}, but this run has {self.foam.version}")
        parts = [self.solution(each).scaled(run.flow.velocity / each.flow.velocity) for each, _ in run.starts]
        start = Solution.blend(parts, [w for _, w in run.starts]) if parts else plug_flow(run.mesh, run.flow)
        solve_admitted(foam, run, start).save(file)


_installed = cache(OpenFoam.find)


def solve_admitted(foam: OpenFoam, run: Run, start: Solution) -> Solution:
    """A run that does not settle in its first attempt, or leaks mass at a loose tolerance, goes on."""
    first = brisk(run.tolerance) if run.starts else Pace(run.tolerance)
    solution = foam.solve(run.name, run.mesh, run.flow, start, first)
    found = measure(run.mesh, run.flow, solution)
    unsettled = run.starts and found.residual > run.tolerance
    if unsettled or (found.mass > MASS_LIMIT and found.residual <= run.tolerance):
        further = foam.solve(run.name, run.mesh, run.flow, solution, Pace(run.tolerance / 10))
        solution = replace(further, residuals=np.append(solution.residuals, further.residuals))
    admit(run.name, run.mesh, run.flow, solution, run.tolerance)
    return solution


@lru_cache(maxsize=4)
def _mesh(grid: Grid) -> Mesh:
    return Mesh(grid)


@cache
def _code_digest() -> str:
    """Of the code that makes a run only: CFD is too dear to repeat whenever a report's wording changes."""
    package = Path(__file__).parent
    files = [package.parent / "geometry.py", package.parent / "inlet.py"]
    files += [package / f"{name}.py" for name in MAKE_A_RUN]
    return digest({file.name: file_digest(file) for file in files})
