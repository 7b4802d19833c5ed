"""A tanh network from t and r, fitted with the composite loss L_data + L_pde + L_boundary + L_initial.

T is scaled to span [0, 1]. The PDE's residual, in K/s, is multiplied by the time constant of the wall,
L² / (π² α): that makes it the error in T which it would cause.

A smooth network of r cannot bend where two layers meet, and the published loss has no term there. With
`interface`, r is first stretched by each layer's 1 / k, so that any smooth network conserves heat there.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from harness.core.types import Array, Progress
from harness.problems.wall.surrogates.lesson import Lesson
from harness.sampling import unit_design
from harness.training.adam import Budget, fit_adam
from harness.training.derivatives import carried, tanh_
from harness.training.fit import Fit
from harness.training.network import Weights, to_arrays
from harness.training.perceptron import new_perceptron, perceptron, spread_first_layer

# Each face and the start get one point for this many collocation points.
EDGE_THINNING = 10


def forward(weights: Weights, inputs: Tensor) -> Tensor:
    return perceptron(weights, _stretched(weights, inputs), tanh_)


def _stretched(weights: Weights, points: Tensor) -> Tensor:
    if "stretch" not in weights:
        return points
    edges, stretch, radius = weights["edges"], weights["stretch"][:, None], points[:, 1:]
    bends = (radius - edges[1:]).relu() @ (torch.cat([stretch[1:], stretch[-1:]]) - stretch)
    return torch.cat([points[:, :1], edges[0] + (radius - edges[0]) * stretch[0] + bends], dim=1)


def fit(
    lesson: Lesson,
    device: str,
    progress: Progress,
    *,
    width: int,
    depth: int,
    collocation_points: int,
    physics_weight: float,
    steepness: float,
    interface: bool,
    **budget: Any,
) -> Fit:
    weights = new_perceptron(lesson.train, width, depth, lesson.seed, device)
    spread_first_layer(weights, lesson.seed, (steepness, 1.0))
    if interface:
        wall = lesson.wall
        middles = (wall.edges[1:] + wall.edges[:-1]) / 2
        stretch = 1 / wall.conductivity(wall.layer_at(middles), lesson.start(middles))
        weights["stretch"] = torch.tensor(
            stretch * wall.thickness / (stretch @ np.diff(wall.edges)), device=device
        )
        weights["edges"] = torch.tensor(wall.edges, device=device)
    physics = PhysicsLoss(lesson, collocation_points, weights, physics_weight)
    return fit_adam(
        forward,
        weights,
        (lesson.train, lesson.validation),
        Budget(**budget),
        lesson.seed,
        progress,
        float(weights["output_span"]),
        lambda batch, batches: physics(slice(batch % collocation_points, None, batches)),
    )


class PhysicsLoss:
    """Every term is the mean square of a residual a T + b T_t + c T_r − (d ∂_r)² T − e."""

    def __init__(self, lesson: Lesson, size: int, weights: Weights, pde_weight: float) -> None:
        self.wall, self.scenario, self.start = wall, scenario, _ = lesson.wall, lesson.scenario, lesson.start
        self.weights, self.scaling, self.device = weights, to_arrays(weights), weights["matrix_0"].device
        unit = unit_design("latin-hypercube", size, 2, lesson.seed)
        time, radius = unit[:, 0] * scenario.duration, wall.inner_radius + unit[:, 1] * wall.thickness
        edge = max(size // EDGE_THINNING, 1)
        faces = [(time[:edge], np.full(edge, wall.edges[side])) for side in (0, -1)]
        groups = [(time, radius), *faces, (np.zeros(edge), radius[:edge])]
        self.points = np.vstack([np.column_stack(group) for group in groups])
        counts = np.array([size, edge, edge, edge])
        self.group = np.repeat(np.arange(4), counts)
        # These turn one mean over all points into the weighted sum of each term's mean.
        self.shares = counts.sum() / counts * [pde_weight, 0.5, 0.5, 1]
        delays = np.diff(wall.edges) / np.sqrt([layer.diffusivity for layer in wall.layers])
        self.time_constant = (delays.sum() / np.pi) ** 2
        self.linear = self._terms(slice(None), *np.zeros((2, len(self.points))))

    def __call__(self, share: slice) -> Tensor:
        if self.wall.is_linear:
            signal, factors = (part[:, share] for part in self.linear)
        else:
            signal, factors = self._terms(share, *self._state(share))
        value, _, operated = carried(self.weights, signal)[..., 0]
        of_value, of_operated, constant = factors
        return (torch.addcmul(constant, of_value, value).addcmul(of_operated, operated)).square().mean()

    def _state(self, share: slice) -> tuple[Array, Array]:
        """T and ∂T/∂r, on which the properties depend."""
        points = self.points[share]
        zero = np.zeros(len(points))
        with torch.no_grad():
            value, gradient, _ = (
                carried(self.weights, self._signal(points, zero, zero, zero + 1)).cpu().numpy()
            )
        span = self.scaling["output_span"]
        return value[:, 0] * span + self.scaling["output_low"], gradient[:, 0] * span

    def _terms(self, share: slice, temperature: Array, gradient: Array) -> tuple[Tensor, Tensor]:
        """What to carry through the network, and the factors that make its outputs a weighted residual."""
        points, group, wall, tau = self.points[share], self.group[share], self.wall, self.time_constant
        (time, radius), layer = points.T, wall.layer_at(points[:, 1])
        k, capacity = wall.conductivity(layer, temperature), wall.heat_capacity(layer, temperature)
        zero, one = np.zeros_like(time), np.ones_like(time)
        drift = k / radius + wall.conductivity_slope(layer, temperature) * gradient
        terms = [np.array([zero, tau * one, -tau * drift / capacity, np.sqrt(tau * k / capacity), zero])]
        for face, outward in zip(self.scenario.faces, (-1, 1), strict=True):
            value, h, flux = (curve(time) for curve in face.histories)
            exchange = np.array([h, zero, outward * k, zero, h * value + flux]) / (h + k / wall.thickness)
            terms.append(np.array([one, zero, zero, zero, value]) if face.held else exchange)
        terms.append(np.array([one, zero, zero, zero, self.start(radius)]))
        a, b, c, d, e = np.choose(group, terms)
        constant = (a * self.scaling["output_low"] - e) / self.scaling["output_span"]
        factors = np.array([a, one, constant]) * np.sqrt(self.shares[group])
        return self._signal(points, b, c, d), self._tensor(factors)

    def _signal(self, points: Array, b: Array, c: Array, d: Array) -> Tensor:
        inputs = _stretched(self.weights, torch.tensor(points, device=self.device)).cpu().numpy()
        if "stretch" in self.scaling:
            c, d = np.array([c, d]) * self.scaling["stretch"][self.wall.layer_at(points[:, 1])]
        rows = [inputs - self.scaling["input_low"], np.column_stack([0 * d, d]), np.column_stack([b, c])]
        return self._tensor(np.array(rows) / self.scaling["input_span"])

    def _tensor(self, array: Array) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)
