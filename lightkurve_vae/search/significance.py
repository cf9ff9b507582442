"""Ranking peaks of different periods and durations, and the chance that noise made one."""

from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from .binned_flux import BinnedFlux
from .limits import solar_transit
from .single_events import SingleEvents

# Most transits last about this share of the Sun's, within this scatter in the logarithm. Giants,
# red dwarfs and grazing orbits give the distribution long tails: Student's, with this many degrees.
_USUAL_DURATION, _DURATION_SCATTER, _DEGREES = 0.75, 0.45, 4
# Glitches are common and single transits rare.
_SINGLE_HANDICAP = 6.0
# Real noise has long tails, which average out over many events. In inverted and scrambled curves,
# the odds of peaks with n events spread wider by this much over n to this power.
_TAIL, _TAIL_POWER, _LEAST_EVENTS = 7.0, 1.5, 1.5
# However many events there are, red noise and odd durations widen it by up to these shares.
_MOST_RED_SPREAD, _ODD_SPREAD = 0.6, 0.5
# The statistics that such curves of the training stars exceed, and how often.
STATISTICS = (-6.0, -1.2, 0.5, 1.7, 2.8, 3.9, 5.5, 8.7, 23.1)
FALSE_ALARMS = (1.0, 0.8, 0.5, 0.2, 0.1, 0.05, 0.025, 0.01, 0.003)


def log_odds(
    snr: Floats | float, period: Floats | float, duration: float, points: BinnedFlux
) -> Any:
    """The log of the odds for a signal in Gaussian noise, up to a constant."""
    single = np.isinf(period)
    period = np.minimum(period, points.span)
    trials = points.span * period / duration**2
    oddness = _log_duration_ratio(period, duration, points) / _DURATION_SCATTER
    rarity = (_DEGREES + 1) / 2 * np.log1p(oddness**2 / _DEGREES)
    return snr**2 / 2 - np.log(trials) - rarity - _SINGLE_HANDICAP * single


def statistic(
    log_odds: float, period: float, count: float, events: SingleEvents, points: BinnedFlux
) -> float:
    """The log odds, less what glitches could explain: few events, odd durations, red noise."""
    ratio = _log_duration_ratio(min(period, points.span), events.duration, points)
    tail_weight = events.red_noise**0.5 * (1 + ratio**2)
    spread = 1 + min(events.red_noise - 1, _MOST_RED_SPREAD) + _ODD_SPREAD * ratio**2
    spread += _TAIL * tail_weight / max(count, _LEAST_EVENTS) ** _TAIL_POWER
    return float(min(log_odds, log_odds / spread))


def false_alarm_probability(statistic: float) -> float:
    """That a real light curve without transits gives a peak of at least this statistic."""
    chance = np.exp(np.interp(statistic, STATISTICS, np.log(FALSE_ALARMS)))
    # Too few curves reach further to measure it, so the last step's power law goes on.
    slope = np.log(FALSE_ALARMS[-1] / FALSE_ALARMS[-2]) / np.log(STATISTICS[-1] / STATISTICS[-2])
    return float(chance * max(statistic / STATISTICS[-1], 1) ** slope)


def _log_duration_ratio(period: Floats | float, duration: float, points: BinnedFlux) -> Any:
    usual = _USUAL_DURATION * np.maximum(solar_transit(period), 2 * points.cadence)
    return np.log(duration / usual)
