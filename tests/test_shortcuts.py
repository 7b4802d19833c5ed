"""What is there only for speed must give what the plain way gives."""

import os
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import psutil
import pytest
import torch
from scipy import stats
from support import STANDARD_SET, VENDOR, convective, read_json, write_case

from harness.cache import Cache
from harness.case.units import USUAL, by_pint
from harness.checks import attack
from harness.core.errors import InputError
from harness.core.types import Samples
from harness.core.wilks import chances_of_at_most
from harness.execution.aside import SecondProcess
from harness.problems.wall.solvers import ftcs, reduced
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.modes import ModalSolver
from harness.problems.wall.surrogates.slabs import _least_squares
from harness.record.files import read_record
from harness.remembered import remembering
from harness.report.documents import write_documents
from harness.sampling import unit_design
from harness.training.adam import Budget, fit_adam

SMALL = "{nodes: 20, test_points: 4096}"
SLOW_TO_IMPORT = {"torch", "scipy.stats", "hypothesis", "pint", "pyarrow", "pandas", "matplotlib"}


@pytest.mark.parametrize("units", USUAL, ids="→".join)
def test_the_usual_conversions_are_pints(units):
    assert USUAL[units] == by_pint(*units)


@pytest.mark.parametrize("draws", [0, 1, 59, 400, 20_000])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.99])
def test_binomial_chances_are_scipys(draws, share):
    expected = stats.binom.cdf(np.arange(draws + 1), draws, share)
    assert chances_of_at_most(draws, share) == pytest.approx(expected, abs=1e-8)


def test_streams_are_the_designs_that_one_generator_gives_in_turn():
    rng = np.random.default_rng(7)
    for stream in range(3):
        assert (unit_design("sobol", 16, 3, 7, stream) == stats.qmc.Sobol(3, rng=rng).random(16)).all()


def test_a_remembered_design_is_drawn_again_if_damaged_and_serves_no_other_arguments(tmp_path):
    asked = [("sobol", 8, 2, 1), ("sobol", 8, 2, 2), ("sobol", 8, 2, 1, 1), ("random", 8, 2, 1)]
    fresh = [unit_design(*each).tolist() for each in asked]
    with remembering(Cache(tmp_path)):
        for _ in range(2):
            assert [unit_design(*each).tolist() for each in asked] == fresh
        entries = list(tmp_path.glob("*.npy"))
        assert len(entries) == len(asked)
        for entry in entries:
            np.save(entry, np.zeros((8, 2)))
        assert [unit_design(*each).tolist() for each in asked] == fresh


@pytest.mark.parametrize("rows", [0, 5, 50])
def test_a_slab_is_solved_by_least_squares(rows):
    rng = np.random.default_rng(rows)
    matrix, load = rng.normal(size=(20 + rows, 20)), rng.normal(size=20 + rows)
    found = _least_squares(matrix[:20].copy(), load[:20], matrix[20:], load[20:])
    assert found == pytest.approx(np.linalg.lstsq(matrix, load)[0], abs=1e-9)


def test_training_steps_are_those_of_torchs_adam_with_cosine_decay():
    data = Samples(np.linspace(0, 1, 12).reshape(6, 2), np.linspace(3, 4, 6))
    ours, theirs = (torch.zeros(2, dtype=torch.float64, requires_grad=True) for _ in range(2))
    budget = Budget(epochs=20, patience=20, batch_size=6, learning_rate=0.1, weight_decay=0.01)
    fit = fit_adam(lambda w, x: x @ w["a"], {"a": ours}, (data, data), budget, 0, lambda *_: None, 1.0)
    optimiser = torch.optim.Adam([theirs], lr=0.1, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 20)
    for _ in range(20):
        optimiser.zero_grad()
        (torch.tensor(data.points) @ theirs - torch.tensor(data.values)).square().mean().backward()
        optimiser.step()
        schedule.step()
    assert fit.weights["a"] == pytest.approx(theirs.tolist(), rel=1e-6)


@pytest.mark.parametrize("moved", [None, 0, 1])
def test_points_that_form_a_grid_or_nearly_get_the_values_that_each_gets_alone(open_bench, moved):
    reference = open_bench(reference=SMALL)[1].reference
    field = ModalSolver(reference.wall)(reference.scenario)
    points = np.column_stack([np.repeat([300.0, 500, 900], 2), np.tile([1.03, 1.1], 3)])
    if moved is not None:
        points[3, moved] *= 1.05
    assert field(*points.T) == pytest.approx([field(*row[:, None])[0] for row in points], abs=1e-9)


def test_a_second_process_does_the_work_and_its_death_loses_none():
    with closing(SecondProcess()) as aside:
        aside.begin(partial(int, "an error that is dropped"))
        other = aside.do(os.getpid)
        assert other != os.getpid()
        with pytest.raises(InputError, match="parsec"):
            aside.do(partial(by_pint, "parsec", "K"))
        aside.begin(partial(os._exit, 1))
        aside.wait()
        assert aside.do(os.getpid) == os.getpid()
    assert not psutil.pid_exists(other)


def test_a_warm_gate_imports_nothing_slow_and_gives_the_cold_runs_evidence(harness, tmp_path):
    untimed = f"{STANDARD_SET}\n    omit: {{LAT-1: Times differ from run to run.}}"
    own = "- {name: ours, kind: separable-pinn}"
    write_case(tmp_path, surrogates=[VENDOR, own], requirements=[untimed])
    attack._examples.cache_clear()  # Other tests have drawn some, and kept them nowhere else.
    cold = harness("run", "--no-pdf")
    assert cold.code == 0, cold.out + cold.err
    first = read_json(tmp_path)["results"]

    code = "import atexit, sys, harness.cli; atexit.register(lambda: print(*sys.modules)); harness.cli.main()"
    line = [sys.executable, "-c", code, "run", "--no-pdf", "--device", "cpu", "--jobs", "2"]
    assert not SLOW_TO_IMPORT & set(subprocess.check_output(line, text=True).split())
    assert read_json(tmp_path)["results"] == first

    # They were drawn by the second process.
    (again := tmp_path / "again").mkdir()
    (again / "record.json").write_bytes((tmp_path / "reports/trial/record.json").read_bytes())
    write_documents(read_record(tmp_path / "reports/trial"), again, pdf=False)
    for name in ("report.html", "summary.md", "junit.xml"):
        assert (again / name).read_bytes() == (tmp_path / "reports/trial" / name).read_bytes()


def test_a_point_given_twice_hides_no_bend_from_the_eigenmodes(open_bench):
    inner = convective([(0, 600), (0, 600), (600, 470), (600, 470), (2000, 470), (2000, 470)])
    reference = open_bench(inner=inner, reference=SMALL)[1].reference
    grid, scenario, times = Grid(reference.wall, 40), reference.scenario, np.arange(0, 2001.0, 20)
    assert scenario.kinks.tolist() == [0, 600, 2000]
    assert reduced.solve(grid, scenario, times) == pytest.approx(
        ftcs.solve(grid, scenario, times, 2000), abs=0.01
    )
