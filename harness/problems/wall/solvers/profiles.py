"""Whole profiles at many times, from the modes at the kinks. It needs constant film coefficients.

Between kinks a mode's load b = B u is linear in time. Once its transient has died, the mode follows that:

    z = b / λ − ḃ / λ²

All such modes together add one straight line in time, so only the few slowest are summed at each time.
"""

from functools import partial

import numpy as np

from harness.core.types import Array
from harness.problems.wall.solvers.compiled import compiled
from harness.problems.wall.solvers.state_space import REORDERED, Response, step_weights

# The time constants after which a transient is 10⁻¹¹ of what it was.
DIED = 25.0


def profiles(response: Response, shapes: Array, times: Array) -> Array:
    """At rising times. At a step, the value before it, as FTCS stores it."""
    assert response.exact
    space, result = response.space, np.empty((len(times), len(shapes)))
    kinks, opening, closing = response.times[::2], response.rows[1:-1:2], response.rows[2::2]
    slopes = (closing[:, -2:] - opening[:, -2:]) / np.diff(kinks)[:, None]
    ends = np.searchsorted(times, kinks, side="right")
    ends[-1] = len(times)
    result[: ends[0]] = shapes @ response.rows[0]
    scratch = np.empty((6, len(space.rates))), np.empty((2, len(shapes)))
    _fill(space.rates, space.gains, shapes.T.copy(), kinks, opening, slopes, times, ends, result, *scratch)
    return result


@partial(compiled, fastmath=REORDERED)
def _fill(
    rates: Array,
    gains: Array,
    shapes: Array,
    kinks: Array,
    opening: Array,
    slopes: Array,
    times: Array,
    ends: Array,
    result: Array,
    by_mode: Array,
    by_node: Array,
) -> None:
    """`opening` has (z, u) just after each kink, and `slopes` the u̇ from there on. Rates must rise."""
    z, load, gain, decay, early, late = by_mode[0], by_mode[1], by_mode[2], by_mode[3], by_mode[4], by_mode[5]
    level, trend, count, nodes = by_node[0], by_node[1], len(rates), result.shape[1]
    for piece in range(len(slopes)):
        inner, outer = opening[piece, count], opening[piece, count + 1]
        for k in range(count):
            z[k], load[k] = opening[piece, k], gains[0, k] * inner + gains[1, k] * outer
            gain[k] = gains[0, k] * slopes[piece, 0] + gains[1, k] * slopes[piece, 1]
        for i in range(nodes):
            level[i] = shapes[count, i] * inner + shapes[count + 1, i] * outer
            trend[i] = shapes[count, i] * slopes[piece, 0] + shapes[count + 1, i] * slopes[piece, 1]
        alive, before, weighed = count, 0.0, -1.0
        for n in range(ends[piece], ends[piece + 1]):
            now = times[n] - kinks[piece]
            while alive > 0 and rates[alive - 1] * now > DIED:
                alive -= 1
                rise = gain[alive] / rates[alive]
                offset = (load[alive] - rise) / rates[alive]
                for i in range(nodes):
                    level[i] += offset * shapes[alive, i]
                    trend[i] += rise * shapes[alive, i]
            if abs(now - before - weighed) > 1e-11:
                weighed = now - before
                for k in range(alive):
                    decay[k], early[k], late[k] = step_weights(rates[k], weighed)
            for i in range(nodes):
                result[n, i] = level[i] + now * trend[i]
            for k in range(alive):
                then = early[k] * (load[k] + gain[k] * before)
                z[k] = state = decay[k] * z[k] + then + late[k] * (load[k] + gain[k] * now)
                for i in range(nodes):
                    result[n, i] += state * shapes[k, i]
            before = now
