"""The views and scales that the multi-view VAE and the classifiers read."""

import numpy as np

from ..networks.grids import CLOSE_GRID, WHOLE_BINS
from ..numerics.arrays import LEAST_NOISE, Floats, scatter
from .binning import fill_empty
from .fold import Fold

_CLOSE_HALF_WIDTH = 0.06
# No survey view is cleaner than this, so a noise-free simulation is read as if it were not.
_LEAST_RELATIVE_NOISE = 1e-3


def features(fold: Fold) -> dict[str, Floats]:
    """Views in units of the depth, and a few numbers.

    ``close`` holds three views: of the transit, of phase 0.5, and of the strongest other dip.
    ``noise`` is the scatter of a bin in the whole view and in a close one. ``shape`` is free of
    the flux scale and of the period; ``scales`` holds the logs of the period, the duration, the
    depth and the noise over the depth.
    """
    signal, dips = fold.signal, fold.dips
    period, duration = signal.period, signal.duration
    fold.require("this model", resolution=duration / 3)
    whole_view = fold.global_view(WHOLE_BINS)
    whole = whole_view.filled() - whole_view.baseline
    close = np.array([_close_view(fold, centre) for centre in (0, period / 2, dips.second_phase)])
    close -= whole_view.baseline

    # Differences over three bins, because neighbouring bins share points or were interpolated.
    flat = np.concatenate([close[0, :22], close[0, -22:], close[1]])
    close_noise = scatter(flat[3:] - flat[:-3]) / np.sqrt(2)
    whole_noise = scatter(np.diff(whole)) / np.sqrt(2)
    smooth = np.convolve(close[0], np.ones(5) / 5, "same")
    depth = max(
        -smooth[np.abs(CLOSE_GRID) < 0.4].min(), close_noise, 0.1 * np.ptp(close), LEAST_NOISE
    )
    noise = np.maximum(np.array([whole_noise, close_noise]) / depth, _LEAST_RELATIVE_NOISE)

    unequal = abs(dips.odd_depth - dips.even_depth) / depth if dips.odd_even_differ else 0.0
    shape = [
        np.log10(duration / period),
        np.arcsinh(np.clip(dips.snr, -3, 2000) / 5),
        np.arcsinh(np.clip(dips.second_sigma, 0, 2000) / 5),
        np.arcsinh(10 * np.clip(dips.second_depth / depth, 0, 3)),
        np.arcsinh(10 * min(unequal, 2)),
        *np.log10(noise),
        np.log10(min(dips.red_noise / dips.noise, 30)),
        np.log10(np.clip(duration / signal.exposure, 0.2, 3)),
        *np.arcsinh(5 * _rivals(fold, whole_view.baseline) / depth),
    ]
    return {
        "whole": np.clip(whole / depth, -20, 20),
        "close": close / depth,
        "noise": noise,
        "shape": np.array(shape),
        "scales": np.log10([period, duration, depth, noise[1]]),
    }


def _rivals(fold: Fold, baseline: float) -> Floats:
    """The rest of the fold at the transit's own width: its extremes and its scatter."""
    period, duration = fold.signal.period, fold.signal.duration
    width = max(duration / 2, period / 2000)
    edges = np.arange(duration, period - duration, width)
    flux = fold.medians(edges, edges + width)[0] if len(edges) else edges
    flux = np.sort(flux[np.isfinite(flux)]) - baseline
    if not len(flux):
        return np.zeros(6)
    fourth = min(3, len(flux) // 2)
    return np.array([*flux[[0, fourth, -1 - fourth, -1]], flux.std(), scatter(flux)])


def _close_view(fold: Fold, centre: float) -> Floats:
    duration = fold.signal.duration
    phase, reach = centre + CLOSE_GRID * duration, _CLOSE_HALF_WIDTH * duration
    flux, _ = fold.medians(phase - reach, phase + reach)
    return fill_empty(phase, flux, 1.0)
