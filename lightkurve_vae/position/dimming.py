"""The light that each pixel of one stamp loses in transit, and how the noise ties pixels together.

The pointing moves light between pixels in just the way that an offset source would. So the noise
is a full covariance, measured from the data.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..inputs.pixels.pointing import moved_light
from ..inputs.signal import Signal
from ..numerics.arrays import LEAST_NOISE, MAD_TO_SIGMA, Floats, median, subsample
from .windows import place_windows

# Frames that are enough to measure the covariance from one frame to the next.
_SAMPLE_FRAMES = 3000
# As a share of the brightest pixel. It stands in for the noise of noise-free frames.
_LEAST_PIXEL_NOISE = 1e-5
# Steps beyond this many sigma are cosmic rays, which `Windows.weights` deals with.
_COSMIC_RAY = 5.0


@dataclass(frozen=True, eq=False)
class Dimming:
    """The mean loss in each pixel over ``events`` transits, and its covariance."""

    lost: Floats
    covariance: Floats
    events: int


def measure_dimming(
    time: Floats, flux: Floats, pointing: Floats | None, signal: Signal, suspects: Floats
) -> Dimming | None:
    """``flux`` is frames by pixels. None if they do not cover a transit and both its sides.

    The columns of ``suspects`` are patterns in which slow noise is to be expected.
    """
    cadence = median(np.diff(time))
    windows = place_windows(time, signal, cadence, np.zeros(0, np.intp))
    if windows is None:
        return None
    transit, response = windows.on_transit, windows.response
    away = np.abs(signal.phase_at(time)) > (signal.duration + cadence) / 2
    sample = subsample(np.flatnonzero(away[1:] & away[:-1]), _SAMPLE_FRAMES)
    if len(sample) < 2:
        return None
    if pointing is not None:
        flux = flux - moved_light(flux, pointing, sample)
    steps = np.diff(flux, axis=0)
    quiet = steps[sample].astype(float)
    least = _LEAST_PIXEL_NOISE * np.abs(flux[0]).max() + LEAST_NOISE
    step_noise = np.maximum(MAD_TO_SIGMA * np.median(np.abs(quiet), axis=0), least)
    roughness = np.square(steps / step_noise.astype(steps.dtype)).mean(1, dtype=float)
    # The windows' unit variance is then that of a step between two typical frames.
    typical = median(roughness)
    weight = windows.weights(roughness / typical if typical > 0 else roughness + 1)
    controls = min((~transit).sum(), len(time) / np.mean((windows.stop - windows.start)[:, 2]))

    drop = windows.drop(flux)
    share = transit * weight * response
    information = share @ response
    lost = share @ drop / information
    residual = (drop - np.outer(response, lost)) * np.sqrt(weight)[:, None]
    covariance = _white_covariance(quiet, step_noise)
    covariance = _widened_along(covariance, residual[~transit], suspects)
    covariance = _widened(covariance, residual[~transit], controls, (~transit).sum())
    if (repeats := transit.sum() - 1) > 0:
        covariance = _widened(covariance, residual[transit], repeats, repeats)
    return Dimming(lost, covariance / information, int(transit.sum()))


def _white_covariance(steps: Floats, step_noise: Floats) -> Floats:
    """Of one frame. With few frames, only its diagonal can be trusted."""
    frames, pixels = steps.shape
    steps = steps.clip(-_COSMIC_RAY * step_noise, _COSMIC_RAY * step_noise)
    measured = steps.T @ steps / frames
    doubt = pixels / (pixels + frames / 2)
    diagonal = np.maximum(measured.diagonal(), step_noise**2)
    return ((1 - doubt) * measured + doubt * np.diag(diagonal)) / 2


def _widened_along(covariance: Floats, residual: Floats, patterns: Floats) -> Floats:
    """Add what the residuals show in patterns named beforehand, which needs no high bar."""
    root = cholesky(covariance, lower=True)
    basis = np.linalg.qr(solve_triangular(root, patterns, lower=True))[0]
    seen = basis.T @ solve_triangular(root, residual.T, lower=True)
    variance, mixtures = np.linalg.eigh(seen @ seen.T / len(residual))
    excess = root @ basis @ mixtures * np.sqrt(np.maximum(variance - 1, 0))
    return covariance + excess @ excess.T


def _widened(covariance: Floats, residual: Floats, independent: float, count: int) -> Floats:
    """Add the patterns in which the residuals vary more than the covariance allows by chance."""
    root = cholesky(covariance, lower=True)
    white = solve_triangular(root, residual.T, lower=True)
    # Slow noise in every pixel alike. The median leaves the patterns out of it.
    level = max(median(np.square(white).sum(1) / count), 1.0)
    variance, patterns = np.linalg.eigh(white @ white.T / count / level)
    ratio = len(covariance) / independent
    # Marchenko and Pastur's bound on the variances that white noise shows in so few samples.
    real = variance > (1 + np.sqrt(ratio)) ** 2
    excess = root @ patterns[:, real] * np.sqrt(variance[real] - ratio - 1)
    return level * (covariance + excess @ excess.T)
