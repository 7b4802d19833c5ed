"""Mini-batch Adam with early stopping on the validation split."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss
from torch.optim.adam import adam

from harness.core.types import Progress, Samples
from harness.training.fit import Fit
from harness.training.network import Forward, Weights, to_arrays

USUAL: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
    "fused": True,
}


@dataclass(frozen=True)
class Budget:
    epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0
    # The share of the learning rate that these weights get, by name.
    slower: Mapping[str, float] = field(default_factory=dict)


class _Moments:
    """Adam's state. torch's own class takes a second to import its compiler, and slows a small step."""

    def __init__(self, weights: list[Tensor], weight_decay: float) -> None:
        self.weights, self.weight_decay = weights, weight_decay
        self.first, self.second = ([torch.zeros_like(each) for each in weights] for _ in range(2))
        self.steps = [torch.zeros((), device=each.device) for each in weights]

    def step(self, rate: float) -> None:
        gradients = [cast("Tensor", each.grad) for each in self.weights]
        settings = {"lr": rate, "weight_decay": self.weight_decay, **USUAL}
        adam(self.weights, gradients, self.first, self.second, [], self.steps, **settings)
        for each in self.weights:
            each.grad = None


def fit_adam(
    forward: Forward,
    weights: Weights,
    splits: tuple[Samples, Samples],
    budget: Budget,
    seed: int,
    progress: Progress,
    span: float,
    physics_loss: Callable[[int, int], Tensor] | None = None,
    while_training: Forward | None = None,
) -> Fit:
    """Minimise the mean squared error over `span`², plus `physics_loss(batch, batches)` if given.

    The weights of the epoch with the lowest validation error are kept. `while_training` takes the place of
    `forward` in the steps, as for dropout.
    """
    device = next(iter(weights.values())).device
    train, validation = ([torch.tensor(part, device=device) for part in split] for split in splits)
    trainable = {name: tensor for name, tensor in weights.items() if tensor.requires_grad}
    by_share: dict[float, list[Tensor]] = {}
    for name, tensor in trainable.items():
        by_share.setdefault(budget.slower.get(name, 1.0), []).append(tensor)
    groups = {share: _Moments(group, budget.weight_decay) for share, group in by_share.items()}
    generator = torch.Generator().manual_seed(seed)

    # In one pass, since a DeepONet's trunk costs the same for any number of runs.
    all_inputs, counts = torch.cat([train[0], validation[0]]), [len(train[0])]
    losses: list[tuple[float, float]] = []
    # It stays on the device, since the published network has 1.6 GB of weights.
    best, best_epoch = {name: tensor.detach().clone() for name, tensor in weights.items()}, 0
    for epoch in range(budget.epochs):
        rate = budget.learning_rate * (1 + math.cos(math.pi * epoch / budget.epochs)) / 2
        order = torch.randperm(len(train[0]), generator=generator).to(device)
        batches = order.tensor_split(-(-len(order) // budget.batch_size))
        for index, batch in enumerate(batches):
            loss = mse_loss((while_training or forward)(weights, train[0][batch]), train[1][batch]) / span**2
            if physics_loss:
                loss = loss + physics_loss(index, len(batches))
            torch.autograd.backward(loss)
            for share, moments in groups.items():
                moments.step(share * rate)
        with torch.no_grad():
            fitted, checked = forward(weights, all_inputs).tensor_split(counts)
            losses.append((float(mse_loss(fitted, train[1])), float(mse_loss(checked, validation[1]))))
        if losses[-1][1] <= losses[best_epoch][1]:
            best_epoch = epoch
            for name, tensor in weights.items():
                best[name].copy_(tensor.detach())
        progress(epoch + 1, budget.epochs)
        if epoch - best_epoch >= budget.patience:
            break
    parameters = sum(tensor.numel() for tensor in trainable.values())
    account = (
        f"{parameters:,} parameters. "
        f"Adam from a learning rate of {budget.learning_rate:g} with cosine decay, batches of up to "
        f"{budget.batch_size}. Budget: {budget.epochs} epochs, stopping after {budget.patience} without a "
        f"better validation error. It ran {len(losses)} and kept epoch {best_epoch + 1}."
    )
    return Fit(to_arrays(best), np.array(losses), account, parameters)
