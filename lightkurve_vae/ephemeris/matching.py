"""Whether two signals are the same: on one star, or on two within their errors."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from ..inputs.signal import Signal
from ..numerics.arrays import Floats, wrap

AGREEMENT_SIGMA = 4.0
# In durations. An ephemeris that is this far off is not refined, as it changes no result.
_LEAST_ERROR = 0.03
# A search finds a binary again at such ratios as 2, 3/2 and 4/3 of its period.
_DENOMINATORS = (1, 2, 3)
# Two planets would often come near a fraction with a higher numerator by chance.
_HIGHEST_NUMERATOR = 8
# At least this share of a residue's dips lie beside the other signal's transits. That may be this
# likely by chance for one dip, and less so for more.
_TOUCHING_SHARE, _MOST_CHANCE = 0.7, 0.25


class Timing(NamedTuple):
    """When a signal's transits come, in days. Each field is a float, or an array for many signals.

    Attributes
    ----------
    epoch
        Any mid-transit time.
    pivot, epoch_err
        The time at which the transits are known best, and their error there.
    period_share
        The period's error over the period.
    """

    period: Any
    epoch: Any
    pivot: Any
    epoch_err: Any
    period_share: Any

    @classmethod
    def of(cls, signal: Signal, snr: float) -> "Timing":
        """With the errors that the signal's own data leave, wherever its ephemeris came from."""
        seen = signal.curve.time[signal.near_transit(0.5)]
        seen = seen if len(seen) else signal.curve.time  # Their times may vary by more than that.
        pivot = float(seen.mean())
        # That of a V, which is the hardest shape to time.
        error = signal.duration * float(np.hypot(1 / (np.sqrt(12) * max(snr, 1)), _LEAST_ERROR))
        epoch = pivot - float(wrap(pivot - signal.epoch, signal.period))
        return cls(signal.period, epoch, pivot, error, error / max(seen.std(), signal.period / 2))


def compare(one: Timing, others: Timing) -> tuple[Floats, Floats]:
    """How many sigma apart two signals are, at the nearest whole ratio of their periods.

    The second result is the area, in log period and phase, of all that would agree as well.
    """
    short, long = np.minimum(one.period, others.period), np.maximum(one.period, others.period)
    mismatch = np.log(long / short / np.rint(long / short))
    share = np.hypot(one.period_share, others.period_share)
    # At this time the offset between them is independent of their periods' mismatch.
    weight = (one.period_share / share) ** 2
    when = weight * one.pivot + (1 - weight) * others.pivot
    drift = (one.pivot - others.pivot) * one.period_share * others.period_share / share
    error = np.sqrt(one.epoch_err**2 + others.epoch_err**2 + drift**2)
    own, other = (wrap(when - each.epoch, each.period) for each in (one, others))
    sigma = np.hypot(mismatch / share, wrap(own - other, short) / error)
    return sigma, 2 * sigma * share * np.minimum(np.pi / 2 * sigma * error / short, 1)


def same_body(own: Signal, other: Signal, reach: float) -> bool:
    """Whether two signals of one star are an alias, a secondary eclipse or a residue of each other.

    ``reach`` is the days from the other's transits within which a dip is part of them.
    """
    beside = np.abs(_offsets(own, other)) < reach
    # Where the other's transits fill much of the time, many of any dips would lie beside one.
    by_chance = bdtrc(beside.sum() - 1, len(beside), min(2 * reach / other.period, 1.0))
    if beside.mean() > _TOUCHING_SHARE and by_chance < _MOST_CHANCE / len(beside):
        return True
    if own.single or other.single:
        return False
    short, long = sorted((own, other), key=lambda signal: signal.period)
    cycles, duration = own.curve.span / long.period, max(own.duration, other.duration)
    # No two planets share a period.
    if (long.period - short.period) * cycles < 2 * duration:
        return True
    # At a ratio of m/n, every nth transit of the longer period is an eclipse of the shorter. Two
    # planets in a resonance seldom transit together, or exactly between each other's transits.
    duration = min(own.duration, other.duration)
    eclipses = np.abs(wrap(_offsets(replace(long, curve=own.curve), short), short.period / 2))
    return any(
        abs(wrap(n * long.period, short.period)) * cycles / n < duration / 2
        and np.count_nonzero(eclipses < duration / 2) >= max(min(n, 2), len(eclipses) // (2 * n))
        for n in _DENOMINATORS
        if n == 1 or round(n * long.period / short.period) <= _HIGHEST_NUMERATOR
    )


def _offsets(signal: Signal, other: Signal) -> Floats:
    """The days from each of a signal's observed transits to the other's nearest."""
    cycles = np.unique(signal.cycle(signal.curve.time[signal.near_transit(0.5)]))
    times = signal.epoch + signal.period * (cycles if len(cycles) else np.zeros(1))
    return times - other.epoch if other.single else other.phase_at(times)
