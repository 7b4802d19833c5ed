"""Trains the POD-DeepONet: the modes by a randomised SVD, and the branch's last layer by least squares.

Adam would stall there. The units' steepness and the ridge are chosen on the validation runs.
"""

import numpy as np
import torch
from torch import Tensor

from harness.core.types import Progress
from harness.problems.hot_leg.surrogates.lesson import Lesson
from harness.problems.hot_leg.surrogates.pod_deeponet import hidden_units
from harness.training.device import one_thread
from harness.training.fit import Fit
from harness.training.network import to_arrays

STEEPNESS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)
# As shares of the largest singular value.
RIDGES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)
# Rounds end after this many without a better validation error.
PATIENCE = 3
# Steeper units and smaller ridges fit noise and extrapolate worse, so they must gain this factor.
WORTHWHILE = 10


@one_thread()
def fit(lesson: Lesson, device: str, progress: Progress, *, rank: int, width: int) -> Fit:
    weights, generator = lesson.scaling(device), torch.Generator().manual_seed(lesson.seed)
    splits = (lesson.train, lesson.validation)
    rank = min(rank, len(lesson.train.points) - 1, len(lesson.nodes))
    means, modes, targets, unexplained = [], [], [], torch.zeros(2, dtype=torch.float64, device=device)
    for field, span in enumerate(weights["output_span"][:, 0]):
        values = [
            torch.tensor(split.values[:, field], dtype=torch.float64, device=device) for split in splits
        ]
        means.append(values[0].mean(dim=0, keepdim=True))
        values = [each.sub_(means[-1]).div_(span) for each in values]
        basis = _leading_modes(values[0], rank, generator)
        modes.append(basis * span)
        targets.append([(basis @ each.T).T for each in values])
        unexplained += torch.stack(
            [v.ravel() @ v.ravel() - c.norm() ** 2 for v, c in zip(values, targets[-1], strict=True)]
        )
    coefficients = [torch.cat(parts, dim=1) for parts in zip(*targets, strict=True)]
    inputs = [torch.tensor(split.points, device=device) for split in splits]
    directions = torch.randn(inputs[0].shape[1] + 1, width, generator=generator, dtype=torch.float64).to(
        device
    )

    ridges = torch.tensor(RIDGES, dtype=torch.float64, device=device)[:, None]
    sizes = [split.values.size for split in splits]
    losses, best = [], (np.inf, weights, 0)
    for done, steepness in enumerate(STEEPNESS):
        trial = weights | {"matrix": steepness * directions[1:], "bias": steepness * directions[0]}
        hidden = [hidden_units(trial, each) for each in inputs]
        left, singular, right = torch.linalg.svd(hidden[0], full_matrices=False)
        # One for each ridge.
        filters = singular / (singular**2 + (ridges * singular[0]) ** 2)
        lasts = right.T * filters[:, None] @ (left.T @ coefficients[0])
        misfits = [
            (h @ lasts - c).square().sum(dim=(1, 2)) for h, c in zip(hidden, coefficients, strict=True)
        ]
        by_ridge = ((torch.stack(misfits, dim=1) + unexplained.clamp(min=0)).cpu().numpy() / sizes).tolist()
        lowest = min(errors[1] for errors in by_ridge)
        chosen = next(index for index, errors in enumerate(by_ridge) if errors[1] <= WORTHWHILE * lowest)
        errors, last = by_ridge[chosen], lasts[chosen]
        losses.append(errors)
        if WORTHWHILE * errors[1] < best[0]:
            best = (errors[1], trial | {"last": last}, done)
        progress(done + 1, len(STEEPNESS))
        if done - best[2] >= PATIENCE:
            break
    final = best[1] | {"mean": torch.stack(means).float(), "modes": torch.stack(modes).float()}
    account = (
        f"{rank} POD modes a field and {width} tanh units, with the last layer by least squares. Budget: "
        f"{len(STEEPNESS)} rounds of steeper units, stopping after {PATIENCE} that do not cut the "
        f"validation error {WORTHWHILE}-fold. It ran {len(losses)} and kept round {best[2] + 1}."
    )
    return Fit(to_arrays(final), np.array(losses), account)


def _leading_modes(snapshots: Tensor, rank: int, generator: torch.Generator) -> Tensor:
    """Randomised SVD, whose cost grows only linearly with the number of runs.

    It mixes runs, which are few, and so factorises a matrix as long as the nodes only once.
    """
    reduced, kept = snapshots, rank + 16
    if len(snapshots) > kept:
        sketch = torch.randn(kept, len(snapshots), generator=generator, dtype=torch.float64)
        reduced = sketch.to(snapshots.device) @ snapshots
        for _ in range(2):
            reduced = torch.linalg.qr(snapshots @ reduced.T).Q.T @ snapshots
    leading = torch.linalg.eigh(reduced @ reduced.T).eigenvectors.flip(1)[:, :rank]
    modes: Tensor = torch.linalg.qr((leading.T @ reduced).T).Q.T
    return modes
