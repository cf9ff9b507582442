"""The one place that decides an ephemeris: drift, wandering, harmonics, duration and aliases.

A settled ephemeris is one that the transits, measured at it, give back. So settling it again
changes nothing.
"""

from dataclasses import replace

import numpy as np

from ..inputs.signal import Signal
from ..inputs.star import chosen_star
from ..numerics.arrays import Bools, wrap
from ..search.duration import LONGEST_SHARE, estimate_duration
from ..search.limits import Limits
from ..thresholds import DEFAULT
from ..transit.aliases import shortest_period
from ..transit.ephemeris_fit import AS_GOOD, is_sharper
from ..transit.measurement import Measurement
from ..transit.model import typical_duration
from ..views.dips import NoDataInTransit
from .drift import find_drift
from .likeliest_alias import likeliest_alias
from .wandering import track_transits

# In durations. Transits that are less than this off their ephemeris change no result.
_LEAST_DRIFT = 0.05
# An ephemeris with errors is kept if they are as good as ours, and it agrees with ours.
_AGREEMENT_SIGMA = 3.0
# A duration this many times the Sun's may have been estimated on a smeared fold.
_SMEARED_DURATION = 1.25
# A better ephemeris costs no more S/N than a V's longer duration and a new noise estimate do.
_KEPT_SNR = 0.7
# A flat event is a missing transit if one of the usual depth would have had this S/N.
_MISSING_SIGMA = 4.5
# Each round sharpens the shape with which the next one times the transits.
_ROUNDS = 3
# Aligning would make a transit out of noise, unless most events are clear on their own.
_TIMED_SHARE_TO_ALIGN, _EVENTS_TO_ALIGN = 0.6, 5


def settle(given: Measurement, limits: Limits | None = None) -> Measurement:
    """The measurement at the best ephemeris.

    Only the search, which gives its ``limits``, has a period put right by a whole factor. The user
    is told of a wrong one.
    """
    if given.signal.curve.is_fold:
        return given
    try:
        return _settled(given, limits)
    except NoDataInTransit:
        # A ramp has drawn the trial ephemeris into a gap. If the given one lies there, it says so.
        return given


def _settled(given: Measurement, limits: Limits | None) -> Measurement:
    searched = given.signal.false_alarm_probability is not None
    current = _follow_wandering(given if searched else _follow_drift(given))
    if current.repetition.single:
        return _as_single(current)
    if limits is not None:
        current = _at_true_period(current, limits)
    elif current.repetition.factor != 1:
        return current
    start, current = current, _polished(current, given.signal)
    if (
        current.signal.alignment is not None
        and not current.events.timed[current.events.whole].all()
    ):
        # From the fitted line and duration, the path may reach transits that it had lost.
        again = _follow_wandering(current.at(replace(current.signal, alignment=None)))
        current = _polished(again, given.signal) if _is_better(again, current) else current
    if current.fold.dips.snr < _KEPT_SNR * start.fold.dips.snr:
        return start
    return _among_aliases(current) if searched else current


def is_plain(measured: Measurement) -> bool:
    """Whether the dips repeat evenly and on time, so that settling would only polish the line."""
    repetition, scatter = measured.repetition, measured.timing_scatter
    if repetition.single or repetition.factor != 1 or measured.fitted.aliases:
        return False
    if (scatter and scatter.is_clear) or (_is_flat(measured) & measured.events.whole).any():
        return False
    return track_transits(measured.fold) is None and not measured.fold.dips.odd_even_differ


def _polished(current: Measurement, given: Signal) -> Measurement:
    for _ in range(_ROUNDS):
        if (better := _improved(current, given)) is None:
            break
        current = current.at(better)
    return current


def _follow_drift(given: Measurement) -> Measurement:
    start, signal = given, given.signal
    usual = float(typical_duration(signal.period))
    if signal.duration_estimated and signal.duration > _SMEARED_DURATION * usual:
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
    if current.signal.alignment is not None or current.signal.single:
        return current
    if (path := track_transits(current.blind_fold)) is None:
        return current
    aligned = current.at(replace(current.signal, alignment=path))
    # Aligning a binary's two eclipses would hide what gives it away.
    delay = aligned.odd_even_delay
    return aligned if _is_better(aligned, current) and not (delay and delay.is_clear) else current


def _is_better(new: Measurement, old: Measurement) -> bool:
    dips, wave = new.fold.dips, new.fold.wave
    is_transit = dips.present and not (wave and wave.explains_dip)
    return is_transit and dips.snr > max(DEFAULT.snr, old.fold.dips.snr)


def _at_true_period(current: Measurement, limits: Limits) -> Measurement:
    signal, dips = current.signal, current.fold.dips
    if current.repetition.factor != 1:
        allowed = limits.allow(current.repetition.factor * signal.period)
        return current.at(current.repetition.applied_to(signal)) if allowed else current
    if not (current.alternates and limits.allow(2 * signal.period)):
        return current
    deeper = dips.first_event + (dips.even_depth > dips.odd_depth)
    return current.at(replace(current.repetition, cycle=deeper, multiple=2).applied_to(signal))


def _improved(current: Measurement, given: Signal) -> Signal | None:
    """What the transits say of the ephemeris, or None if that is the one in use."""
    signal = current.signal
    # Moving a given ephemeris onto a faint dip would make noise look like a signal.
    is_real = current.fold.dips.snr >= DEFAULT.snr or signal.false_alarm_probability is not None
    if current.line is None or not is_real:
        return None
    better = signal if _holds(current) else _with_given_period(current.fitted, given, current)
    if signal.alignment is not None or _should_align(current):
        better = signal if better is signal and _is_aligned(current) else _aligned(better, current)
    duration = current.duration
    if duration != signal.duration and duration < LONGEST_SHARE * signal.period:
        better = replace(better, duration=duration, duration_estimated=False)
    return None if better is signal else better


