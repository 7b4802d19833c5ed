"""Least-squares polynomial in the standardised t, r, T_inner and T_outer."""

from itertools import combinations_with_replacement

import numpy as np
import torch
from torch import Tensor

from harness.core.types import Progress
from harness.problems.wall.surrogates.lesson import Lesson
from harness.training.arrays import spread_or_one
from harness.training.fit import Fit
from harness.training.network import Weights, to_arrays


def forward(weights: Weights, inputs: Tensor) -> Tensor:
    return weights["coefficients"] @ _terms(weights, inputs)


def fit(lesson: Lesson, device: str, progress: Progress, *, degree: int) -> Fit:
    inputs = lesson.train.points
    # A term is a product of `degree` factors, each an input or the constant one.
    factors = list(combinations_with_replacement(range(inputs.shape[1] + 1), degree))
    weights = {
        "mean": torch.tensor(inputs.mean(axis=0), device=device),
        "deviation": torch.tensor(spread_or_one(inputs.std(axis=0)), device=device),
        "factors": torch.tensor(factors, device=device),
    }
    train, validation = (
        [torch.tensor(part, device=device) for part in split] for split in (lesson.train, lesson.validation)
    )
    # The pseudo-inverse, because a constant face temperature makes terms coincide.
    weights["coefficients"] = train[1] @ torch.linalg.pinv(_terms(weights, train[0]), rtol=1e-10)
    losses = [float((forward(weights, x) - y).square().mean()) for x, y in (train, validation)]
    account = f"One least-squares solve for the {len(factors)} terms of total degree up to {degree}."
    return Fit(to_arrays(weights), np.array([losses]), account, len(factors))


def _terms(weights: Weights, inputs: Tensor) -> Tensor:
    """One row for each term and one column for each point."""
    standard = ((inputs - weights["mean"]) / weights["deviation"]).T
    factors = torch.cat([torch.ones_like(standard[:1]), standard])
    first, *others = weights["factors"].T
    terms = factors.index_select(0, first)
    for factor in others:
        terms *= factors.index_select(0, factor)
    return terms
