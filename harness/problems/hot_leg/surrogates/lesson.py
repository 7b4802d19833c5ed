"""All that a surrogate may learn from. The test runs are not in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harness.core.types import Array, Samples
from harness.training.arrays import Numbers, spread_or_one

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Lesson:
    nodes: Array
    # Points are (runs, parameters), and values (runs, fields, nodes).
    train: Samples
    validation: Samples
    seed: int

    def scaling(self, device: str) -> "dict[str, Tensor]":
        """What takes each parameter and each field of the training runs to [0, 1]."""
        import torch

        inputs, outputs = self.train
        low, high = outputs.min(axis=(0, 2))[:, None], outputs.max(axis=(0, 2))[:, None]
        spread = inputs.max(axis=0) - inputs.min(axis=0)
        scaling = {
            "input_low": inputs.min(axis=0),
            "input_span": spread + (spread == 0),
            "output_low": low,
            "output_span": spread_or_one(high - low).astype(low.dtype),
        }
        return {name: torch.tensor(values, device=device) for name, values in scaling.items()}


def scaled_inputs(weights: Mapping[str, Numbers], inputs: Numbers) -> Numbers:
    return (inputs - weights["input_low"]) / weights["input_span"]
