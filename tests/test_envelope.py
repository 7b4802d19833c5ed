"""The envelope: its transients, its solver, its checks, the operator and saved counterexamples."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from exact import REHEAT, Series
from support import BASE, CLAD, ROOT, VENDOR, case_text, convective, read_json, write_case

from harness import api
from harness.checks.attack import shrink
from harness.checks.examiner import Examiner
from harness.checks.trial import Trial
from harness.core.curve import Curve
from harness.core.errors import ModelFault
from harness.core.types import Axis, Property
from harness.core.wilks import limiting_draw
from harness.problems.wall.checks.envelope import CausalityOptions, OverEnvelope, ToleranceOptions
from harness.problems.wall.checks.table import CHECKS
from harness.problems.wall.envelope.counterexample import Episode
from harness.problems.wall.envelope.family import NO_WAIT, with_history
from harness.problems.wall.envelope.features import beyond, features
from harness.problems.wall.scenario import Face, WallScenario
from harness.problems.wall.solvers import ftcs, reduced, spectral
from harness.problems.wall.solvers.grid import Grid
from harness.problems.wall.solvers.modes import ModalSolver
from harness.problems.wall.solvers.state_space import Response, fine_times
from harness.problems.wall.solvers.verified import SLOW_NODE_UPDATES, node_updates
from harness.problems.wall.surrogates.operator import Operator
from harness.record.model_file import read_model
from harness.registry import PROBLEMS, load_case

ENVELOPE = """
envelope:
  duration: 2000 s
  fluid_temperature: {from: 450 K, to: 630 K}
  h: {from: 1000 W/(m^2*K), to: 10000 W/(m^2*K), changes_in: 30 s}
  ramp_rate: 2 K/s
  step: 50 K
  oscillation: {amplitude: 20 K, period: {from: 20 s, to: 600 s}}
  outer: adiabatic
"""
HELD = """
envelope: {duration: 600 s, temperature: {from: 450 K, to: 600 K}, ramp_rate: 1 K/s, step: 30 K,
           reheats: false, outer: {temperature: 320 K}}
