"""How long a model takes."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from harness.case.requirement import Options, Scale
from harness.checks.check import check
from harness.checks.trial import Trial, elapsed
from harness.core.errors import NotEvaluated
from harness.core.types import Array, Clock, Measurement, Reference
from harness.core.wilks import chances_of_at_most

# 368 calls are the fewest that bound the 99th percentile from above with 97.5 % confidence.
WARM_UP_CALLS, TIMED_CALLS = 10, 400
# Seconds after which no further call is started.
CALL_BUDGET, FIELD_BUDGET = 60.0, 0.2
# The yardstick is timed after each round of calls, so that both meet the same machine.
ROUNDS, YARDSTICKS_A_ROUND = 20, 5
# Other programs only ever add time, so a low quantile is the steady one.
QUIET_QUANTILE = 0.1
YARDSTICK_MATRIX = np.linspace(-0.1, 0.1, 32 * 32).reshape(32, 32)


class LatencyOptions(Options):
    timed = True

    metric: Literal["median", "p99", "speedup"] = "median"

    @property
    def scale(self) -> Scale:
        if self.metric == "speedup":
            return Scale("speed-up over the reference", "1", "at_least")
        return Scale(f"{self.metric} time of a call", "s")


@check(LatencyOptions, "speed-up = time of one reference solve / model's time for the same output points")
def latency(trial: Trial[Any], options: LatencyOptions) -> Measurement:
    """After 10 warm-up calls, one typical query is timed 400 times, or for a minute if that comes first.
    Median and 99th percentile come with 95 % intervals from order statistics. An outside model is timed
    inside its own process. Where the reference is quick to solve, the
    speed-up compares the whole output of one solve on the reference's coarsest
    grid, and is reported also when it is below one. For comparison with a baseline, an undisturbed call is
    also given as a multiple of a fixed calculation, the yardstick, which is timed between the calls.
    """
    timing = trial.once("latency", lambda: _timing(trial))
    key = options.metric if options.metric == "speedup" else f"{options.metric}_s"
    if key == "speedup" and key not in timing:
        raise NotEvaluated("This reference cannot be solved here to be timed. Limit the median or p99.")
    if key not in timing:
        raise NotEvaluated(
            f"Only {timing['calls']:.0f} calls fit in {CALL_BUDGET:.0f} s, too few for the {options.metric}."
        )
    low, high = timing.get(f"{options.metric}_low_s"), timing.get(f"{options.metric}_high_s")
    uncertainty = None if low is None or high is None else max(high - timing[key], timing[key] - low)
    return Measurement(timing[key], uncertainty=uncertainty, details=timing)


def _timing(trial: Trial[Reference]) -> dict[str, float]:
    query, scenario = trial.reference.query, trial.reference.scenarios[:1]
    call = partial(trial.fields, scenario, query)
    warm_up = _spans(call, trial.clock, WARM_UP_CALLS, CALL_BUDGET / 10)
    spans, yardsticks = np.empty((0, 3)), []
    for _ in range(ROUNDS):
        left = CALL_BUDGET - spans[:, 0].sum()
        spans = np.vstack([spans, _spans(call, trial.clock, TIMED_CALLS // ROUNDS, left)])
        yardsticks.append(_spans(_yardstick, elapsed, YARDSTICKS_A_ROUND, np.inf))
    calls = np.sort(spans[:, 0])
    timing = {"points_a_call": len(query), "warm_up_s": warm_up[0, 0], "calls": len(calls)}
    timing["undisturbed_s"] = _undisturbed(spans)
    timing["yardsticks"] = timing["undisturbed_s"] / _undisturbed(np.vstack(yardsticks))
    for name, share in (("median", 0.5), ("p99", 0.99)):
        if interval := quantile_interval(calls, share):
            timing[f"{name}_s"] = np.quantile(calls, share)
            timing[f"{name}_low_s"], timing[f"{name}_high_s"] = interval
    if timeable := trial.reference.solve:
        solve, whole = timeable
        model = np.median(_spans(partial(trial.fields, scenario, whole), trial.clock, 5, FIELD_BUDGET)[:, 0])
        solve()  # The first solve may include compiling.
        solver = np.median(_spans(solve, elapsed, 5, FIELD_BUDGET)[:, 0])
        timing |= {"whole_field_s": model, "reference_solve_s": solver, "speedup": solver / max(model, 1e-9)}
    return {name: float(value) for name, value in timing.items()}


def quantile_interval(ordered: Array, share: float) -> tuple[float, float] | None:
    """A distribution-free 95 % interval, or None if the sample is too small for one."""
    low, high = np.searchsorted(chances_of_at_most(len(ordered), share), [0.025, 0.975])
    return (ordered[low - 1], ordered[high]) if low >= 1 and high < len(ordered) else None


def _spans(call: Callable[[], object], clock: Clock, most: int, budget: float) -> Array:
    """One row of the clock's advance for each call."""
    spans: list[Array] = []
    while len(spans) < most and budget > 0:
        started = clock()
        call()
        spans.append(clock() - started)
        budget -= spans[-1][0]
    return np.reshape(spans, (-1, 3))


def _undisturbed(spans: Array) -> float:
    """A call that never waited took only its time on a core; the rest went to other programs."""
    seconds, computed, waits = spans.T
    return float(np.quantile(np.where(waits > 0, seconds, np.minimum(seconds, computed)), QUIET_QUANTILE))


def _yardstick() -> None:
    """What a small network does: interpreter, matrix products and an activation. Never change it."""
    layer = YARDSTICK_MATRIX
    for _ in range(20):
        layer = np.tanh(layer @ YARDSTICK_MATRIX + 0.1)
