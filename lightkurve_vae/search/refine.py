"""Moving a given ephemeris to where the transits are, when the data clearly demand it."""

from dataclasses import replace

import numpy as np

from ..inputs.signal import Signal
from ..transit.aliases import shortest_period
from ..transit.measurement import Measurement
from ..transit.model import typical_duration
from ..views.dips import NoDataInTransit
from ..views.drift import DETECTION_SNR, find_drift
from ..views.tracking import track_transits
from .duration import estimate_duration

# The fitted ephemeris must differ from the one in use by so many sigma, and by this share of the
# duration at some transit. Less than that changes no result.
_CLEAR_SIGMA, _LEAST_DRIFT = 5.0, 0.05
# A given period is usually better than one from a short span of data, and stays within this.
_PERIOD_SIGMA = 3.0
# A duration that was estimated on a smeared fold is replaced if the fit differs by this factor.
_WRONG_DURATION = 1.25
# A better ephemeris never costs S/N, beyond the little by which its noise is estimated anew.
_KEPT_SNR = 0.9
# Each round sharpens the shape with which the next one times the transits.
_ROUNDS = 3
# Aligning would make a transit out of noise, unless most events are clear on their own.
_TIMED_SHARE_TO_ALIGN, _EVENTS_TO_ALIGN = 0.6, 5
_NEARLY_ALL = 0.9


def refine_ephemeris(given: Measurement) -> Measurement:
    """The measurement at the best ephemeris, which is ``given`` itself if that will do."""
    if given.signal.curve.is_fold:
        return given
    try:
        return _refined(given)
    except NoDataInTransit:
        # A ramp has drawn the trial ephemeris into a gap. If the given one lies there, it says so.
        return given


def _refined(given: Measurement) -> Measurement:
    searched = given.signal.false_alarm_probability is not None
    current = given if searched else _follow_drift(given)
    repetition = current.repetition
    if repetition.single:
        return current if current.signal.single else _as_single(current)
    if repetition.factor != 1:
        if not searched:
            return current
        # The search's own period is ours to put right.
        current = current.at(repetition.applied_to(current.signal))
        current = current.at(current.fitted)
    # A drift is found coarsely, and always needs the transit times after it.
    coarse = current is not given
    current = _follow_wandering(current)
    for _ in range(_ROUNDS):
        moved, coarse = coarse or _is_off(current), False
        signal = _adopted(current, given.signal) if moved else current.signal
        aligned = _should_align(current)
        if not (moved or aligned) or (not moved and _is_aligned(current)):
            break
        signal = _aligned(signal, current) if aligned else signal
        current = current.at(_with_fitted_duration(signal, current))
    return current if current.fold.dips.snr > _KEPT_SNR * given.fold.dips.snr else given


def _follow_drift(given: Measurement) -> Measurement:
    start, signal = given, given.signal
    usual = float(typical_duration(signal.period))
    if signal.duration_estimated and signal.duration > _WRONG_DURATION * usual:
        # A drift smears the fold, and then hides inside the long duration estimated from it.
        start = given.at(replace(signal, duration=usual))
    if (drift := find_drift(start.blind_fold)) is None:
        return given
    signal = signal.moved(drift.offset, drift.per_cycle)
    if signal.duration_estimated:
        flat = given.detrend is None
        length = estimate_duration(signal.curve, signal.period, signal.epoch, detrend=not flat)
        signal = replace(signal, duration=length)
    moved = given.at(replace(signal, epoch_err=None, period_err=None, aliases=()))
    return moved if _is_better(moved, given) and not moved.repetition.single else given


def _follow_wandering(current: Measurement) -> Measurement:
    """Transits that stray beyond the reach of their timing show as wrong times or as none."""
    signs = (current.timing_scatter, current.depth_scatter)
    if not any(sign and sign.is_clear for sign in signs):
        return current
    if current.events.timed.sum() > _NEARLY_ALL * current.events.whole.sum():
        return current
    if (path := track_transits(current.blind_fold)) is None:
        return current
    aligned = current.at(replace(current.signal, alignment=path))
    return aligned if _is_better(aligned, current) else current


def _is_better(new: Measurement, old: Measurement) -> bool:
    dips, wave = new.fold.dips, new.fold.wave
    is_transit = dips.present and not (wave and wave.explains_dip)
    return is_transit and dips.snr > max(DETECTION_SNR, old.fold.dips.snr)


def _is_off(current: Measurement) -> bool:
    if (line := current.line) is None or current.fold.dips.snr < DETECTION_SNR:
        return False
    sigma = np.hypot(line.offset / line.offset_err, line.slope / (line.slope_err or np.inf))
    drift = np.abs(line.at(current.events.cycle[[0, -1]])).max()
    # A period that the data do not contradict is kept, so its tilt is no reason to go on.
    if abs(line.slope) < _PERIOD_SIGMA * (line.slope_err or np.inf):
        drift = abs(line.offset)
    return bool(sigma > _CLEAR_SIGMA and drift > _LEAST_DRIFT * current.signal.duration)


def _adopted(current: Measurement, given: Signal) -> Signal:
    """The fitted ephemeris, with as much of the given one as the data allow."""
    fitted = current.fitted
    periods = [given.period]
    if abs(fitted.epoch - given.epoch) > max(given.curve.span, given.period):
        # Over so many cycles a drift is the period's fault, and the old epoch pins it down.
        cycles = round((fitted.epoch - given.epoch) / given.period)
        periods.insert(0, (fitted.epoch - given.epoch) / cycles)
    tolerance = _PERIOD_SIGMA * (fitted.period_err or np.inf)
    allowed = (period for period in periods if abs(period - fitted.period) < tolerance)
    return replace(fitted, period=next(allowed, fitted.period))


def _with_fitted_duration(signal: Signal, current: Measurement) -> Signal:
    fitted = current.shape[0].duration
    if (
        not signal.duration_estimated
        or max(fitted / signal.duration, signal.duration / fitted) < _WRONG_DURATION
    ):
        return signal
    return replace(signal, duration=fitted)


def _should_align(current: Measurement) -> bool:
    scatter, delay, events = current.timing_scatter, current.odd_even_delay, current.events
    # Aligning a binary's two eclipses would hide what gives it away.
    if not (scatter and scatter.is_clear) or (delay and delay.is_clear):
        return False
    return events.timed.sum() >= max(_EVENTS_TO_ALIGN, _TIMED_SHARE_TO_ALIGN * events.whole.sum())


def _is_aligned(current: Measurement) -> bool:
    late, error = current.events.times
    left = np.abs(late - current.signal.timing_offset(current.events.cycle[current.events.timed]))
    return bool((left < np.maximum(3 * error, _LEAST_DRIFT * current.signal.duration)).all())


def _aligned(signal: Signal, current: Measurement) -> Signal:
    events, old = current.events, current.signal
    times = old.epoch + old.period * events.cycle[events.timed] + events.times[0]
    cycles = signal.cycle(times)
    return replace(signal, alignment=(cycles, times - signal.epoch - signal.period * cycles))


def _as_single(current: Measurement) -> Measurement:
    signal = current.repetition.applied_to(current.signal)
    period = shortest_period(signal.curve.time, signal.epoch, signal.duration)
    alone = current.at(replace(signal, period=period, single=True))
    signal = _with_fitted_duration(alone.fitted, alone)
    period = shortest_period(signal.curve.time, signal.epoch, signal.duration)
    return current.at(replace(signal, period=period))
