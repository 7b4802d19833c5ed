"""What every trained surrogate is made of."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from harness.core.types import Array
from harness.training.arrays import TAKE_ARRAYS, Numbers, library
from harness.training.device import one_thread

if TYPE_CHECKING:
    from torch import Tensor

Weights: TypeAlias = Mapping[str, "Tensor"]
# From weights and rows of inputs to the outputs for each row, both in SI units.
Forward: TypeAlias = Callable[[Weights, "Tensor"], "Tensor"]

# Rows a pass: small enough for the activations to stay in a CPU's cache.
CPU_ROWS, GPU_ROWS = 2048, 1 << 20
# Among an ensemble's weights, the factors on its members' deviation. The members' are "0/name", "1/name", ….
SPREAD = "spread"


def to_arrays(weights: Weights) -> dict[str, Array]:
    return {name: np.ascontiguousarray(tensor.detach().cpu().numpy()) for name, tensor in weights.items()}


def _together(forward: Forward, weights: Mapping[str, Numbers], inputs: Numbers) -> Numbers:
    """Each field's mean over an ensemble's members, and then each field's standard deviation."""
    members: dict[str, dict[str, Numbers]] = {}
    for key in sorted(weights.keys() - {SPREAD}):
        member, name = key.split("/")
        members.setdefault(member, {})[name] = weights[key]
    xp = library(inputs)
    outputs = xp.stack([forward(member, inputs) for member in members.values()])
    outputs = outputs[..., None] if outputs.ndim == 2 else outputs
    mean = outputs.mean(0)
    deviation = xp.sqrt(xp.square(outputs - mean).sum(0) / (len(members) - 1))
    return xp.concat([mean, deviation * weights[SPREAD]], axis=1)


class Network:
    """Stored weights as a function of arrays."""

    def __init__(self, forward: Forward, weights: Mapping[str, Array], device: str) -> None:
        self.forward: Callable[..., Numbers] = partial(_together, forward) if SPREAD in weights else forward
        self.device, self.in_numpy = device, device == "cpu" and forward in TAKE_ARRAYS
        self.weights: Mapping[str, Numbers] = weights
        if not self.in_numpy:
            import torch

            self.weights = {name: torch.tensor(array, device=device) for name, array in weights.items()}

    def __call__(self, inputs: Array) -> Array:
        if self.in_numpy:
            return np.asarray(self._in_passes(inputs))
        import torch

        with torch.inference_mode(), one_thread():
            outputs = self._in_passes(torch.as_tensor(inputs, device=self.device))
            return np.asarray(outputs.cpu().numpy())

    def _in_passes(self, rows: Numbers) -> Numbers:
        size = CPU_ROWS if self.device == "cpu" else GPU_ROWS
        if len(rows) <= size:
            return self.forward(self.weights, rows)
        parts = [
            self.forward(self.weights, rows[start : start + size]) for start in range(0, len(rows), size)
        ]
        return library(rows).concat(parts)
