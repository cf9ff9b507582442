"""Finding the stretches that no trend could follow: scattered light, steep ramps, lost pointing.

One event in such a stretch can outweigh every real transit. They are found by what no transit can
cause, wherever it comes: flux far above the baseline, or a burst of noise.
"""

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, median, row_medians, scatter, subsample
from .segments import cadences_into_day

# Half a duration of data must rise by this many sigma, or a run of points be this much noisier.
_RISE_SIGMA, _BURST_POINTS, _BURST_FACTOR = 8.0, 16, 6.0
# Either is harmless while it is under this share of the depth.
_SHARE_OF_DEPTH = 0.5
# The trend is doubted for this many durations to each side.
_REACH = 1.5
# In durations: the least data on which a trend can stand between such stretches.
_SHORTEST_RUN = 5
# If more of the data, or of the transits, than this would go, the excess is part of the signal.
_MOST_LOST = 0.55
_LEAST_BLOCKS = 20
_FEW_CYCLES = 0.25
# The widest trend reaches six durations each way, and can miss by a few times a rise beside it.
_TREND_BLOCKS, _OVERSHOOT = 12, 3.0


def spoiled_points(signal: Signal, flux: Floats, known: Bools | None = None) -> Bools | None:
    """``flux`` is detrended. None if no point is spoiled but those already ``known`` to be."""
    where, size = np.hstack([_rises(signal, flux), _bursts(signal, flux)])
    if not len(where):
        return None
    finite = np.isfinite(flux)
    in_transit = signal.near_transit(0.4) & finite
    if not in_transit.any():
        return None
    depth = abs(median(subsample(flux[finite])) - median(flux[in_transit]))
    if not len(where := where[size > _SHARE_OF_DEPTH * depth]):
        return None

    time, reach = signal.curve.time, _REACH * signal.duration
    spoiled = np.zeros(len(time), bool) if known is None else known.copy()
    for start, stop in np.searchsorted(time, where[:, None] + [-reach, reach]):
        spoiled[start:stop] = True
    spoiled |= _remnants(signal, spoiled)
    lost = max(spoiled[in_transit].mean(), spoiled.mean())
    return spoiled if lost < _MOST_LOST else None


def _remnants(signal: Signal, spoiled: Bools) -> Bools:
    """The runs of data beside a spoiled stretch that are too short to show their own baseline."""
    time = signal.curve.time
    edges = np.union1d(signal.curve.edges, np.flatnonzero(np.diff(spoiled)) + 1)
    start, stop = edges[:-1], edges[1:]
    lost = np.pad(spoiled[start], 1)
    short = time[stop - 1] - time[start] < _SHORTEST_RUN * signal.duration
    return np.repeat(short & (lost[:-2] | lost[2:]), stop - start)


def _blocks(signal: Signal, values: Floats, size: int) -> Floats:
    start = int(-cadences_into_day(signal.curve.time[0], signal.cadence) % size)
    count = max(len(signal.curve.time) - 1 - start, 0) // size
    return values[start : start + count * size].reshape(count, size)


def _rises(signal: Signal, flux: Floats) -> Floats:
    """The times and heights of the stretches far above the baseline, and of their wakes."""
    size = max(round(signal.duration / 2 / signal.cadence), 2)
    means = _blocks(signal, flux, size) @ np.full(size, 1 / size)
    time, phase = (
        _blocks(signal, x, size)[:, size // 2] for x in (signal.curve.time, signal.phase)
    )
    outside = np.isfinite(means) & (np.abs(phase) > 0.75 * signal.duration)
    if outside.sum() < _LEAST_BLOCKS:
        return np.empty((2, 0))
    sample = subsample(means[outside], 2000)
    height = means - median(sample)
    far = np.abs(height) > _RISE_SIGMA * max(scatter(sample), LEAST_NOISE)
    astray = far & (outside | (height > 0))
    rises = np.flatnonzero(astray & (height > 0))
    if not len(rises):
        return np.empty((2, 0))
    # A trend that follows an eclipse down leaves shoulders, where the star itself never rose.
    raw = _blocks(signal, signal.curve.flux, size) @ np.full(size, 1 / size)
    around = np.abs(rises[:, None] + np.arange(-_TREND_BLOCKS, _TREND_BLOCKS + 1))
    around = np.minimum(around, 2 * (len(raw) - 1) - around)
    real = raw[rises] / row_medians(raw[around]).clip(LEAST_NOISE) - 1 > height[rises] / 2
    # Shoulders in only a few of many cycles are a ramp's that points down, and not an eclipse's.
    cycles = len(flux) * signal.cadence / signal.period
    real |= len(np.unique(signal.cycle(time[rises[~real]]))) < _FEW_CYCLES * cycles
    # A real rise throws the trend off, both ways across its window.
    largest = np.zeros(len(raw))
    np.maximum.at(largest, around[real], _OVERSHOOT * height[rises[real], None])
    astray &= np.abs(height) <= largest
    return np.array([time[astray], np.abs(height[astray])])


def _bursts(signal: Signal, flux: Floats) -> Floats:
    """The times and sizes of the stretches in which the flux jumps about from point to point."""
    steps = _blocks(signal, np.abs(np.diff(flux)), _BURST_POINTS)
    means = steps @ np.full(_BURST_POINTS, 1 / _BURST_POINTS)
    known = np.isfinite(means)
    if known.sum() < _LEAST_BLOCKS:
        return np.empty((2, 0))
    limit = _BURST_FACTOR * max(median(subsample(means[known], 2000)), LEAST_NOISE)
    # An eclipse also takes large steps, but they do not turn back at every other point.
    rows = np.flatnonzero(means > limit)
    points = _blocks(signal, flux, _BURST_POINTS)[rows]
    turns = np.sum(np.diff(np.sign(np.diff(points))) != 0, axis=1)
    size = np.sort(steps[rows])[:, _BURST_POINTS // 4]
    burst = (size > limit / 3) & (turns > _BURST_POINTS // 3)
    times = _blocks(signal, signal.curve.time, _BURST_POINTS)[rows[burst]]
    return np.array([times.ravel(), np.repeat(means[rows[burst]], _BURST_POINTS)])
