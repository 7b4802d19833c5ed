"""Solves, CFD runs, trainings, trials and cases as picklable jobs, each of which fills one cache entry."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from harness.cache import Cache, is_intact, store
from harness.core.types import Progress

T = TypeVar("T")
# Shows one labelled piece of work for as long as the context is open.
Display = Callable[[str], AbstractContextManager[Progress]]


@contextmanager
def no_display(label: str) -> Iterator[Progress]:
    yield lambda done, total: None


def one_blas_thread() -> threadpool_limits:
    """Sums round differently on several. The limit holds from now, and to the end of a `with` block."""
    import scipy.linalg  # noqa: F401  # It has a BLAS of its own, and only what is loaded can be limited.

    return threadpool_limits(1)


@dataclass(frozen=True)
class Job:
    label: str
    entry: Path
    # Writes the result to the path that it is given.
    work: Callable[[Path, Progress], None]
    # It needs the GPU, or so much memory, that local processes must not run another beside it.
    alone: bool = False
    # Called once the entry is there: in the process that asked for it, but on any thread.
    then: Callable[[], None] | None = None

    def run(self, progress: Progress) -> None:
        with one_blas_thread():
            store(self.entry, lambda draft: self.work(draft, progress))

    def finish(self) -> None:
        if self.then:
            self.then()


class Executor(Protocol):
    def __call__(self, jobs: Sequence[Job], display: Display) -> None: ...


def in_turn(jobs: Sequence[Job], display: Display) -> None:
    for job in jobs:
        with display(job.label) as progress:
            job.run(progress)
        job.finish()


# The executor and display of the worker that this is, if it is one.
surroundings: ContextVar[tuple[Executor, Display]] = ContextVar("surroundings", default=(in_turn, no_display))


class Aside:
    """For picklable work that a spare core could do while the caller goes on. Here there is no such core."""

    def begin(self, preparation: Callable[[], object]) -> None:
        """It only makes later work quicker, so it may be left undone, and its errors are dropped."""

    def wait(self) -> None:
        """Until all that was begun has ended."""

    def do(self, work: Callable[[], T]) -> T:
        """Where the preparations were made."""
        return work()


@dataclass(frozen=True)
class Workspace:
    """Where and how a case's work is done. Of all this, only the device can change a number."""

    cache: Cache
    device: str = "auto"
    executor: Executor = in_turn
    display: Display = no_display
    aside: Aside = Aside()  # noqa: RUF009  # It holds nothing.

    def complete(self, *jobs: Job, label: str | None = None) -> None:
        """Runs those that are not in the cache. With a label they show as one piece of work."""
        distinct = {job.entry: job for job in jobs}.values()
        missing = [job for job in distinct if not is_intact(job.entry)]
        if not (label and missing):
            self.executor(missing, self.display)
            return
        done, lock = len(distinct) - len(missing), threading.Lock()
        with self.display(label) as progress:

            def counted(job: Job) -> Job:
                def then() -> None:
                    nonlocal done
                    job.finish()
                    with lock:
                        done += 1
                        progress(done, len(distinct))

                return replace(job, then=then)

            self.executor([counted(job) for job in missing], no_display)

    def __reduce__(self) -> tuple[Any, ...]:
        """A job that takes its workspace along can have jobs of its own, which its worker then spreads."""
        return _workspace_here, (self.cache, self.device)


def _workspace_here(cache: Cache, device: str) -> Workspace:
    return Workspace(cache, device, *surroundings.get())
