"""Weighting each point by the noise around it, and dealing with outliers."""

import bottleneck
import numpy as np

from ..numerics.arrays import MAD_TO_SIGMA, Bools, Floats, median, subsample
from ..numerics.noise import local_noise
from .baseline import baseline
from .binned_flux import BinnedFlux

# Noise is measured in blocks of this many days, and of at least this many points.
_NOISE_DAYS, _NOISE_POINTS = 0.5, 48
# Keeps the weights of noise-free data finite, and their sums within single precision.
_LEAST_NOISE = 1e-7
# Outliers are judged against a running median over this many days.
_OUTLIER_DAYS, _OUTLIER_SIGMA = 0.25, 4.0
# A point in a transit may be this many times lower than its lower neighbour.
_STEEPEST_INGRESS = 3.0
# The slope under them is that of a trend that bends over this many days, in this many cells.
_SLOPE_DAYS, _SLOPE_CELLS = 0.25, 5


def weighted(points: BinnedFlux) -> BinnedFlux:
    """Turn weights that count cadences into inverse variances, and deal with outliers."""
    weight = points.weight / _noise(points) ** 2
    limit, excess = _OUTLIER_SIGMA / np.sqrt(weight), _excess(points.dimming, points.cadence)
    # Two low points side by side may be a transit. One alone is cut down to size.
    neighbour = np.concatenate([[0], np.maximum(excess, 0), [0]])
    allowed = _STEEPEST_INGRESS * np.maximum(neighbour[:-2], neighbour[2:]) + limit
    dimming = points.dimming - np.maximum(excess - allowed, 0)
    high = _is_high(excess, limit)
    if (high[1:] & high[:-1]).any():
        # On a steep slope a transit misleads the median, and its edge then looks like a flare.
        cell = max(_SLOPE_DAYS / _SLOPE_CELLS, points.cadence)
        level = points.dimming - baseline(points, cell, _SLOPE_DAYS / cell)
        high &= _is_high(_excess(level, points.cadence), limit)
    return BinnedFlux(points.time[~high], dimming[~high], weight[~high])


def _excess(dimming: Floats, cadence: float) -> Floats:
    """Over a running median."""
    half = min(max(round(_OUTLIER_DAYS / cadence / 2), 3), len(dimming) // 2)
    padded = np.concatenate([np.full(half, dimming[0]), dimming, np.full(half, dimming[-1])])
    return dimming - bottleneck.move_median(padded, 2 * half + 1)[2 * half :]


def _is_high(excess: Floats, limit: Floats) -> Bools:
    spread = MAD_TO_SIGMA * median(np.abs(subsample(excess, 2000)))
    return excess < -np.maximum(limit, _OUTLIER_SIGMA * spread)


def _noise(points: BinnedFlux) -> Floats:
    """The white noise of one cadence, at each point."""
    value, variance = points.dimming, 1 / points.weight
    if len(value) < 3:
        return np.ones(len(value))
    # Second differences are blind to slopes.
    bend = np.diff(value, 2) / np.sqrt(variance[:-2] + 4 * variance[1:-1] + variance[2:])
    block = max(round(_NOISE_DAYS / points.cadence), _NOISE_POINTS)
    return local_noise(np.pad(bend, 1, "reflect"), block).clip(_LEAST_NOISE)
