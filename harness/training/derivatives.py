"""A tanh network and a differential operator on it, carried forward through the layers together.

For L = Σ a_i ∂_i − D² with D = Σ b_i ∂_i, a layer needs only u, Du and Lu of the layer before:

    D tanh(z) = s Dz,   L tanh(z) = s (Lz + 2 tanh(z) (Dz)²),   s = 1 − tanh²(z)

That is one pass over three rows a point, where nested automatic differentiation takes three passes.
"""

from typing import Any

import torch
from torch import Tensor

from harness.training.network import Weights


def tanh_(x: Tensor) -> Tensor:
    """The same function as torch.tanh_, in half the time on a CPU."""
    return torch.rsub(x.mul_(2).sigmoid_(), -1, alpha=-2)  # 2 σ(2x) − 1


def carried(weights: Weights, signal: Tensor) -> Tensor:
    """From the inputs' (u, Du, Lu), each with a row for each point, to the outputs'."""
    layers = range(sum(name.startswith("matrix_") for name in weights))
    in_order = (weights[f"{kind}_{index}"] for index in layers for kind in ("matrix", "bias"))
    outputs: Tensor = _Carried.apply(signal, *in_order)  # type: ignore[no-untyped-call]
    return outputs


class _Carried(torch.autograd.Function):
    """The gradient is written out, which halves the passes over memory and the calls into torch."""

    @staticmethod
    def forward(context: Any, signal: Tensor, *weights: Tensor) -> Tensor:
        context.matrices, context.inputs, context.activations = weights[::2], [signal], []
        for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            signal, kept = _activate(signal @ matrix, bias)
            context.inputs.append(signal)
            context.activations.append(kept)
        outputs = signal @ weights[-2]
        outputs[0].add_(weights[-1])
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        by_weight: list[Tensor] = []
        for index in reversed(range(len(context.matrices))):
            by_matrix = context.inputs[index].flatten(0, 1).T @ gradient.flatten(0, 1)
            by_weight[:0] = by_matrix, gradient[0].sum(dim=0)
            if index:
                gradient = _before_activation(
                    gradient @ context.matrices[index].T, *context.activations[index - 1]
                )
        return None, *by_weight


def _activate(z: Tensor, bias: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
    """Adds the bias and applies tanh, in place. With it comes what the gradient needs."""
    (y, dy, ly), one = z.unbind(), z.new_ones(())
    torch.add(2 * bias, y, alpha=2, out=y).sigmoid_()
    torch.add(-one, y, alpha=2, out=y)
    slope = torch.addcmul(one, y, y, value=-1)
    bend = dy.clone()
    bend.mul_(dy.mul_(slope))
    ly.mul_(slope).addcmul_(y, bend, value=2)
    return z, (y, dy, ly, slope, bend)


def _before_activation(
    gradient: Tensor, y: Tensor, dy: Tensor, ly: Tensor, slope: Tensor, bend: Tensor
) -> Tensor:
    result = gradient * slope
    (_, by_dy, by_ly), (value, along, operated) = gradient.unbind(), result.unbind()
    scratch = y * dy
    along.addcmul_(scratch, by_ly, value=4)
    torch.mul(by_dy, dy, out=scratch).addcmul_(by_ly, ly)
    value.addcmul_(y, scratch, value=-2).addcmul_(operated, bend, value=2)
    return result
