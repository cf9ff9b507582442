"""The table from which single transits are read: the dimming summed by event and step of phase.

A shape is slid across every event at once, as one product of matrices.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Floats, Ints
from .fold import Fold

_STEPS_PER_DURATION = 5
# A limb-darkened transit is best matched by a box a little narrower than its duration.
BOX_STEPS = 4
# On a variable star some path always finds troughs, and another finds crests as high. Transits
# must have this many times the crests' squared S/N.
OVER_CRESTS = 2.5


class EventSums(NamedTuple):
    """By event and step: the dimming over its variance, and the inverse variance."""

    dimming: Floats
    weight: Floats

    @classmethod
    def of(
        cls, event: Ints, place: Floats, lost: Floats, precision: Floats | float, steps: int
    ) -> "EventSums":
        """A point is shared between the two steps around its ``place``, which keeps its time."""
        column = place.astype(np.intp)
        cell, size = event * steps + column, (event.max() + 1) * steps
        later = (place - column) * precision
        earlier = precision - later

        def summed(values: Floats | float) -> Floats:
            total: Any = np.bincount(cell, earlier * values, size)
            total[1:] += np.bincount(cell, later * values, size)[:-1]
            return total.reshape(-1, steps)

        return cls(summed(lost), summed(1.0))

    def bank(self, shape: Floats) -> Floats:
        """By step and shift. ``shape`` is longer than a row by the shifts to both sides."""
        return np.ascontiguousarray(sliding_window_view(shape, self.weight.shape[1])[::-1].T)

    def matched(self, shape: Floats) -> tuple[Floats, Floats]:
        """By event and shift: the data times the shape, and its square, over the variance."""
        bank = self.bank(shape)
        return self.dimming @ bank, self.weight @ bank**2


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
    """A coarse look up to ``durations`` each way, if there is room. Without ``spans``, by event."""
    signal = fold.signal
    step = signal.duration / _STEPS_PER_DURATION
    reach = min(durations * _STEPS_PER_DURATION, int(signal.period / 2 / step) - BOX_STEPS)
    if signal.curve.is_fold or reach < 2:
        return None
    half = reach + BOX_STEPS // 2
    phase, lost, index = fold.dimming(half * step)
    if not len(index):
        return None
    cycle, event = signal.number_events(index)
    span = spans_of(cycle, spans) if spans else np.arange(len(cycle))
    sums = EventSums.of(span[event], phase / step + (half + 0.5), lost, 1.0, 2 * half + 2)
    dimming, count = sums.matched(np.pad(np.ones(BOX_STEPS), 2 * reach + 1))
    middle = np.bincount(span, cycle) / np.bincount(span)
    return Boxes(middle, dimming / fold.dips.red_noise, count, step, reach)


def spans_of(cycle: Ints, count: int) -> Ints:
    """Number sorted cycles by span. No span holds, or covers, more than 1/``count`` of them all."""
    by_time = count * (cycle - cycle[0]) // (cycle[-1] - cycle[0] + 1)
    by_rank = count * np.arange(len(cycle)) // len(cycle)
    return np.cumsum(np.diff(by_time + by_rank, prepend=0) > 0)
