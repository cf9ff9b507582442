"""Removing strong stellar variation ahead of a running median.

On a steep slope a running median follows the transit down and erases it, which is why Kepler's
pipeline removed harmonics first. Here a bridged trend is divided out instead, except for its part
that repeats at the signal's period: bridging that too would carve a transit out of a sinusoid.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..inputs.signal import Signal
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, median, on_grid, scatter, subsample

_STEEP = 2.0
_DEEP = 8.0
_MOST_PHASE_BINS = 2000


def is_spotted(signal: Signal) -> bool:
    """Whether the change in one duration is far above the noise, and not far below the depth."""
    flux = signal.curve.flux
    lag = max(round(signal.duration / signal.cadence), 2)
    if signal.curve.is_fold or len(flux) < 10 * lag:
        return False
    before, here, after, later = (
        subsample(flux[start : len(flux) - lag + start]) for start in (0, 1, 2, lag)
    )
    noise = max(scatter(before - 2 * here + after) / np.sqrt(6), LEAST_NOISE)
    change = median(np.abs(later - before))
    if change < _STEEP * noise:
        return False
    # Each point near mid-transit against those a duration before and after it, to cancel slopes.
    middle = subsample(lag + np.flatnonzero(np.abs(signal.phase[lag:-lag]) < signal.duration / 4))
    depths = (flux[middle - lag] + flux[middle + lag]) / 2 - flux[middle]
    return not len(middle) or median(depths) < _DEEP * change


def repeating_part(signal: Signal, trend: Floats, known: Bools) -> Floats | float:
    """The factor in ``trend`` that repeats at the period, or 1 if chance would explain it."""
    cycles = known.sum() * signal.cadence / signal.period
    # The trend is smooth, so a few points per duration tell all.
    sample = np.flatnonzero(known)[:: max(round(signal.duration / signal.cadence / 7), 1)]
    if cycles < 2.5 or len(sample) < 30:
        return 1.0
    bins = int(np.clip(6 * signal.period / signal.duration, 16, _MOST_PHASE_BINS))
    position, level = (signal.phase / signal.period + 0.5) * bins, np.log(trend[sample])
    # Quarter-to-quarter levels and slow drifts say nothing about this period.
    ripple = level - uniform_filter1d(level, max(round(len(sample) / cycles), 3), mode="nearest")
    ripple = ripple.clip(*np.array([-5, 5]) * scatter(subsample(ripple)))
    index = np.minimum(position[sample].astype(np.intp), bins - 1)
    count = np.bincount(index, minlength=bins)
    seen = count > 0
    mean, centre = (
        np.bincount(index, x, bins)[seen] / count[seen] for x in (ripple, position[sample])
    )
    share = count[seen] @ mean**2 / max(ripple @ ripple, 1e-300)
    if share < min(4 / cycles, 0.9):
        return 1.0
    return on_grid(np.exp(np.interp(np.arange(bins + 2), centre, mean, period=bins)), position)
