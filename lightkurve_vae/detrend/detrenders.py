"""The detrenders. Each returns the flux over its trend, with NaN where it has no answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import bottleneck
import numpy as np
from astropy.time import Time
from lightkurve import LightCurve
from scipy.linalg import solveh_banded
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from ..inputs.signal import GUARD, Signal
from ..noise.grid import lay_out
from ..noise.model import Variation, fast_variation, smooth_variation, star_variation
from ..noise.segments import Segments, levels, split, split_at
from ..noise.spoiled import spoiled_points
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, scatter, subsample
from .spots import is_spotted


class Detrended(NamedTuple):
    flux: Floats
    # The factor by which the trend's own noise inflates the error of a depth.
    depth_noise: float = 1.0
    # Whether the trend was led across the transits, and would follow any other dip down.
    bridged: bool = False
    # The share of the trend's window that a transit fills, if the trend is a median of it.
    transit_share: float = 0.0
    spoiled_transits: int = 0
    fast: bool = False


# The window of Kepler's DV-median detrender.
_MEDIAN_DURATIONS = 5
# In points. Our compiled median is faster in such windows, and worth loading for such series.
_SHORT_WINDOW, _LONG_SERIES = 128, 20_000
# The shares of the data that may be hidden from a trend: by the transit, and with a second dip.
_MOST_HIDDEN, _MOST_HIDDEN_BY_TWO = 0.95, 0.7
# A few flares in years of data bend too little of the trend to be worth a second fit.
_LEAST_TO_REFIT = 0.005
# Thompson et al. (2015) give the penalized smoother no weight within this many durations.
_PENALIZED_GUARD = 0.75
# In durations: the smoother's length scale, at which it follows what `flatten` does.
_PENALIZED_SCALE = 0.4
_BISQUARE_SIGMA = 6
# The windows of Mena et al. (2021) in points, and their clipping above and below in sigma.
_MENA_FILTER, _MENA_MEDIAN, _MENA_HIGH, _MENA_LOW = 151, 25, 5, -40
# In points. A median of this many adds about 2% to their noise.
_SPARSE_MEDIAN = 41
_savitzky_golay = partial(savgol_filter, polyorder=2, mode="nearest")


def _divide(flux: Floats, trend: Floats | float) -> Floats:
    is_positive = np.asarray(trend > 1e-12)
    return flux / (trend if is_positive.all() else np.where(is_positive, trend, np.nan))


def _hidden(signal: Signal, durations: float, secondary: float | None) -> Bools:
    hidden = signal.near_transit(durations)
    if hidden.mean() > _MOST_HIDDEN:
        raise ValueError(
            "Nearly all of the data are in transit, so there is no baseline to detrend with. "
            "Check the duration, or pass detrend=None."
        )
    if secondary is not None:
        both = hidden | signal.near_transit(durations, secondary)
        return both if both.mean() < _MOST_HIDDEN_BY_TWO else hidden
    return hidden


def lightkurve_flatten(signal: Signal, secondary: float | None = None) -> Detrended:
    """``LightCurve.flatten`` over 3, 6 or 12 durations, with the transits bridged.

    A star that varies faster than that can follow is predicted by an autoregression instead.
    """
    hidden = _hidden(signal, GUARD, secondary)
    star = star_variation(signal, split(signal), hidden, _trend_by_flatten)
    return Detrended(_divide(signal.curve.flux, star.flux), star.depth_noise, True, fast=star.fast)


class _Scratch(LightCurve):
    """For one ``flatten``, which would spend longer on indexing and copying than on filtering."""

    def copy(self, copy_data: bool = True) -> "_Scratch":
        return self

    def add_index(self, *columns: object, **options: object) -> None:
        pass


def _trend_by_flatten(flux: Floats, window: int) -> Floats:
    slots = _Scratch(time=Time(np.arange(len(flux), dtype=float), format="jd"), flux=flux.copy())
    # One call serves all segments: the margins between them are as wide as the window's reach.
    flat = slots.flatten(
        window, polyorder=2, break_tolerance=1.5, niters=1, sigma=1e30, mode="nearest"
    )
    return flux / flat.flux.value


def running_median(signal: Signal, secondary: float | None = None) -> Detrended:
    """Kepler's DV-median: a running median over five durations or one period."""
    segments = split(signal)
    return _over_median(signal, segments, _spots(signal, segments, secondary))


