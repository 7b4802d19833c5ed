"""From a recipe to a campaign."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from harness.jobs import Workspace
from harness.problems.hot_leg.campaign import FIELD_UNITS, Campaign
from harness.problems.hot_leg.openfoam import admission
from harness.problems.hot_leg.openfoam.benchmarks import Benchmarks
from harness.problems.hot_leg.openfoam.grid_study import ThreeGrids
from harness.problems.hot_leg.openfoam.recipe import Recipe
from harness.problems.hot_leg.openfoam.runs import Runs
from harness.problems.hot_leg.openfoam.sampling import Sampler, named
from harness.problems.hot_leg.openfoam.schedule import Schedule
from harness.problems.hot_leg.water import water


def run_campaign(recipe: Recipe, workspace: Workspace) -> Campaign:
    schedule, runs = Schedule(recipe), Runs(workspace)
    cold, warm, plan = schedule.cold, schedule.runs, schedule.plan
    runs.complete("Solving the first CFD run", [cold])
    for wave in schedule.waves:
        runs.complete(f"Solving {len(wave)} CFD runs to start from", wave)
    runs.complete(f"Solving {len(warm)} CFD runs", schedule.outside_first)

    liquid, densities = (
        water(recipe.temperature, recipe.pressure),
        recipe.conditions.density(schedule.parameters),
    )
    sampler = Sampler(cold.mesh)
    fields = {name: np.empty((len(warm), len(sampler.nodes)), np.float32) for name in FIELD_UNITS}
    shear, figures = [], []
    for row, run in enumerate(warm):
        solution = runs.solution(run)
        for name, values in named(sampler.rows(run.flow, solution), densities[row]).items():
            fields[name][row] = values
        shear.append(densities[row] * sampler.shear(run.flow, solution))
        figures.append(admission.measure(run.mesh, run.flow, solution))

    uncertainty: dict[str, float] = {}
    provenance = {
        "recipe": recipe.as_json(),
        "solver": runs.foam.version,
        "water": asdict(liquid),
        "mesh": {"cells": cold.mesh.cells, "wall_cell": cold.grid.wall_cell * recipe.elbow.radius},
        "admission": _admission(figures, recipe.tolerance),
    }
    if recipe.verify:
        grids, benchmarks = ThreeGrids(schedule.typical), Benchmarks(recipe.refinement)
        runs.complete("Solving the grid study and the benchmarks", [*grids.runs, *benchmarks.runs])
        study = grids.results(runs, float(densities[0]) if recipe.profile else liquid.density)
        uncertainty = {name: each["uncertainty"] for name, each in study["quantities"].items()}
        provenance |= {"grid_study": study, **benchmarks.results(runs)}
    return Campaign(
        parameter_names=tuple(recipe.ranges),
        parameters=schedule.parameters,
        run_names=tuple(each.name for each in plan),
        splits=tuple(each.split for each in plan),
        nodes=sampler.nodes,
        plane=sampler.plane,
        fields=fields,
        volumes=sampler.volumes(np.array(shear)),
        uncertainty=uncertainty,
        provenance=provenance,
    )


def _admission(figures: Sequence[admission.Figures], tolerance: float) -> dict[str, Any]:
    """The limits, and each figure for each run."""
    return {
        "limits": {
            "residual": tolerance,
            "mass": admission.MASS_LIMIT,
            "momentum": admission.MOMENTUM_LIMIT,
            "lowest_y_plus": admission.LOWEST_Y_PLUS,
            "mean_y_plus": admission.MEAN_Y_PLUS,
            "highest_y_plus": admission.HIGHEST_Y_PLUS,
        },
        "runs": {name: [getattr(each, name) for each in figures] for name in asdict(figures[0])},
    }
