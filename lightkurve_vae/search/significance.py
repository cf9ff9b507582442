"""Ranking peaks of different periods and durations, and the chance that noise made one."""

from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from .limits import solar_transit
from .points import Points

# Most transits last about this share of the Sun's, within this scatter in the logarithm. Giants,
# red dwarfs and grazing orbits give the distribution long tails: Student's, with so many degrees.
_USUAL_DURATION, _DURATION_SCATTER, _DEGREES = 0.75, 0.45, 4
# Glitches are common and single transits rare.
_SINGLE_HANDICAP = 6.0


def merit(snr: Floats | float, period: Floats | float, duration: float, points: Points) -> Any:
    """The log of the odds for a signal, up to a constant: its likelihood, less its trials."""
    single = np.isinf(period)
    period = np.minimum(period, points.span)
    trials = points.span * period / duration**2
    usual = _USUAL_DURATION * np.maximum(solar_transit(period), 2 * points.cadence)
    oddness = np.log(duration / usual) / _DURATION_SCATTER
    rarity = (_DEGREES + 1) / 2 * np.log1p(oddness**2 / _DEGREES)
    return snr**2 / 2 - np.log(trials) - rarity - _SINGLE_HANDICAP * single


def false_alarm_probability(best: float) -> float:
    """That a star without transits gives a peak of at least this merit."""
    return float(min(np.exp(-(best - 3) / 3.5), 1.0))
