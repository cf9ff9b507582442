"""Finding the stretches that no trend could follow: scattered light, steep ramps, lost pointing.

One event in such a stretch can outweigh every real transit. They are found by where the detrended
flux lies far above its baseline, which no transit can cause, wherever it comes.
"""

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, median, scatter, subsample

# Half a duration of data must stand out by so many sigma, and by this share of the depth.
_SIGMA, _SHARE_OF_DEPTH = 8.0, 0.5
# The trend is then doubted for so many durations to each side.
_REACH = 1.5
# If more of the transit data than this would go, the excess is part of the signal.
_MOST_LOST = 0.55
_LEAST_BLOCKS = 20


def spoiled_points(signal: Signal, flux: Floats) -> Bools | None:
    """``flux`` is detrended. None if no point is spoiled."""
    size = max(round(signal.duration / 2 / signal.cadence), 2)
    blocks = flux[: len(flux) // size * size].reshape(-1, size) @ np.full(size, 1 / size)
    middle = slice(size // 2, len(blocks) * size, size)
    outside = np.isfinite(blocks) & (np.abs(signal.phase[middle]) > 0.75 * signal.duration)
    if outside.sum() < _LEAST_BLOCKS:
        return None
    sample = subsample(blocks[outside], 2000)
    level = median(sample)
    high = outside & (blocks > level + _SIGMA * max(scatter(sample), LEAST_NOISE))
    if not high.any():
        return None
    in_transit = signal.near_transit(0.4) & np.isfinite(flux)
    if not in_transit.any():
        return None
    high &= blocks > level + _SHARE_OF_DEPTH * abs(level - median(flux[in_transit]))

    time, reach = signal.curve.time, _REACH * signal.duration
    start, stop = (np.searchsorted(time, time[middle][high] + way * reach) for way in (-1, 1))
    edges = np.bincount(start, minlength=len(time) + 1) - np.bincount(stop, minlength=len(time) + 1)
    spoiled = np.cumsum(edges)[:-1] > 0
    return spoiled if high.any() and spoiled[in_transit].mean() < _MOST_LOST else None
