"""Local processes, and a real Dask scheduler with two worker processes on loopback."""

import json
import os
import pickle
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise

import dask
import distributed
import psutil
import pytest
import stand_ins
from stand_ins import job, result, wait_for
from support import EXACT_MODEL, ROOT, VENDOR, case_text

from harness import cache
from harness.commands.workspace import open_workspace
from harness.core.errors import EnvironmentFault, InputError, Mistake
from harness.execution import cores, processes
from harness.jobs import in_turn
from harness.problems.wall.solvers.compiled import _SealedFiles

SMALL = "{nodes: 20, test_points: 4096}"
MISTAKE = Mistake("this is wrong", "put it right", "case.yaml", 3, ("reference",))


@pytest.fixture(autouse=True)
def light_and_prompt_workers(monkeypatch):
    monkeypatch.setattr(processes, "_loaded_modules", list)
    monkeypatch.setattr(processes, "PATIENCE", 0)


@pytest.fixture(scope="module")
def cluster():
    # As a careless job script would start them: free to use many threads.
    settings = {"distributed.nanny.pre-spawn-environ": {}, "distributed.scheduler.allowed-failures": 1}
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            env={"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"},
            memory_limit=0,
        ) as cluster,
    ):
        yield cluster


@pytest.fixture(scope="module", params=["local", "dask"])
def spread(request, tmp_path_factory):
    """A workspace with two processes at work."""
    local = request.param == "local"
    where = {"jobs": 2} if local else {"scheduler": request.getfixturevalue("cluster").scheduler_address}
    with open_workspace(tmp_path_factory.mktemp("cache"), "cpu", **where) as workspace:
        yield workspace


def on_a_worker(workspace, folder, work, *arguments):
    """The caller takes the first job, which lasts until another process has begun the second."""
    mark = folder / "begun"
    first = job(folder, "first", stand_ins.report_once_there_is, mark)
    second = job(folder, "second", stand_ins.touch_then, mark, partial(work, *arguments))
    workspace.complete(first, second)
    return second


def test_jobs_run_side_by_side_on_one_thread_each_and_only_once(spread, tmp_path):
    finished = []
    jobs = [
        job(
            tmp_path,
            name,
            stand_ins.report_after_meeting,
            tmp_path / "m",
            2,
            then=partial(finished.append, name),
        )
        for name in "ab"
    ]
    spread.complete(*jobs, *jobs)
    spread.complete(*jobs)
    first, second = map(result, jobs)
    assert first["pid"] != second["pid"] and {*first["threads"], *second["threads"]} == {1}
    assert sorted(finished) == ["a", "b"]


def test_a_campaign_shows_as_one_step_and_never_has_more_jobs_at_work_than_cores(spread, tmp_path):
    counts, labels = [], []

    @contextmanager
    def display(label):
        labels.append(label)
        yield lambda done, total: counts.append((done, total))

    jobs = [job(tmp_path, str(number), stand_ins.report_span) for number in range(12)]
    spread.complete(*jobs[:2])
    replace(spread, display=display).complete(*jobs, label="All")
    assert labels == ["All"] and counts == [(done, 12) for done in range(3, 13)]
    spans = list(map(result, jobs))
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) <= 2


def test_a_workers_job_spreads_its_own_jobs_over_the_cores_that_fall_free(spread, tmp_path):
    inner = result(on_a_worker(spread, tmp_path, stand_ins.have_two_jobs, spread, tmp_path))
    assert len({each["pid"] for each in inner} - {os.getpid()}) == 2


def test_a_workers_error_keeps_its_kind_and_words_and_finished_jobs_are_kept(spread, tmp_path):
    with pytest.raises(InputError) as caught:
        on_a_worker(spread, tmp_path, stand_ins.fail, InputError(MISTAKE))
    assert caught.value.mistakes == (MISTAKE,) and "in fail" in caught.value.__notes__[0]
    assert cache.is_intact(tmp_path / "first.json") and not cache.is_intact(tmp_path / "second.json")
    (folder := tmp_path / "other").mkdir()
    with pytest.raises(RuntimeError, match="a closure is in here"):
        on_a_worker(spread, folder, stand_ins.fail_with_what_cannot_travel)


