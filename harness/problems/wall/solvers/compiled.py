"""numba's `njit(cache=True)`, with cache files that are sealed like every other entry of the cache.

Left alone, numba unpickles and runs whatever its files hold, so a damaged one stops every later run.
"""

# mypy: allow-untyped-calls

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile

from harness.cache import drafting, is_intact
from harness.core.digest import digest, file_digest

F = TypeVar("F", bound=Callable[..., Any])
# Division as numpy does it, no counting of references, and no entry point for C. The last two only save time.
LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _SealedFiles(IndexDataCacheFile):
    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        """Two processes that compile for different types at once can choose the same file."""
        stored = super().load(key)
        return stored[1] if stored and stored[0] == key else None

    def _load_index(self) -> Any:
        return super()._load_index() if is_intact(Path(self._index_path)) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if is_intact(Path(self._data_path(name))) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[IO[bytes]]:
        with drafting(Path(filepath)) as draft, draft.open("wb") as file:
            yield file


@cache
def _sources() -> str:
    """numba would look at a function's own file only, and not at those of its subroutines."""
    return digest({file.name: file_digest(file) for file in Path(__file__).parent.glob("*.py")})


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """It cannot allocate: callers pass the arrays to fill. That is quicker to compile."""
    dispatcher: Any = njit(**LEAN, **options)(function)
    dispatcher._cache = FunctionCache(function)
    dispatcher._cache._cache_file.__class__ = _SealedFiles
    dispatcher._cache._cache_file._source_stamp = _sources()
    return cast("Callable[..., Any]", dispatcher)


def subroutine(function: F, **options: Any) -> F:
    """For what only compiled functions call. It is cached as a part of them."""
    options["no_cpython_wrapper"] = True
    return cast("F", njit(**LEAN, **options)(function))