"""
QUICK = ", ".join(f"{{id: ENV-{n}, tries: 128, reason: A test.}}" for n in (1, 3, 4, 5, 6, 7))
STANDARD = f"- {{include: {ROOT / 'cases/requirements/wall-envelope.yaml'}, override: [{QUICK}]}}"
WORST = "- {id: W, check: worst_error, tries: 64, at_most: 0.5 K}"
LARGEST = "- {id: A, check: accuracy, metric: max_abs_error, at_most: 0.5 K}"
OPERATOR = "- {name: operator, kind: wall-operator, train_scenarios: 32}"
SMALL = "{nodes: 50, test_points: 4096}"
VARYING_K = BASE.replace("40 W/(m*K)", "{unit: W/(m*K), temperature_unit: K, points: [[300, 50], [700, 38]]}")


def text(envelope=ENVELOPE, **parts):
    return case_text(**{"reference": SMALL, "requirements": [WORST]} | parts) + envelope


@pytest.fixture(scope="module")
def open_envelope(tmp_path_factory, workspace):
    def open_(case):
        source = load_case(write_case(tmp_path_factory.mktemp("envelope"), case))
        return source.case, PROBLEMS["pressurizer-wall"].open(source, workspace).bench("envelope")

    return open_


@pytest.fixture(scope="module")
def standard(open_envelope):
    case, bench = open_envelope(text(requirements=[STANDARD]))
    return case, bench.reference, Examiner(bench.reference, CHECKS, 0)


def curve(points):
    return Curve(*np.array(points, float).T)


def test_the_modes_give_the_exact_series(standard):
    scenario = WallScenario(
        "a", 2000, None, Face("convective", curve(REHEAT), Curve.constant(5000)), Face("adiabatic")
    )
    times, radii = np.linspace(0, 2000, 333), np.linspace(1.025, 1.175, 31)
    solver, exact = ModalSolver(standard[1].wall), Series().on_grid(times, radii)
    assert np.abs(solver(scenario).on_grid(times, radii) - exact).max() < 1e-4
    assert np.abs(solver(scenario)(*np.meshgrid(times, radii)).T - exact).max() < 1e-4


STEP = curve([(0, 600), (100, 600), (100, 550), (300, 550), (350, 450), (600, 450)])


@pytest.mark.parametrize(
    ("initial", "inner", "outer"),
    [
        (None, Face("temperature", STEP), Face("temperature", Curve.constant(300))),
        (Curve.constant(500), Face("flux", heat_flux=curve([(0, 0), (600, 1e5)])), Face("adiabatic")),
        (
            None,
            Face("convective", STEP, curve([(0, 1000), (90, 1000), (150, 10000), (600, 10000)])),
            Face("convective", Curve.constant(300), curve([(0, 10), (600, 500)])),
        ),
    ],
)
def test_the_modes_agree_with_implicit_steps_on_any_faces(standard, initial, inner, outer):
    wall, scenario = standard[1].wall, WallScenario("a", 600, initial, inner, outer)
    times, radii = np.linspace(1, 600, 97), np.linspace(1.025, 1.175, 31)
    difference = ModalSolver(wall)(scenario).on_grid(times, radii) - spectral.solve(
        wall, scenario, times, radii
    )
    assert np.abs(difference).max() < 0.01


@pytest.mark.parametrize(
    ("initial", "inner", "outer"),
    [
        (None, Face("temperature", STEP), Face("temperature", Curve.constant(300))),
        (curve([(1.025, 600), (1.06, 500), (1.175, 550)]), Face("adiabatic"), Face("adiabatic")),
        (Curve.constant(500), Face("convective", STEP, Curve.constant(4321)), Face("flux", heat_flux=STEP)),
    ],
)
def test_a_grids_own_modes_give_what_tiny_explicit_steps_give(standard, initial, inner, outer):
    grid, scenario = Grid(standard[1].wall, 100), WallScenario("a", 600, initial, inner, outer)
    times = np.arange(0, 601.0, 5)
    assert (
        np.abs(reduced.solve(grid, scenario, times) - ftcs.solve(grid, scenario, times, 20_000)).max() < 1e-3
    )
    # With no mode left out or folded away, at uneven times that avoid the step.
    times, modes = np.sort(np.random.default_rng(0).uniform(0, 600, 300)), reduced.modes_of(grid, scenario)
    start = modes.projection @ initial(grid.radii) if initial else None
    whole = Response(modes.space, scenario, start)(times) @ modes.shapes.T
    assert np.abs(reduced.solve(grid, scenario, times) - whole).max() < 1e-7


def test_a_fine_reference_is_solved_by_modes_and_is_as_good_as_it_says(open_bench):
    _, bench = open_bench(reference="{nodes: 500, output_step: 5 s, test_points: 4096}")
    times, radii = np.linspace(0, 2000, 333), np.linspace(1.025, 1.175, 31)
    error = np.abs(bench.reference.temperature(times[:, None], radii) - Series().on_grid(times, radii)).max()
    assert bench.describe_reference().verification["solver"] == "eigenmodes"
    assert error <= bench.reference.uncertainty.largest < 0.002


@pytest.mark.parametrize("envelope", [ENVELOPE, HELD])
def test_no_check_leaves_the_envelope_and_its_ends_are_reached(open_envelope, envelope):
    case, bench = open_envelope(text(envelope, requirements=[STANDARD]))
    claimed, rng, lowest = bench.reference.envelope, np.random.default_rng(0), []
    for options in case.requirements:
        for _ in range(25):
            point = {
                a.name: a.low + (a.high - a.low) * np.clip(rng.uniform(-0.3, 1.2), 0, 1) ** 4
                for a in options.axes(claimed)
            }
            for transient in options.vary(bench.reference, point).transients:
                assert beyond(claimed, transient) == []
                lowest.append(transient.inner.temperature.y.min())
    assert min(lowest) == 450
    if claimed.films:
        sudden = replace(transient.inner, h=curve([(0, 1000), (5, 10000), (2000, 10000)]))
        assert beyond(claimed, replace(transient, inner=sudden)) == ["its h changes faster"]
    too_fast = with_history(transient, curve([(0, 600), (10, 500), (2000, 500)]))
    assert beyond(claimed, too_fast) == ["its fastest ramp is 10 K/s"]


class Planted:
    def __init__(self, reference, fault):
        self.truth, self.fault = reference.truth, fault

    def predict(self, scenarios, points):
        (scenario,) = scenarios
        return {
            "temperature": self.fault(lambda s=scenario: self.truth(s)(*points.T), scenario, points[:, 0])[
                None
            ]
        }


def rate(scenario, time):
    return scenario.inner.temperature(time) - scenario.inner.temperature(time - 1)


FAULTS = {
    "ignores h": (lambda true, s, t: true(replace(s, inner=replace(s.inner, h=Curve.constant(5000)))), "1 2"),
    "sees 5 s ahead": (
        lambda true, s, t: true() + 0.01 * (s.inner.temperature(t + 5) - s.inner.temperature(t)),
        "3",
    ),
    "drifts": (lambda true, s, t: true() + 1e-4 * t, "4"),
    "first moves the wrong way": (lambda true, s, t: true() - 0.1 * rate(s, t), "5"),
    "ages": (lambda true, s, t: true() + 1e-6 * t * (true() - s.inner.temperature(0)), "6"),
    "is not linear": (lambda true, s, t: true() + 3e-5 * (true() - 540) ** 2, "7"),
}


def examine(standard, fault, numbers):
    case, reference, examiner = standard
    trial = Trial(Planted(reference, fault), reference, 0)
    chosen = [each for each in case.requirements if each.id[-1] in numbers]
    return [examiner.examine(trial, case.surrogates[0], each)[0] for each in chosen]


def test_the_truth_passes_in_float32(standard):
    results = examine(standard, lambda true, s, t: true().astype(np.float32).astype(float), "1234567")
    assert [each.status for each in results] == ["pass"] * 7
    assert 0 < results[0].floor < 0.1
    assert results[2].floor < 1e-7


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_fails_its_check(standard, name):
    assert {each.status for each in examine(standard, *FAULTS[name])} == {"fail"}


def test_every_check_has_a_fault(standard):
    failed = {
        r.check for r in standard[0].requirements if any(r.id[-1] in caught for _, caught in FAULTS.values())
    }
    assert failed | {"worst_load"} == {
        name for name, check in CHECKS.items() if issubclass(check.options, OverEnvelope)
    }


@pytest.mark.parametrize(("gain", "statuses"), [(0.99, ["fail", "pass"]), (1.01, ["pass", "fail"])])
def test_a_milder_load_is_told_from_a_harsher_one(open_envelope, gain, statuses):
    load = "- {id: L%d, check: worst_load, quantity: wall_difference, metric: %sprediction, tries: 64, "
    load += "at_most: 0.3 K}"
    case, bench = open_envelope(text(requirements=[load % (1, "under"), load % (2, "over")]))
    opened = (case, bench.reference, Examiner(bench.reference, CHECKS, 0))
    assert [each.status for each in examine(opened, lambda true, s, t: gain * true(), "12")] == statuses


def slope(scenario, time):
    return np.abs(rate(scenario, time))


def after_a_step(scenario, time):
    x = scenario.inner.temperature.x
    return any(0 <= t - step < 3 for step in x[1:][np.diff(x) == 0] for t in time)


@pytest.mark.parametrize(
    ("fault", "number", "status"),
    [
        (lambda true, s, t: true() + ((slope(s, t) > 1e-4) & (slope(s, t) < 0.015)), "1", "fail"),
        (lambda true, s, t: true() + (t < 8) * (slope(s, t) > 0.01), "1", "fail"),
        (lambda true, s, t: true() + (np.nan if after_a_step(s, t) else 0), "1", "error"),
        (lambda true, s, t: true() + 1e-5 * (s.inner.h(t + 30) - s.inner.h(t)), "3", "fail"),
    ],
    ids=["wrong in slow ramps", "wrong in an early start", "no answer after a step", "sees h ahead"],
)
def test_no_part_of_the_claim_is_passed_over(standard, fault, number, status):
    (result,) = standard[2].examine(
        Trial(Planted(standard[1], fault), standard[1], 0),
        standard[0].surrogates[0],
        standard[0].requirements[int(number) - 1],
        hypothesis=False,
    )
    assert result.status == status


def test_the_tolerance_limit_sees_a_brief_error_that_a_tenth_of_transients_have(standard):
    def fault(true, s, t):
        return true() + (s.inner.temperature.y[0] < 468) * (np.abs(t - 1500) < 4)

    assert examine(standard, fault, "2")[0].status == "fail"


def sampled(scenario):
    """As a model that reads its histories every 10 s knows it."""
    times = np.arange(0, scenario.duration + 1, 10)
    temperature, h = (Curve(times, each(times)) for each in scenario.inner.histories[:2])
    return replace(scenario, inner=replace(scenario.inner, temperature=temperature, h=h))


@pytest.mark.parametrize(("number", "step", "more"), [(3, 600, {"cut_s": 600}), (6, 1940, {"delay_s": 60})])
def test_a_step_on_the_last_shared_sample_is_no_alarm(standard, number, step, more):
    case, reference, _ = standard
    options = case.requirements[number - 1]
    point = {axis.name: axis.simplest for axis in options.axes(reference.envelope)}
    point |= {"step_K": -50, "step_wait_s": step + NO_WAIT, "time_phase_1": 0.99, **more}
    trial = Trial(Planted(reference, lambda true, s, t: true(sampled(s))), reference, 0)
    assert options.largest(trial, point) < 1e-6


def test_no_deviation_accepts_what_the_shrunk_counterexample_exceeds(standard):
    def fault(true, s, t):
        simplest = len(s.kinks) == 2 and s.inner.temperature.y[0] == 630 and s.inner.h.y[0] == 10000
        return true() + (9 if simplest else 1)

    case, reference, examiner = standard
    trial = Trial(Planted(reference, fault), reference, 0)
    (result,) = examiner.examine(trial, case.surrogates[0], case.requirements[0], accepted=[2])
    assert (result.value, result.counterexample.value) == pytest.approx((9, 9))


def test_a_crash_while_shrinking_ends_it():
    calls = []

    def violation(points):
        calls.append(points)
        if len(calls) == 2:
            raise ModelFault("It hung.")
        return 1.0 * (points[:, 0] == 0.123456)

    with pytest.raises(ModelFault, match="It hung"):
        shrink(Property((Axis("x_1", 0, 1),), violation, 64), 0.5, {"x_1": 0.123456}, 1, 0)
    assert len(calls) == 2


def test_a_counterexample_to_causality_lasts_until_its_transients_part(standard):
    case, reference, _ = standard
    options = case.requirements[2]
    point = {axis.name: axis.simplest for axis in options.axes(reference.envelope)} | {"cut_s": 900}
    trial = Trial(Planted(reference, lambda true, s, t: true() + s.inner.temperature.y[-1]), reference, 0)
    episode = Episode(trial, options, point)
    first, second = (each.inner.temperature(episode.end) for each in episode.transients)
    assert (episode.time, first - second > 100) == (0, True)


def test_a_counterexample_keeps_a_later_event_only_if_the_error_needs_it(standard):
    case, reference, _ = standard
    point = {axis.name: axis.simplest for axis in reference.axes} | {"step_K": -9, "step_wait_s": 900}
    for sees_ahead in (False, True):
        model = Planted(
            reference, lambda true, s, t, knot=-sees_ahead: true() + s.inner.temperature.y[knot] - 620
        )
        story = Episode(Trial(model, reference, 0), case.requirements[0], point).story
        assert ("at 890 s a step" in story) == sees_ahead


@pytest.mark.parametrize(
    ("parts", "searched", "spared"),
    [
        ({}, True, False),
        ({"requirements": [LARGEST]}, False, True),
        ({"requirements": ["- {id: S, check: steady_state, at_most: 1 K}"]}, False, True),
        (
            {
                "requirements": [WORST, LARGEST],
                "surrogates": [OPERATOR, VENDOR.replace("}", ", scenarios: [reheat]}")],
            },
            True,
            True,
        ),
    ],
)
def test_page_one_claims_no_search_that_was_not_made(tmp_path, workspace, parts, searched, spared):
    scope = PROBLEMS["pressurizer-wall"].open(load_case(write_case(tmp_path, text(**parts))), workspace).scope
    assert ("were searched" in scope, "NOT searched for the errors of vendor" in scope) == (searched, spared)


@pytest.mark.parametrize(
    "parts",
    [{"envelope": ENVELOPE.replace("2000 s", "1e6 s")}, {"layers": [CLAD]}],
    ids=["long", "thin"],
)
def test_the_second_solver_stays_affordable(open_envelope, parts):
    reference = open_envelope(text(**parts, reference="{nodes: 100}"))[1].reference
    harsh = reference.harshest[0]
    assert node_updates(reference.second_grid, harsh) <= SLOW_NODE_UPDATES
    assert len(fine_times(harsh)) < 20_000


def test_an_operator_in_memory_leaves_its_transients_but_no_case(tmp_path, workspace):
    model = api.Model(
        lambda fluid, points: np.full((1, len(points)), fluid[0, 0]),
        inputs=[["T_fluid"], ["t", "r"]],
        history={"step": "10 s", "samples": 201},
        trained_on="none",
        scenarios=["envelope"],
    )
    found = api.run(
        write_case(tmp_path, text()), model, out=tmp_path / "out", pdf=False, cache=workspace.cache.folder
    )
    assert found.verdict == "fail"
    assert [file.name for file in found.folder.glob("counterexamples/*/*")] == ["W.scenarios.yaml"]


def test_a_failure_shrinks_to_the_one_event_that_causes_it(standard):
    (result,) = examine(standard, lambda true, s, t: true() + (features(s)[3] > 30), "1")
    events = standard[1].envelope.told(result.counterexample.point)[1]
    assert [event.words.split()[-4] for event in events[2:]] == ["step"]


def test_the_tolerance_limit_covers_95_per_cent_of_transients_95_times_in_100(standard):
    """The error is the start's share of its range, and that is uniform, so a limit is its own coverage."""
    reference, limits = standard[1], []
    for seed in range(400):
        shares = np.array(
            [(p["start_K"] - 450) / 180 for p in replace(reference, seed=seed).draw("tolerance", 59)]
        )
        limits.append(shares[limiting_draw(shares, 1)])
    assert np.mean(np.array(limits) >= 0.95) == pytest.approx(0.95, abs=0.033)
    model = Planted(reference, lambda true, s, t: true() + (s.inner.temperature.y[0] - 450) / 180)
    found = CHECKS["tolerance_limit"].measure(Trial(model, reference, 0), ToleranceOptions())
    assert (found.value, found.details["scenarios"]) == pytest.approx((limits[0], 59), abs=1e-4)


