"""The dimming in a box of one transit's width, at each of many shifts from the ephemeris."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Ints
from .fold import Fold

_STEPS_PER_DURATION = 5
# A limb-darkened transit is best matched by a box a little narrower than its duration.
BOX_STEPS = 4
# On a variable star some path always finds troughs, and another finds crests as high. Transits
# must have this many times the crests' squared S/N.
OVER_CRESTS = 2.5


class Boxes(NamedTuple):
    """By span of time and by shift: the summed dimming in sigma, and the number of points.

    ``cycle`` is each span's mean, and the shifts run from ``-reach`` to ``reach`` times ``step``.
    """

    cycle: Floats
    dimming: Floats
    weight: Floats
    step: float
    reach: int


def box_sums(fold: Fold, durations: int, spans: int | None) -> Boxes | None:
    """Up to ``durations`` each way, if the period leaves room. Without ``spans``, by event."""
    signal = fold.signal
    step = signal.duration / _STEPS_PER_DURATION
    reach = min(durations * _STEPS_PER_DURATION, int(signal.period / 2 / step) - BOX_STEPS)
    if signal.curve.is_fold or reach < 2:
        return None
    columns = 2 * reach + BOX_STEPS
    phase, lost, index = fold.dimming(columns / 2 * step)
    if not len(index):
        return None
    cycle, event = signal.number_events(index)
    span = spans_of(cycle, spans) if spans else np.arange(len(cycle))
    column = (phase / step + columns / 2).astype(np.intp).clip(0, columns - 1)
    place, size = span[event] * columns + column, (span[-1] + 1) * columns
    box = np.tri(columns, 2 * reach + 1) - np.tri(columns, 2 * reach + 1, -BOX_STEPS)
    dimming, count = (
        np.bincount(place, values, size).reshape(-1, columns) @ box for values in (lost, None)
    )
    middle = np.bincount(span, cycle) / np.bincount(span)
    return Boxes(middle, dimming / fold.dips.red_noise, count, step, reach)


def spans_of(cycle: Ints, count: int) -> Ints:
    """Number sorted cycles by span. No span holds, or covers, more than 1/``count`` of them all."""
    by_time = count * (cycle - cycle[0]) // (cycle[-1] - cycle[0] + 1)
    by_rank = count * np.arange(len(cycle)) // len(cycle)
    return np.cumsum(np.diff(by_time + by_rank, prepend=0) > 0)
