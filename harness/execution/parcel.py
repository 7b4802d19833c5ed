"""Between a run and its workers, jobs pass one way and errors the other. Jobs' results go by the cache."""

import pickle
import platform
import traceback
from collections.abc import Mapping
from dataclasses import replace

from harness import cache
from harness.core.errors import EnvironmentFault
from harness.core.types import Progress
from harness.jobs import Display, Executor, Job, surroundings


def packed(job: Job) -> bytes:
    return pickle.dumps(replace(job, then=None), pickle.HIGHEST_PROTOCOL)


def attempt(parcel: bytes, progress: Progress, executor: Executor, display: Display) -> Exception | None:
    """Runs a packed job. Its error is returned, fit to be raised in another process."""
    before = surroundings.set((executor, display))
    try:
        job: Job = pickle.loads(parcel)
        # A worker may have died between storing the entry and saying so.
        if not cache.is_intact(job.entry):
            job.run(progress)
    except Exception as error:
        return _portable(error)
    finally:
        surroundings.reset(before)
    return None


def called(function: bytes) -> tuple[Exception | None, object]:
    """A pickled function's error, or its value."""
    try:
        return None, pickle.loads(function)()
    except Exception as error:
        return _portable(error), None


def _portable(error: Exception) -> Exception:
    trace = f"In a worker on {platform.node()}:\n{traceback.format_exc()}"
    try:
        portable: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        portable = RuntimeError(str(error))
    portable.add_note(trace)
    return portable


def software() -> dict[str, str]:
    """What every cache key names, and the Python that must read the parcels."""
    return {
        "the harness's code": cache.code_digest()[:16],
        "Python": ".".join(platform.python_version_tuple()[:2]),
        **cache.versions(*cache.NUMERICAL_LIBRARIES),
    }


def require_same_software(ours: Mapping[str, str], theirs: Mapping[str, str], worker: str) -> None:
    """Otherwise a result would be kept under the key of code that did not make it."""
    differences = [
        f"{name} is {theirs.get(name)} there and {version} here"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]
    if differences:
        raise EnvironmentFault(
            f"{worker} has other software: {'; '.join(differences)}. "
            "Start the run and its workers afresh, from one installation."
        )