def test_the_operator_predicts_the_exact_series_and_survives_a_search(harness, tmp_path):
    write_case(tmp_path, text(surrogates=[OPERATOR], requirements=[WORST, LARGEST]))
    assert harness("run", "--no-pdf").code == 0
    assert harness("verify", "reports").code == 0
    assert {each["independence"] for each in read_json(tmp_path)["assessments"]} == {"verified"}

    scenario = load_case(tmp_path / "case.yaml").case.scenarios[0].build()
    times, radii = np.linspace(0, 2000, 333), np.linspace(1.025, 1.175, 31)
    for file in (
        tmp_path / "reports/trial/models/envelope/operator.safetensors",
        ROOT / "tests/released/1/wall-operator.safetensors",
    ):
        predicted = Operator(read_model(file)[1])(scenario).on_grid(times, radii)
        assert np.abs(predicted - Series().on_grid(times, radii)).max() < 0.05


@pytest.mark.parametrize(("filters", "status"), [(32, "pass"), (4, "fail")])
def test_an_operator_of_a_held_face_needs_enough_memory(open_envelope, filters, status):
    model = OPERATOR.replace("}", f", filters: {filters}, scenarios: [envelope]}}")
    case, bench = open_envelope(text(HELD, surrogates=[model]))
    bench.prepare(case.surrogates)
    with bench.entrant(case.surrogates[0]) as entrant:
        trial = Trial(entrant.model, bench.reference, 0)
        (result,) = Examiner(bench.reference, CHECKS, 0).examine(
            trial, case.surrogates[0], case.requirements[0]
        )
    assert result.status == status


