"""Whether two ephemerides are the same within their errors, and how close that is."""

from typing import Any, NamedTuple

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import Floats, wrap

AGREEMENT_SIGMA = 4.0
# In durations. An ephemeris that is this far off is not refined, as it changes no result.
_LEAST_ERROR = 0.03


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
