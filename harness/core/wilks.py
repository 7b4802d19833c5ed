"""Wilks' distribution-free tolerance limits. They hold for independent random draws and nothing else."""

from itertools import count

import numpy as np

from harness.core.types import Array

COVERAGE = CONFIDENCE = 0.95


def chances_of_at_most(draws: int, share: float) -> Array:
    """The binomial distribution: that 0, 1, … at most of the draws fall within that share."""
    k = np.arange(draws + 1)
    log_ways = np.append(0, np.cumsum(np.log(k[:0:-1] / k[1:])))
    return np.cumsum(np.exp(log_ways + k * np.log(share) + (draws - k) * np.log1p(-share)))


def confidence(draws: int, order: int) -> float:
    """The chance that the `order`-th largest of so many draws is above the 95th percentile."""
    return float(1 - chances_of_at_most(draws, 1 - COVERAGE)[order - 1])


def draws_needed(order: int) -> int:
    return next(draws for draws in count(order) if confidence(draws, order) >= CONFIDENCE)


def limiting_draw(values: Array, order: int) -> int:
    """The index of the value that is the one-sided 95/95 limit."""
    assert len(values) >= draws_needed(order)
    return int(np.argsort(values, kind="stable")[-order])