@pytest.mark.public_data
def test_the_operator_follows_simulator_histories(harness, tmp_path, public_data):
    case = (
        (ROOT / "cases/envelope.yaml")
        .read_text()
        .split("scenarios:")[0]
        .replace("common/", f"{ROOT}/cases/common/")
    )
    case += "reference: {test_points: 16384}\nscenarios:\n"
    for name, duration in {"LACP_1": 5030, "LOCA_100": 3430}.items():
        history = f"{{file: {public_data}/nppad/{name}.csv, column: TSAT, unit: degC}}"
        inner = f"{{h: 5000 W/(m^2*K), fluid_temperature: {history}}}"
        case += (
            f"- {{name: {name}, duration: {duration} s, initial: steady, outer: adiabatic, inner: {inner}}}\n"
        )
    model = "- {name: operator, kind: wall-operator, scenarios: [LACP_1, LOCA_100]}"
    (tmp_path / "case.yaml").write_text(f"{case}surrogates:\n{model}\nrequirements:\n{LARGEST}\n")
    assert harness("run", "--no-pdf").code == 0


def test_a_counterexample_is_told_runs_as_a_case_and_joins_the_suite(harness, tmp_path):
    """The model takes the wall for a straight line between its faces."""
    model = "depth = float(open('depth.txt').read())\n"
    model += "def predict(x): return x[:, 1] + (x[:, 2] - x[:, 1]) * (x[:, 0] - 1.025) / depth\n"
    line = VENDOR.replace("[t, r]", "[r, T_inner, T_outer]").replace("model.py", "sub/model.py")
    write_case(tmp_path, text(surrogates=[line]))
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/model.py").write_text(model)
    (tmp_path / "depth.txt").write_text("0.15")
    ran = harness("run", "--no-pdf")
    assert ran.code == 1
    assert "Counterexample: Steady at 630 K, h = 10000 W/(m²·K), " in ran.out
    assert "Counterexample to W" in (tmp_path / "reports/trial/report.html").read_text()
    (saved,) = [each["counterexample"] for each in read_json(tmp_path)["results"]]
    assert len(saved["scenarios"][0]["inner"]["fluid_temperature"]["points"]) <= 4
    assert harness("replay", "case.yaml").code == 1

    folder = tmp_path / "reports/trial/counterexamples/vendor"
    assert harness("run", folder / "W.case.yaml", "--no-pdf", "--out", "again").code == 1
    results = json.loads((tmp_path / "again/trial-counterexample/record.json").read_text())["results"]
    assert [each["status"] for each in results] == ["fail", "fail"]
    assert results[1]["value"] == pytest.approx(saved["value"])

    shutil.copy(folder / "W.scenarios.yaml", tmp_path / "found.txt")
    write_case(
        tmp_path, text(surrogates=[line]).replace("scenarios:\n", "scenarios:\n  - include: found.txt\n")
    )
    assert load_case(tmp_path / "case.yaml").case.scenario_names == ["W-vendor", "reheat", "envelope"]


