"""The outcome of a training."""

from dataclasses import dataclass

from harness.core.types import Array


@dataclass(frozen=True)
class Fit:
    # Scaling included, so that these alone give predictions in SI units.
    weights: dict[str, Array]
    # One row for each epoch or round: training and validation mean squared error, in the output's unit².
    losses: Array
    # The training budget and how much of it was used, in words.
    account: str
    # How many numbers were fitted, where that is a fair measure of its size.
    parameters: int | None = None
    # Where it was fitted, if not on the device that was asked for.
    device: str | None = None