def test_a_killed_worker_loses_nothing(spread, tmp_path):
    survivor = result(on_a_worker(spread, tmp_path, stand_ins.die, tmp_path / "graves", 1))
    (killed,) = (int(grave.name) for grave in (tmp_path / "graves").iterdir())
    assert survivor["pid"] not in (killed, os.getpid())
    assert cache.is_intact(tmp_path / "first.json") and cache.is_intact(tmp_path / "second.json")


def test_a_job_that_kills_every_worker_is_a_fault_of_the_environment(spread, tmp_path):
    with pytest.raises(EnvironmentFault, match=r"second: .* died.*memory"):
        on_a_worker(spread, tmp_path, stand_ins.die, tmp_path / "graves", 99)
    assert not (tmp_path / "second.json").exists()


def test_no_process_is_started_for_little_work_or_for_jobs_that_must_run_alone(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(processes, "Worker", started.append)
    with open_workspace(tmp_path, jobs=4) as workspace:
        workspace.complete()
        workspace.complete(job(tmp_path, "one", stand_ins.report_span))
        workspace.complete(
            *(alone := [job(tmp_path, name, stand_ins.report_span, alone=True) for name in "ab"])
        )
        monkeypatch.setattr(processes, "PATIENCE", 120)
        workspace.complete(*(brief := [job(tmp_path, name, stand_ins.report) for name in "cde"]))
    assert not started and {result(each)["pid"] for each in brief} == {os.getpid()}
    assert all(before[1] <= after[0] for before, after in pairwise(map(result, alone)))
    assert pickle.loads(pickle.dumps(workspace)).executor is in_turn


def test_a_local_worker_that_finds_the_code_changed_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "code_digest", lambda: "earlier")
    with processes.local_processes(2) as pool, pytest.raises(EnvironmentFault, match="earlier here"):
        pool._ready_worker()


def test_an_unguarded_script_runs_once_and_nothing_outlives_its_being_killed(tmp_path):
    (place := tmp_path / "pids").mkdir()
    (tmp_path / "script.py").write_text(
        "import pathlib, time, stand_ins\n"
        "from harness.commands.workspace import open_workspace\n"
        "print('began', flush=True)\n"
        "here = pathlib.Path.cwd()\n"
        "with open_workspace(here, 'cpu', 2) as workspace:\n"
        "    workspace.complete(\n"
        "        stand_ins.job(here, 'a', lambda *_: time.sleep(120)),\n"
        "        stand_ins.job(here, 'b', stand_ins.hang_with_a_child, here / 'pids'),\n"
        "    )\n"
    )
    path = os.pathsep.join([str(ROOT / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])])
    command, env = [sys.executable, "script.py"], os.environ | {"PYTHONPATH": path}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as run:
        try:
            wait_for(lambda: any(place.iterdir()))
            descendants = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
        # The pipe ends only when the last process that holds it does.
        assert run.communicate(timeout=60)[0] == "began\n"
    assert {each.pid for each in descendants} == set(map(int, next(place.iterdir()).name.split()))


def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for quota, expected in (("150000 100000\n", 2), ("max 100000\n", 64)):
        cores.CPU_QUOTA.write_text(quota)
        assert cores.usable_cores() == expected


def write_suite(folder, surrogates):
    """Two cases, of which one fails. While the folder `together` exists, each waits for the other."""
    waiting = (
        "import pathlib, os, time\n"
        "if (place := pathlib.Path('together')).exists():\n"
        "    (place / str(os.getppid())).touch()\n"
        "    while len(os.listdir(place)) < 2: time.sleep(0.05)\n"
    )
    (folder / "model.py").write_text(EXACT_MODEL + waiting + "predict = exact\n")
    for name, film, more in (("one", "5000", surrogates), ("two", "500", [])):
        text = case_text(surrogates=[VENDOR, *more], reference=SMALL).replace("1 K}", "5 K}")
        (folder / f"{name}.yaml").write_text(text.replace("trial", name).replace("h: 5000", f"h: {film}"))


