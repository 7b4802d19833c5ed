"""The published DeepONets: at node i, field f is branch(parameters)_i × trunk(x_i)_f, min-max scaled.

With linear heads, each field then passes through an N × N layer of its own, or a low-rank one that is small
enough for a CPU. Both networks are tied to the N nodes that they were trained on.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harness.core.types import Progress, Samples
from harness.problems.hot_leg.surrogates.lesson import Lesson, scaled_inputs
from harness.training.adam import Budget, fit_adam
from harness.training.arrays import spread_or_one
from harness.training.fit import Fit
from harness.training.network import Weights
from harness.training.perceptron import layers, new_layers, spread_first_layer

# Of the trunk's first units, against Xavier's. They must resolve the layer at the wall.
STEEPNESS = 10.0


def forward(weights: Weights, inputs: Tensor) -> Tensor:
    return _scaled(weights, inputs) * weights["output_span"] + weights["output_low"]


def _scaled(weights: Weights, inputs: Tensor, activation: Callable[[Tensor], Tensor] = torch.relu_) -> Tensor:
    branch = layers(weights, scaled_inputs(weights, inputs).float(), activation, "branch_")
    trunk = layers(weights, weights["nodes"], activation, "trunk_")
    fields = [branch * column for column in trunk.T.contiguous()]
    return torch.stack([layers(weights, f, lambda x: x, f"head{i}_") for i, f in enumerate(fields)], dim=1)


def architecture(
    lesson: Lesson, branch: Sequence[int], trunk: Sequence[int], head: Sequence[int] | None
) -> dict[str, list[int]]:
    """The sizes of each stack of layers, from those of the hidden layers."""
    _, fields, nodes = lesson.train.values.shape
    stacks = {"branch_": [lesson.train.points.shape[1], *branch, nodes], "trunk_": [3, *trunk, fields]}
    return stacks | ({} if head is None else {f"head{i}_": [nodes, *head, nodes] for i in range(fields)})


def memory_needed(lesson: Lesson, stacks: dict[str, list[int]]) -> int:
    """Bytes for the weights, their gradients, Adam's two moments and the best copy, and for activations."""
    parameters = sum((a + 1) * b for sizes in stacks.values() for a, b in pairwise(sizes))
    activations = 2 * len(lesson.nodes) * sum(stacks["trunk_"]) + 6 * lesson.train.values.size
    return 4 * (6 * parameters + activations)


def fit(
    lesson: Lesson,
    device: str,
    progress: Progress,
    *,
    branch: Sequence[int],
    trunk: Sequence[int],
    head: Sequence[int] | None,
    dropout: float,
    **budget: Any,
) -> Fit:
    weights, stacks = lesson.scaling(device), architecture(lesson, branch, trunk, head)
    nodes = (lesson.nodes - lesson.nodes.min(axis=0)) / spread_or_one(np.ptp(lesson.nodes, axis=0))
    weights["nodes"] = torch.tensor(nodes, dtype=torch.float32, device=device)
    for index, (prefix, sizes) in enumerate(stacks.items()):
        weights |= new_layers(sizes, lesson.seed + index, device, prefix)
    _start(weights, stacks, lesson.seed)
    low, span = (weights[name].cpu().numpy() for name in ("output_low", "output_span"))
    train, validation = (Samples(x, (y - low) / span) for x, y in (lesson.train, lesson.validation))
    # Adam moves each weight alike, so a sum over N nodes of like sign would move N times too far.
    share = min(head[0] / len(nodes), 1.0) if head else 1.0
    schedule = Budget(**budget, slower={f"{prefix}matrix_0": share for prefix in stacks if "head" in prefix})
    generator = torch.Generator(device).manual_seed(lesson.seed)

    def dropping(signal: Tensor) -> Tensor:
        kept = torch.rand(signal.shape, generator=generator, device=device).ge_(dropout)
        return signal.relu_() * kept.div_(1 - dropout)

    noisy = partial(_scaled, activation=dropping) if dropout else None
    done = fit_adam(_scaled, weights, (train, validation), schedule, lesson.seed, progress, 1.0, None, noisy)
    shape = "; ".join(f"{name.rstrip('0_')} {sizes}" for name, sizes in list(stacks.items())[:3])
    dropped = f" Dropout {dropout:g}." if dropout else ""
    return replace(done, account=f"Layers: {shape}.{dropped} {done.account}")


def _start(weights: Weights, stacks: dict[str, list[int]], seed: int) -> None:
    """A product of two small random outputs has almost no gradient, so it starts as 1 × ½ everywhere."""
    spread_first_layer(weights, seed, [1.0] * stacks["branch_"][0], "branch_")
    spread_first_layer(weights, seed + 1, [STEEPNESS] * 3, "trunk_")
    branch, trunk = (len(stacks[prefix]) - 2 for prefix in ("branch_", "trunk_"))
    with torch.no_grad():
        weights[f"branch_bias_{branch}"].fill_(1.0)
        weights[f"trunk_bias_{trunk}"].fill_(0.5)
        weights[f"trunk_matrix_{trunk}"].zero_()
