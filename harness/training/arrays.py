"""Lets a `forward` be written once for numpy's arrays and torch's tensors.

On a CPU numpy is the quicker for a few small products, and takes a tenth of the time to import. The same
function is given tensors on a GPU, and to be exported.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

import numpy as np

from harness.core.types import Array

# An array or a tensor.
Numbers: TypeAlias = Any
F = TypeVar("F", bound=Callable[..., Any])
TAKE_ARRAYS: set[Callable[..., Any]] = set()


def takes_arrays(forward: F) -> F:
    """Marks a `forward` that uses only what both libraries spell alike."""
    TAKE_ARRAYS.add(forward)
    return forward


def library(numbers: Numbers) -> Any:
    return np if isinstance(numbers, np.ndarray) else import_module("torch")


def single(numbers: Numbers) -> Numbers:
    """In float32."""
    return numbers.astype(np.float32) if isinstance(numbers, np.ndarray) else numbers.float()


def spread_or_one(spread: Array) -> Array:
    """An input that is constant but for round-off must not have that round-off magnified."""
    return np.where(spread > 1e-6, spread, 1.0)
