"""Finds a property's largest violation: a seeded Sobol design, then a local optimiser."""

from itertools import count

import numpy as np

from harness.checks.evolve import evolve
from harness.core.errors import NotEvaluated
from harness.core.types import Array, Axis, Measurement, Property, from_unit
from harness.sampling import unit_design

STARTS, ROUNDS = 6, 10
LEAD_COPIES = 8


def search(claim: Property, seed: int) -> Measurement:
    points, values = (evolve if claim.costly else _climb)(claim, seed)
    worst = int(values.argmax())
    return Measurement(
        float(values[worst]), claim.named(points[worst]), claim.uncertainty, claim.uncertainty, claim.details
    )


def _climb(claim: Property, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    points = _design(claim, seed, rng)
    values = claim.violation(points)
    if np.isneginf(values).all():
        raise NotEvaluated("The check applies nowhere in this scenario outside its settling windows.")
    starts = np.argsort(values, kind="stable")[-STARTS:]
    points, values = points[starts], values[starts]
    rows = np.arange(len(starts))
    for _ in range(ROUNDS):
        tries = _nearby(claim.axes, points.repeat(claim.tries, axis=0), rng)
        candidates = np.hstack([points[:, None], tries.reshape(len(rows), claim.tries, -1)])
        scores = np.hstack([values[:, None], claim.violation(tries).reshape(len(rows), claim.tries)])
        points, values = candidates[rows, scores.argmax(axis=1)], scores.max(axis=1)
    return points, values


def _design(claim: Property, seed: int, rng: np.random.Generator) -> Array:
    """An even cover; half as many points again on marks; and the leads, with points around them."""
    streams = count()

    def cover(size: int) -> Array:
        return from_unit(claim.axes, unit_design("sobol", size, len(claim.axes), seed, next(streams)))

    marked = cover(claim.design_size // 2)
    for column, axis in zip(marked.T, claim.axes, strict=True):
        marks = np.clip([axis.low, axis.high, *axis.marks], axis.low, axis.high)
        column[:] = np.where(rng.random(len(column)) < 0.6, rng.choice(marks, len(column)), column)
    parts = [cover(claim.design_size), marked]
    if claim.leads:
        led = cover(LEAD_COPIES * len(next(iter(claim.leads.values()))))
        for column, axis in zip(led.T, claim.axes, strict=True):
            if axis.name in claim.leads:
                column[:] = np.clip(np.tile(claim.leads[axis.name], LEAD_COPIES), axis.low, axis.high)
        parts += [led, _nearby(claim.axes, led, rng)]
    return np.vstack(parts)


def _nearby(axes: tuple[Axis, ...], points: Array, rng: np.random.Generator) -> Array:
    """Steps of every size at once, since a fault's width is unknown and differs between axes."""
    steps = rng.standard_normal(points.shape) * 10 ** rng.uniform(-5, -0.7, points.shape)
    moved = [
        np.clip(x * (a.high / a.low) ** step if a.logarithmic else x + (a.high - a.low) * step, a.low, a.high)
        for a, x, step in zip(axes, points.T, steps.T, strict=True)
    ]
    return np.column_stack(moved)
