import numpy as np
import pytest
import torch
from exact import Series
from support import BASE, CLAD, ROOT, STANDARD_SET, convective, history

from harness.checks.examiner import Examiner
from harness.core.errors import EnvironmentFault
from harness.pipeline import evaluate, trial_of
from harness.problems.wall import entrants
from harness.problems.wall.checks.table import CHECKS
from harness.problems.wall.surrogates import dnn, pinn
from harness.record.model_file import read_model
from harness.registry import load_case
from harness.sampling import unit_design
from harness.training.device import resolve_device
from harness.training.network import Network
from harness.training.perceptron import new_perceptron

SEPARABLE = "- {name: ours, kind: separable-pinn}"
rng = np.random.default_rng(7)
ROUGH = np.column_stack(
    [np.append(0, np.cumsum(rng.uniform(3, 40, 120))), 560 + np.cumsum(rng.normal(-1, 5, 121))]
)
WAVES = [(t, 550 + 25 * np.sin(t / 13) - t / 40) for t in range(0, 2001, 5)]
STEPS = ((0, 600), (300, 600), (300, 480), (900, 480), (900.001, 580), (2000, 580))
TABLE = "{{unit: {}, temperature_unit: degC, points: [[20, {}], [200, {}], [400, {}]]}}"
UNSEEN = {
    "rough": {"inner": convective(ROUGH)},
    "waves": {"inner": convective(WAVES)},
    "steps": {"inner": convective(STEPS)},
    "held steps": {"inner": f"{{temperature: {history(STEPS)}}}", "outer": "{temperature: 320 K}"},
    "start out of balance": {"initial": "400 K", "inner": "{temperature: 500 K}"},
    "bent start": {"initial": "{unit: K, radius_unit: m, points: [[1.025, 600], [1.08, 590], [1.175, 560]]}"},
    "varying h, heated outside": {
        "inner": convective(h=history([(0, 300), (350, 30000), (500, 800), (2000, 0)], "W/(m^2*K)")),
        "outer": f"{{heat_flux: {history([(0, -2), (700, 30), (2000, 0)], 'kW/m^2')}}}",
    },
    "three layers": {
        "layers": [CLAD, BASE, BASE.replace("base", "lagging").replace("145", "40").replace("40 W", "1.5 W")],
        "outer": "{h: 10 W/(m^2*K), fluid_temperature: 50 degC}",
    },
    "properties vary": {
        "layers": [
            CLAD.replace("17.3 W/(m*K)", TABLE.format("W/(m*K)", 14, 17, 20.5)),
            BASE.replace("40 W/(m*K)", TABLE.format("W/(m*K)", 53, 47, 40)).replace(
                "520 J/(kg*K)", TABLE.format("J/(kg*K)", 440, 530, 610)
            ),
        ]
    },
}


def trained(open_bench, surrogate, **parts):
    case, bench = open_bench(surrogates=[surrogate], **parts)
    bench.prepare(case.surrogates)
    with bench.entrant(case.surrogates[0]) as entrant:
        examiner = Examiner(bench.reference, CHECKS, case.seed)
        return case, examiner, trial_of(entrant, examiner), entrant


def rmse(trial):
    return np.sqrt(np.mean(trial.error**2))


@pytest.mark.parametrize("scenario", UNSEEN)
def test_the_separable_pinn_passes_the_standard_set_on_histories_of_any_kind(open_bench, scenario):
    case, examiner, trial, _ = trained(open_bench, SEPARABLE, requirements=[STANDARD_SET], **UNSEEN[scenario])
    untimed = [requirement for requirement in case.requirements if requirement.check != "latency"]
    results = [examiner.examine(trial, case.surrogates[0], requirement)[0] for requirement in untimed]
    assert [(r.requirement, r.reason, r.worst_point) for r in results if r.status != "pass"] == []


@pytest.mark.parametrize("name", ["sbo", "loca", "sbo-loca"])
def test_the_shipped_candidate_passes_each_shipped_scenario(workspace, name):
    source = load_case(ROOT / f"cases/{name}.yaml")
    candidates = [surrogate for surrogate in source.case.surrogates if surrogate.gated]
    untimed = [requirement for requirement in source.case.requirements if requirement.check != "latency"]
    case = source.case.model_copy(update={"surrogates": tuple(candidates), "requirements": tuple(untimed)})
    record, _ = evaluate(type(source)(**vars(source) | {"case": case}), workspace)
    assert (record.verdict, len(record.results)) == ("pass", 19 if name == "loca" else 15)


def test_the_separable_pinn_agrees_with_the_series_not_only_with_ftcs(open_bench):
    _, _, trial, _ = trained(open_bench, SEPARABLE)
    points = trial.reference.test.points
    assert np.abs(trial.predict(points) - Series().function()(*points.T)).max() < 0.01