def adaptive_median(signal: Signal, secondary: float | None = None) -> Detrended:
    """The same, after the star's variation has been removed where it is too fast for that."""
    segments, fast = split(signal), None
    if (hidden := signal.near_transit()).mean() <= _MOST_HIDDEN:
        hidden = _hidden(signal, GUARD, secondary)
        fast = fast_variation(signal, segments, hidden, lay_out(signal, segments, hidden))
    return _over_median(signal, segments, fast or _spots(signal, segments, secondary))


def _spots(signal: Signal, segments: Segments, secondary: float | None) -> Variation | None:
    if not is_spotted(signal):
        return None
    hidden = _hidden(signal, GUARD, secondary)
    grid = lay_out(signal, segments, hidden)
    return smooth_variation(signal, segments, hidden, grid, _savitzky_golay)


def _over_median(signal: Signal, segments: Segments, star: Variation | None) -> Detrended:
    flux = signal.curve.flux if star is None else _divide(signal.curve.flux, star.flux)
    flux = _divide(flux, _median_trend(signal, segments, flux))
    share = signal.duration / _median_window(signal)
    if star is None:
        return Detrended(flux, transit_share=share)
    return Detrended(flux, star.depth_noise, True, share, fast=star.fast)


def _median_window(signal: Signal) -> float:
    return min(_MEDIAN_DURATIONS * signal.duration, signal.period)


def _median_trend(signal: Signal, segments: Segments, flux: Floats) -> Floats:
    steps = np.maximum(np.rint(segments.odd_steps), 1).astype(np.intp)
    span, most = _median_window(signal), len(flux) + steps.sum() - len(steps)
    # An odd window returns one of its own points, and the exact zeros spoil later medians.
    halves = np.rint(np.minimum(span / segments.cadence / 2, most) + 1e-3).clip(min=2)
    # Cadences that differ by a rounding error share one window.
    _, first, family = np.unique(
        np.rint(8 * np.log(halves)), return_index=True, return_inverse=True
    )
    # No window reaches from one segment into the next.
    steps[np.searchsorted(segments.odd, segments.first)] = halves[first][family] + 1
    slots, trend = segments.slots(steps), np.empty(len(flux))
    for number, half in enumerate(halves[first].astype(np.intp)):
        member = segments.per_point(family == number) if len(first) > 1 else slice(None)
        slot = slots[member]
        if len(first) > 1:
            slot = np.cumsum(np.minimum(np.diff(slot, prepend=0), 2 * half))
        evenly = np.full(slot[-1] + half + 1, np.nan)
        evenly[slot] = flux[member]
        trend[member] = _moving_median(evenly, 2 * half)[half - 1 :].take(slot)
    return trend


def _moving_median(values: Floats, window: int) -> Floats:
    if window > _SHORT_WINDOW or len(values) < _LONG_SERIES:
        return bottleneck.move_median(values, window, min_count=1)
    from ..numerics.running_median import short_running_median

    return short_running_median(values, window)


def penalized(signal: Signal, secondary: float | None = None) -> Detrended:
    """A robust second-difference smoother (Garcia 2010) that gives the transits no weight."""
    segments = split_at(signal, gap_in_cadences=10)
    grid = lay_out(signal, segments, _hidden(signal, _PENALIZED_GUARD, secondary))
    _, stretch, depth_noise = grid.trial
    stiffness = (_PENALIZED_SCALE * stretch * grid.flank) ** 4
    bend = stiffness * (grid.segment[2:] == grid.segment[:-2])
    # A trace of tension keeps the equations solvable for a segment with one cell or none.
    pull = 1e-7 * stiffness * (grid.segment[1:] == grid.segment[:-1])
    bands = np.zeros((3, len(grid.flux)))
    bands[0] = np.convolve(bend, [1, 4, 1]) + np.convolve(pull, [1, 1]) + 1e-10
    bands[1, :-1] = np.convolve(bend, [-2, -2]) - pull
    bands[2, :-2] = bend

    flux, known = grid.even() - 1, grid.count > 0
    base = weight = np.minimum(grid.count / np.median(grid.count[known]), 1)
    for _ in range(3):
        trend = solveh_banded(bands + np.outer([1, 0, 0], weight), weight * flux, lower=True)
        residual = flux - trend
        limit = _BISQUARE_SIGMA * max(scatter(subsample(residual[known])), LEAST_NOISE)
        weight = base * np.clip(1 - (residual / limit) ** 2, 0.03, 1) ** 2
    trend_at_points = grid.at_points(1 + trend, segments)
    return Detrended(_divide(signal.curve.flux, trend_at_points), depth_noise, bridged=True)


