"""One Adam step of the published PINN and DeepONet, by us and by DeepXDE, on the same network and points.

    python benchmarks/steps.py

Our side is the shipped training, with one batch an epoch. The peer takes a step after each of ours. Times are
CPU seconds on one thread, and medians without the first turn.
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from measure import CASES
from operators import shipped_lesson, shipped_reference
from peer_training import dde
from threadpoolctl import threadpool_limits
from timing import header, interleaved, row
from wall_case import lesson_and_test

from harness.core.types import Samples
from harness.problems.hot_leg.kinds import DeepOnet
from harness.problems.hot_leg.surrogates import deeponet
from harness.problems.wall.kinds import Pinn
from harness.problems.wall.surrogates import pinn
from harness.training import adam
from harness.training.perceptron import new_perceptron


def compare(name: str, fit: Callable[..., object], peer: dde.Model, turns: int) -> None:
    """Our step runs from the start of an epoch to the end of the optimiser's work."""
    peer.compile("adam", lr=1e-3, verbose=0)
    step = {"": lambda: peer.train_step(*peer.data.train_next_batch()[:2], None)}
    starts, ends, pairs = [time.process_time()], [], []

    def between_epochs(done: int, total: int) -> None:
        pairs.append((ends[-1] - starts[-1], interleaved(step, 1)[""]))
        starts.append(time.process_time())

    def noting_the_end(moments: object, rate: float, ours: Callable = adam._Moments.step) -> None:
        ours(moments, rate)
        ends.append(time.process_time())

    with patch.object(adam._Moments, "step", noting_the_end):
        fit("cpu", between_epochs, epochs=turns + 1, patience=turns + 1)
    ours, theirs = map(statistics.median, zip(*pairs[1:], strict=True))
    row(name, f"{1000 * theirs:.3g}", f"{1000 * ours:.3g}", f"{theirs / ours:.2f}")


def peer_pinn(lesson, width: int, depth: int, size: int) -> dde.Model:
    """Both faces are held. DeepXDE's conditions at given points serve for them, the start and the data."""
    wall, scenario, train = lesson.wall, lesson.scenario, lesson.train
    physics = pinn.PhysicsLoss(lesson, size, new_perceptron(train, width, depth, 0, "cpu"), 1.0)
    inside, *edges = (physics.points[physics.group == group] for group in range(4))
    low, span = np.array([0, wall.inner_radius]), np.array([scenario.duration, wall.thickness])
    values = [face.temperature(each[:, 0]) for face, each in zip(scenario.faces, edges, strict=False)]
    conditions = [
        dde.icbc.PointSetBC(
            (points - low) / span, (known[:, None] - train.values.min()) / np.ptp(train.values)
        )
        for points, known in [train, *zip(edges, [*values, lesson.start(edges[2][:, 1])], strict=True)]
    ]

    def residual(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        rate, slope = (dde.grad.jacobian(y, x, j=j) for j in range(2))
        return rate - fourier * (dde.grad.hessian(y, x, i=1, j=1) + curving * slope)

    square = dde.geometry.Rectangle([0, 0], [1, 1])
    problem = dde.data.PDE(square, residual, conditions, anchors=(inside - low) / span)
    radius = low[1] + span[1] * problem.train_x[:, 1:]
    alpha = np.array([layer.diffusivity for layer in wall.layers])[wall.layer_at(radius)]
    fourier, curving = (
        torch.tensor(each).float() for each in (alpha * span[0] / span[1] ** 2, span[1] / radius)
    )
    return dde.Model(problem, dde.nn.FNN([2, *[width] * depth, 1], "tanh", "Glorot uniform"))


class Published(dde.nn.NN):
    """DeepXDE's own DeepONet has another shape, so this is the published one, from DeepXDE's layers."""

    def __init__(self, stacks: Sequence[list[int]]) -> None:
        super().__init__()
        self.branch, self.trunk = (dde.nn.FNN(sizes, "relu", "Glorot uniform") for sizes in stacks[:2])
        self.heads = torch.nn.ModuleList(dde.nn.FNN(sizes, None, "Glorot uniform") for sizes in stacks[2:])

    def forward(self, inputs: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        branch, trunk = self.branch(inputs[0]), self.trunk(inputs[1])
        return torch.stack([head(branch * f) for head, f in zip(self.heads, trunk.T, strict=True)], dim=2)


def peer_deeponet(lesson, settings: dict) -> dde.Model:
    stacks = deeponet.architecture(lesson, *(settings[key] for key in ("branch", "trunk", "head")))
    inputs = tuple(np.float32(each / np.abs(each).max()) for each in (lesson.train.points, lesson.nodes))
    values = lesson.train.values.swapaxes(1, 2)
    samples = inputs, np.ascontiguousarray(values / np.abs(values).max(axis=(0, 1)))
    return dde.Model(dde.data.TripleCartesianProd(*samples, *samples), Published(list(stacks.values())))


def fitting(module, lesson, settings: dict, rows: int) -> tuple[object, Callable[..., object]]:
    """The lesson with this many training rows, and its training on them as one batch."""
    train, validation = (Samples(x[:rows], y[:rows]) for x, y in (lesson.train, lesson.validation))
    lesson = replace(lesson, train=train, validation=validation)
    return lesson, partial(module.fit, lesson, **settings | {"batch_size": rows})


def main(cache: Path) -> None:
    header("One step of", "DeepXDE, ms", "Ours, ms", "Ratio")
    wall = lesson_and_test(CASES / "sbo.yaml", cache)[0]
    for width, depth, size, turns in ((32, 3, 250, 100), (64, 4, 5000, 15)):
        kind = Pinn(name="pinn", kind="pinn", width=width, depth=depth, collocation_points=size)
        lesson, fit = fitting(pinn, wall, kind.settings, size)
        name = f"PINN, {depth} × {width}, {size:,} data and {size:,} collocation points"
        compare(name, fit, peer_pinn(lesson, width, depth, size), turns)
    hot_leg = shipped_lesson(shipped_reference())
    for preset, turns in (("cpu", 25), ("paper", 5)):
        kind = DeepOnet(name="heads", kind="deeponet-linear-heads", preset=preset, head_rank=16)
        lesson, fit = fitting(deeponet, hot_leg, kind.settings, kind.batch_size)
        name = f"DeepONet, `{preset}` preset, heads of rank {kind.head_rank}, {kind.batch_size} runs"
        compare(name, fit, peer_deeponet(lesson, kind.settings), turns)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        main(Path(scratch))
