"""A light curve as the search sees it: binned, without outliers, and weighted by local noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import bottleneck
import numpy as np

from ..numerics.arrays import MAD_TO_SIGMA, Floats, Ints, median, subsample

# No baseline crosses a gap longer than this many days, or this many cadences if that is more.
_LONG_GAP, _LONG_GAP_CADENCES = 0.3, 5
# Noise is measured in blocks of so many days, and of at least so many points.
_NOISE_DAYS, _NOISE_POINTS = 0.5, 48
_NEIGHBOUR_BLOCKS = 4
_LEVEL_SAMPLES = 101
# Keeps the weights of noise-free data finite, and their sums within single precision.
_LEAST_NOISE = 1e-7
# Outliers are judged against a running median over so many days.
_OUTLIER_DAYS, _OUTLIER_SIGMA = 0.25, 4.0
# A point in a transit may be this many times lower than its lower neighbour.
_STEEPEST_INGRESS = 3.0
# An irrational offset keeps regular cadences off the edges of bins, where rounding would decide.
_BIN_OFFSET = (3 - 5**0.5) / 4


@dataclass(frozen=True, eq=False)
class Points:
    """``dimming`` is positive in a transit, and ``weight`` is its inverse variance."""

    time: Floats
    dimming: Floats
    weight: Floats

    @cached_property
    def cadence(self) -> float:
        return median(subsample(np.diff(self.time), 1000))

    @cached_property
    def edges(self) -> Ints:
        """Segment ``i`` holds the points from ``edges[i]`` up to ``edges[i + 1]``."""
        gaps = np.diff(self.time) > max(_LONG_GAP, _LONG_GAP_CADENCES * self.cadence)
        return np.concatenate([[0], np.flatnonzero(gaps) + 1, [len(self.time)]])

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])

    @cached_property
    def observed(self) -> float:
        """The days that the segments cover."""
        lengths = self.time[self.edges[1:] - 1] - self.time[self.edges[:-1]]
        return float((lengths + self.cadence).sum())

    def sampled(self, values: Floats, count: int) -> Floats:
        """Each segment's median, of ``count`` evenly spaced values."""
        shares = (np.arange(count) + 0.5) / count
        at = self.edges[:-1, None] + (np.diff(self.edges)[:, None] * shares).astype(np.intp)
        return np.sort(values[at])[:, count // 2]


def binned(time: Floats, flux: Floats, width: float) -> Points:
    """Averages over ``width`` days, relative to each segment's level and weighted by count."""
    cadence = median(subsample(np.diff(time), 1000))
    if width > cadence:
        width = cadence * int(width / cadence + 0.01)
    number = ((time - time[0]) / width + _BIN_OFFSET).astype(np.intp)
    first = np.flatnonzero(np.diff(number, prepend=-1))
    count = np.diff(first, append=len(time)).astype(float)
    if len(first) < len(time):
        time, flux = (np.add.reduceat(column, first) / count for column in (time, flux))
    points = Points(time, flux, count)
    levels = points.sampled(flux, _LEVEL_SAMPLES)
    # A scrap of data inside a deep eclipse must not be scaled up without limit.
    levels = np.maximum(levels, 0.1 * abs(median(levels)) or 1.0)
    return replace(points, dimming=1 - flux / np.repeat(levels, np.diff(points.edges)))


def weighted(points: Points) -> Points:
    """Turn weights that count cadences into inverse variances, and deal with outliers."""
    time, dimming, count = points.time, points.dimming, points.weight
    weight = count / _local_noise(points) ** 2
    half = min(max(round(_OUTLIER_DAYS / points.cadence / 2), 3), len(time) // 2)
    trend = bottleneck.move_median(np.pad(dimming, half, "edge"), 2 * half + 1)[2 * half :]
    excess = dimming - trend
    limit = _OUTLIER_SIGMA / np.sqrt(weight)
    # Two low points side by side may be a transit. One alone is cut down to size.
    neighbour = np.pad(excess, 1)
    lower = np.maximum(np.maximum(neighbour[:-2], neighbour[2:]), 0)
    dimming = trend + np.minimum(excess, _STEEPEST_INGRESS * lower + limit)
    keep = excess > -np.maximum(
        limit, _OUTLIER_SIGMA * MAD_TO_SIGMA * median(np.abs(subsample(excess)))
    )
    return Points(time[keep], dimming[keep], weight[keep])


def _local_noise(points: Points) -> Floats:
    """The white noise of one cadence, at each point."""
    value, variance, size = points.dimming, 1 / points.weight, len(points.time)
    if size < 3:
        return np.ones(size)
    # Second differences are blind to slopes.
    bend = np.abs(value[:-2] - 2 * value[1:-1] + value[2:])
    bend /= np.sqrt(variance[:-2] + 4 * variance[1:-1] + variance[2:])
    blocks = max(size // max(round(_NOISE_DAYS / points.cadence), _NOISE_POINTS), 1)
    length = -(-size // blocks)
    blocks = -(-size // length)
    bend = np.pad(bend, (1, blocks * length - size + 1), "reflect").reshape(blocks, length)
    rough = MAD_TO_SIGMA * np.partition(bend, length // 2)[:, length // 2]
    own = np.sqrt((np.minimum(bend, 3.5 * rough[:, None]) ** 2).mean(1)).clip(_LEAST_NOISE)
    # A block keeps its neighbours' noise unless its own differs by more than chance.
    around = np.pad(own, _NEIGHBOUR_BLOCKS, "reflect")
    usual = bottleneck.move_median(around, 2 * _NEIGHBOUR_BLOCKS + 1)[2 * _NEIGHBOUR_BLOCKS :]
    chance = 1 + 1.5 / np.sqrt(length)
    noise = np.clip(usual, own / chance, own * chance)
    # A block of filled-in values has no noise, and must not outweigh the real data.
    return np.repeat(np.maximum(noise, median(own) / 10), length)[:size]
