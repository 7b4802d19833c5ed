"""The numbers behind a wall report's figures."""

import numpy as np

from harness.checks.figures import histogram_panel, loss_panel, parity_panel
from harness.checks.trial import Trial
from harness.core.types import Array
from harness.problems.wall.reference import WallReference
from harness.record.exhibits import Figure, Map, Panel, Series
from harness.record.model_file import ModelCard

# As shares of the thickness and of the duration.
DEPTHS = np.array([0, 0.5, 19 / 30, 1])
MOMENTS = np.array([0.2, 0.5, 0.89])
TIME, RADIUS, TEMPERATURE = "Time, s", "Radius, m", "Temperature, K"


def of_reference(truth: WallReference) -> Figure:
    solution, times = truth.solution, drawn_times(truth)
    driving = [
        Series(x=times, y=truth.surface(side, times), label=f"{name} surface", colour=colour)
        for colour, (side, name) in enumerate(((0, "inner"), (-1, "outer")))
    ] + [
        Series(x=times, y=face.temperature(times), label=f"{name} fluid", style="dashed", colour=colour)
        for colour, (face, name) in enumerate(zip(truth.scenario.faces, ("inner", "outer"), strict=True))
        if face.kind == "convective"
    ]
    gaps = [
        _envelope(solution.times, solution.grid_gap, "medium − fine grid", 0),
        _envelope(solution.cross_check_times, solution.cross_check_gap, "second solver − fine grid", 1),
    ]
    return Figure(
        caption="The boundaries of the reference, and its largest differences across the wall.",
        panels=[
            Panel(title="Boundaries", x_label=TIME, y_label=TEMPERATURE, series=driving),
            Panel(title="Verification", x_label=TIME, y_label="Difference, K", series=gaps, log_y=True),
        ],
    )


def of_trial(trial: Trial[WallReference], card: ModelCard | None) -> Figure:
    errors = [
        parity_panel(trial, "K"),
        histogram_panel(trial.scored[1], "Residuals", "Error, K", "Test points", 60),
    ]
    imported = bool(trial.reference.imported)
    panels = [*([] if trial.samples_only else _curves(trial)), *errors]
    words = ["Error is model minus reference."]
    if not trial.samples_only:
        words.insert(
            0, f"Solid lines are {'FTCS' if imported else 'the reference'} and dashed lines the model."
        )
    if imported:
        panels.append(
            Panel(title="At the channels", x_label=TIME, y_label="Error, K", series=_at_channels(trial))
        )
    else:
        panels.append(Panel(title="Error map", x_label=TIME, y_label=RADIUS, map=_error_map(trial)))
        words.append("Each cell of the map shows the largest in size among its test points.")
    return Figure(caption=" ".join(words), panels=[*panels, loss_panel(card, "K²")] if card else panels)


def thinned(x: Array, y: Array, label: str, colour: int) -> Series:
    """A few hundred dots, the highest and the lowest among them."""
    shown = np.union1d(np.arange(0, len(x), 1 + len(x) // 150), [y.argmin(), y.argmax()])
    return Series(x=x[shown], y=y[shown], label=label, style="dots", colour=colour)


def _at_channels(trial: Trial[WallReference]) -> list[Series]:
    scored, error = trial.scored
    time, radius = scored.points.T
    radii = np.unique(radius)
    return [
        thinned(time[radius == at], error[radius == at], f"r = {at:.5g} m" * (len(radii) < 5), colour)
        for colour, at in enumerate(radii)
    ]


def _curves(trial: Trial[WallReference]) -> list[Panel]:
    truth, probe = trial.reference, trial.reference.probe(trial.predict)
    wall, times = truth.wall, drawn_times(truth)
    radii = np.union1d(np.linspace(wall.inner_radius, wall.outer_radius, 120), wall.edges)

    def pair(x: Array, time: Array, radius: Array, label: str, colour: int) -> list[Series]:
        return [
            Series(x=x, y=truth.temperature(time, radius), label=label, colour=colour),
            Series(x=x, y=probe.temperature(time, radius), style="dashed", colour=colour),
        ]

    histories = [
        series
        for colour, radius in enumerate(wall.inner_radius + DEPTHS * wall.thickness)
        for series in pair(times, times, radius, f"r = {radius:.5g} m", colour)
    ]
    profiles = [
        series
        for colour, time in enumerate(MOMENTS * truth.scenario.duration)
        for series in pair(radii, time, radii, f"t = {time:.5g} s", colour)
    ]
    return [
        Panel(title="Histories", x_label=TIME, y_label=TEMPERATURE, series=histories),
        Panel(title="Profiles", x_label=RADIUS, y_label=TEMPERATURE, series=profiles),
    ]


def drawn_times(truth: WallReference) -> Array:
    kinks = truth.scenario.kinks
    return np.union1d(np.linspace(0, truth.scenario.duration, 500), kinks[:: 1 + len(kinks) // 500])


def _envelope(times: Array, gap: Array, label: str, colour: int) -> Series:
    """Thinned to a few hundred points without losing a peak."""
    starts = np.arange(0, len(times), 1 + len(times) // 300)
    return Series(x=times[starts], y=np.maximum.reduceat(gap, starts).clip(1e-9), label=label, colour=colour)


def _error_map(trial: Trial[WallReference]) -> Map:
    truth = trial.reference
    rows = min(int((truth.test_points / 32) ** 0.5), 64)
    low = np.array([0, truth.wall.inner_radius])
    size, shape = np.array([truth.scenario.duration, truth.wall.thickness]), np.array([3 * rows, rows])
    column, row = (
        np.minimum(((x - a) / b * n).astype(int), n - 1)
        for x, a, b, n in zip(truth.test.points.T, low, size, shape, strict=True)
    )
    cell = row * shape[0] + column
    highest, lowest = np.full((2, shape.prod()), [[-np.inf], [np.inf]])
    np.maximum.at(highest, cell, trial.error)
    np.minimum.at(lowest, cell, trial.error)
    values = np.where(np.isinf(highest), np.nan, np.where(highest > -lowest, highest, lowest))
    x, y = (np.linspace(a, a + b, n + 1) for a, b, n in zip(low, size, shape, strict=True))
    return Map(x=x, y=y, values=values.reshape(rows, -1), label="Error, K")
