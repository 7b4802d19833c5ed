"""A local worker process, as its parent sees it.

It is a fresh interpreter, which never imports the caller's script as `multiprocessing` would. Its environment
is the parent's, unchanged, so that an outside model behaves alike in both.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from typing import Any

from harness.core.types import Progress
from harness.execution.cores import Cores
from harness.execution.parcel import require_same_software, software
from harness.jobs import Display

START = (
    "import sys; sys.path[:] = sys.argv[5:]; "
    "from harness.execution.serve import serve; serve(*map(int, sys.argv[1:5]))"
)


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self, cores: Cores) -> None:
        self._line, theirs = Pipe()
        ends = (theirs.fileno(), cores.taking, cores.giving)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", START, *map(str, (ends[0], cores.count, *ends[1:], *sys.path))],
                # Nothing is written to it. It closes when this process ends, and the worker watches for that.
                stdin=subprocess.PIPE,
                pass_fds=ends,
                start_new_session=True,
            )

    def warm_up(self, modules: Sequence[str]) -> None:
        self._send(modules)
        require_same_software(software(), self._receive(), "A worker process")

    def run(self, parcel: bytes, progress: Progress, display: Display) -> None:
        """What the job shows is shown here, under the numbers that the worker gives its steps."""
        self._send(("run", parcel))
        bars, steps = {0: progress}, {}
        with ExitStack() as shown:
            while True:
                match self._receive():
                    case "begin", step, label:
                        steps[step] = shown.enter_context(ExitStack())
                        bars[step] = steps[step].enter_context(display(label))
                    case "advance", step, done, total:
                        bars[step](done, total)
                    case "end", step:
                        steps.pop(step).close()
                    case "outcome", None:
                        return
                    case "outcome", error:
                        raise error

    def call(self, function: bytes) -> Any:
        """What the pickled function returns there."""
        self._send(("call", function))
        error, value = self._receive()
        if error:
            raise error
        return value

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """With whatever it has started, such as OpenFOAM."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.communicate()
        self._line.close()

    def _send(self, message: object) -> None:
        try:
            self._line.send(message)
        except ConnectionError:
            raise self._death() from None

    def _receive(self) -> Any:
        try:
            return self._line.recv()
        except (EOFError, OSError):
            raise self._death() from None

    def _death(self) -> WorkerDied:
        self.kill()
        code = self._process.wait()
        return WorkerDied(f"was ended by signal {-code}" if code < 0 else f"exited with code {code}")
