"""Every training and prediction path on `cuda`: under its rules anywhere, and on a card if there is one."""

import json
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
import torch
from pretend_gpu import PretendGenerator, PretendGpu
from support import BASE, ROOT, case_text, read_json, write_case

from harness import api
from harness.cache import Cache
from harness.core.errors import EnvironmentFault
from harness.core.types import Samples
from harness.jobs import Workspace
from harness.problems import course
from harness.problems.fitting import load_network
from harness.problems.hot_leg import kinds
from harness.problems.hot_leg.conditions import Conditions
from harness.problems.hot_leg.dimensions import similarity_of
from harness.problems.hot_leg.surrogates.lesson import Lesson
from harness.problems.wall import entrants
from harness.record.model_file import read_model
from harness.registry import PROBLEMS, load_case
from harness.training import device

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
SMALL = "{nodes: 20, test_points: 4096}"
VARYING_K = BASE.replace("40 W/(m*K)", "{unit: W/(m*K), temperature_unit: K, points: [[300, 50], [700, 38]]}")
FEW = "train_points: 200, validation_points: 50"
ENVELOPE = """
envelope: {duration: 600 s, temperature: {from: 450 K, to: 600 K}, ramp_rate: 1 K/s, step: 30 K,
           outer: adiabatic}
"""


@pytest.fixture
def pretend(monkeypatch):
    monkeypatch.setattr(torch, "Generator", PretendGenerator)

    @contextmanager
    def card():
        with monkeypatch.context() as patch, PretendGpu() as mode:
            patch.setattr(
                "harness.problems.fitting.device_name", lambda name: name.replace("cuda", "Pretend card")
            )
            for module in ("harness.problems.fitting", "harness.problems.course"):
                patch.setattr(f"{module}.resolve_device", lambda wanted: wanted)
            yield mode
        assert mode.operations

    return card


@pytest.fixture(params=["pretend", pytest.param("real", marks=needs_gpu)])
def gpu(request):
    return request.getfixturevalue("pretend") if request.param == "pretend" else nullcontext


@pytest.fixture
def on_cuda(tmp_path):
    """With a cache of its own, so that a real card never finds the pretend one's models."""
    return Workspace(Cache(tmp_path / "cache"), "cuda")


def trains_there_and_predicts_alike_on_a_cpu(gpu, on_cuda, taught):
    inputs = taught.lesson.validation.points
    with gpu():
        (file,) = course.complete(on_cuda, [taught])
        card, network = load_network(taught.module, file, "cuda")
        there = network(inputs)
    here = load_network(taught.module, file, "cpu")[1](inputs)
    assert card.device != "cpu" and card.precision.startswith("float")
    assert np.isfinite(there).all() and np.abs(there - here).max() <= 1e-5 * np.abs(here).max()


