"""Jobs on a Dask cluster whose workers share the run's software and file system."""

import os
import platform
import re
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import dask
import distributed

from harness.cache import Cache
from harness.core.errors import EnvironmentFault, InputError, Mistake
from harness.execution.parcel import attempt, packed, require_same_software, software
from harness.jobs import Display, Executor, Job, in_turn, no_display, one_blas_thread

# Enough that no worker waits for its next job. The rest are not even packed, which bounds the memory.
JOBS_A_WORKER = 3
# In seconds. A network file system may show a new file to other machines only after a minute.
CONNECTING, APPEARING, RECOUNTING = 10, 70, 1


@dataclass(frozen=True)
class _Terms:
    """What a worker must share with the run."""

    cache: Path
    folder: Path
    # A file in the cache that only this run can have made.
    witness: Path
    software: dict[str, str] = field(compare=False)


@contextmanager
def dask_cluster(address: str, store: Cache) -> Iterator[Executor]:
    with (
        # A training's job holds its data.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        _connected(address) as client,
        tempfile.NamedTemporaryFile(dir=store.folder, prefix="run-") as witness,
    ):
        terms = _Terms(store.folder, Path.cwd(), Path(witness.name), software())
        try:
            client.run(_admit, terms)
        except ImportError as error:
            raise EnvironmentFault(
                f"a Dask worker cannot import the harness ({error}). Start it from the same installation."
            ) from None
        yield partial(_spread, client, terms)


def _connected(address: str) -> Any:
    # Dask would fill in a missing host or port.
    if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", address):
        remedy = "give the address that `dask scheduler` prints, as tcp://HOST:PORT"
        raise InputError(Mistake(f"--scheduler {address!r} is no address", remedy))
    try:
        return distributed.Client(address, timeout=CONNECTING, set_as_default=False)
    except TypeError as error:
        remedy = "set Dask's `distributed.comm.tls` settings for a tls:// address"
        raise InputError(Mistake(f"--scheduler {address}: {error}", remedy)) from None
    except OSError:
        raise EnvironmentFault(
            f"no Dask scheduler answers at {address}. Start one, or leave out --scheduler."
        ) from None


def _spread(client: Any, terms: _Terms, jobs: Sequence[Job], display: Display) -> None:
    if not jobs:
        return
    if not client.nthreads():
        with display("Waiting for a Dask worker"):
            client.wait_for_workers(1)
    waiting, finishing = iter(jobs), distributed.as_completed(loop=client.loop)
    sent: dict[Any, tuple[Job, ExitStack]] = {}
    errors: list[Exception] = []
    room, counted = 0, -float("inf")
    try:
        while True:
            if time.monotonic() - counted > RECOUNTING:
                room, counted = JOBS_A_WORKER * max(len(client.nthreads()), 1), time.monotonic()
            for job in islice(waiting, 0 if errors else max(room - len(sent), 0)):
                future = client.submit(_perform, terms, packed(job), key=f"harness-{uuid.uuid4().hex}")
                sent[future] = job, ExitStack()
                sent[future][1].enter_context(display(job.label))
                finishing.add(future)
            if not sent:
                break
            for future in finishing.next_batch():
                job, shown = sent.pop(future)
                try:
                    with shown:
                        _conclude(job, future)
                    job.finish()
                except Exception as error:
                    errors.append(error)
    finally:
        for future, (_, shown) in sent.items():
            future.release()
            shown.__exit__(CancelledError, CancelledError(), None)
    if errors:
        raise errors[0]


def _conclude(job: Job, future: Any) -> None:
    try:
        error = future.result()
    except distributed.KilledWorker:
        raise EnvironmentFault(
            f"{job.label}: every worker that tried it died. If memory ran out, raise --memory-limit."
        ) from None
    except CancelledError:
        raise EnvironmentFault(
            f"{job.label}: the scheduler is gone, or cancelled it. Run again; finished jobs are kept."
        ) from None
    finally:
        future.release()
    if error:
        raise error
    if not _appears(job.entry):
        raise EnvironmentFault(f"{job.label}: a worker wrote {job.entry}, but it does not show here.")


def _appears(file: Path) -> bool:
    deadline = time.monotonic() + APPEARING
    while not file.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    return file.exists()


def _admit(terms: _Terms, dask_worker: Any) -> None:
    """On a worker."""
    if (threads := dask_worker.state.nthreads) != 1:
        raise EnvironmentFault(
            f"the Dask worker on {platform.node()} has {threads} threads, but jobs cannot share a process. "
            "Start one worker for each core, with --nthreads 1."
        )
    _settle(terms)


@cache
def _settle(terms: _Terms) -> None:
    """Once for each run."""
    worker = f"the Dask worker on {platform.node()}"
    require_same_software(terms.software, software(), worker)
    if not (terms.witness.exists() and terms.folder.is_dir()):
        raise EnvironmentFault(
            f"{worker} does not see {terms.cache} and {terms.folder} as this run does. "
            "Work on a file system that every machine mounts under the same path."
        )
    Cache(terms.cache)
    # For good, since a job that waits for its own jobs may end after another has begun.
    one_blas_thread()


def _perform(terms: _Terms, parcel: bytes) -> Exception | None:
    """On a worker, which may have joined after the run began."""
    _admit(terms, distributed.get_worker())
    os.chdir(terms.folder)
    return attempt(parcel, lambda done, total: None, partial(_spread_from_worker, terms), no_display)


def _spread_from_worker(terms: _Terms, jobs: Sequence[Job], display: Display) -> None:
    """The worker takes other jobs while this one waits for its own."""
    if len(jobs) <= 1:
        in_turn(jobs, display)
        return
    with distributed.worker_client() as client:
        _spread(client, terms, jobs, display)
    os.chdir(terms.folder)
