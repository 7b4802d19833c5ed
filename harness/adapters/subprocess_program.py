"""A model in a worker process, under a time limit."""

import contextlib
import errno
import fcntl
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harness.adapters.worker.wire import receive, send
from harness.case.inputs import Inputs
from harness.core.errors import InputError, Mistake, ModelFault
from harness.core.types import Array

# The worker is imported from its folder, since the harness need not be installed for that Python.
# Without "" on the path, the user's folder cannot shadow the worker's own imports.
START = """
import sys
sys.path[:] = filter(None, sys.path)
sys.modules["harness_worker"] = type(sys)("harness_worker")
sys.modules["harness_worker"].__path__ = [sys.argv.pop(1)]
from harness_worker.serve import serve
serve(int(sys.argv.pop(1)), int(sys.argv.pop(1)))
"""
# Sums round differently on several threads, and other cases may be at work on the other cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def _wide_pipe() -> tuple[int, int]:
    """Wide enough for most calls to pass in one go, where the system allows it."""
    ends = os.pipe()
    with contextlib.suppress(AttributeError, OSError):
        fcntl.fcntl(ends[0], fcntl.F_SETPIPE_SZ, 1 << 20)
    return ends


class SubprocessProgram:
    def __init__(
        self,
        python: str,
        loader: str,
        settings: Mapping[str, object],
        inputs: Inputs,
        timeout: float,
        folder: Path | None = None,
    ) -> None:
        """`loader` is a module of the worker, and `settings` are the arguments of its `load`."""
        self._timeout, self._order = timeout, {"loader": loader, "settings": settings}
        self._inputs = inputs
        self._spent: Array = np.zeros(3)
        # The files that the model opened, and whether it wrote to each.
        self._opened: dict[Path, bool] = {}
        self._software: str | None = None
        self._fatal: str | None = None
        self._timed_out = False
        # When the request that is still unanswered was sent.
        self._asked: float | None = None
        self._closed = threading.Event()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # Pipes of their own, so that a model which prints or reads cannot disturb them.
        (their_requests, requests), (replies, their_replies) = _wide_pipe(), _wide_pipe()
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        theirs = (their_requests, their_replies)
        try:
            self._process = subprocess.Popen(
                [python, "-B", "-c", START, str(Path(__file__).parent / "worker"), *map(str, theirs)],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=theirs,
                cwd=folder or inputs.folder,
                env={"PYTHONHASHSEED": "0", **os.environ, **ONE_THREAD},
                start_new_session=True,
            )
        except OSError as error:
            if error.errno not in (errno.ENOEXEC, errno.ENOENT):
                raise
            for stream in (self._requests, self._replies, self._log):
                stream.close()
            cause = f"this cannot be started: {error.strerror}"
            raise InputError(Mistake(cause, "give `python:` a Python for this machine", python)) from None
        finally:
            for end in theirs:
                os.close(end)
        threading.Thread(target=self._watch, daemon=True).start()

    def clock(self) -> Array:
        return self._spent

    def software(self) -> str | None:
        """Loads the model, the first time."""
        if not self._software and not self._fatal:
            try:
                self._software = self._exchange((), **self._order)[0]["software"]
            except ModelFault as fault:
                self._fatal = str(fault)
        return self._software

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        self.software()
        if self._fatal:
            raise ModelFault(self._fatal)
        header, outputs = self._exchange(inputs)
        self._spent = self._spent + header["spent"]
        return outputs

    def close(self) -> None:
        self._closed.set()
        self._kill()
        self._process.wait()
        for stream in (self._requests, self._replies, self._log):
            with contextlib.suppress(BrokenPipeError):
                stream.close()
        self._inputs.add(file for file, written in self._opened.items() if not written and file.is_file())

    def _exchange(self, inputs: Sequence[Array], **order: object) -> tuple[dict[str, Any], list[Array]]:
        self._asked = time.monotonic()
        try:
            send(self._requests, inputs, **order)
            header, outputs = receive(self._replies)
        except (EOFError, BrokenPipeError):
            self._fatal = self._cause_of_death()
            raise ModelFault(self._fatal) from None
        finally:
            self._asked = None
        if "error" in header:
            raise ModelFault(f"The model {self._without_places(header['error'])}")
        for name, written in header["files"]:
            self._opened[Path(name)] = written or self._opened.get(Path(name), False)
        return header, outputs

    def _cause_of_death(self) -> str:
        code = self._process.wait()
        if self._timed_out:
            return f"The model gave no answer within its timeout of {self._timeout:g} s."
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 4096, 0))
        last_words = self._without_places(self._log.read().decode(errors="replace"))[-300:].strip()
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"The model's process {ending} without answering. {last_words}".strip()

    def _without_places(self, text: str) -> str:
        """A model's messages go into the evidence, which does not show where the case or its user lives."""
        for folder, short in ((self._inputs.folder, "."), (os.path.expanduser("~"), "~")):  # noqa: PTH111
            text = re.sub(rf"(?<![\w./]){re.escape(str(folder))}(?=/)", short, text)
        return text

    def _watch(self) -> None:
        """No request need wake it: one that is sent while it sleeps is due only after it wakes."""
        left = self._timeout
        while not self._closed.wait(left):
            now, asked = time.monotonic(), self._asked
            left = self._timeout if asked is None else asked + self._timeout - now
            if left <= 0:
                self._timed_out = True
                self._kill()
                return

    def _kill(self) -> None:
        """The whole group, since the model's own children could hold the pipe open."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
