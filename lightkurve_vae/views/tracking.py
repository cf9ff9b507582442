"""Following transits whose times wander by more than their own duration.

The best path through the events, one shift for each, is found by the Viterbi algorithm.
"""

import numpy as np

from ..numerics.arrays import Floats, Ints, median
from .boxes import OVER_CRESTS, box_sums
from .fold import Fold

_REACH_IN_DURATIONS = 8
# Fewer events than this could be joined up from unrelated dips.
_LEAST_EVENTS = 8
# The typical event on the path must be this clear by itself, and none counts for more than that.
_LEAST_SNR, _MOST_SNR = 3.0, 8.0
# In squared S/N: the price of a change by one step in one cycle, which keeps the path smooth.
_STEP_COST = 2.0
# The path must have this many times the squared S/N of the ephemeris as it is.
_LEAST_GAIN = 1.2


def track_transits(fold: Fold) -> tuple[Ints, Floats] | None:
    """The events' numbers and the days by which each is late, if they clearly follow a path."""
    boxes = box_sums(fold, _REACH_IN_DURATIONS, None)
    if boxes is None or len(boxes.cycle) < _LEAST_EVENTS:
        return None
    snr = (boxes.dimming / np.sqrt(np.maximum(boxes.weight, 1))).clip(-_MOST_SNR, _MOST_SNR)
    power, rows = snr * np.abs(snr), np.arange(len(snr))
    path = _best_path(power, boxes.cycle)
    total, seen = power[rows, path].sum(), boxes.weight[rows, path] > 0
    if total <= _LEAST_GAIN * max(power[:, boxes.reach].sum(), 0):
        return None
    crests = -power[rows, _best_path(-power, boxes.cycle)].sum()
    if median(snr[rows, path][seen]) < _LEAST_SNR or total < OVER_CRESTS * crests:
        return None
    return boxes.cycle.astype(np.intp), (path - boxes.reach) * boxes.step


def _best_path(power: Floats, cycle: Floats) -> Ints:
    places = np.arange(power.shape[1])
    cost = _STEP_COST * (places[:, None] - places) ** 2
    best, came_from = power[0], []
    for row, gap in zip(power[1:], np.diff(cycle), strict=True):
        options = best - cost / gap
        came_from.append(options.argmax(1))
        best = row + options[places, came_from[-1]]
    path = [int(best.argmax())]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return np.array(path[::-1])
