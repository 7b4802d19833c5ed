"""The wall's `separable-pinn` against a DeepXDE PINN, and a whole cold case against `peer_pinn.py`.

    python benchmarks/wall_case.py

The transients are seeded cool-downs that neither side was tuned on. Both sides learn from the same points, on
one thread, and are scored on 4,096 others. The peer is stopped as soon as its RMSE is 0.5 K, and the looks at
it are not counted as training. Times are medians: of CPU seconds, and of the clock for whole programs.
"""

import pickle
import statistics
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from measure import CASES
from peer_training import Outcome
from threadpoolctl import threadpool_limits
from timing import header, interleaved, python_seconds, row

from harness.cache import Cache
from harness.core.types import Samples
from harness.jobs import Workspace
from harness.problems.wall import entrants
from harness.problems.wall.problem import WallProblem
from harness.problems.wall.surrogates import separable
from harness.problems.wall.surrogates.lesson import Lesson
from harness.registry import load_case
from harness.training.network import Network

CASE = """\
id: cool-down
problem: pressurizer-wall
wall: {{include: {cases}/common/wall.yaml}}
scenarios:
  - name: cool-down
    duration: {duration} s
    initial: steady
    inner: {{temperature: {{unit: K, points: {history}}}}}
    outer: {{temperature: {{unit: K, points: [[0, 318], [{duration}, 305]]}}}}
surrogates: [{{name: ours, kind: separable-pinn, train_points: {points}}}]
requirements: [{{include: {cases}/requirements/wall.yaml}}]
"""
# Seconds, kinks and training points.
SIZES = ((3000, 6, 1000), (10_000, 24, 5000))
TURNS = 3


def write_case(file: Path, duration: int, kinks: int, points: int) -> None:
    """As in the shipped accidents, the wall cools unevenly for the first third of the time."""
    rng = np.random.default_rng(duration + kinks)
    times, falls = np.cumsum(rng.uniform(0.2, 1, kinks)), np.cumsum(rng.uniform(-0.5, 1, kinks))
    falls = 200 * falls / np.abs(falls).max()
    history = np.column_stack([[0, *times / times[-1] / 3, 1], [0, *falls, falls[-1]]]) * [duration, -1]
    history = (history + np.array([0, 592])).round(1).tolist()
    file.write_text(CASE.format(cases=CASES.resolve(), duration=duration, history=history, points=points))


def lesson_and_test(file: Path, cache: Path) -> tuple[Lesson, Samples]:
    problem = WallProblem(load_case(file), Workspace(Cache(cache)))
    reference = problem.bench(problem.case.scenario_names[0]).reference
    lesson = entrants.course(problem.case.surrogates[0], reference).lesson
    return lesson, reference.sample("test", "sobol", 4096)


def our_training(lesson: Lesson, test: Samples, rounds: int) -> tuple[float, float]:
    """Seconds, and the RMSE, if it may go no further than this round of refinement."""
    fits = []
    with patch.object(separable, "ROUNDS", separable.ROUNDS[:rounds]):
        fit = partial(separable.fit, lesson, "cpu", lambda done, total: None)
        seconds = interleaved({"": lambda: fits.append(fit())}, 3)[""]
    predicted = Network(separable.forward, fits[0].weights, "cpu")(test.points)
    return seconds, float(np.sqrt(np.mean((predicted - test.values) ** 2)))


def turn(folder: Path, lesson: Lesson, test: Samples, seed: int) -> tuple[Outcome, list[float]]:
    task = (lesson.wall, lesson.scenario, lesson.train.points, test, seed)
    (folder / "task").write_bytes(pickle.dumps(task))
    script = python_seconds(folder, Path(__file__).with_name("peer_pinn.py").resolve(), "task", "outcome")
    first, whole = (our_training(lesson, test, rounds) for rounds in (1, len(separable.ROUNDS)))
    cases = [cold_case(folder, jobs) for jobs in (1, 2)]
    return pickle.loads((folder / "outcome").read_bytes()), [*first, *whole, *cases, script]


def cold_case(folder: Path, jobs: int) -> float:
    fresh = tempfile.mkdtemp(dir=folder)
    line = (
        "-m",
        "harness",
        "run",
        "case.yaml",
        f"--out={fresh}/out",
        f"--cache={fresh}/cache",
        f"--jobs={jobs}",
    )
    return python_seconds(folder, *line, NUMBA_CACHE_DIR=fresh, HYPOTHESIS_STORAGE_DIRECTORY=fresh)


def main(folder: Path) -> None:
    cases = []
    header("Transient", "DeepXDE, s (K)", "Our first round, s (K)", "Ratio", "All our rounds, s (K)", "Ratio")
    for size in SIZES:
        write_case(folder / "case.yaml", *size)
        given = lesson_and_test(folder / "case.yaml", folder / "cache")
        peers, figures = zip(*(turn(folder, *given, seed) for seed in range(TURNS)), strict=True)
        peer, name = Outcome.median(peers), "{:,} s, {} kinks, {:,} points".format(*size)
        first, coarse, whole, fine, case, on_two, script = map(statistics.median, zip(*figures, strict=True))
        ours = [(f"{s:.3g} ({error:.2g})", peer.against(s)) for s, error in ((first, coarse), (whole, fine))]
        row(name, peer, *ours[0], *ours[1])
        cases.append((name, f"{script:.3g}", f"{case:.3g}", f"{script / case:.2g}", f"{on_two:.3g}"))
    header("Transient", "The peers' script, s", "`harness run`, cold, s", "Ratio", "On two cores, s")
    for cells in cases:
        row(*cells)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        main(Path(scratch))