def records(folder):
    loaded = (json.loads((folder / name / "record.json").read_text()) for name in ("one", "two"))
    return [record | {"created": None} for record in loaded]


@pytest.mark.parametrize("where", ["local", "dask"])
def test_cases_side_by_side_give_the_evidence_of_a_serial_run(harness, tmp_path, request, where):
    trained = ["- {name: cubic, kind: polynomial, role: comparison}"] if where == "dask" else []
    write_suite(tmp_path, trained)
    serial = harness("run", "--no-pdf", "--out", "serial", "--jobs", 1)
    (tmp_path / "together").mkdir()
    if where == "dask":
        options = ["--scheduler", request.getfixturevalue("cluster").scheduler_address]
    else:
        options = ["--jobs", 2]
    spread = harness("run", "--no-pdf", "--out", "spread", "--cache", "fresh", *options)
    assert (serial.code, spread.code) == (1, 1), spread.err
    assert sorted(spread.out.replace("spread", "serial").splitlines()) == sorted(serial.out.splitlines())
    assert "one: PASS" in spread.out and "two: FAIL" in spread.out
    assert records(tmp_path / "spread") == records(tmp_path / "serial")
    assert harness("verify", "spread").code == 0 and not list(tmp_path.glob("fresh/*draft*"))


def test_a_case_that_changes_before_a_worker_reads_it_gives_no_verdict(harness, tmp_path, monkeypatch):
    def edit_then_send(pool, jobs, display):
        (tmp_path / "one.yaml").write_text((tmp_path / "one.yaml").read_text().replace("5 K}", "50 K}"))
        in_turn([pickle.loads(pickle.dumps(replace(each, then=None))) for each in jobs], display)

    write_suite(tmp_path, [])
    monkeypatch.setattr(processes.Processes, "__call__", edit_then_send)
    done = harness("run", "--no-pdf")
    assert done.code == 3 and "one.yaml changed during the run" in done.err


def test_unfit_workers_are_refused_before_any_evidence_is_moved(harness, tmp_path, cluster, monkeypatch):
    def refusal(address):
        done = harness("run", "--no-pdf", "--scheduler", address)
        assert done.code == 3 and not (tmp_path / "reports").exists()
        return done.err

    write_suite(tmp_path, [])
    cluster.wait_for_workers(2)
    with monkeypatch.context() as other:
        real = cache.versions
        other.setattr(cache, "versions", lambda *names: real(*names) | {"numpy": "1.0"})
        assert "there and 1.0 here" in refusal(cluster.scheduler_address)
    with monkeypatch.context() as unshared:
        unshared.setattr("pathlib.Path.cwd", lambda: tmp_path / "only-here")
        assert "under the same path" in refusal(cluster.scheduler_address)
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, scheduler_kwargs={"dashboard": False}, **loopback
    ) as threaded:
        assert "--nthreads 1" in refusal(threaded.scheduler_address)
    monkeypatch.setattr("harness.execution.cluster.CONNECTING", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no Dask scheduler answers" in refusal(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--jobs", "0"], "--jobs is '0'"),
        (["--jobs", "2", "--scheduler", "x"], "give only one"),
        (["--scheduler", "pigeon://127.0.0.1:1"], "tcp://HOST:PORT"),
        (["--scheduler", ""], "tcp://HOST:PORT"),
    ],
)
def test_bad_options_are_bad_input(harness, tmp_path, options, words):
    write_suite(tmp_path, [])
    done = harness("run", "--no-pdf", *options)
    assert done.code == 2 and words in done.err


def test_code_compiled_for_other_types_by_another_process_is_never_loaded(tmp_path, monkeypatch):
    ours, theirs = (_SealedFiles(str(tmp_path), "solver", "stamp") for _ in range(2))
    ours.save("floats", "code for floats")
    assert ours.load("floats") == "code for floats"
    # The other read the index before ours was written, and ours was written last.
    monkeypatch.setattr(theirs, "_load_index", dict)
    monkeypatch.setattr(theirs, "_save_index", lambda overloads: None)
    theirs.save("integers", "code for integers")
    assert ours.load("floats") is None
