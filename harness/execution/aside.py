"""A process that prepares, and then does, a run's last piece of work while the run itself goes on."""

import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness.execution.cores import Cores
from harness.execution.worker import Worker, WorkerDied
from harness.jobs import Aside, T


class SecondProcess(Aside):
    def __init__(self) -> None:
        with closing(Cores.share(1)) as cores:
            self._worker = Worker(cores)
        self._queue = ThreadPoolExecutor(1)
        self._ready = self._last = self._queue.submit(self._worker.warm_up, ())

    def begin(self, preparation: Callable[[], object]) -> None:
        self._last = self._queue.submit(self._worker.call, pickle.dumps(preparation))

    def wait(self) -> None:
        self._last.exception()

    def do(self, work: Callable[[], T]) -> T:
        try:
            self._ready.result()
            result: T = self._queue.submit(self._worker.call, pickle.dumps(work)).result()
        except WorkerDied:
            return work()
        return result

    def close(self) -> None:
        self._worker.kill()
        self._queue.shutdown(cancel_futures=True)
        self._worker.close()
