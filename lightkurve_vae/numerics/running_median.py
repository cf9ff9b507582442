"""The running median of a long series in a short window."""

import numpy as np

from .arrays import Floats
from .compiled import compiled

# The series is cut into this many parts, whose sorted windows are updated side by side. That has no
# branches, and so runs in vector registers.
_LANES = 256


def short_running_median(values: Floats, window: int) -> Floats:
    """Of the ``window`` values up to each, leaving out NaN. Its cost grows with the window.

    The values are relative fluxes. Single precision keeps seven digits of their departures from 1.
    """
    steps = -(-len(values) // _LANES)
    padded = np.full(window + steps * _LANES, np.inf, np.float32)
    np.fmin(values - 1, np.inf, out=padded[window : window + len(values)])
    ranked, medians = np.full((window + 1, _LANES), np.inf, np.float32), np.empty((_LANES, steps))
    _slide(padded, ranked, np.zeros((4, _LANES), np.float32), medians)
    return medians.ravel()[: len(values)]


@compiled
def _slide(values: Floats, ranked: Floats, work: Floats, medians: Floats) -> None:
    """``ranked`` holds each lane's window in order. A missing value is infinite, and comes last."""
    window, (lanes, steps) = len(ranked) - 1, medians.shape
    leaving, entering, below, known = work[0], work[1], work[2], work[3]
    for step in range(-window, steps):
        for lane in range(lanes):
            at = lane * steps + step
            leaving[lane] = values[at] if step >= 0 else np.inf
            entering[lane], below[lane] = values[at + window], -np.inf
            known[lane] += (entering[lane] < np.inf) - (leaving[lane] < np.inf)
        for rank in range(min(window, step + window + 1)):
            _update(ranked[rank], ranked[rank + 1], leaving, entering, below)
        for lane in range(lanes if step >= 0 else 0):
            count = int(known[lane])
            middle = 1 + (ranked[(count - 1) // 2, lane] + ranked[count // 2, lane]) / 2
            medians[lane, step] = middle if count else np.nan


@compiled
def _update(row: Floats, above: Floats, leaving: Floats, entering: Floats, below: Floats) -> None:
    """One rank of every lane. ``below`` holds the rank before, once the old value has left."""
    for lane in range(len(row)):
        own, higher, new, lower = row[lane], above[lane], entering[lane], below[lane]
        kept = own if own < leaving[lane] else higher
        least = kept if kept < new else new
        row[lane], below[lane] = (least if least > lower else lower), kept
