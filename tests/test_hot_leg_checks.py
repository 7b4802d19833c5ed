"""The CFD passes both requirement sets, and each planted fault fails the check that is meant to catch it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from harness.checks.examiner import Examiner
from harness.checks.trial import Trial
from harness.core.errors import InputError
from harness.core.types import Samples
from harness.pipeline import trial_of
from harness.problems.hot_leg.campaign import VECTOR
from harness.problems.hot_leg.checks.table import CHECKS
from harness.problems.hot_leg.qualification.catalogue import CATALOGUE, float32
from harness.problems.hot_leg.qualification.site import CampaignSite, Flow
from harness.problems.hot_leg.surrogates import deeponet
from harness.problems.hot_leg.surrogates.lesson import Lesson
from harness.registry import PROBLEMS, load_case


@pytest.fixture(scope="module")
def shipped(workspace):
    return PROBLEMS["hot-leg"].open(load_case(ROOT / "cases/hot-leg.yaml"), workspace)


def examine(problem, model, only=None, seconds=0.05):
    # Each call takes `seconds` by this clock, so that no test depends on real time.
    trial = Trial(
        model, problem.reference, 0, clock=(np.array([t, t, 0]) for t in itertools.count(0, seconds)).__next__
    )
    examiner = Examiner(problem.reference, CHECKS, 0)
    chosen = [each for each in problem.case.requirements if only is None or each.id in only]
    return [result for each in chosen for result in examiner.examine(trial, problem.case.surrogates[0], each)]


def unmet(results):
    return [(r.requirement, r.field, r.value, r.reason) for r in results if r.status != "pass"]


def test_the_cfd_passes_both_sets_in_float32(shipped):
    assert unmet(examine(shipped, float32(CampaignSite(shipped)))) == []


# Faults of `harness qualify`, at their nominal sizes, and requirements that each must fail.
FAULTS = {
    "ignores-velocity": "ACC-1 ACC-2 ACC-9 TOL-1 SKL-1 BC-1 DP-1 QTY-1 MASS-1",
    "clipped-input": "EXT-1",
    "wall-slip": "WALL-1 ACC-3",
    "pocket-in-velocity": "BC-1",
    "pocket-in-space": "ACC-4",
    "negative-tke": "TKE-1",
    "clipped-speed": "QTY-2",
    "clipped-tke": "QTY-3",
    "outlet-pressure": "BC-2",
    "kinematic-pressure": "BND-2",
    "pressure-reversed": "BND-1 DP-1",
    "no-reynolds-effect": "DP-1",
    "leak": "MASS-1",
    "density": "MOM-1",
    "random-noise": "REP-1",
    "stalls": "LAT-1",
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_fails_its_checks(shipped, name):
    (fault,) = (each for each in CATALOGUE.faults if each.name == name)
    model = fault.plant(CampaignSite(shipped), fault.nominal, np.random.default_rng(0))
    results = examine(shipped, model, FAULTS[name].split(), seconds=0.12)
    assert {result.requirement for result in results if result.status == "fail"} == set(FAULTS[name].split())


def test_the_local_error_is_a_share_of_the_largest_magnitude(shipped):
    results = examine(shipped, CampaignSite(shipped).changed(["pressure"], lambda p, at: 1.07 * p), ["ACC-4"])
    assert [result.value for result in results] == pytest.approx([7, 0, 0], abs=1e-4)


def test_slip_at_one_velocity_is_found(shipped):
    def slipping(speed, at):
        return speed + 0.05 * (at.outward > 0.98) * (abs(at.velocity - 0.7123) < 0.0005)

    (result,) = examine(shipped, CampaignSite(shipped).changed(["speed"], slipping), ["WALL-1"])
    assert result.status == "fail"


def test_every_check_and_every_shipped_requirement_has_a_fault(shipped):
    caught_by = {name for expected in FAULTS.values() for name in expected.split()}
    assert caught_by == {requirement.id for requirement in shipped.case.requirements}
    # The faults of calibration are in test_hot_leg_bounds.py.
    assert {requirement.check for requirement in shipped.case.requirements} == set(CHECKS) - {"calibration"}


def test_a_model_without_vectors_passes_the_standard_set_and_not_the_balances(shipped):
    site = CampaignSite(shipped)
    scalars = Flow(lambda *query: {k: values for k, values in site.true(*query).items() if k not in VECTOR})
    found = unmet(examine(shipped, scalars))
    assert [(name, reason) for name, _, _, reason in found] == [
        (name, "The model gives no velocity_x.") for name in ("MASS-1", "MOM-1")
    ]


def trained(problem, surrogate):
    problem.prepare([surrogate])
    with problem.entrant(surrogate) as entrant:
        return trial_of(entrant, Examiner(problem.reference, CHECKS, 0))


def test_the_pod_deeponet_passes_everything_and_answers_between_the_nodes(shipped):
    trial = trained(shipped, shipped.case.surrogates[0])
    assert unmet(examine(shipped, trial.model)) == []
    elbow, runs = shipped.reference.elbow, shipped.reference.scenarios[:1]
    # Halfway between two neighbours across the pipe, the answer is their mean.
    at_nodes = trial.fields(runs, elbow.plane_nodes())["speed"].reshape(189, 60)
    between = elbow.position(0.15 * 90 / 188, 0.0125 * (2 * 40.5 / 59 - 1))[None]
    assert trial.fields(runs, between)["speed"].item() == pytest.approx(at_nodes[90, 40:42].mean(), rel=1e-3)


@pytest.mark.parametrize("index", [1, 2])
def test_the_published_networks_learn(shipped, index):
    trial = trained(shipped, shipped.case.surrogates[index].model_copy(update={"epochs": 60}))
    assert shipped.scores(trial)["speed.relative_l2"] < 25


def test_the_paper_presets_have_the_papers_sizes(shipped):
    data = Samples(np.zeros((1, 1)), np.zeros((1, 3, 11_340)))
    lesson, counts = Lesson(np.zeros((11_340, 3)), data, data, 0), []
    for surrogate in shipped.case.surrogates[1:]:
        settings = surrogate.model_copy(update={"preset": "paper"}).settings
        stacks = deeponet.architecture(lesson, settings["branch"], settings["trunk"], settings["head"])
        counts.append(
            {k: sum((a + 1) * b for a, b in itertools.pairwise(sizes)) for k, sizes in stacks.items()}
        )
    assert sum(counts[0].values()) == pytest.approx(365_431_887, rel=1e-3)
    assert [counts[1][f"head{field}_"] for field in range(3)] == [11_340 * 11_341] * 3


def test_a_preset_that_cannot_fit_in_memory_is_refused_before_any_training(workspace, monkeypatch):
    monkeypatch.setattr("harness.problems.hot_leg.entrants.usable_memory", lambda device: 4e9)
    started = []
    idle = replace(workspace, executor=lambda jobs, display: started.extend(jobs))
    problem = PROBLEMS["hot-leg"].open(load_case(ROOT / "cases/hot-leg.yaml"), idle)
    first, second, _ = problem.case.surrogates
    surrogates = (first, second.model_copy(update={"preset": "paper"}))
    problem.case = problem.case.model_copy(update={"surrogates": surrogates})
    with pytest.raises(InputError, match="GB"):
        problem.prepare(surrogates)
    assert not started


def test_page_one_gives_the_cfds_own_uncertainty_and_calls_it_a_scale_model(shipped):
    for words in ("pressure drop 6 %", "tke did not converge", "scale model, at 1:31.5", "was not performed"):
        assert words in shipped.scope


def test_baselines_rank_as_the_physics_says(shipped):
    errors = [found.of("pressure", "relative_l2").mean() for found in shipped.reference.baselines.values()]
    assert errors[0] > 10 > errors[1] > 0.1 > 0.01 > errors[2]


def test_pipe_coordinates_invert_positions(shipped):
    elbow = shipped.reference.elbow
    s, n = np.random.default_rng(1).uniform([0, -0.0125], [0.15, 0.0125], (500, 2)).T
    assert np.array(elbow.pipe_coordinates(elbow.position(s, n))) == pytest.approx(np.array([s, n]))
    leg = (0.15 - 0.035 * np.pi / 3) / 2
    outlet = [1.5 * leg + 0.035 * 3**0.5 / 2, 0.035 / 2 + leg * 3**0.5 / 2, 0]
    assert elbow.position(0.15, 0) == pytest.approx(outlet)
