"""The noise of a series: from point to point, over a transit's length, and from place to place."""

from math import comb

import bottleneck
import numpy as np

from .arrays import LEAST_NOISE, MAD_TO_SIGMA, Floats, median, scatter, subsample, window_sums

# This many windows know the red noise to a few percent.
_WINDOWS = 2000
_NEIGHBOUR_BLOCKS, _CLIP_SIGMA = 4, 3.5
_SPECTRUM_POINTS, _SPECTRA = 256, 16


def white_noise(flux: Floats, order: int = 1, lag: int = 1) -> float:
    """By differences of this order, which are blind to a level, a slope or a bend, in turn."""
    size = max(len(flux) - order * lag, 0)
    steps = subsample(flux[:size])
    for i in range(1, order + 1):
        steps = steps + (-1) ** i * comb(order, i) * subsample(flux[i * lag :][:size])
    return max(scatter(steps[np.isfinite(steps)]) / comb(2 * order, order) ** 0.5, LEAST_NOISE)


def noise_between_peaks(flux: Floats) -> float:
    """A pulsator's white noise, from the median of the spectrum, which narrow peaks do not raise.

    A glitch or a gap raises all of a spectrum, so it is the median of those of short stretches.
    """
    length = min(_SPECTRUM_POINTS, len(flux) - 1)
    steps = np.diff(flux)[: (len(flux) - 1) // length * length].reshape(-1, length)
    window = np.hanning(length)
    power = np.abs(np.fft.rfft(steps[:: len(steps) // _SPECTRA + 1] * window))[:, 1:] ** 2
    power /= (window @ window) * 4 * np.sin(np.pi * np.fft.rfftfreq(length)[1:]) ** 2
    return float(np.sqrt(median(np.median(power, axis=1)) / np.log(2)))


def red_noise(time: Floats, values: Floats, width: float) -> float:
    """The noise per point that would explain the scatter of averages over ``width``."""
    # The windows start at set times, so that one point more or less changes only one of them.
    step = len(time) // _WINDOWS + 1
    start = np.arange(len(time))
    if step > 1:
        spacing = 2 ** np.round(np.log2(step * median(np.diff(time[:100]))))
        start = np.flatnonzero(np.diff(np.floor(time / spacing), prepend=-np.inf))
    count = np.searchsorted(time, time[start] + 0.999 * width) - start
    if len(time) < 8 * count.mean():
        return 0.0
    return scatter(window_sums(values, start, start + count) / np.sqrt(count))


def local_noise(residual: Floats, block: int) -> Floats:
    """The scatter around each point, measured anew after about ``block`` points."""
    size = len(residual)
    length = -(-size // max(size // block, 1))
    table = np.pad(np.abs(residual), (0, -size % length), "reflect").reshape(-1, length)
    rough = MAD_TO_SIGMA * np.partition(table, length // 2)[:, length // 2, None]
    own = np.sqrt((np.minimum(table, _CLIP_SIGMA * rough) ** 2).mean(1)).clip(LEAST_NOISE)
    # A block keeps its neighbours' noise unless its own differs by more than chance.
    around = np.pad(own, _NEIGHBOUR_BLOCKS, "reflect")
    usual = bottleneck.move_median(around, 2 * _NEIGHBOUR_BLOCKS + 1)[2 * _NEIGHBOUR_BLOCKS :]
    chance = 1 + 1.5 / np.sqrt(length)
    noise = np.clip(usual, own / chance, own * chance)
    # A block of filled-in values has no noise, and must not outweigh the real data.
    return np.repeat(np.maximum(noise, median(own) / 10), length)[:size]
