"""From the scan's best peak to a signal with a settled ephemeris."""

from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from astropy.units import Quantity

from ..inputs.curves.curve import MIN_POINTS, Curve
from ..inputs.signal import Signal
from ..noise.model import could_be_foreseen, fills_the_time, varies_fast, without_variation
from ..search.baseline import baseline
from ..search.binned_flux import BinnedFlux
from ..search.candidates import Scan
from ..search.confirm import Confirmed
from ..search.duration import best_shape
from ..search.limits import Limits
from ..search.peaks import Peaks, find_peaks
from ..search.significance import false_alarm_probability
from ..search.single_events import CELLS_PER_DURATION
from ..thresholds import DEFAULT
from ..transit.aliases import shortest_period
from ..transit.measurement import Measurement
from ..views.fold import fold
from .matching import same_body
from .second_look import is_plainly_a_transit, with_second_look
from .settle import is_plain, settle

# A peak below this S/N shows no shape, no harmonics and no single times, so it needs only a line.
_CLEAR_SNR = 12.0
# Below these statistics no second look could save a peak, and above them none is needed.
_DOUBTFUL = (-1.0, 8.0)
# A lone search does not settle a peak that noise would give more often than this.
_WORTH_SETTLING = 0.1
# Hiding the deepest dips from the autoregression makes those of noise stand out too. In inverted
# and scrambled curves, its peaks reach each height about this many times as often.
_FALSE_ALARMS_WHEN_FAST = 8.0
# Up to this many transits are also timed with a shape that lasts this share of their stack.
_FEW_EVENTS, _SHORTER = 20, 0.65
# Between this few, the scan's baseline may have taken up further transits.
_FEWEST_SURE = 4
# Two trials have found the same signal if its periods and its durations agree to these shares.
_SAME_PERIOD, _SAME_DURATION = 0.01, 0.15
# Any detrender keeps a transit with two durations, and this many points, unbroken on each side.
_AMPLE_POINTS, _LONE_POINTS = 20, 4
# Unbroken data have at least this share of their cadences.
_FILLED = 0.85


def search(
    curve: Curve,
    shortest: float | Quantity | None = None,
    longest: float | Quantity | None = None,
    *,
    flat: bool,
    progress: bool,
) -> Signal:
    """The strongest dip, real or not. ``flat`` means that the curve needs no detrending."""
    limits = replace(Limits.of(curve, shortest, longest), false_alarm=_WORTH_SETTLING)
    signal = strongest(curve, limits, None if flat else "lightkurve", progress).signal
    if signal is None:
        raise ValueError(
            f"The search found no dip that repeats within {limits.shortest:.3g} to "
            f"{limits.longest:.3g} d. Give period and epoch_time, other limits, or more data."
        )
    return signal


class Found(NamedTuple):
    """The best signal that can be vetted, if there is one, and all that was tried.

    ``fast`` is True if the star needs the autoregression, and ``foreseen`` if that predicts these
    dips, as it does a pulsation's.
    """

    signal: Signal | None
    tried: Scan
    fast: bool = False
    foreseen: bool = False
    # What the search has measured of the signal already.
    measured: Measurement | None = None


def strongest(
    curve: Curve, limits: Limits, detrend: str | None, progress: bool, fast: bool | None = None
) -> Found:
    """``fast`` says whether the star needs the autoregression, if that is known already."""
    peaks = find_peaks(curve.time, curve.flux, limits, progress)
    first = _best(peaks, curve, limits, detrend)
    if detrend is None or first.signal is None:
        return first
    significant = _chance(first.signal) <= DEFAULT.false_alarm_probability
    # Dips that fill the time may be the troughs of a pulsation too faint to spoil a trend.
    may_pulsate = significant and fills_the_time(first.signal)
    if not (may_pulsate or (varies_fast(first.signal) if fast is None else fast)):
        return first
    # What was left of the star's variation may have outshone a transit, or been taken for one.
    time, flux = without_variation(first.signal)
    if len(time) < MIN_POINTS:
        return first
    second = _best(find_peaks(time, flux, limits, progress), curve, limits, detrend)
    # The better model of the star may overturn a significant peak. Of two doubtful ones, the less
    # doubtful is kept.
    limit = _chance(first.signal) * (_FALSE_ALARMS_WHEN_FAST if significant else 1)
    limit = max(DEFAULT.false_alarm_probability, limit)
    if second.signal and _chance(second.signal) <= limit and not fills_the_time(second.signal):
        chance = min(_FALSE_ALARMS_WHEN_FAST * _chance(second.signal), 1.0)
        if np.isclose(second.signal.period, first.signal.period, rtol=_SAME_PERIOD):
            chance = min(chance, _chance(first.signal))
        # Neither a doubtful peak nor its own residue may take the place of a sure transit.
        is_doubtful = chance > DEFAULT.false_alarm_probability
        is_doubtful |= same_body(second.signal, first.signal, first.signal.duration)
        if not (is_doubtful and significant and is_plainly_a_transit(first.signal, detrend)):
            signal = replace(second.signal, false_alarm_probability=chance)
            return second._replace(signal=signal, fast=True)
    return first._replace(fast=True, foreseen=could_be_foreseen(first.signal))


