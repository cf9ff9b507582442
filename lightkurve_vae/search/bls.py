"""A box least squares search that stays fast on years of data.

A box must stay in phase over the whole baseline, so short periods need the finest grid although
they have transits to spare. Each octave of periods is therefore searched in stretches of limited
length whose evidence is added, and only its best peaks are then searched coherently.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from astropy.timeseries import BoxLeastSquares
from tqdm import tqdm

from ..detrend.detrenders import blind, unchanged
from ..inputs.curve import Curve
from ..inputs.quantities import positive_days
from ..inputs.signal import Signal
from ..numerics.arrays import Floats, Ints, median, scatter, subsample, wrap
from ..transit.model import typical_duration
from .duration import refine
from .timing import polish

SHORTEST_PERIOD = 0.2
# Trial durations, as multiples of a central transit of the Sun.
_WIDTHS = np.array([0.33, 0.66, 1.0, 1.66])
# Across a stretch, neighbouring trial periods drift apart by this share of that duration.
_DRIFT = 0.45
_CYCLES_PER_STRETCH = 30
_PEAKS_PER_OCTAVE = 3
_PATIENCE_SECONDS = 2


class _Box(NamedTuple):
    strength: float
    period: float
    epoch: float
    duration: float


class _Octave(NamedTuple):
    """Detrended data binned for one range of periods. ``flux`` is in units of a bin's noise."""

    time: Floats
    flux: Floats
    error: Floats
    usual: float

    def scan(self, periods: Floats, keep: Any = slice(None), oversample: int = 1) -> Any:
        time, flux, error = (column[keep] for column in self[:3])
        widths = np.minimum(self.usual * _WIDTHS, 0.4 * periods.min())
        return BoxLeastSquares(time, flux, error).power(periods, widths, oversample=oversample)


def search(
    curve: Curve, shortest: Any = None, longest: Any = None, *, flat: bool, progress: bool
) -> Signal:
    """The strongest periodic dip. ``flat`` means that the curve needs no detrending."""
    low = (
        max(SHORTEST_PERIOD, 10 * curve.cadence)
        if shortest is None
        else positive_days(shortest, "minimum_period")
    )
    high = curve.span / 2 if longest is None else positive_days(longest, "maximum_period")
    if not 0.01 <= low < high <= curve.span:
        raise ValueError(
            f"Cannot search periods from {low:.3g} to {high:.3g} d in {curve.span:.3g} d of data. "
            "Give period and epoch_time, or other limits to find_ephemeris."
        )
    edges = np.geomspace(low, high, int(np.ceil(np.log2(high / low))) + 1)
    bands = list(pairwise(edges))
    bar = tqdm(
        bands,
        "Searching",
        unit="octave",
        leave=False,
        delay=_PATIENCE_SECONDS,
        disable=not progress,
    )
    boxes = [box for start, stop in bar for box in _search_octave(curve, start, stop, flat)]
    if not boxes:
        raise ValueError("The search found no period at which two transits have data.")
    best = _settle_harmonic(curve, max(boxes), low, high, flat)
    signal = Signal(curve, best.period, best.epoch, min(1.25 * best.duration, 0.3 * best.period))
    signal = polish(replace(signal, duration=refine(signal, not flat)), not flat)
    note = f"The ephemeris comes from a search, which found a period of {signal.period:.6g} d."
    return replace(signal, warnings={"search": note})


def _binned(curve: Curve, period: float, flat: bool, usual: float, finer: float = 1) -> _Octave:
    signal = Signal(curve, period, curve.time[0] - period / 2, 0.8 * usual)
    flux = unchanged(signal).flux if flat else blind(signal)
    known = np.isfinite(flux)
    time, flux = curve.time[known], flux[known] - median(subsample(flux[known]))
    # Flares would hide dips, and a lone low point is no transit.
    limit = 4 * max(scatter(subsample(flux)), 1e-7)
    flux = np.minimum(flux, limit)
    if usual > 4 * curve.cadence:
        flux[1:-1] = np.maximum(
            flux[1:-1], 2 * np.minimum(np.minimum(flux[:-2], flux[2:]), 0) - limit
        )
    width = usual / 4 / finer
    first = np.flatnonzero(np.diff(np.floor((time - time[0]) / width + 0.0137), prepend=-1))
    count = np.diff(first, append=len(time))
    time, flux = (np.add.reduceat(column, first) / count for column in (time, flux))
    noise = max(scatter(subsample(flux * np.sqrt(count))), 1e-7)
    return _Octave(time, flux / noise, 1 / np.sqrt(count), usual)


