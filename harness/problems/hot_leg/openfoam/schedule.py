"""The runs of a recipe, and which of them each starts from."""

from dataclasses import replace

import numpy as np

from harness.core.types import Array
from harness.problems.hot_leg.conditions import TEMPERATURE
from harness.problems.hot_leg.inlet import relative_speed
from harness.problems.hot_leg.openfoam.flow import Flow
from harness.problems.hot_leg.openfoam.mesh import elbow_grid, wall_cell_for
from harness.problems.hot_leg.openfoam.recipe import Recipe
from harness.problems.hot_leg.openfoam.runs import Run
from harness.problems.hot_leg.spline import spline_weights

# How many training runs are known after each wave, where one parameter varies and they lie close together.
ALONG_A_LINE = (3, 7, 21)


class Schedule:
    """One cold run; then waves of training runs, each from a spline of the earlier ones; then the rest."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.plan = recipe, recipe.plan()
        self.parameters = np.array([each.parameters for each in self.plan])
        grid = elbow_grid(recipe.elbow, recipe.refinement, wall_cell_for(self._least_reynolds()))
        middle = {name: (low + high) / 2 for name, (low, high) in recipe.ranges.items()}
        middle[TEMPERATURE] = recipe.temperature
        (flow,) = self._flows(np.array([[middle[name] for name in recipe.ranges]]))
        self.cold = Run("mid-range", grid, flow, tolerance=recipe.tolerance)

        # In the plan's order.
        self.runs = [
            replace(self.cold, name=each.name, flow=flow, starts=((self.cold, 1.0),))
            for each, flow in zip(self.plan, self._flows(self.parameters), strict=True)
        ]
        groups = recipe.conditions.groups(self.parameters)
        counts = ALONG_A_LINE if groups.shape[1] == 1 else (3 * groups.shape[1] + 2,)
        # Each needs only those before it.
        self.waves: list[list[Run]] = []
        for count in counts:
            # Training runs are the first of the plan. Those of a smaller count are chosen again.
            chosen, weights = spline_weights(groups[: recipe.train_runs], count)
            anchors = [self.runs[row] for row in chosen]
            self.waves.append(anchors)
            for row, shares in enumerate(weights(groups).round(10).tolist()):
                if row not in chosen:
                    self.runs[row] = replace(self.runs[row], starts=tuple(zip(anchors, shares, strict=True)))

    @property
    def typical(self) -> Run:
        """For the grid study. The profile at mid-range is flat, which would flatter it."""
        return self.runs[0] if self.recipe.profile else self.cold

    @property
    def outside_first(self) -> list[Run]:
        """Those runs are the likeliest to be rejected."""
        inside = len(self.runs) - self.recipe.outside_runs
        return self.runs[inside:] + self.runs[:inside]

    def _flows(self, rows: Array) -> list[Flow]:
        conditions = self.recipe.conditions
        columns = conditions.velocity(rows), conditions.viscosity(rows), rows[:, conditions.controls]
        return [
            Flow(self.recipe.elbow.diameter, velocity, viscosity, tuple(profile))
            for velocity, viscosity, profile in zip(*(each.tolist() for each in columns), strict=True)
        ]

    def _least_reynolds(self) -> float:
        """Of the flow along the wall, at the lowest velocity and either end of the temperatures."""
        ends = np.array(list(self.recipe.ranges.values())).T
        ends[:, 0] = self.recipe.velocities[0]
        controls = [(low + high) / 2 for low, high in self.recipe.profile]
        if controls:
            controls[0], controls[-1] = self.recipe.profile[0][0], self.recipe.profile[-1][0]
        slowest = float(relative_speed(controls, [-1, 1]).min())
        return slowest * min(flow.reynolds for flow in self._flows(ends))
