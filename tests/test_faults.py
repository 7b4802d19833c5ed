"""Killed runs, full disks, damaged caches and runs that meet."""

import os
import subprocess
import sys
import time

import pytest
from numba import config
from support import ROOT

from harness.cache import Cache
from harness.problems.wall.solvers.compiled import compiled


def test_a_short_campaign_of_faults_loses_nothing():
    command = [sys.executable, ROOT / "benchmarks/faults.py", "--kills", "2", "--rounds", "1", "--warm"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for count in ("2  killed at a random", "3  killed just before", "1  stopped", "1  cache", "1  two runs"):
        assert count in done.stdout


def double(x):
    return 2 * x


@pytest.fixture
def was_cached(tmp_path):
    def compile_():
        function = compiled(double)
        assert function(1.5) == 3
        return bool(function.stats.cache_hits)

    # numba reads its environment again whenever that has changed.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
        config.reload_config()
        yield compile_
    config.reload_config()


def test_code_is_compiled_again_when_another_file_of_the_solvers_has_changed(was_cached, monkeypatch):
    assert [was_cached(), was_cached()] == [False, True]
    monkeypatch.setattr("harness.problems.wall.solvers.compiled._sources", lambda: "corrected")
    assert not was_cached()


def test_damaged_compiled_code_is_compiled_again(was_cached, tmp_path):
    assert [was_cached(), was_cached()] == [False, True]
    for suffix in ("nbi", "nbc"):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(file.read_bytes()[:-20])
        assert [was_cached(), was_cached()] == [False, True]


def test_only_abandoned_drafts_are_swept_from_the_cache(tmp_path):
    abandoned, in_use, users = (tmp_path / f"{name}.draft.npz" for name in ("a" * 32, "b" * 32, "mine"))
    for file, hours in ((abandoned, 2), (in_use, 0), (users, 2)):
        file.touch()
        os.utime(file, (time.time() - hours * 3600,) * 2)
    Cache(tmp_path)
    assert set(tmp_path.iterdir()) == {in_use, users}
