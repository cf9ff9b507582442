"""Finding every signal of a star: search, exclude, and search again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..inputs.curve import MIN_POINTS, Curve
from ..inputs.signal import Signal
from ..numerics.arrays import wrap
from ..transit.aliases import shortest_period
from ..transit.measurement import Measurement
from .blind import strongest
from .limits import Limits
from .periodogram import Periodogram
from .polish import can_be_folded
from .refine import refine_ephemeris

# So many durations are cut out on each side of a transit, as a faint one's duration is rough.
_CUT = 0.8
# Secondary eclipses and residues use up searches too: at most so many for each signal wanted.
_SEARCHES_PER_SIGNAL = 2
# With less than this share of the points left, gaps would shape whatever is found.
_LEAST_LEFT = 0.3
# Periods are in step if their ratio is a whole number up to this, within so many sigma or within a
# drift of so many durations across the data. Planets near a resonance drift by more.
_HIGHEST_HARMONIC, _IN_STEP_SIGMA, _IN_STEP_DRIFT = 10, 3.0, 0.1
# No two planets share a period, so there the drift may be so many durations.
_SAME_PERIOD_DRIFT = 2.0
# A residue touches the cut, to within this share of its own duration, at this share of its dips.
_TOUCHING, _TOUCHING_SHARE = 0.7, 0.7


class Family(NamedTuple):
    """A signal as it was found, and all that is cut out for it: its transits and its echoes."""

    signal: Signal
    periodogram: Periodogram
    cut: list[Signal]


def find_signals(
    curve: Curve, limits: Limits, detrend: str | None, most: int, limit: float, progress: bool
) -> tuple[list[Family], Periodogram | None]:
    """The signals with a false-alarm probability below ``limit``, and the search that ended it."""
    families: list[Family] = []
    remaining = curve
    for _ in range(_SEARCHES_PER_SIGNAL * most):
        signal, tried = strongest(remaining, limits, detrend is None, progress)
        chance = 1.0 if signal is None else signal.false_alarm_probability or 0.0
        periodogram = Periodogram.of(tried.period, tried.snr, chance)
        if signal is None or chance > limit:
            return families, periodogram
        if signal.single:
            # Its repeats cannot hide in what was cut out for another signal.
            period = shortest_period(curve.time, signal.epoch, signal.duration)
            signal = replace(signal, period=max(period, signal.period))
        # Vetting may put the period right, or follow transits whose times vary.
        settled = refine_ephemeris(Measurement(signal, detrend)).signal
        parent = next((one for one in families if _is_echo(settled, one.cut[0])), None)
        if parent:
            parent.cut.append(settled)
        else:
            families.append(Family(signal, periodogram, [settled]))
        remaining = without(remaining, [settled, signal] if parent else [settled])
        enough = max(_LEAST_LEFT * len(curve.time), MIN_POINTS)
        if len(families) == most or len(remaining.time) < enough:
            break
    return families, None


def alone(family: Family, families: Sequence[Family], curve: Curve) -> Signal:
    """The signal without the transits of the others, unless they cover all of its own."""
    others = [signal for other in families if other is not family for signal in other.cut]
    rest = without(curve, others)
    if len(rest.time) < MIN_POINTS:
        return family.signal
    signal = replace(family.signal, curve=rest.without_spikes(family.signal.period))
    return signal if can_be_folded(signal) else family.signal


def without(curve: Curve, signals: Sequence[Signal]) -> Curve:
    for signal in signals:
        if len(curve.time) >= MIN_POINTS:
            curve = signal.cut_from(curve, _CUT)
    return curve


def _is_echo(new: Signal, old: Signal) -> bool:
    """Whether ``new`` is a secondary eclipse, a harmonic or a residue of ``old``."""
    return _is_residue(new, old) or (not (new.single or old.single) and _in_step(new, old))


def _is_residue(new: Signal, old: Signal) -> bool:
    cycles = np.unique(new.cycle(new.curve.time[new.near_transit(0.5)]))
    apart = new.epoch + cycles * new.period - old.epoch
    distance = np.abs(apart if old.single else wrap(apart, old.period))
    reach = _CUT * old.duration + _TOUCHING * new.duration
    # Where the old transits fill much of the time, many of any dips would lie beside one.
    by_chance = min(2 * reach / old.period, 1.0)
    return bool(np.mean(distance < reach) > _TOUCHING_SHARE + (1 - _TOUCHING_SHARE) * by_chance)


def _in_step(new: Signal, old: Signal) -> bool:
    short, long = sorted((new, old), key=lambda signal: signal.period)
    ratio = round(long.period / short.period)
    error = np.hypot(long.period_err or 0, ratio * (short.period_err or 0))
    durations = _SAME_PERIOD_DRIFT if ratio == 1 else _IN_STEP_DRIFT
    drift = durations * new.duration * long.period / new.curve.span
    miss = abs(long.period - ratio * short.period)
    return bool(ratio <= _HIGHEST_HARMONIC and miss < max(_IN_STEP_SIGMA * error, drift))
