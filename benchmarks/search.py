"""The envelope search against random sampling, and against Hypothesis around SciPy's BDF.

    python benchmarks/search.py [--seeds 15]

Each fault adds a bump to an exact model where three or four features of the transient are near a centre. The
centres are those of random transients, so no fault was chosen for the search. It is found once the error is
above 0.5 K. Random sampling needs a geometric number of calls, whose median follows from the share of random
transients that show the fault.
"""

import argparse
import math
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from bdf import bdf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from harness.cache import Cache
from harness.checks.evolve import evolve
from harness.checks.trial import Trial
from harness.core.types import Property
from harness.jobs import Workspace
from harness.problems.wall.checks.envelope import WorstOptions, worst_error
from harness.problems.wall.envelope.features import features, ranges
from harness.problems.wall.solvers.grid import Grid
from harness.registry import PROBLEMS, load_case

CASE = Path(__file__).parent.parent / "cases/envelope.yaml"
HEIGHT, LIMIT, BUDGET, RANDOM_DRAWS = 5.0, 0.5, 10_000, 400_000
# The bump's width as a share of each feature's range, and how many features it depends on.
SHAPES = ((0.02, 3), (0.04, 4))
# What hides the bump's flanks: the rounding of 600 K, or a sound model's own error.
NOISES = {"float64": 1e-13, "float32": 3e-5, "0.01 K": 0.01}


class Found(Exception):
    pass


def calls_to_find(reference, bump, noise: float, seed: int) -> float:
    """The exact model's error is the bump itself, so nothing need be solved."""
    names, rng, calls = [axis.name for axis in reference.axes], np.random.default_rng(seed), 0

    def violation(points):
        nonlocal calls
        scenarios = (
            reference.envelope.scenario(dict(zip(names, row, strict=True))) for row in points.tolist()
        )
        errors = bump(np.array([features(each) for each in scenarios]))
        if (errors > LIMIT).any():
            raise Found(calls + int((errors > LIMIT).argmax()) + 1)
        calls += len(points)
        return errors + noise * rng.random(len(points))

    try:
        evolve(Property(reference.axes, violation, BUDGET, costly=True), seed)
    except Found as found:
        return found.args[0]
    return math.inf


def narrow_faults(reference, seeds: range) -> None:
    drawn = np.array(
        [features(reference.envelope.scenario(p)) for p in reference.draw("random", RANDOM_DRAWS)]
    )
    spans = np.diff(ranges(reference.envelope))[:, 0]
    print("| Width | Features | Beside | Search, calls | Random, calls | Times sooner | Missed in 10,000 |")
    print("|---" * 7 + "|")
    for width, count in SHAPES:
        faults = []
        for seed in seeds:
            rng = np.random.default_rng([seed, count])
            # Narrow means that fewer than one random transient in 2,000 shows it.
            while len(faults) <= seed - seeds.start:
                centre, used = drawn[rng.integers(len(drawn))], rng.choice(len(spans), count, replace=False)

                def bump(x, centre=centre, used=used, width=width):
                    return HEIGHT * np.exp(-((((x - centre) / (width * spans))[:, used]) ** 2).sum(axis=1))

                if (share := np.mean(bump(drawn) > LIMIT)) < 1 / 2000:
                    faults.append((seed, bump, math.log(2) / share))
        for name, noise in NOISES.items():
            ours = [calls_to_find(reference, bump, noise, seed) for seed, bump, _ in faults]
            sooner = statistics.median(
                chance / calls for (*_, chance), calls in zip(faults, ours, strict=True)
            )
            print(
                f"| {width:.0%} | {count} | {name} | {statistics.median(ours):,.0f} | "
                f"{statistics.median(chance for *_, chance in faults):,.0f} | {sooner:.1f} | "
                f"{ours.count(math.inf)} of {len(ours)} |",
                flush=True,
            )


def throughput(bench, surrogate) -> None:
    reference = bench.reference
    bench.prepare([surrogate])
    grid, names = Grid(reference.wall, 100), [axis.name for axis in reference.axes]
    with bench.entrant(surrogate) as entrant:
        claim = worst_error.measure(Trial(entrant.model, reference, 0), WorstOptions(tries=2000))
        evolve(replace(claim, design_size=64), 1)
        started = time.perf_counter()
        evolve(claim, 0)
        ours, tried = 2000 / (time.perf_counter() - started), []

        @settings(
            max_examples=100,
            deadline=None,
            database=None,
            derandomize=True,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.tuples(*(st.floats(axis.low, axis.high) for axis in reference.axes)))
        def plain(coordinates):
            point = dict(zip(names, coordinates, strict=True))
            scenario = reference.envelope.scenario(point)
            times, radii = np.unique(reference.times(point, scenario)), grid.radii[::14]
            points = np.column_stack([times.repeat(len(radii)), np.tile(radii, len(times))])
            model = entrant.model.predict([scenario], points)["temperature"][0]
            tried.append(np.abs(model - bdf(grid, scenario, times)[:, ::14].ravel()).max())

        started = time.perf_counter()
        plain()
        theirs = len(tried) / (time.perf_counter() - started)
    print(f"\nScenarios a second with {surrogate.name}: {ours:.0f}; Hypothesis around BDF: {theirs:.1f}")
    # From a steady start BDF's steps grow so long that it can pass over an excursion, which only speeds it.
    followed = np.mean(np.less(tried, 0.5))
    print(f"That is {ours / theirs:.0f} times as many. BDF was within 0.5 K on {followed:.0%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=15)
    source = load_case(CASE)
    with tempfile.TemporaryDirectory() as cache, threadpool_limits(1):
        problem = PROBLEMS[source.case.problem].open(source, Workspace(Cache(Path(cache)), "cpu"))
        bench = problem.bench("envelope")
        narrow_faults(bench.reference, range(parser.parse_args().seeds))
        throughput(bench, source.case.surrogates[0])


if __name__ == "__main__":
    main()
