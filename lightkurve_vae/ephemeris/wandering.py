"""Following transits whose times wander, even by more than their own duration.

The best path through the events, one shift for each, is found by the Viterbi algorithm.
"""

import numpy as np

from ..numerics.arrays import Floats, Ints, median
from ..views.events import OVER_CRESTS, box_sums
from ..views.fold import Fold

_REACH_IN_DURATIONS = 8
# Fewer events than this could be joined up from unrelated dips.
_LEAST_EVENTS = 5
# The typical event on the path must be this clear by itself, and none counts for more than that.
_LEAST_SNR, _MOST_SNR = 3.0, 9.0
# In squared S/N: the price of a change by one step in one cycle, which keeps the path smooth, and
# the most for any change, which lets a clear transit stray alone.
_STEP_COST, _JUMP_COST = 2.0, 20.0
# A path gains about this much from the noise of each event that it moves, and must gain this more.
_GAIN_BY_CHANCE, _LEAST_GAIN = 1.5, 25.0
# At least this share of the events on it must be half as deep as the typical one.
_LEAST_DIPPING = 0.7


def track_transits(fold: Fold) -> tuple[Ints, Floats] | None:
    """The events' numbers and the days by which each is late, if they clearly follow a path."""
    boxes = box_sums(fold, _REACH_IN_DURATIONS, None)
    if boxes is None:
        return None
    # An event at the edge of a gap may have data beside it, and none where it is.
    full = boxes.weight.max(1) >= median(boxes.weight.max(1)) / 2
    full &= boxes.weight[:, boxes.reach] > 0
    cycle, dimming, weight = boxes.cycle[full], boxes.dimming[full], boxes.weight[full].clip(1)
    if len(cycle) < _LEAST_EVENTS:
        return None
    # A soft limit, so that a strong transit's middle still beats its edges.
    snr = dimming / np.sqrt(weight)
    snr = _MOST_SNR * np.tanh(snr / max(_MOST_SNR, median(snr.max(1))))
    if median(snr.max(1)) < _LEAST_SNR:
        return None
    power, rows = snr * np.abs(snr), np.arange(len(cycle))
    path, total = _best_path(power, cycle)
    if median(snr[rows, path]) < _LEAST_SNR or total < OVER_CRESTS * _best_path(-power, cycle)[1]:
        return None
    # Another planet's transit, or a glitch, is told from the signal's own by its depth.
    usual = median((dimming / weight)[rows, path])
    share, expected = dimming / weight / usual, np.minimum(usual**2 * weight, _MOST_SNR**2)
    likelihood = expected * (1 - (share - 1) ** 2).clip(-1)
    path, total = _best_path(likelihood, cycle)
    straight = int(likelihood.sum(0).argmax())
    gain = total - likelihood[:, straight].sum() - _GAIN_BY_CHANCE * np.sum(path != straight)
    if gain < _LEAST_GAIN or np.mean(share[rows, path] > 0.5) < _LEAST_DIPPING:
        return None
    return cycle.astype(np.intp), (path - boxes.reach) * boxes.step


def _best_path(power: Floats, cycle: Floats) -> tuple[Ints, float]:
    """The shift of each event, and their summed power less the path's cost."""
    places = np.arange(power.shape[1])
    cost = _STEP_COST * (places[:, None] - places) ** 2
    best, came_from = power[0], []
    for row, gap in zip(power[1:], np.diff(cycle), strict=True):
        options = best - np.minimum(cost / gap, _JUMP_COST)
        came_from.append(options.argmax(1))
        best = row + options[places, came_from[-1]]
    path = [int(best.argmax())]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return np.array(path[::-1]), float(best.max())