def mena2021(signal: Signal, secondary: float | None = None) -> Detrended:
    """The auto-encoder paper's recipe. Its windows count points, so it eats long transits."""
    flux = unchanged(signal).flux
    known = np.isfinite(flux)
    if known.sum() < _MENA_FILTER:
        raise ValueError(
            f"detrend='mena2021' needs {_MENA_FILTER} points; there are {known.sum()}."
        )
    residual = flux[known] - savgol_filter(flux[known], _MENA_FILTER, 2)
    residual -= median_filter(residual, _MENA_MEDIAN, mode="mirror")
    sigma = residual.std()
    clipped = (residual > _MENA_HIGH * sigma) | (residual < _MENA_LOW * sigma)
    flux[known] = np.where(clipped, np.nan, 1 + residual)
    return Detrended(flux)


def unchanged(signal: Signal, secondary: float | None = None) -> Detrended:
    return Detrended(_divide(signal.curve.flux, levels(signal)))


DETRENDERS: dict[str | None, Callable[[Signal, float | None], Detrended]] = {
    "lightkurve": lightkurve_flatten,
    "median": running_median,
    "adaptive-median": adaptive_median,
    "penalized": penalized,
    "mena2021": mena2021,
    None: unchanged,
}


def detrend_signal(signal: Signal, name: str | None, secondary: float | None = None) -> Detrended:
    """By the named detrender. Our own also leave out the stretches that they could not follow."""
    if name not in (None, "mena2021"):
        if signal.curve.is_sparse:
            return _over_nearest_points(signal)
        if (nights := signal.lone_nights) is not None:
            return _without(signal, nights, partial(detrend_signal, name=name, secondary=secondary))
    found = DETRENDERS[name](signal, secondary)
    if name in (None, "mena2021") or (spoiled := spoiled_points(signal, found.flux)) is None:
        return found
    if found.bridged and spoiled.mean() > _LEAST_TO_REFIT:
        # A fitted trend is led astray far beyond such a stretch, so it is fitted again without.
        found = _without(signal, spoiled, lambda rest: DETRENDERS[name](rest, secondary))
        if (more := spoiled_points(signal, found.flux, spoiled)) is not None:
            spoiled = more
    centres = signal.curve.time[spoiled & signal.near_transit(0.25)]
    return found._replace(
        flux=np.where(spoiled, np.nan, found.flux),
        spoiled_transits=len(np.unique(signal.cycle(centres))),
    )


def _without(signal: Signal, rows: Bools, detrend: Callable[[Signal], Detrended]) -> Detrended:
    found = detrend(replace(signal, curve=signal.curve.select(~rows)))
    flux = np.full(len(rows), np.nan)
    flux[~rows] = found.flux
    return found._replace(flux=flux)


def _over_nearest_points(signal: Signal) -> Detrended:
    """For a survey that visits a star a few times a night, and shows only its slowest changes."""
    curve, outside = signal.curve, ~_hidden(signal, GUARD, None)
    level = median_filter(curve.flux[outside], _SPARSE_MEDIAN, mode="mirror")
    return Detrended(_divide(curve.flux, np.interp(curve.time, curve.time[outside], level)))


def checked_name(detrend: object) -> str | None:
    if not (detrend is None or (isinstance(detrend, str) and detrend in DETRENDERS)):
        raise ValueError(f"detrend must be one of {list(DETRENDERS)}, not {detrend!r}.")
    return detrend
