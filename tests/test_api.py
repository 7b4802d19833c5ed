"""The public Python names."""

import subprocess
import sys

import numpy as np
import pytest
from exact import Series
from support import case_text, write_case

import harness as vv

TRUTH = Series().function()


@pytest.fixture
def case(harness, tmp_path):
    return vv.load_case(write_case(tmp_path))


def model(function, **keys):
    return vv.Model(function, **{"inputs": ["t", "r"], "trained_on": "none"} | keys)


def test_a_model_in_memory_takes_the_place_of_the_cases_own(case, tmp_path):
    assert (case.id, case.scenarios, case.surrogates) == ("trial", ["reheat"], ["vendor"])
    warm = model(lambda x: TRUTH(x[:, 0], x[:, 1] / 1000) + 2, name="warm", units={"r": "mm"})
    evidence = vv.run(case, warm)
    assert not evidence and evidence.verdict == "fail" and "ACC-9 on reheat" in repr(evidence)
    assert evidence.table().set_index("surrogate").value.to_dict() == {"warm": pytest.approx(2, abs=0.01)}
    assert not (tmp_path / "reports").exists()


def test_evidence_is_written_and_read_back(case, tmp_path):
    evidence = vv.run(case, out="out", pdf=False)
    assert evidence and vv.read_evidence(evidence.folder).results == evidence.results
    assert (tmp_path / "out/trial/report.html").exists()


def test_a_case_needs_no_surrogates_of_its_own_and_is_read_again_when_it_changes(case):
    exact = model(lambda x: TRUTH(*x.T) + 0.5)
    assert vv.run(case, exact)
    case.file.write_text(case_text().replace("1 K", "0.1 K").replace("  - {name: vendor", "#"))
    assert not vv.run(case, exact)
    with pytest.raises(vv.InputError):
        vv.run(case)


def test_evidence_is_false_where_a_pass_is_weaker_than_its_baseline(harness, case):
    assert vv.run(case, out="reports", pdf=False)
    assert harness("baseline", "accept", "--reason", "The first.").code == 0
    assert vv.run(case, baseline="baseline.json")
    case.file.write_text(case_text().replace("1 K", "2 K"))
    weakened = vv.run(case, baseline="baseline.json")
    assert weakened.verdict == "pass" and not weakened


@pytest.mark.parametrize("function", [lambda x: sys.exit(0), lambda x: x[:, 0] * np.nan, lambda x: 1 / 0])
def test_a_broken_model_is_no_pass(case, function):
    assert vv.run(case, model(function)).verdict == "incomplete"


def test_a_mistake_in_a_model_names_the_call(case):
    with pytest.raises(vv.InputError, match=r"harness.Model:1: surrogates\[0\].inputs\[1\]: 'radius'"):
        vv.run(case, model(len, inputs=["t", "radius"]))
    with pytest.raises(TypeError, match=r"harness\.Model"):
        vv.run(case, len)


def test_importing_the_package_imports_nothing_heavy():
    subprocess.run(
        [sys.executable, "-c", "import harness, sys; assert 'numpy' not in sys.modules"], check=True
    )
    assert all(hasattr(vv, name) for name in vv.__all__)