def _chance(signal: Signal) -> float:
    return signal.false_alarm_probability or 0.0


def _best(peaks: Peaks, curve: Curve, limits: Limits, detrend: str | None) -> Found:
    points, tried, ranked = peaks
    for found in ranked:
        try:
            rough, signal, is_sure = _timed(found, curve, points, limits)
            signal = replace(signal, curve=curve.without_spikes(signal.period))
            if not can_be_folded(signal):
                continue
            doubtful = _DOUBTFUL[0] < found.statistic < _DOUBTFUL[1]
            measured = Measurement(signal, detrend)
            if doubtful and rough.fold.dips.snr > DEFAULT.snr:
                signal = with_second_look(measured.fold, found.statistic)
            is_clear = rough.fold.dips.snr > _CLEAR_SNR and _chance(signal) <= limits.false_alarm
            if is_clear and not (is_sure and is_plain(rough)):
                measured = settle(measured.at(signal), limits)
                signal = measured.signal
        except ValueError:  # The fold has no data in transit, or none outside.
            continue
        what = "a single dip" if signal.single else f"a period of {signal.period:.6g} d"
        note = f"The ephemeris comes from a search, which found {what}."
        return Found(replace(signal, warnings={"search": note}), tried, measured=measured)
    return Found(None, tried)


def _timed(
    found: Confirmed, curve: Curve, points: BinnedFlux, limits: Limits
) -> tuple[Measurement, Signal, bool]:
    """The peak's transits, the signal that their times give, and whether that is sure."""
    rough = _on_the_scans_baseline(found, curve, points, limits)
    if not rough.line:
        return rough, _within_a_cell(rough.signal), True
    if found.peak.seen > _FEW_EVENTS or rough.fold.dips.snr < DEFAULT.snr:
        return rough, rough.fitted, True
    # A few transits that are out of step stack up to a long V, and a long shape cannot time them.
    shorter = rough.at(replace(rough.signal, duration=_SHORTER * found.duration))
    trials = []
    for one in (rough, shorter):
        signal, scales = one.fitted, (_SHORTER * found.duration, found.duration)
        shape = best_shape(points, signal.period, signal.epoch, scales, points.cadence)
        trials.append((shape.snr, one, replace(signal, duration=shape.duration)))
    snr, best, signal = max(trials, key=itemgetter(0))
    longer, briefer = (trial.duration for _, _, trial in trials)
    is_sure = abs(briefer / longer - 1) < _SAME_DURATION and found.peak.seen > _FEWEST_SURE
    return (best, signal, is_sure) if snr else (rough, rough.fitted, False)


def _on_the_scans_baseline(
    found: Confirmed, curve: Curve, points: BinnedFlux, limits: Limits
) -> Measurement:
    """On the scan's own bins, which is several times faster than on the light curve."""
    peak, duration, events = found.peak, found.duration, found.peak.events
    epoch, single = float(points.origin + peak.epoch), bool(np.isinf(peak.period))
    period = shortest_period(curve.time, epoch, duration) if single else peak.period
    signal = Signal(
        Curve(points.time, points.dimming, curve.time_system, curve.meta),
        max(period, limits.shortest),
        epoch,
        duration,
        single=single,
        false_alarm_probability=false_alarm_probability(found.statistic),
    )
    outside = points.weighted(~signal.near_transit())
    cell = min(events.cell, duration / CELLS_PER_DURATION)
    flux = 1 - points.dimming + baseline(outside, cell, events.stiffness * events.cell / cell)
    return Measurement(replace(signal, curve=replace(signal.curve, flux=flux)), None, fits=False)


def _within_a_cell(signal: Signal) -> Signal:
    """With the errors that the scan's own steps leave."""
    error = signal.duration / CELLS_PER_DURATION / 2
    period_err = None if signal.single else 2 * error * signal.period / signal.curve.span
    return replace(signal, epoch_err=error, period_err=period_err)


def can_be_folded(signal: Signal) -> bool:
    """Whether detrending leaves data in transit and outside. In ragged data only a trial tells."""
    time, reach = signal.curve.time, max(_AMPLE_POINTS, round(2 * signal.duration / signal.cadence))
    middle = reach + np.flatnonzero(np.abs(signal.phase[reach:-reach]) < signal.duration / 2)
    unbroken = time[middle + reach] - time[middle - reach] < 2 * reach * signal.cadence / _FILLED
    # A lone point in transit may yet be dropped as a spike.
    if np.count_nonzero(unbroken) > _LONE_POINTS:
        return True
    try:
        for detrend in ("lightkurve", "adaptive-median"):
            fold(signal, detrend)
    except ValueError:
        return False
    return True
