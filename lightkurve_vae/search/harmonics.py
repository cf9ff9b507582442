"""Telling a period from its multiples and fractions."""

import numpy as np

from ..numerics.arrays import wrap
from .candidates import Candidate, Scan, best_of
from .limits import Limits
from .scoring import scored

# Data are sparse if they cover less than this share of their span. A campaign reaches so far.
_SPARSE, _CAMPAIGN_DAYS = 0.5, 30.0
# This many periods are tried on each side of a peak, at most, and the best this many are climbed.
_MOST_STEPS, _CLIMBED = 1000, 8
# A fraction of the period is taken unless the data disfavour it by this log likelihood: a peak at
# a multiple has picked the luckiest of the transits.
_BENEFIT_OF_DOUBT = 1.5


def fundamental(found: Candidate, tried: Scan) -> Candidate:
    """A peak that is nearly as high and holds all of these dips explains them better."""
    if np.isinf(found.period):
        return found
    rivals = [
        other for other in tried.candidates if other.log_odds > found.log_odds - _BENEFIT_OF_DOUBT
    ]
    return next((other for other in rivals if _is_fraction(other, found)), found)


def across_gaps(found: Candidate, limits: Limits) -> Candidate:
    """Where campaigns lie far apart, the best count of cycles between them.

    Folding keeps one peak in each range of periods, and cannot tell such close neighbours apart.
    """
    events, points = found.events, found.points
    if np.isinf(found.period) or points.observed > _SPARSE * points.span:
        return found
    cycle, _, weight = events.at(found.period, found.epoch)
    time = found.epoch + cycle * found.period
    # The richest campaign holds its own events in place, which limits the period.
    nearby = np.abs(time - time[:: len(time) // 50 + 1, None]) < _CAMPAIGN_DAYS
    campaign = nearby[np.argmax(nearby @ weight)]
    held = time[campaign]
    anchor = held[np.abs(held - np.average(held, weights=weight[campaign])).argmin()]
    reach = events.duration * found.period / max(np.ptp(held), found.period)
    steps = min(int(reach * points.span / found.period / events.cell), _MOST_STEPS)
    period = found.period + np.linspace(-reach, reach, 2 * steps + 1)
    snr = scored(events, period, np.full(len(period), anchor), climb=False).snr
    top = period[np.argsort(-snr)[:_CLIMBED]]
    peaks = best_of(events, top, np.full(len(top), anchor), points, limits)
    return max([found, *peaks], key=lambda peak: peak.log_odds)


def _is_fraction(other: Candidate, found: Candidate) -> bool:
    """Whether ``other`` has the dips of ``found``, and more between them."""
    if not other.period < found.period / 1.5:
        return False
    cycle, _, _ = found.events.at(found.period, found.epoch)
    misses = wrap(found.epoch + cycle * found.period - other.epoch, other.period)
    return bool(np.abs(misses).max(initial=0) < found.events.duration / 2)
