"""Removing strong stellar variation ahead of a running median.

On a steep slope a running median follows the transit down and erases it, which is why Kepler's
pipeline removed harmonics first. Here a bridged trend is divided out instead.
"""

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import median, subsample
from ..numerics.noise import white_noise

# A running median starts to follow a transit once one duration changes the flux by this many sigma.
_STEEP = 2.0
# A transit this many times deeper than that change survives the median anyway.
_DEEP = 8.0


def is_spotted(signal: Signal) -> bool:
    """Whether the change in one duration is far above the noise, and not far below the depth."""
    flux = signal.curve.flux
    lag = max(round(signal.duration / signal.cadence), 2)
    if signal.curve.is_fold or len(flux) < 10 * lag:
        return False
    noise = white_noise(flux, order=2)
    change = median(np.abs(subsample(flux[lag:]) - subsample(flux[:-lag])))
    if change < _STEEP * noise:
        return False
    # Each point near mid-transit against those a duration before and after it, to cancel slopes.
    middle = subsample(lag + np.flatnonzero(signal.distance[lag:-lag] < signal.duration / 4))
    depths = (flux[middle - lag] + flux[middle + lag]) / 2 - flux[middle]
    return not len(middle) or median(depths) < _DEEP * change
