"""The transits of a known ephemeris, each less its own baseline, and their sum."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import LEAST_NOISE, Floats, Ints, median
from .compiled import compiled

# The baseline is fitted from this many durations off mid-transit, out to this many.
_FLANK, _REACH = 0.6, 2.0
BINS = 64
# Depths are averaged within this many durations of mid-transit, where the shape matters least.
_CORE = 0.33
# Flanks this much noisier than the usual ones are more than chance.
_NOISY = 2.0


class Stack(NamedTuple):
    """The mean ``dimming`` in `BINS` bins of the distance from mid-transit, up to ``reach`` days.

    ``cycle``, ``depth`` and ``depth_weight`` describe each transit that has a baseline. Weights are
    inverse variances.
    """

    reach: float
    dimming: Floats
    weight: Floats
    cycle: Ints
    depth: Floats
    depth_weight: Floats


def stacked(
    time: Floats,
    dimming: Floats,
    period: float,
    epoch: float,
    duration: float,
    flat: bool = False,
) -> Stack | None:
    """None if no transit has data on both sides. A ``flat`` curve gets constant baselines."""
    reach = min(_REACH * duration, period / 2)
    first, last = np.rint((time[[0, -1]] - epoch) / period).astype(int)
    cycle = np.arange(first, last + 1)
    if len(cycle) > len(time):
        cycle = np.unique(np.rint((time - epoch) / period).astype(int))
    centre = epoch + cycle * period
    start, stop = np.searchsorted(time, (centre - reach, centre + reach))
    baselines, variance = np.zeros((len(cycle), 3)), np.zeros(len(cycle))
    _fit_flanks(time, dimming, centre, start, stop, duration, flat, baselines, variance)
    used = variance > 0
    if not used.any():
        return None
    weight = used / np.maximum(variance / _NOISY, max(median(variance[used]), LEAST_NOISE**2))
    sums, fits = np.zeros((2, BINS)), np.zeros((2, len(cycle)))
    _add_up(time, dimming, centre, start, stop, baselines, weight, duration, reach, sums, fits)
    seen = used & (fits[1] > 0)
    total, count = fits[:, seen]
    mean = sums[0] / np.maximum(sums[1], 1e-300)
    return Stack(reach, mean, sums[1], cycle[seen], total / count, count * weight[seen])


@compiled
def _fit_flanks(
    time: Floats,
    dimming: Floats,
    centre: Floats,
    start: Ints,
    stop: Ints,
    duration: float,
    flat: bool,
    baselines: Floats,
    variance: Floats,
) -> None:
    """A parabola for each transit, and the variance about it: 0 where there are too few points."""
    for event in range(len(centre)):
        # Sums of x to the power in the name, and of y times that.
        x0 = x1 = x2 = x3 = x4 = y0 = y1 = y2 = yy = before = 0.0
        level = dimming[min(start[event], len(time) - 1)]
        for i in range(start[event], stop[event]):
            x, y = (time[i] - centre[event]) / duration, dimming[i] - level
            if abs(x) > _FLANK:
                x0, x1, x2, x3, x4 = x0 + 1, x1 + x, x2 + x * x, x3 + x * x * x, x4 + x * x * x * x
                y0, y1, y2, yy = y0 + y, y1 + y * x, y2 + y * x * x, yy + y * y
                before += x < 0
        if x0 < 3 or not (flat or 0 < before < x0):
            continue
        # Orthogonal polynomials let a term be left out where the points cannot fix it.
        spread, skew = x2 - x1 * x1 / x0, x3 - x1 * x2 / x0
        slope = 0.0 if flat else (y1 - y0 * x1 / x0) / spread
        left_over = yy - y0 * y0 / x0 - slope * slope * spread
        bend, terms = 0.0, 1 if flat else 2
        if not flat and x0 > 4:
            room = x4 - x2 * x2 / x0 - skew * skew / spread
            if room > 0.01 * x0:
                bend, terms = (y2 - y0 * x2 / x0 - slope * skew) / room, 3
                slope -= bend * skew / spread
                left_over -= bend * bend * room
        baselines[event, 0] = level + (y0 - slope * x1 - bend * x2) / x0
        baselines[event, 1], baselines[event, 2] = slope, bend
        variance[event] = max(left_over / (x0 - terms), 1e-30)


@compiled
def _add_up(
    time: Floats,
    dimming: Floats,
    centre: Floats,
    start: Ints,
    stop: Ints,
    baselines: Floats,
    weight: Floats,
    duration: float,
    reach: float,
    sums: Floats,
    fits: Floats,
) -> None:
    """Fill in the stack's ``sums``, and in ``fits`` the sum and count of each transit's core."""
    for event in range(len(centre)):
        level, slope, bend = baselines[event, 0], baselines[event, 1], baselines[event, 2]
        for i in range(start[event], stop[event]):
            x = (time[i] - centre[event]) / duration
            y = dimming[i] - level - x * (slope + x * bend)
            place = min(int(abs(x) * duration / reach * BINS), BINS - 1)
            sums[0, place] += weight[event] * y
            sums[1, place] += weight[event]
            if abs(x) < _CORE:
                fits[0, event] += y
                fits[1, event] += 1