def test_a_model_of_one_transient_passes_there_and_fails_on_others(harness, tmp_path):
    loose = [each.replace("0.5 K", "40 K") for each in (WORST, LARGEST)]
    case = text(surrogates=["- {name: cubic, kind: polynomial, trained_on: reheat}"], requirements=loose)
    copy = f"  - {{name: copy, duration: 900 s, initial: steady, inner: {convective()}, outer: adiabatic}}\n"
    write_case(tmp_path, case.replace("reference:", f"{copy}reference:"))
    assert harness("run", "--no-pdf").code == 1
    record = read_json(tmp_path)
    assert [each["status"] for each in record["results"]] == ["pass", "error", "fail"]
    assert len({each["model_sha256"] for each in record["assessments"]}) == 1
    assert "an input lies outside" in record["assessments"][2]["exhibits"]["notes"][2]


SERIES = f"""
import sys
sys.path.insert(0, {str(ROOT / "tests")!r})
import numpy as np
from exact import Series
series = Series(modes=60)
def predict(fluid, points):
    series.history = np.column_stack([np.arange(0, 201, 1.0), fluid[0] + 273.15 + LEAK])
    series.start = series.history[0, 1]
    (t, row), (r, column) = (np.unique(x, return_inverse=True) for x in points.T)
    return series.on_grid(t, r)[row, column][None]
"""


