"""The noise of a series: from point to point, over a transit's length, and from place to place."""

from collections.abc import Callable
from math import comb

import bottleneck
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import (
    LEAST_NOISE,
    MAD_TO_SIGMA,
    Floats,
    Ints,
    median,
    row_medians,
    run_starts,
    scatter,
    subsample,
    window_sums,
)

# This many windows know the red noise to a few percent.
_WINDOWS = 2000
_NEIGHBOUR_BLOCKS, _SAMPLES_PER_BLOCK, _CLIP_SIGMA = 4, 8, 3.5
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
    stretches = sliding_window_view(flux, length + 1)[::length]
    steps = np.diff(stretches[:: len(stretches) // _SPECTRA + 1])
    window = np.hanning(length)
    power = np.abs(np.fft.rfft(steps * window))[:, 1:] ** 2
    power /= (window @ window) * 4 * np.sin(np.pi * np.fft.rfftfreq(length)[1:]) ** 2
    return float(np.sqrt(median(row_medians(power)) / np.log(2)))


def red_noise(time: Floats, values: Floats, width: float) -> float:
    """The noise per point that would explain the scatter of averages over ``width``."""
    # The windows start at set times, so that one point more or less changes only one of them.
    step = len(time) // _WINDOWS + 1
    if step == 1:
        start: Ints = np.arange(len(time))
    else:
        spacing = 2 ** np.round(np.log2(step * median(np.diff(time[:100]))))
        start = run_starts(np.floor(time / spacing))
    count = np.searchsorted(time, time[start] + 0.999 * width) - start
    if len(time) < 8 * count.mean():
        return 0.0
    return scatter(window_sums(values, start, start + count) / np.sqrt(count))


def local_noise(residual: Floats, block: int) -> Floats:
    """The scatter of about ``block`` points around each."""
    size = np.abs(residual)
    length = len(size) if len(size) < 2 * block else block
    half = length // 2

    def running(statistic: Callable[[Floats, int], Floats], values: Floats, reach: int) -> Floats:
        return statistic(np.pad(values, reach, "reflect"), 2 * reach + 1)[2 * reach :]

    table = np.pad(size, (0, -len(size) % length), "reflect").reshape(-1, length)
    rough = MAD_TO_SIGMA * np.partition(table, half)[:, half, None]
    squares = np.minimum(table, _CLIP_SIGMA * rough).ravel()[: len(size)] ** 2
    own = np.sqrt(running(bottleneck.move_mean, squares, half).clip(LEAST_NOISE**2))
    # A block keeps its neighbours' noise unless its own differs by more than chance.
    step = length // _SAMPLES_PER_BLOCK + 1
    usual = running(bottleneck.move_median, own[::step], (2 * _NEIGHBOUR_BLOCKS + 1) * half // step)
    usual = np.repeat(usual, step)[: len(size)]
    chance = 1 + 1.5 / np.sqrt(length)
    # A block of filled-in values has no noise, and must not outweigh the real data.
    return np.maximum(np.clip(usual, own / chance, own * chance), median(own) / 10)
