"""Removing strong stellar variation ahead of a running median.

On a steep slope a running median follows the transit down and erases it, which is why Kepler's
pipeline removed harmonics first. Here a bridged trend is divided out instead, except for its part
that repeats at the signal's period: bridging that too would carve a transit out of a sinusoid.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import LEAST_NOISE, Bools, Floats, median, scatter, thin
from ..inputs.signal import Signal

_STEEP = 2.0
_DEEP = 8.0
_MOST_PHASE_BINS = 2000


def is_spotted(signal: Signal) -> bool:
    """Whether the change in one duration is far above the noise, and not far below the depth."""
    flux = signal.curve.flux
    lag = max(round(signal.duration / signal.cadence), 2)
    if signal.is_one_period or len(flux) < 10 * lag:
        return False
    before, here, after, later = (
        thin(flux[start : len(flux) - lag + start]) for start in (0, 1, 2, lag)
    )
    noise = max(scatter(before - 2 * here + after) / np.sqrt(6), LEAST_NOISE)
    change = median(np.abs(later - before))
    if change < _STEEP * noise:
        return False
    # Each point near mid-transit against those a duration before and after it, to cancel slopes.
    middle = thin(lag + np.flatnonzero(np.abs(signal.phase[lag:-lag]) < signal.duration / 4))
    depths = (flux[middle - lag] + flux[middle + lag]) / 2 - flux[middle]
    return not len(middle) or median(depths) < _DEEP * change


def repeating_part(signal: Signal, trend: Floats, known: Bools) -> Floats | float:
    """The factor in ``trend`` that repeats at the period, or 1 if chance would explain it."""
    phase, level = signal.phase[known] / signal.period + 0.5, np.log(trend[known])
    period_in_points = int(np.clip(signal.period / signal.cadence, 3, len(level)))
    # Quarter-to-quarter levels and slow drifts say nothing about this period.
    ripple = level - uniform_filter1d(level, period_in_points, mode="nearest")
    ripple = ripple.clip(*np.array([-5, 5]) * scatter(thin(ripple)))
    bins = int(np.clip(6 * signal.period / signal.duration, 16, _MOST_PHASE_BINS))
    index = np.minimum((phase * bins).astype(np.intp), bins - 1)
    count = np.bincount(index, minlength=bins)
    seen = count > 0
    mean, centre = (np.bincount(index, x, bins)[seen] / count[seen] for x in (ripple, phase))
    share = count[seen] @ mean**2 / max(ripple @ ripple, 1e-300)
    cycles = len(level) / period_in_points
    if cycles < 2.5 or share < min(4 / cycles, 0.9):
        return 1.0
    return np.exp(np.interp(signal.phase / signal.period + 0.5, centre, mean, period=1))