def _usual(curve: Curve, period: float) -> float:
    return max(float(typical_duration(period)), min(3 * curve.cadence, period / 5))


def _search_octave(curve: Curve, low: float, high: float, flat: bool) -> Iterator[_Box]:
    middle = float(np.sqrt(low * high))
    octave = _binned(curve, middle, flat, _usual(curve, middle))
    stretches = _stretches(octave.time, _CYCLES_PER_STRETCH * middle)
    length = max(high, *(float(np.ptp(octave.time[keep])) for keep in stretches))
    step = _DRIFT * octave.usual / length
    periods = np.exp(np.arange(np.log(low), np.log(high) + step, step))
    power = sum(np.maximum(octave.scan(periods, keep).power, 0) for keep in stretches)
    for _ in range(_PEAKS_PER_OCTAVE):
        peak = periods[np.argmax(power)]
        power = np.where(np.abs(np.log(periods / peak)) < 8 * step, -1, power)
        if box := _zoom(octave, peak, 2 * step):
            yield box


def _stretches(time: Floats, length: float) -> list[slice]:
    """Runs of data no longer than about ``length``, without the long gaps between campaigns."""
    span = time[-1] - time[0]
    length = span / max(round(span / length), 1) * 1.0001
    stretches, start = [], 0
    while start < len(time):
        stop = int(np.searchsorted(time, time[start] + length))
        stretches.append(slice(start, stop))
        start = stop
    return [keep for keep in stretches if keep.stop - keep.start > 3] or [slice(None)]


def _zoom(octave: _Octave, period: float, reach: float, oversample: int = 3) -> _Box | None:
    """The best coherent box within a relative ``reach`` of a period, if two transits make it."""
    step = octave.usual / (3 * oversample) / max(float(np.ptp(octave.time)), period)
    trials = min(int(reach / step), 3000) + 2
    result = octave.scan(
        period * np.exp(np.linspace(-reach, reach, 2 * trials + 1)), oversample=oversample
    )
    best = np.argmax(result.power)
    box = _Box(
        0.0, *(float(x[best]) for x in (result.period, result.transit_time, result.duration))
    )
    inside = np.abs(wrap(octave.time - box.epoch, box.period)) < box.duration / 2
    _, event = np.unique(
        np.rint((octave.time[inside] - box.epoch) / box.period), return_inverse=True
    )
    weight = np.bincount(event, octave.error[inside] ** -2)
    dimming = np.bincount(event, -octave.flux[inside] * octave.error[inside] ** -2)
    if len(weight) < 2:
        return None
    # No event may count for much more than the others, or one glitch would win at any period.
    depth = np.minimum(
        dimming / weight, 2 * max(_lower_median(dimming / weight, weight), 0) + 2 / np.sqrt(weight)
    )
    return box._replace(strength=float(depth @ weight / np.sqrt(weight.sum())))


def _lower_median(values: Floats, weights: Floats | Ints) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), 0.4 * weights.sum())])


def _settle_harmonic(curve: Curve, box: _Box, low: float, high: float, flat: bool) -> _Box:
    """Polish the peak, and move to a multiple or a fraction of its period if that fits better."""
    octave = _binned(curve, box.period, flat, max(box.duration, 2 * curve.cadence), finer=3)
    reach = 0.5 * box.duration / curve.span
    best = _zoom(octave, box.period, reach, oversample=6) or box
    for _ in range(3):
        periods = [
            best.period * f for f in (1 / 3, 1 / 2, 2, 3) if 0.99 * low <= best.period * f <= high
        ]
        rivals = [
            rival for period in periods if (rival := _zoom(octave, period, reach, oversample=6))
        ]
        if not rivals or max(rivals).strength <= 1.02 * best.strength:
            break
        best = max(rivals)
    return best