@pytest.mark.parametrize(
    ("kind", "layers"),
    [
        ("polynomial", [BASE]),
        ("dnn, epochs: 2, ensemble: 2", [BASE]),
        ("pinn, epochs: 2, collocation_points: 100", [BASE]),
        ("pinn, epochs: 2, collocation_points: 100, interface: true", [BASE.replace("base", "a"), VARYING_K]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wall_surrogates(gpu, on_cuda, open_bench, kind, layers):
    case, bench = open_bench(
        surrogates=[f"- {{name: a, kind: {kind}, {FEW}}}"], layers=layers, reference=SMALL
    )
    taught = entrants.course(case.surrogates[0], bench.reference)
    trains_there_and_predicts_alike_on_a_cpu(gpu, on_cuda, taught)


def test_the_separable_pinn_is_fitted_on_the_cpu_and_predicts_there(gpu, on_cuda, open_bench):
    case, bench = open_bench(surrogates=[f"- {{name: a, kind: separable-pinn, {FEW}}}"], reference=SMALL)
    taught = entrants.course(case.surrogates[0], bench.reference)
    with gpu():
        (file,) = course.complete(on_cuda, [taught])
        card, network = load_network(taught.module, file, "cuda")
        there = network(taught.lesson.validation.points)
    here = load_network(taught.module, file, "cpu")[1](taught.lesson.validation.points)
    assert card.device == "cpu" and there == pytest.approx(here, abs=1e-9)


def hot_leg_course(surrogate):
    rng = np.random.default_rng(0)
    nodes = rng.random((40, 3))
    train, validation = (
        Samples(x, (x[:, :, None] * nodes.T).astype(np.float32))
        for x in (rng.random((12, 1)), rng.random((4, 1)))
    )
    card = {"kind": surrogate.kind, "inputs": ["v"], "outputs": ["a", "b", "c"], "scenario": "train"}
    module = f"harness.problems.hot_leg.surrogates.{surrogate.module}"
    return course.Course("Training", module, Lesson(nodes, train, validation, 1), surrogate.settings, card)


@pytest.mark.parametrize(
    "surrogate",
    [
        kinds.PodDeepOnet(name="a", kind="pod-deeponet"),
        kinds.DeepOnet(name="a", kind="deeponet", epochs=2, dropout=0.1),
        kinds.DeepOnet(name="a", kind="deeponet-linear-heads", epochs=2),
    ],
    ids=lambda surrogate: surrogate.kind,
)
def test_hot_leg_surrogates(gpu, on_cuda, surrogate):
    trains_there_and_predicts_alike_on_a_cpu(gpu, on_cuda, hot_leg_course(surrogate))


def test_the_local_gp(gpu, on_cuda):
    taught = hot_leg_course(kinds.LocalGp(name="a", kind="local-gp", patches=2, iterations=2))
    conditions = Conditions(("inlet_velocity",), 594.3, 15.5e6)
    similarity = similarity_of(conditions, ["pressure", "speed", "tke"], taught.lesson.train.points)
    settings = taught.settings | {"similarity": similarity, "rooted": [False, False, True]}
    trains_there_and_predicts_alike_on_a_cpu(gpu, on_cuda, replace(taught, settings=settings))


def test_the_wall_operator_is_fitted_on_the_cpu_and_says_so(on_cuda, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.problems.fitting.resolve_device", lambda wanted: wanted)
    text = case_text(
        inner="{temperature: 600 K}",
        duration="600 s",
        surrogates=["- {name: a, kind: wall-operator, train_scenarios: 8, validation_scenarios: 2}"],
        reference=SMALL,
    )
    source = load_case(write_case(tmp_path, text + ENVELOPE))
    problem = PROBLEMS[source.case.problem].open(source, on_cuda)
    problem.bench("envelope").prepare(source.case.surrogates)
    card, _ = read_model(problem.school.files["a", "envelope"])
    assert card.device == "cpu" and card.losses[0][1] < 1


def test_longer_training_fetches_no_more_from_the_card(pretend):
    fetched = []
    for epochs in (1, 6):
        taught = hot_leg_course(kinds.DeepOnet(name="a", kind="deeponet", epochs=epochs))
        with pretend() as card:
            import_module(taught.module).fit(taught.lesson, "cuda", lambda *_: None, **taught.settings)
        fetched.append(card.fetched)
    assert fetched[0] == fetched[1] > 0


def test_the_pretend_card_refuses_what_a_real_one_does(pretend):
    with pretend():
        there = torch.ones(2, device="cuda")
        for mistake in (lambda: there + torch.ones(2), there.numpy, lambda: torch.ones(2)[there.long()]):
            with pytest.raises((RuntimeError, TypeError), match="on the card"):
                mistake()
        assert (there.cpu() + torch.ones(2)).numpy().tolist() == [2, 2]


@pytest.mark.parametrize("wanted", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_the_record_names_the_device_and_precision(harness, tmp_path, wanted):
    write_case(tmp_path, surrogates=[f"- {{name: a, kind: dnn, epochs: 1, {FEW}}}"], reference=SMALL)
    assert harness("run", "--no-pdf", "--device", wanted).code == 1
    (model,) = read_json(tmp_path)["assessments"]
    name = torch.cuda.get_device_name() if wanted == "cuda" else "cpu"
    assert (model["device"], model["precision"]) == (name, "float32 and float64")
    assert f"on {name} in float32" in json.dumps(model["exhibits"]["notes"])


def test_a_missing_gpu_is_refused_even_where_nothing_would_train(harness, tmp_path, monkeypatch):
    monkeypatch.setattr(device, "has_gpu_driver", lambda: False)
    done = harness("run", write_case(tmp_path), "--no-pdf", "--device", "cuda")
    assert done.code == 3 and "no GPU" in done.err and not (tmp_path / "reports").exists()
    with pytest.raises(EnvironmentFault, match="no GPU"):
        api.run(tmp_path / "case.yaml", device="cuda")


@pytest.mark.skipif(device.has_gpu_driver(), reason="with a driver, torch must be asked")
def test_without_a_driver_the_device_is_found_without_torch():
    code = "import sys, harness.training.device as d; print(d.resolve_device('auto'), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "cpu False\n"


def test_the_benchmark_runs_at_a_tiny_size(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import_module("gpu").main(["--device", "cpu", "--preset", "cpu", "--runs", "8", "--epochs", "2"])
    out = capsys.readouterr().out
    assert "| cpu | float32" in out and "not a GPU's" in out
