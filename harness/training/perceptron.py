"""A fully connected network that holds its own min-max scaling."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from harness.core.types import Samples
from harness.training.arrays import spread_or_one
from harness.training.network import Weights


def new_perceptron(data: Samples, width: int, depth: int, seed: int, device: str) -> dict[str, Tensor]:
    """Xavier-initialised layers, and the scaling that takes the data to [0, 1]."""
    weights = {}
    for name, values in (("input", data.points), ("output", data.values[:, None])):
        weights[f"{name}_low"] = torch.tensor(values.min(axis=0), device=device)
        weights[f"{name}_span"] = torch.tensor(spread_or_one(np.ptp(values, axis=0)), device=device)
    return weights | new_layers([data.points.shape[1], *[width] * depth, 1], seed, device)


def new_layers(sizes: Sequence[int], seed: int, device: str, prefix: str = "") -> dict[str, Tensor]:
    # Drawn on the CPU, so that a seed gives the same start on any device.
    generator, weights = torch.Generator().manual_seed(seed), {}
    for index, shape in enumerate(pairwise(sizes)):
        matrix = torch.nn.init.xavier_uniform_(torch.empty(shape), generator=generator)
        weights[f"{prefix}matrix_{index}"] = matrix.to(device).requires_grad_()
        weights[f"{prefix}bias_{index}"] = torch.zeros(shape[1], device=device, requires_grad=True)
    return weights


def spread_first_layer(weights: Weights, seed: int, steepness: Sequence[float], prefix: str = "") -> None:
    """Lets each unit turn at a random place among inputs in [0, 1]. With zero biases all turn at a corner."""
    matrix, bias = weights[f"{prefix}matrix_0"], weights[f"{prefix}bias_0"]
    gain = torch.tensor(steepness, device=matrix.device)[:, None]
    places = torch.tensor(np.random.default_rng(seed).random(matrix.shape), device=matrix.device)
    with torch.no_grad():
        bias.copy_(-(matrix.mul_(gain) * places).sum(dim=0))


def layers(
    weights: Weights, signal: Tensor, activation: Callable[[Tensor], Tensor], prefix: str = ""
) -> Tensor:
    for index in range(sum(name.startswith(f"{prefix}matrix_") for name in weights)):
        signal = activation(signal) if index else signal
        signal = torch.addmm(weights[f"{prefix}bias_{index}"], signal, weights[f"{prefix}matrix_{index}"])
    return signal


def perceptron(weights: Weights, inputs: Tensor, activation: Callable[[Tensor], Tensor]) -> Tensor:
    """The layers are float32; the scaling is float64."""
    signal = layers(weights, ((inputs - weights["input_low"]) / weights["input_span"]).float(), activation)
    return signal[:, 0].double() * weights["output_span"] + weights["output_low"]