@pytest.mark.parametrize(
    ("surrogate", "most"),
    [
        ("kind: polynomial", 12),
        ("kind: dnn, epochs: 30, sampling: sobol", 3),
        ("kind: pinn, epochs: 40, width: 24, collocation_points: 500, learning_rate: 0.02", 4),
    ],
)
def test_the_comparison_models_learn_and_report_their_true_losses(open_bench, surrogate, most):
    _, _, trial, entrant = trained(open_bench, f"- {{name: m, {surrogate}}}")
    assert rmse(trial) < min(most, 0.8 * trial.reference.test.values.std())
    points, values = entrant.splits["validation"]
    best = min(validation for _, validation in entrant.card.losses)
    assert np.mean((trial.predict(points) - values) ** 2) == pytest.approx(best, rel=1e-3)


def test_training_stops_early_when_validation_stops_improving(open_bench):
    surrogate = "- {name: m, kind: dnn, epochs: 5000, patience: 5, train_points: 20, learning_rate: 0.05}"
    validation = [loss for _, loss in trained(open_bench, surrogate)[3].card.losses]
    assert len(validation) == np.argmin(validation) + 6


def by_autograd(function):
    """What `carried` must give for a function of the scaled inputs."""

    def carry(weights, signal):
        inputs, along, across = signal.double()
        value = function(inputs.requires_grad_())
        (gradient,) = torch.autograd.grad(value.sum(), inputs, create_graph=True)
        first = (gradient * along).sum(dim=1)
        second = (torch.autograd.grad(first.sum(), inputs, create_graph=True)[0] * along).sum(dim=1)
        return torch.stack([value, first, (gradient * across).sum(dim=1) - second])[..., None]

    return carry


def in_si_units(function, weights):
    def scaled(inputs):
        temperature = function(inputs * weights["input_span"] + weights["input_low"])
        return (temperature - weights["output_low"]) / weights["output_span"]

    return by_autograd(scaled)


@pytest.mark.parametrize("interface", [False, True])
def test_carried_derivatives_give_the_loss_and_gradients_of_autograd(open_bench, monkeypatch, interface):
    surrogate = f"- {{name: m, kind: pinn, width: 8, epochs: 2, steepness: 5, interface: {interface}}}"
    case, _, trial, entrant = trained(open_bench, surrogate, **UNSEEN["properties vary"])
    lesson = entrants.course(case.surrogates[0], trial.reference).lesson
    weights = {name: torch.tensor(array) for name, array in read_model(entrant.file)[1].items()}
    learned = [each.requires_grad_() for name, each in weights.items() if name[-1].isdigit()]
    ours = pinn.PhysicsLoss(lesson, 200, weights, 1.0)(slice(None))

    plain = {name: each for name, each in weights.items() if name != "stretch"}
    monkeypatch.setattr(pinn, "tanh_", torch.tanh)
    nested = torch.enable_grad()(in_si_units(lambda points: pinn.forward(weights, points), weights))
    monkeypatch.setattr(pinn, "carried", nested)
    theirs = pinn.PhysicsLoss(lesson, 200, plain, 1.0)(slice(None))
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-3)
    for a, b in zip(*(torch.autograd.grad(loss, learned) for loss in (ours, theirs)), strict=True):
        assert (a - b).norm() < 2e-3 * b.norm()


@pytest.mark.parametrize(("interface", "ratio"), [(False, 1), (True, 40 / 17.3)])
def test_only_a_pinn_with_an_interface_can_bend_between_layers(open_bench, interface, ratio):
    surrogate = f"- {{name: m, kind: pinn, width: 16, epochs: 3, interface: {interface}}}"
    trial = trained(open_bench, surrogate, **UNSEEN["held steps"])[2]
    inside, outside = np.diff(trial.predict(np.array([[900, 1.028], [900, 1.03], [900, 1.032]])))
    assert inside / outside == pytest.approx(ratio, rel=0.1)


