"""The views and numbers that the multi-view VAE and the classifiers read."""

from weakref import WeakKeyDictionary

import numpy as np

from ..networks.grids import COARSE_BINS, LOCAL_GRID
from ..numerics.arrays import Floats, scatter
from ..numerics.noise import white_noise
from .binning import fill_empty
from .fold import Fold

# In durations. The bins overlap, so that a sparse fold leaves few of them empty.
_LOCAL_HALF_WIDTH = 0.06
# In durations from mid-transit: the depth is sought within one, and the noise beyond the other.
_CORE, _BASELINE = 0.4, 0.8
_SMOOTHING_BINS = 5
# No survey view is cleaner than this, so a noise-free simulation is read as if it were not.
_LEAST_RELATIVE_NOISE = 1e-3
# Bounds that keep the networks' inputs within the range that they have seen.
_MOST_DEPTHS, _MOST_SIGMAS, _MOST_RED_NOISE, _MOST_BINS = 20, 2000, 30, 2000

# Two networks read each fold.
_known: WeakKeyDictionary[Fold, dict[str, Floats]] = WeakKeyDictionary()


def features(fold: Fold) -> dict[str, Floats]:
    """Views in units of the depth, and a few numbers.

    ``local_views`` are of the transit, of phase 0.5, and of the strongest other dip. ``noise``
    is the scatter of a bin in the global view and in a local one. ``shape`` is free of the flux
    scale and of the period; ``scales`` holds the logs of the period, the duration, the depth and
    the noise over the depth.
    """
    if fold not in _known:
        _known[fold] = _features(fold)
    return _known[fold]


def _features(fold: Fold) -> dict[str, Floats]:
    signal, dips = fold.signal, fold.dips
    period, duration = signal.period, signal.duration
    fold.require("this model", resolution=duration / 3)
    coarse = fold.global_view(COARSE_BINS)
    global_view = coarse.filled() - coarse.baseline
    centres = (0, period / 2, dips.second_phase)
    local_views = np.array([_local_view(fold, centre) for centre in centres]) - coarse.baseline

    # Differences over three bins, because neighbouring bins share points or were interpolated.
    flat = np.concatenate([local_views[0, np.abs(LOCAL_GRID) > _BASELINE], local_views[1]])
    local_noise, global_noise = white_noise(flat, lag=3), white_noise(global_view)
    smooth = np.convolve(local_views[0], np.ones(_SMOOTHING_BINS) / _SMOOTHING_BINS, "same")
    deepest = -smooth[np.abs(LOCAL_GRID) < _CORE].min()
    # Where there is no dip, the views still need a unit.
    depth = max(deepest, local_noise, 0.1 * np.ptp(local_views))
    noise = np.maximum(np.array([global_noise, local_noise]) / depth, _LEAST_RELATIVE_NOISE)

    unequal = abs(dips.odd_depth - dips.even_depth) / depth if dips.odd_even_differ else 0.0
    # Each arcsinh is linear up to the size at which its number starts to matter.
    shape = [
        np.log10(duration / period),
        np.arcsinh(np.clip(dips.snr, -3, _MOST_SIGMAS) / 5),
        np.arcsinh(np.clip(dips.second_sigma, 0, _MOST_SIGMAS) / 5),
        np.arcsinh(10 * np.clip(dips.second_depth / depth, 0, 3)),
        np.arcsinh(10 * min(unequal, 2)),
        *np.log10(noise),
        np.log10(min(dips.red_noise / dips.noise, _MOST_RED_NOISE)),
        np.log10(np.clip(duration / signal.exposure, 0.2, 3)),
        *np.arcsinh(5 * _other_dips(fold, coarse.baseline) / depth),
    ]
    return {
        "global_view": np.clip(global_view / depth, -_MOST_DEPTHS, _MOST_DEPTHS),
        "local_views": local_views / depth,
        "noise": noise,
        "shape": np.array(shape),
        "scales": np.log10([period, duration, depth, noise[1]]),
    }


def _other_dips(fold: Fold, baseline: float) -> Floats:
    """The rest of the fold at the transit's own width: its extremes and its scatter."""
    period, duration = fold.signal.period, fold.signal.duration
    width = max(duration / 2, period / _MOST_BINS)
    edges = np.arange(duration, period - duration, width)
    flux = fold.medians(edges, edges + width)[0] if len(edges) else edges
    flux = np.sort(flux[np.isfinite(flux)]) - baseline
    if not len(flux):
        return np.zeros(6)
    fourth = min(3, len(flux) // 2)
    return np.array([*flux[[0, fourth, -1 - fourth, -1]], flux.std(), scatter(flux)])


def _local_view(fold: Fold, centre: float) -> Floats:
    duration = fold.signal.duration
    phase, reach = centre + LOCAL_GRID * duration, _LOCAL_HALF_WIDTH * duration
    flux, _ = fold.medians(phase - reach, phase + reach)
    return fill_empty(phase, flux, 1.0)
