"""From a command's options to where and how its work is done."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from harness.cache import Cache
from harness.core.errors import EnvironmentFault, InputError, Mistake
from harness.execution.aside import SecondProcess
from harness.execution.cores import usable_cores
from harness.execution.processes import local_processes
from harness.jobs import Aside, Display, Executor, Workspace, no_display
from harness.training.device import resolve_device

MOST_JOBS = 4096


@contextmanager
def open_workspace(
    cache: Path,
    device: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    display: Display = no_display,
    one_report: bool = False,
) -> Iterator[Workspace]:
    """A missing GPU or cluster is refused here, before any work. No process is left when the block ends.

    `one_report` says that a single case will be published, which leaves a core to prepare its documents.
    """
    if jobs is not None and scheduler is not None:
        raise InputError(Mistake("--jobs counts local processes, but --scheduler uses none", "give only one"))
    if device == "cuda":
        resolve_device(device)
    store = Cache(cache)
    spare = one_report and scheduler is None and _count(jobs) > 1
    with (
        local_processes(_count(jobs)) if scheduler is None else _cluster(scheduler, store) as executor,
        closing(SecondProcess()) if spare else nullcontext(Aside()) as aside,
    ):
        yield Workspace(store, device, executor, display, aside)


def _count(jobs: int | None) -> int:
    given = str(os.environ.get("HARNESS_JOBS") or usable_cores() if jobs is None else jobs)
    if not (given.isdecimal() and 1 <= int(given) <= MOST_JOBS):
        name = "HARNESS_JOBS" if jobs is None else "--jobs"
        raise InputError(Mistake(f"{name} is {given!r}", f"give a whole number from 1 to {MOST_JOBS}"))
    return int(given)


def _cluster(address: str, store: Cache) -> AbstractContextManager[Executor]:
    if not find_spec("distributed"):
        raise EnvironmentFault("--scheduler needs Dask. Install it with: pip install 'surrogate-vv[dask]'")
    from harness.execution.cluster import dask_cluster

    return dask_cluster(address, store)
