"""A light curve as the search sees it: binned, and split at its long gaps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..inputs.curves.gaps import run_edges
from ..numerics.arrays import Bools, Floats, Ints, median, run_starts, subsample

_LEVEL_SAMPLES = 101
# An irrational offset keeps regular cadences off the edges of bins, where rounding would decide.
_BIN_OFFSET = (3 - 5**0.5) / 4


@dataclass(frozen=True, eq=False)
class BinnedFlux:
    """``dimming`` is positive in a transit, and ``weight`` is its inverse variance."""

    time: Floats
    dimming: Floats
    weight: Floats

    @cached_property
    def cadence(self) -> float:
        return median(subsample(np.diff(self.time), 1000))

    @cached_property
    def edges(self) -> Ints:
        """Of the segments, between which no baseline crosses."""
        return run_edges(np.diff(self.time), self.cadence)

    @property
    def origin(self) -> float:
        """Where the grids of cells start. One point more or less does not move them."""
        return _whole_day(self.time)

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])

    @cached_property
    def observed(self) -> float:
        """The days that the segments cover."""
        lengths = self.time[self.edges[1:] - 1] - self.time[self.edges[:-1]]
        return float((lengths + self.cadence).sum())

    def select(self, rows: Ints | Bools) -> "BinnedFlux":
        return BinnedFlux(self.time[rows], self.dimming[rows], self.weight[rows])

    def weighted(self, factor: Floats | Bools) -> "BinnedFlux":
        return replace(self, weight=self.weight * factor)

    def sampled(self, values: Floats, count: int) -> Floats:
        """Each segment's median, of ``count`` evenly spaced values."""
        shares = (np.arange(count) + 0.5) / count
        at = self.edges[:-1, None] + (np.diff(self.edges)[:, None] * shares).astype(np.intp)
        return np.sort(values[at])[:, count // 2]


def _whole_day(time: Floats) -> float:
    return float(np.floor(time[0]))


def binned(time: Floats, flux: Floats, width: float) -> BinnedFlux:
    """Averages over ``width`` days, relative to each segment's level and weighted by count."""
    cadence = median(subsample(np.diff(time), 1000))
    if width > cadence:
        width = cadence * int(width / cadence + 0.01)
    number = ((time - _whole_day(time)) / width + _BIN_OFFSET).astype(np.intp)
    first = run_starts(number)
    count = np.diff(first, append=len(time)).astype(float)
    if len(first) < len(time):
        time, flux = (np.add.reduceat(column, first) / count for column in (time, flux))
    points = BinnedFlux(time, flux, count)
    levels = points.sampled(flux, _LEVEL_SAMPLES)
    # A scrap of data inside a deep eclipse must not be scaled up without limit.
    levels = np.maximum(levels, 0.1 * abs(median(levels)) or 1.0)
    return replace(points, dimming=1 - flux / np.repeat(levels, np.diff(points.edges)))
