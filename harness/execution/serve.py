"""A local worker process, from within."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from itertools import count
from multiprocessing.connection import Connection

from harness.core.types import Progress
from harness.execution.cores import Cores
from harness.execution.memory import favour_speed
from harness.execution.parcel import attempt, called, software
from harness.execution.processes import Processes

SECONDS_BETWEEN_REPORTS = 0.2


def serve(end: int, *cores: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    favour_speed()
    os.set_inheritable(end, False)
    line = Connection(end)
    reporter = _Reporter(line)
    try:
        for name in line.recv():
            import_module(name)
        line.send(software())
        while True:
            kind, parcel = line.recv()
            if kind == "call":
                reporter.send(*called(parcel))
                continue
            with closing(Processes(Cores(*cores))) as processes:
                error = attempt(parcel, reporter.progress(0), processes, reporter.display)
            reporter.send("outcome", error)
    except (EOFError, ConnectionError):
        _end_with_parent()
    except Exception:
        # At once, since the parent kills a worker as soon as its line closes.
        traceback.print_exc()
        os._exit(3)


def _end_with_parent() -> None:
    """A process that outlived a killed run would keep its cores busy, and its terminal or CI log open."""
    with suppress(OSError):
        os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


class _Reporter:
    """A display whose steps the parent shows."""

    def __init__(self, line: Connection) -> None:
        self._line, self._lock, self._steps = line, threading.Lock(), count(1)

    def send(self, *message: object) -> None:
        with self._lock:
            self._line.send(message)

    def progress(self, step: int) -> Progress:
        reported = time.monotonic()

        def advance(done: float, total: float) -> None:
            nonlocal reported
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self.send("advance", step, done, total)

        return advance

    @contextmanager
    def display(self, label: str) -> Iterator[Progress]:
        step = next(self._steps)
        self.send("begin", step, label)
        yield self.progress(step)
        self.send("end", step)