@pytest.mark.parametrize(
    ("leak", "statuses"), [("0", ["pass", "pass"]), ("1e-3 * (fluid.mean() - 300)", ["pass", "fail"])]
)
def test_an_outside_operator_gets_whole_histories(harness, tmp_path, leak, statuses):
    envelope = "envelope: {duration: 200 s, fluid_temperature: {from: 550 K, to: 600 K}, h: 5000 W/(m^2*K), "
    model = VENDOR.replace("[t, r]", "{fluid: [T_fluid], points: [t, r]}, units: {T_fluid: degC}")
    model = model.replace("none", "[envelope], history: {step: 1 s, samples: 201}, scenarios: [envelope]")
    causal = "- {id: C, check: causality, tries: 64, at_most: 0.005 K}"
    case = text(
        envelope + "ramp_rate: 0.5 K/s, outer: adiabatic}", surrogates=[model], requirements=[WORST, causal]
    )
    write_case(tmp_path, case, SERIES.replace("LEAK", leak))
    harness("run", "--no-pdf")
    assert [each["status"] for each in read_json(tmp_path)["results"]] == statuses


def test_a_wall_whose_properties_vary_is_solved_by_ftcs(open_envelope):
    _, bench = open_envelope(text(HELD, layers=[CLAD, VARYING_K], reference="{nodes: 20}"))
    reference = bench.reference
    scenario, radii = reference.scenarios[1], reference.radii({})
    times = reference.times({}, scenario)
    difference = reference.truth(scenario)(times[:, None], radii) - spectral.solve(
        reference.wall, scenario, times, radii
    )
    assert 0.01 < np.abs(difference).max() <= reference.uncertainty
    options, trial = CausalityOptions(), Trial(reference, reference, 0)
    assert max(options.largest(trial, each | {"cut_s": 180}) for each in reference.draw("cuts", 8)) < 1e-9


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (text(""), "worst_error needs an envelope"),
        (text("", surrogates=[OPERATOR], requirements=[LARGEST]), "wall-operator needs an envelope"),
        (text(surrogates=[OPERATOR], initial="600 K"), "its start is not `steady`"),
        (text(surrogates=["- {name: d, kind: dnn}"]), "give it `trained_on:`"),
        (text(surrogates=["- {name: d, kind: dnn, trained_on: envelope}"]), "no scenario 'envelope' to fit"),
        (text(surrogates=["- {name: p, kind: pinn, trained_on: reheat}"]), "knows one transient"),
        (text(requirements=[STANDARD], layers=[CLAD, VARYING_K]), "superposition does not hold"),
        (
            text(ENVELOPE.replace("adiabatic", "{heat_flux: 20 kW/m^2}"), layers=[CLAD, VARYING_K]),
            "table does not",
        ),
        (text(ENVELOPE.replace("adiabatic", "{heat_flux: -1 MW/m^2}")), "below 0 K"),
        (text(surrogates=[VENDOR.replace("}", ", runs_in: nowhere}")]), "is no folder"),
        (text(ENVELOPE.replace("630", "800"), layers=[CLAD, VARYING_K]), "this table does not"),
        (text(requirements=[WORST, LARGEST.replace("}", ", scenarios: [envelope]}")]), "cannot be judged on"),
        (text(requirements=[WORST.replace("}", ", at: {start_K: 500}}")]), "not in the envelope"),
        (text().replace("name: reheat", "name: envelope"), "stands for the envelope"),
        (text(ENVELOPE.replace("fluid_temperature", "temperature")), "inner face is not described"),
        (text(surrogates=[VENDOR.replace("}", ", history: {step: 1 s, samples: 9}}")]), "separate tensors"),
        (
            text(
                surrogates=[VENDOR.replace("[t, r]", "[[T_fluid], [t, r]], history: {step: 1 s, samples: 9}")]
            ),
            "ends at 8 s",
        ),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_mistakes(harness, tmp_path, case, words):
    write_case(tmp_path, case)
    ran = harness("validate")
    assert ran.code == 2
    assert words in ran.err
