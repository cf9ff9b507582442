"""Removing pulsations and fast rotation, which no baseline can follow without eating transits.

The narrow peaks of the spectrum are taken out in rounds, tallest first. A transit has narrow peaks
too, but they add up to dips. So the rounds stop once what is left of the peaks looks like dips.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import fft

from ..numerics.arrays import MAD_TO_SIGMA, Floats, Ints, median, subsample
from .baseline import baseline
from .binned_flux import BinnedFlux

# Slower variation, in cycles a day, is left to the baseline.
_SLOWEST = 0.3
# A trend that bends over this many days, in this many cells, takes little of anything faster.
_TREND_DAYS, _TREND_CELLS = 0.8, 6
# Peaks are removed from this many times the power around them, and looked at from this many.
_CERTAIN, _LIKELY = 20.0, 6.0
# The power around a peak is the median over this many cycles a day, and at least this many samples.
_BAND, _BAND_SAMPLES = 1.0, 48
_SKEW_OF_DIPS, _KURTOSIS_OF_DIPS = 0.7, 5.0
_ROUNDS = 12
# Each round takes the peaks with at least this share of the tallest one's power.
_ROUND_SHARE = 0.2
_CLIP_SIGMA = 4.0
# Stretches with more days than this between them, or another cadence, are cleaned apart.
_CAMPAIGN_GAP, _CADENCE_RATIO = 30.0, 1.2
# Room after the data, so that a wave need not join up with its own start.
_PADDING = 1.25
_LEAST_POINTS, _CADENCE_SAMPLES = 200, 15


def without_pulsations(points: BinnedFlux) -> BinnedFlux:
    waves = np.zeros(len(points.time))
    cell = max(_TREND_DAYS / _TREND_CELLS, points.cadence)
    residual = points.dimming - baseline(points, cell, _TREND_DAYS / cell)
    for part, cadence in _campaigns(points):
        if part.stop - part.start >= _LEAST_POINTS:
            steps = np.rint(np.diff(points.time[part], prepend=points.time[part.start]) / cadence)
            waves[part] = _waves(np.cumsum(steps.astype(np.intp)), residual[part], cadence)
    return replace(points, dimming=points.dimming - waves) if waves.any() else points


def _campaigns(points: BinnedFlux) -> Iterator[tuple[slice, float]]:
    time, start, cadence, edges = points.time, 0, 0.0, points.edges
    steps = points.sampled(np.append(np.diff(time), points.cadence), _CADENCE_SAMPLES)
    cadences = np.where(np.diff(edges) > _CADENCE_SAMPLES, steps, 0)
    for first, own in zip(edges[:-1].tolist(), cadences.tolist(), strict=True):
        own = own or cadence
        changed = cadence and not 1 / _CADENCE_RATIO < own / cadence < _CADENCE_RATIO
        if first and (changed or time[first] - time[first - 1] > _CAMPAIGN_GAP):
            yield slice(start, first), cadence or points.cadence
            start, cadence = first, own
        cadence = cadence or own
    yield slice(start, len(time)), cadence or points.cadence


def _waves(index: Ints, values: Floats, cadence: float) -> Floats:
    """The sum of the narrow peaks, for values at whole numbers of cadences."""
    size = fft.next_fast_len(int(_PADDING * (index[-1] + 1)), real=True)
    slowest = int(np.ceil(_SLOWEST * size * cadence))
    band = max(round(_BAND * size * cadence), _BAND_SAMPLES)
    left, series = values.astype(np.float32), np.zeros(size, np.float32)
    if size // 2 - slowest < band:
        return np.zeros(len(values))
    for _ in range(_ROUNDS):
        # Flares, ramps and deep eclipses would ring through the whole spectrum.
        limit = _CLIP_SIGMA * MAD_TO_SIGMA * median(np.abs(subsample(left, 2000)))
        series[index] = np.clip(left, -limit, limit)
        spectrum = fft.rfft(series)
        spectrum[:slowest] = 0
        power = spectrum.real**2 + spectrum.imag**2
        around = _continuum(power, slowest, band)
        certain = power > _CERTAIN * around
        if not certain.any():
            break
        likely = power > _LIKELY * around
        if _is_dips(subsample(fft.irfft(spectrum * likely, size)[index])):
            break
        tall = certain & (power > _ROUND_SHARE * power[certain].max())
        # A peak's flanks go with it.
        tall[1:-1] |= (tall[2:] | tall[:-2]) & likely[1:-1]
        wave = fft.irfft(spectrum * tall, size)[index]
        # Gaps and padding have diluted the peaks.
        left -= wave * (series[index] @ wave / (wave @ wave))
    return values.astype(np.float32) - left


def _is_dips(pattern: Floats) -> bool:
    """Waves go on all the time, up as much as down. Transits do neither."""
    pattern = pattern / np.sqrt(np.mean(pattern**2))
    square = pattern**2
    return bool(np.mean(square * pattern) > _SKEW_OF_DIPS or np.mean(square**2) > _KURTOSIS_OF_DIPS)


def _continuum(power: Floats, slowest: int, band: int) -> Floats:
    """The mean power that noise alone has at each frequency."""
    bands = (len(power) - slowest) // band
    blocks = power[slowest : slowest + bands * band].reshape(bands, band)[:, :: band // 200 + 1]
    middle = blocks.shape[1] // 2
    level = np.partition(blocks, middle)[:, middle] / np.float32(np.log(2))
    counts = np.full(bands, band)
    counts[0] += slowest
    counts[-1] += len(power) - counts.sum()
    return np.repeat(level, counts)