@pytest.mark.parametrize("wrong", [False, True])
def test_the_pinn_loss_vanishes_for_an_exact_solution_only(open_bench, monkeypatch, wrong):
    """Under a constant flux, T = a t + b r² + c ln r is exact."""
    k, capacity, rate, inner, outer = 40, 7830 * 520, 0.05, 1.025, 1.17

    def exact(t, r, log):
        return 500 + rate * t + rate * capacity / (4 * k) * (r**2 - outer**2 - 2 * outer**2 * log(r / outer))

    radii = np.linspace(inner, outer, 400)
    start = history(zip(radii, exact(0, radii, np.log), strict=True)).replace("K,", "K, radius_unit: m,")
    flux = rate * capacity * (outer**2 - inner**2) / (2 * inner)
    case, bench = open_bench(
        layers=[BASE],
        initial=start,
        inner=f"{{heat_flux: {flux} W/m^2}}",
        surrogates=["- {name: m, kind: pinn}"],
    )
    lesson = entrants.course(case.surrogates[0], bench.reference).lesson
    weights = new_perceptron(lesson.train, 1, 1, 0, "cpu")
    carry = in_si_units(lambda x: exact(x[:, 0] * (1.1 if wrong else 1), x[:, 1], torch.log), weights)
    monkeypatch.setattr(pinn, "carried", carry)
    loss = pinn.PhysicsLoss(lesson, 500, weights, 1.0)(slice(None)).item()
    # A tenth of the rate, over the wall's time constant.
    error = 0.1 * rate * (outer - inner) ** 2 * capacity / (np.pi**2 * k) / weights["output_span"].item()
    assert loss == pytest.approx(error**2 if wrong else 0, rel=1e-3, abs=1e-10)


def test_an_ensemble_gives_its_members_mean_and_a_band_that_the_calibration_checks_pass(open_bench):
    limits = [
        "- {id: CAL-1, check: calibration, at_most: 3 %}",
        "- {id: CAL-2, check: calibration, metric: width, at_most: 3}",
    ]
    surrogate = "- {name: m, kind: dnn, width: 16, depth: 2, epochs: 8, ensemble: 4}"
    case, examiner, trial, entrant = trained(open_bench, surrogate, requirements=limits)
    assert [examiner.examine(trial, case.surrogates[0], r)[0].status for r in case.requirements] == [
        "pass"
    ] * 2

    stored, points = read_model(entrant.file)[1], trial.reference.test.points[::100]
    inputs = np.column_stack([points, *(trial.reference.surface(side, points[:, 0]) for side in (0, -1))])
    members = [
        Network(dnn.forward, {key[2:]: v for key, v in stored.items() if key[0] == digit}, "cpu")(inputs)
        for digit in "0123"
    ]
    given = trial.fields(trial.reference.scenarios, points)
    assert given["temperature"][0] == pytest.approx(np.mean(members, axis=0))
    assert given["temperature_std"][0] == pytest.approx(stored["spread"] * np.std(members, axis=0, ddof=1))


def test_no_test_point_is_trained_or_tuned_on_and_a_leak_would_be_seen(open_bench, monkeypatch):
    case, examiner, trial, entrant = trained(open_bench, "- {name: m, kind: polynomial, sampling: sobol}")
    splits = [set(map(tuple, each.points)) for each in (*entrant.splits.values(), trial.reference.test)]
    assert len(set.union(*splits)) == 5000 + 1000 + 16384
    assert entrant.independence == "verified"
    monkeypatch.setattr(entrants, "_splits", lambda *_: {"training": trial.reference.test})
    leaky = entrants.trained_entrant(case.surrogates[0], trial.reference, entrant.file, "cpu", frozenset())
    result = examiner.examine(trial_of(leaky, examiner), case.surrogates[0], case.requirements[0])[0]
    assert result.status == "error"


@pytest.mark.parametrize("design", ["latin-hypercube", "sobol"])
def test_designs_put_one_point_in_each_stratum(design):
    strata = np.sort((unit_design(design, 64, 2, seed=1) * 64).astype(int), axis=0)
    assert (strata == np.arange(64)[:, None]).all()


def test_a_model_file_holds_its_own_scaling(open_bench):
    _, _, trial, entrant = trained(open_bench, "- {name: m, kind: dnn, epochs: 2, depth: 1}")
    card, w = read_model(entrant.file)
    points = trial.reference.test.points[::100]
    inputs = np.column_stack([points, *(trial.reference.surface(side, points[:, 0]) for side in (0, -1))])
    hidden = np.maximum((inputs - w["input_low"]) / w["input_span"] @ w["matrix_0"] + w["bias_0"], 0)
    by_hand = (hidden @ w["matrix_1"] + w["bias_1"])[:, 0] * w["output_span"] + w["output_low"]
    assert card.inputs == ["t", "r", "T_inner", "T_outer"]
    assert by_hand == pytest.approx(trial.predict(points), abs=1e-3)


def test_a_gpu_is_used_when_there_is_one_and_never_faked(monkeypatch):
    monkeypatch.setattr("harness.training.device.has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [resolve_device(wanted) for wanted in ("auto", "cpu")] == ["cuda", "cpu"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_device("auto") == "cpu"
    with pytest.raises(EnvironmentFault):
        resolve_device("cuda")
