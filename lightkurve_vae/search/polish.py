"""From a peak to a signal: its exact ephemeris, with errors and aliases."""

from dataclasses import replace

import numpy as np

from ..inputs.curve import Curve
from ..inputs.signal import Signal
from ..numerics.arrays import median, wrap
from ..transit.aliases import shortest_period
from ..transit.ephemeris_fit import fit_ephemeris
from ..views.fold import fold
from .baseline import baseline
from .confirm import Confirmed
from .duration import LONGEST_SHARE, SCALE_PER_DURATION, Shape, best_shape, shape_at
from .events import CELLS_PER_DURATION, Events
from .harmonics import deeper_of_two
from .limits import Limits
from .points import Points
from .stack import stacked

_MOST_FITS = 3
# Below this S/N one fit is enough, unless it moves a transit by this share of its duration.
_STRONG_SNR, _FAINT_MOVE = 9.0, 0.4
# The fits have settled when they change the times and the duration by less than these shares of it.
_SMALL_MOVE, _SMALL_CHANGE = 0.08, 0.12
# A fit that leaves the stack less than this share of its S/N is refused.
_KEPT_SNR = 0.93
# A transit with less than this share of the usual weight is not timed: so many durations are cut.
_WILD_WEIGHT, _WILD_REACH = 0.1, 2.0
# Any detrender keeps a transit with two durations, and so many points, unbroken on each side.
_AMPLE_POINTS, _LONE_POINTS = 20, 4
# Unbroken data have at least this share of their cadences.
_FILLED = 0.85


def polished(found: Confirmed, curve: Curve, points: Points, limits: Limits) -> Signal | None:
    """None if the peak lacks the data that vetting needs."""
    peak, duration = found.peak, found.duration
    epoch, single = float(points.time[0] + peak.epoch), bool(np.isinf(peak.period))
    period = shortest_period(curve.time, epoch, duration) if single else peak.period
    bare = Curve(points.time, points.dimming, curve.time_system, curve.meta)
    signal = Signal(bare, max(period, limits.shortest), epoch, duration, single=single)
    try:
        signal = _sharpened(signal, points, peak.events, peak.snr > _STRONG_SNR)
        doubling = not single and limits.allow(2 * signal.period)
        if doubling and (primary := deeper_of_two(points, signal)) is not None:
            signal = Signal(bare, 2 * signal.period, primary, signal.duration)
            signal = _sharpened(signal, points, peak.events, strong=True)
    except ValueError:  # The fold has no data in transit, or none outside.
        return None
    signal = replace(signal, curve=curve.without_spikes(signal.period))
    return signal if can_be_folded(signal) else None


def _sharpened(signal: Signal, points: Points, events: Events, strong: bool) -> Signal:
    """Fit the ephemeris and the duration in turn, for as long as the stack of transits gains."""
    for _ in range(_MOST_FITS):
        fitted = fit_ephemeris(_flattened(signal, points, events), None)
        ends = np.array([0, -1])
        times = signal.epoch + signal.period * signal.cycle(fitted.curve.time[ends])
        move = float(np.abs(wrap(times - fitted.epoch, fitted.period)).max()) / signal.duration
        if not strong and move < _FAINT_MOVE:
            return fitted
        if move > _SMALL_MOVE and _snr(fitted, points) < _KEPT_SNR * _snr(signal, points):
            return _as_it_was(signal, fitted)
        shape = _shape(fitted, points)
        change = abs(np.log(shape.duration / signal.duration))
        signal = replace(fitted, duration=shape.duration)
        if move < _SMALL_MOVE and change < _SMALL_CHANGE:
            break
    return signal


def _as_it_was(signal: Signal, fitted: Signal) -> Signal:
    """A glitch has led the fit astray. The peak is known to within a cell of the search."""
    if signal.epoch_err is not None:
        return signal
    error = signal.duration / CELLS_PER_DURATION / 2
    period_err = None if signal.single else 2 * error * signal.period / signal.curve.span
    return replace(signal, epoch_err=error, period_err=period_err, aliases=fitted.aliases)


def _flattened(signal: Signal, points: Points, events: Events) -> Signal:
    """On the search's own points and baseline, without the transits that lie in wild stretches."""
    bare = replace(signal, curve=replace(signal.curve, time=points.time, flux=points.dimming))
    outside = replace(points, weight=points.weight * ~bare.near_transit())
    cell = min(events.cell, signal.duration / CELLS_PER_DURATION)
    flux = 1 - points.dimming + baseline(outside, cell, events.stiffness * events.cell / cell)
    curve = replace(bare.curve, flux=flux)
    stack = stacked(points.time, points.dimming, signal.period, signal.epoch, signal.duration)
    if stack and len(weight := stack.depth_weight) > 2:
        wild = stack.cycle[weight < _WILD_WEIGHT * median(weight)]
        if len(wild):
            curve = curve.without(
                np.isin(bare.cycle(points.time), wild) & bare.near_transit(_WILD_REACH)
            )
    return replace(signal, curve=curve)


def _snr(signal: Signal, points: Points) -> float:
    scale = min(SCALE_PER_DURATION * signal.duration, LONGEST_SHARE * signal.period)
    ephemeris = signal.period, signal.epoch
    return shape_at(points.time, points.dimming, *ephemeris, scale, points.cadence).white_snr


def _shape(signal: Signal, points: Points) -> Shape:
    longest = min(1.5 * signal.duration, LONGEST_SHARE * signal.period)
    ephemeris, scales = (signal.period, signal.epoch), (longest / 2, longest)
    shape = best_shape(points.time, points.dimming, *ephemeris, scales, points.cadence)
    return shape if shape.snr else Shape(0.0, signal.duration)


def can_be_folded(signal: Signal) -> bool:
    """Whether detrending leaves data in transit and outside. In ragged data only a trial tells."""
    time, reach = signal.curve.time, max(_AMPLE_POINTS, round(2 * signal.duration / signal.cadence))
    middle = reach + np.flatnonzero(np.abs(signal.phase[reach:-reach]) < signal.duration / 2)
    unbroken = time[middle + reach] - time[middle - reach] < 2 * reach * signal.cadence / _FILLED
    # A lone point in transit may yet be dropped as a spike.
    if np.count_nonzero(unbroken) > _LONE_POINTS:
        return True
    try:
        for detrend in ("lightkurve", "median"):
            fold(signal, detrend)
    except ValueError:
        return False
    return True
