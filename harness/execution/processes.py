"""Jobs on this machine's cores.

The caller works through the jobs itself. Worker processes join in where a core is free, and take a job only
once they are ready, so that nobody waits for one to start.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from harness.core.errors import EnvironmentFault
from harness.execution.cores import Cores
from harness.execution.parcel import packed
from harness.execution.worker import Worker, WorkerDied
from harness.jobs import Display, Executor, Job, in_turn

# Seconds for which jobs must have waited before a process is started, and between looks for a free core.
PATIENCE, LOOK_AGAIN = 0.5, 0.1


@contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    with closing(Cores.share(count)) as cores, closing(Processes(cores)) as processes:
        yield processes


class Processes:
    def __init__(self, cores: Cores) -> None:
        self._cores, self._lock, self._closed = cores, threading.Lock(), False
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._helpers: list[threading.Thread] = []

    def __call__(self, jobs: Sequence[Job], display: Display) -> None:
        in_turn([job for job in jobs if job.alone], display)
        shared = [job for job in jobs if not job.alone]
        batch = _Batch(shared, self._cores)
        if not (first := batch.join()):
            return
        self._helpers = [helper for helper in self._helpers if helper.is_alive()]
        try:
            for _ in range(min(len(shared), self._cores.count) - 1):
                helper = threading.Thread(target=self._help, args=(batch, display), daemon=True)
                helper.start()
                self._helpers.append(helper)
            batch.work_off(first, lambda job: in_turn([job], display))
            batch.finished.wait()
        finally:
            batch.stop()
        if batch.errors:
            raise batch.errors[0]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.kill()
        for helper in self._helpers:
            helper.join()
        for worker in self._workers:
            worker.close()

    def _help(self, batch: "_Batch", display: Display) -> None:
        if not self._idle and batch.all_taken.wait(PATIENCE):
            return
        while not self._cores.take():
            if batch.all_taken.wait(LOOK_AGAIN):
                return
        try:
            self._idle.append(self._ready_worker())
        except WorkerDied:
            pass  # The others do its share.
        except Exception as error:
            batch.stop(error)
        else:
            if job := batch.join():
                batch.work_off(job, partial(self._hand_over, display))
                return
        self._cores.give()

    def _ready_worker(self) -> Worker:
        with self._lock:
            if self._closed:
                raise WorkerDied("was stopped")
            while self._idle:
                if (worker := self._idle.pop()).alive:
                    return worker
            self._workers.append(worker := Worker(self._cores))
        worker.warm_up(_loaded_modules())
        return worker

    def _hand_over(self, display: Display, job: Job) -> None:
        with display(job.label) as progress:
            parcel = packed(job)
            for last_try in (False, True):
                try:
                    worker = self._ready_worker()
                    worker.run(parcel, progress, display)
                    self._idle.append(worker)
                    break
                except WorkerDied as death:
                    if last_try:
                        raise EnvironmentFault(
                            f"{job.label}: its process died twice, and {death}. "
                            "If memory ran out, use fewer --jobs."
                        ) from None
        job.finish()


def _loaded_modules() -> list[str]:
    """A worker imports what this process has, so that a job is never slower for being handed to it."""
    return [name for name in list(sys.modules) if name.startswith("harness.")]


class _Batch:
    """Jobs, and those who work on them, each holding a core. The caller is the first."""

    def __init__(self, jobs: Sequence[Job], cores: Cores) -> None:
        self._waiting, self._cores, self._lock, self._working = deque(jobs), cores, threading.RLock(), 0
        self.all_taken, self.finished = threading.Event(), threading.Event()
        self.errors: list[Exception] = []

    def join(self) -> Job | None:
        with self._lock:
            self._working += bool(self._waiting)
            return self._next()

    def work_off(self, first: Job, do: Callable[[Job], None]) -> None:
        """After an error no job is begun, but those under way end, so that their results are kept."""
        try:
            do(first)
            while job := self._next():
                do(job)
        except Exception as error:
            self.stop(error)
        finally:
            with self._lock:
                self._working -= 1
                if self._working:
                    self._cores.give()
                else:
                    # The last one's core passes to the caller.
                    self.finished.set()

    def stop(self, *errors: Exception) -> None:
        with self._lock:
            self.errors += errors
            self._waiting.clear()
            self.all_taken.set()

    def _next(self) -> Job | None:
        with self._lock:
            if len(self._waiting) <= 1:
                self.all_taken.set()
            return self._waiting.popleft() if self._waiting else None
