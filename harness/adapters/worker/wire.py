"""Messages between the harness and a worker: one line of JSON, then float64 values. Nothing is pickled."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from io import BufferedIOBase
from typing import IO, TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    Array = np.typing.NDArray[np.float64]
    # From a model's input tensors to whatever it returns for each output tensor.
    Call = Callable[[Sequence[Array]], Sequence[Any]]


def send(stream: IO[bytes], arrays: Sequence[Array] = (), **header: object) -> None:
    stream.write(json.dumps({**header, "shapes": [array.shape for array in arrays]}).encode() + b"\n")
    for array in arrays:
        stream.write(np.ascontiguousarray(array).data)
    stream.flush()


def receive(stream: BufferedIOBase) -> tuple[dict[str, Any], list[Array]]:
    """Raises EOFError when the other side has gone."""
    try:
        header = json.loads(stream.readline())
    except ValueError:
        raise EOFError from None
    arrays = [np.empty(shape) for shape in header["shapes"]]
    if any(stream.readinto(array.data) != array.nbytes for array in arrays):
        raise EOFError
    return header, arrays


def as_numbers(returned: Any) -> Array:
    if hasattr(returned, "detach"):
        returned = returned.detach().cpu()
    values = np.asarray(returned)
    if values.dtype.kind not in "fiu":
        raise TypeError(f"it returned a {type(returned).__name__} of {values.dtype}, not real numbers")
    if np.ma.is_masked(returned):
        raise ValueError("it returned masked values")
    return values.astype(np.float64)