def _holds(current: Measurement) -> bool:
    """Whether the ephemeris in use agrees with the transits, with errors as small as theirs."""
    signal, line = current.signal, current.line
    assert line
    if signal.epoch_err is None or (signal.period_err is None and line.slope_err):
        return False
    pairs = [
        (
            line.offset,
            line.offset_err,
            np.hypot(signal.epoch_err, line.pivot * (signal.period_err or 0)),
        )
    ]
    pairs += [(line.slope, line.slope_err, signal.period_err)] if line.slope_err else []
    for miss, ours, stated in pairs:
        # One that is no better than ours is from these data, and must agree more closely.
        sigmas = _AGREEMENT_SIGMA - (_AGREEMENT_SIGMA - 1) * min(stated / ours, 1)
        if stated > AS_GOOD * ours or abs(miss) > sigmas * ours:
            return False
    return True


def _with_given_period(fitted: Signal, given: Signal, current: Measurement) -> Signal:
    """The given ephemeris may know the period better: by its error, or by a distant epoch."""
    if fitted.period_err is None:
        return replace(fitted, period_err=given.period_err)
    agrees = abs(given.period - fitted.period) < _AGREEMENT_SIGMA * fitted.period_err
    if agrees and is_sharper(given.period_err, fitted.period_err):
        return replace(fitted, period=given.period, period_err=given.period_err)
    apart, drift = fitted.epoch - given.epoch, wrap(fitted.epoch - given.epoch, given.period)
    if abs(apart) < max(given.curve.span, given.period) or not has_moved(given, current):
        return fitted
    period = given.period + drift / round(apart / given.period)
    if abs(period - fitted.period) > _AGREEMENT_SIGMA * fitted.period_err:
        return fitted
    # The old epoch's own error is not known, so the period's stays what these data alone allow.
    return replace(fitted, period=period)


def largest_drift(given: Signal, used: Signal) -> float:
    """The days by which the transits come late on the given ephemeris, at the worst."""
    ends = used.epoch + used.period * used.cycle(used.curve.time[[0, -1]])
    drifts = wrap(ends - given.epoch, given.period)
    return float(drifts[np.abs(drifts).argmax()])


def has_moved(given: Signal, measured: Measurement) -> bool:
    """Whether the transits are clearly off the given ephemeris, by enough to matter."""
    fitted, line = measured.fitted, measured.line
    if line is None or measured.fold.dips.snr < DEFAULT.snr:
        return False
    cycles = measured.events.cycle[[0, -1]]
    times = measured.signal.epoch + measured.signal.period * cycles + line.at(cycles)
    drift, error = np.abs(wrap(times - given.epoch, given.period)), map(line.error_at, cycles)
    least = np.maximum(_LEAST_DRIFT * fitted.duration, _AGREEMENT_SIGMA * np.fromiter(error, float))
    return bool((drift > least).any())


def _should_align(current: Measurement) -> bool:
    scatter, delay, events = current.timing_scatter, current.odd_even_delay, current.events
    if not (scatter and scatter.is_clear) or (delay and delay.is_clear):
        return False
    return events.timed.sum() >= max(_EVENTS_TO_ALIGN, _TIMED_SHARE_TO_ALIGN * events.whole.sum())


def _is_aligned(current: Measurement) -> bool:
    late, error = current.events.times
    left = np.abs(late - current.signal.timing_offset(current.events.cycle[current.events.timed]))
    return bool((left < np.maximum(3 * error, _LEAST_DRIFT * current.signal.duration)).all())


def _aligned(signal: Signal, current: Measurement) -> Signal:
    """Each transit at its own time or, where it has none, where the path had put it."""
    events, old = current.events, current.signal
    late = events.centre.copy()
    late[events.timed] = events.times[0]
    known = events.timed | (old.alignment is not None)
    times = (old.epoch + old.period * events.cycle + late)[known]
    cycles = signal.cycle(times)
    return replace(signal, alignment=(cycles, times - signal.epoch - signal.period * cycles))


def _among_aliases(current: Measurement) -> Measurement:
    signal = current.signal
    for longer in sorted(period for period in signal.aliases if period > signal.period):
        # The scan does not count the part of a transit that this period puts at the data's edge.
        if not (_is_flat(current) & ~current.events.usable).any():
            break
        moved = current.at(replace(signal, period=longer, period_err=None, aliases=()))
        current = _polished(moved, moved.signal)
        signal = current.signal
    if not (signal.aliases and current.fits) or current.solution.failure:
        return current
    star, solution = chosen_star(current.star, signal.curve.meta), current.solution
    best = likeliest_alias(signal, star, solution.transit.impact, solution.errors["impact"])
    return current if best.period == signal.period else current.at(best)


def _is_flat(current: Measurement) -> Bools:
    """The events that show no dip, where one of the usual depth would be clear."""
    events, depth = current.events, current.shape[0].depth
    return (np.abs(events.snr) < _AGREEMENT_SIGMA) & (depth > _MISSING_SIGMA * events.depth_err)


def _as_single(current: Measurement) -> Measurement:
    """With the shortest period that the data allow, unless it has one already."""

    def at_shortest(signal: Signal) -> Measurement:
        period = shortest_period(signal.curve.time, signal.epoch, signal.duration)
        # A search knows of data that were cut out for other signals, where no repeat could hide.
        period = max(period, signal.period) if current.signal.single else period
        return current.at(replace(signal, period=period, single=True))

    alone = current
    if not current.signal.single:
        alone = at_shortest(current.repetition.applied_to(current.signal))
    better = _improved(alone, alone.signal)
    return alone if better is None else at_shortest(better)
