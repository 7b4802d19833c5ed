"""Keeps seeded designs in the cache. Importing the libraries that draw them takes as long as checking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec

import numpy as np

from harness.cache import Cache, is_intact, store, versions
from harness.core.types import Array

P = ParamSpec("P")
_cache: ContextVar[Cache | None] = ContextVar("cache", default=None)


@contextmanager
def remembering(cache: Cache) -> Iterator[None]:
    before = _cache.set(cache)
    try:
        yield
    finally:
        _cache.reset(before)


def remembered(draw: Callable[P, Array]) -> Callable[P, Array]:
    """For points that follow from the arguments alone, never for anything that a model or a check gives."""

    @wraps(draw)
    def recall(*arguments: P.args, **named: P.kwargs) -> Array:
        if (cache := _cache.get()) is None:
            return draw(*arguments, **named)
        entry = cache.path(".npy", draw.__module__, draw.__name__, arguments, named, versions("hypothesis"))
        if is_intact(entry):
            return np.asarray(np.load(entry))
        points = draw(*arguments, **named)
        store(entry, lambda draft: np.save(draft, points))
        return points

    return recall
