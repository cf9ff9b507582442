"""Recognising a light curve that was flattened before it reached us.

A filter that did not spare the transits has taken part of each, and often a different part. It
leaves two marks: less slow variation than even white noise has, and shoulders beside the transits.
"""

import numpy as np
from scipy.special import gammainc

from ..inputs.signal import GUARD, Signal
from ..numerics.arrays import LEAST_NOISE, Floats, median, scatter, subsample
from ..numerics.noise import white_noise

# A filter harms a transit if it removes variation as fast as one cycle in this many durations.
_HARMFUL_CYCLE = 8
# Alone, the slow variation must be under this share of white noise's, and this unlikely by chance.
_MOST_SHARE, _CHANCE = 0.6, 1e-4
# Shoulders are slow variation themselves, so beside them it may be this many times white noise's.
_MOST_SHARE_WITH_SHOULDERS = 4.0
# A curve that scatters by more than this many times its white noise is plainly not flat.
_MOST_SCATTER = 1.6
# Keeps flares and other dips, which a filter passes, from counting as slow variation.
_CLIP_SIGMA = 3.0
# A shoulder is measured over this many durations beyond the points that are hidden from the trend.
_SHOULDER_WIDTH = 0.5
_SHOULDER_SIGMA, _SHOULDER_SHARE_OF_DEPTH = 3.0, 0.02


def was_flattened(signal: Signal, noise: float) -> bool:
    """``noise`` is the white noise of one point."""
    sample = subsample(signal.curve.flux, 1024)
    if signal.curve.is_fold or noise <= LEAST_NOISE or scatter(sample) > _MOST_SCATTER * noise:
        return False
    outside = signal.curve.flux[~signal.near_transit()]
    if not len(outside):
        return False
    level = median(subsample(outside))
    share, frequencies = _slow_variation(signal, outside - level, noise)
    if share < _MOST_SHARE and gammainc(frequencies, frequencies * share) < _CHANCE:
        return True
    if share > _MOST_SHARE_WITH_SHOULDERS:
        return False
    return has_shoulders(signal, level, max(share, 1))


def has_shoulders(signal: Signal, trend: Floats | float, variance_factor: float = 1.0) -> bool:
    """Whether the flux stands above ``trend`` right beside the transits, beyond its white noise."""
    near = np.flatnonzero(signal.near_transit(GUARD + _SHOULDER_WIDTH))
    excess = signal.curve.flux[near] - (trend[near] if isinstance(trend, np.ndarray) else trend)
    hidden, known = signal.near_transit()[near], np.isfinite(excess)
    beside, inside = excess[known & ~hidden], excess[known & hidden]
    if len(beside) < 3 or not len(inside) or (depth := -inside.mean()) <= 0:
        return False
    error = white_noise(beside) * np.sqrt(variance_factor / len(beside))
    return bool(beside.mean() > max(_SHOULDER_SIGMA * error, _SHOULDER_SHARE_OF_DEPTH * depth))


def _slow_variation(signal: Signal, outside: Floats, noise: float) -> tuple[float, int]:
    """The mean power outside the transits over white noise's, and at how many frequencies."""
    size = max(round(signal.duration / signal.cadence), 1)
    blocks = len(outside) // size
    frequencies = blocks // _HARMFUL_CYCLE
    if not frequencies:
        return np.inf, 0
    flux = outside.clip(-_CLIP_SIGMA * noise, _CLIP_SIGMA * noise)
    steps = np.diff(flux)
    sums = flux[: blocks * size].reshape(blocks, size) @ np.ones(size)
    power = np.abs(np.fft.rfft(sums)[1 : frequencies + 1]) ** 2 / (blocks * size)
    return float(power.mean() / max(steps @ steps / (2 * len(steps)), LEAST_NOISE**2)), frequencies
