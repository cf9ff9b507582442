"""Telling a transit from the dip that a running median clips out of the trough of a slow wave."""

import numpy as np

from ..numerics.arrays import median, scatter, subsample
from ..views.fold import Fold

_OFFSETS = np.array([-2, -1, 1, 2])
# The cubic through those four points, at mid-transit.
_WEIGHTS = np.array([-1, 4, 4, -1]) / 6
_LEAST_SHARE = 0.3


def is_trough(fold: Fold) -> bool:
    """Whether, before detrending, the flux on both sides already predicts most of the dip."""
    signal = fold.signal
    if fold.detrender != "median" or signal.duration > signal.period / 5:
        return False
    time, flux = signal.curve.time, signal.curve.flux
    reach = max(signal.duration / 4, signal.cadence / 2)
    start, stop = np.searchsorted(fold.phase, [-reach, reach])
    middle = subsample(fold.order[start:stop], 2000)
    step = max(round(signal.duration / signal.cadence), 2) * signal.cadence
    wanted = time[middle, None] + step * _OFFSETS
    found = np.searchsorted(time, wanted - signal.cadence / 2).clip(max=len(time) - 1)
    whole = (np.abs(time[found] - wanted) < signal.cadence).all(1)
    if whole.sum() < 5:
        return False
    middle = middle[whole]
    depths = (flux[found[whole]] @ _WEIGHTS) / np.maximum(flux[middle], 1e-12) - 1
    depth, error = median(depths), 1.25 * scatter(depths) / np.sqrt(len(depths))
    seen = 1 - median(fold.flux[start:stop])
    return bool(depth < _LEAST_SHARE * seen and depth < seen - 2.5 * error)
