"""From a user's arguments to a `Signal`, filling in what was left out."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..detrend.detrenders import checked_name
from ..inputs.curves.curve import MIN_POINTS, Curve, read_curve
from ..inputs.ephemeris import (
    Ephemeris,
    as_ephemerides,
    as_ephemeris,
    checked_duration,
    is_periodogram,
)
from ..inputs.quantities import positive_days
from ..inputs.signal import Signal
from ..inputs.warnings import Warnings
from ..numerics.arrays import wrap
from ..thresholds import DEFAULT
from ..views.fold import fold

# Beyond this many cycles from the epoch, a float no longer holds the phase.
_MOST_CYCLES = 1e8
# Excluding other signals can trim a curve's ends by this share of its span.
_SAME_SPAN = 0.02


def prepare(
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
    progress: bool = True,
) -> Signal:
    """``lc`` may also be a `Curve` that was read before."""
    flat = checked_name(detrend) is None
    from_curve = is_periodogram(period)
    if given := as_ephemeris(period):
        if epoch_time is not None:
            raise ValueError("Give either an ephemeris or period and epoch_time, not both.")
        period, epoch_time = given.period, given.epoch_time
        duration = given.duration if duration is None else duration
    if flat and period is not None and not isinstance(lc, Curve):
        days = positive_days(period, "period")
        lc = read_curve(
            lc, flux_unit=flux_unit, exposure_time=exposure_time, fold_period=days, flat=True
        )
    curve = clean_curve(lc, exclude, exposure_time, flux_unit, flat)
    if curve.folded_at:
        return _where_it_dips(
            curve, lambda data: _from_fold(data, period, epoch_time, duration, flat)
        )
    if epoch_time is not None:
        if period is None:
            raise ValueError("period is missing. Give it, or leave out epoch_time too to search.")
        ephemeris = Ephemeris(period, epoch_time, duration)
        signal = _where_it_dips(curve, lambda data: locate(data, ephemeris, flat, from_curve))
        return _with_details(signal, given) if given else signal
    if period is not None:
        raise ValueError("epoch_time is missing. Give it, or leave out period too to search.")

    from .blind import search

    found = search(curve, flat=flat, progress=progress)
    length = found.duration if duration is None else checked_duration(duration, found.period)
    return replace(found, duration=length)


def clean_curve(lc: Any, exclude: Any, exposure_time: Any, flux_unit: Any, flat: bool) -> Curve:
    """The curve without the transits of other signals. ``flat``: it needs no detrending."""
    curve = lc
    if not isinstance(lc, Curve):
        curve = read_curve(lc, flux_unit=flux_unit, exposure_time=exposure_time, flat=flat)
    for other in [locate(curve, ephemeris, flat) for ephemeris in as_ephemerides(exclude)]:
        curve = _without(curve, other)
    return curve


def locate(curve: Curve, ephemeris: Ephemeris, flat: bool, from_curve: bool = False) -> Signal:
    """An ephemeris in the curve's own time system."""
    duration = None if ephemeris.duration is None else float(ephemeris.duration.value)
    epoch = curve.time_system.days(ephemeris.epoch_time, from_curve=from_curve)
    warnings = curve.time_system.epoch_warnings(ephemeris.epoch_time)
    return _signal(curve, float(ephemeris.period.value), epoch, duration, flat, warnings)


def _where_it_dips(curve: Curve, located: Callable[[Curve], Signal]) -> Signal:
    """A filter only takes from a dip. One that is deeper after it was put there by the user."""
    signal = located(curve)
    if curve.flattened_flux is None:
        return signal
    flattened = located(curve.as_flattened())
    before, after = (fold(each, "lightkurve").dips for each in (signal, flattened))
    return flattened if after.snr > DEFAULT.snr and after.depth > 2 * before.depth else signal


def _with_details(signal: Signal, given: Ephemeris) -> Signal:
    period_err, epoch_err = (
        None if error is None else float(error.value)
        for error in (given.period_err, given.epoch_time_err)
    )
    time = signal.curve.time
    # On other data, or more of them, the search's trials no longer count.
    same_data = time[0] <= signal.epoch <= time[-1] and np.isclose(
        given.searched_span or signal.curve.span, signal.curve.span, rtol=_SAME_SPAN
    )
    return replace(
        signal,
        period_err=period_err,
        epoch_err=epoch_err,
        aliases=tuple(float(alias.value) for alias in given.aliases),
        single=given.single,
        false_alarm_probability=given.false_alarm_probability if same_data else None,
    )


def _from_fold(curve: Curve, period: Any, epoch_time: Any, duration: Any, flat: bool) -> Signal:
    assert curve.folded_at
    own_period, own_epoch = curve.folded_at
    days = own_period if period is None else positive_days(period, "period")
    epoch = own_epoch if epoch_time is None else curve.time_system.days(epoch_time)
    if epoch is None:
        raise ValueError(
            "This fold has no epoch, so the transit could be at any phase. Give epoch_time=, "
            "or pass the light curve itself."
        )
    length = curve.stated_duration if duration is None else checked_duration(duration, days)
    warnings = curve.time_system.epoch_warnings(epoch_time)
    if curve.bin_width:
        if not np.isclose(days, own_period, rtol=1e-9):
            raise ValueError(
                f"This binned fold has a period of {own_period} d, and cannot be folded again "
                f"at {days} d. Pass the light curve itself."
            )
        days = own_period
        warnings["binned"] = "This is a binned fold: it is used as it is, and not detrended again."
    return _signal(curve, days, epoch, length, flat, warnings)


def _signal(
    curve: Curve,
    period: float,
    epoch: float,
    duration: float | None,
    flat: bool,
    warnings: Warnings,
) -> Signal:
    if not 1e-4 < period < 1e6:
        raise ValueError(f"period must be from 1e-4 to 1e6 days, not {period:g}.")
    if duration is not None and duration < 1e-6:
        raise ValueError(f"duration must be at least 1e-6 days, not {duration:g}.")
    if abs(epoch - curve.time[0]) > min(_MOST_CYCLES * period, 1e6):
        raise ValueError(
            f"epoch_time lies {abs(epoch - curve.time[0]):.3g} days from the data, too far to "
            "fold. Check its time format."
        )
    if flat and curve.spans_one(period):
        curve = replace(curve, is_fold=True)
    curve = curve.without_spikes(period)
    if duration is None:
        from ..search.duration import estimate_duration

        duration = estimate_duration(curve, period, epoch, detrend=not flat)
        return Signal(curve, period, epoch, duration, warnings=warnings, duration_estimated=True)
    return Signal(curve, period, epoch, duration, warnings=warnings)


def _without(curve: Curve, other: Signal) -> Curve:
    period = curve.folded_at[0] if curve.folded_at else 0.0
    if curve.bin_width and abs(wrap(period, other.period)) > 1e-4 * other.period:
        raise ValueError(
            "exclude= cannot find another signal in a binned fold. Pass the light curve itself."
        )
    remaining = other.cut_from(curve)
    if len(remaining.time) < MIN_POINTS:
        raise ValueError(f"Too few points ({len(remaining.time)}) remain after exclude=.")
    return remaining
