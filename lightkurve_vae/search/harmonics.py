"""Telling a period from its multiples and fractions."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats, median, wrap
from .binned_flux import BinnedFlux
from .candidates import Candidate, Scan, best_of
from .limits import Limits
from .scoring import scored
from .single_events import SingleEvents

# Data are sparse if they cover less than this share of their span. A campaign reaches so far.
_SPARSE, _CAMPAIGN_DAYS = 0.5, 30.0
# This many periods are tried on each side of a peak, at most, and the best this many are climbed.
_MOST_STEPS, _CLIMBED = 1000, 8
_DIVISORS = (2, 3, 5, 7)
# A fraction of the period is taken unless the data disfavour it by this log likelihood: a peak at
# a multiple has picked the luckiest of the transits.
_BENEFIT_OF_DOUBT = 1.5
# It is also taken if the dips in between are plain, at this S/N and this share of the depth, as
# when one sector is more diluted than another.
_PLAIN_SNR, _PLAIN_SHARE = 4.5, 0.2


def fundamental(found: Candidate, tried: Scan, points: BinnedFlux, limits: Limits) -> Candidate:
    """The shortest fraction of the period at which the dips go on."""
    if np.isinf(found.period):
        return found
    rivals = [
        other for other in tried.candidates if other.log_odds > found.log_odds - _BENEFIT_OF_DOUBT
    ]
    found = next((other for other in rivals if _is_fraction(other, found)), found)
    for divisor in _DIVISORS:
        while _goes_on_between(found, divisor, limits):
            shorter = replace(found, period=found.period / divisor)
            shorter = _retried(shorter, tried.series, points, limits)
            found = replace(shorter, log_odds=max(shorter.log_odds, found.log_odds))
    return found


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


def _retried(
    found: Candidate, series: list[SingleEvents], points: BinnedFlux, limits: Limits
) -> Candidate:
    """The best peak near an ephemeris, at its own duration and the two beside it."""
    own = series.index(found.events)
    start = np.array([found.period]), np.array([found.epoch])
    peaks = [
        peak
        for events in series[max(own - 1, 0) : own + 2]
        if 2 * events.duration < found.period
        for peak in best_of(events, *start, points, limits)
    ]
    return max(peaks, key=lambda peak: peak.log_odds, default=found)


def _goes_on_between(found: Candidate, divisor: int, limits: Limits) -> bool:
    period = found.period / divisor
    if not limits.allow(period) or period < 3 * found.events.duration:
        return False
    cycle, depth, weight = found.events.at(period, found.epoch)
    own = cycle % divisor == 0
    if not own.any():
        return False
    typical, noise = _weighted_median(depth[own], weight[own]), 3 / np.sqrt(weight)
    if typical <= 0:
        return False
    evidence = weight * np.clip(depth, -noise, 2 * typical + noise)
    level = evidence[own].sum() / weight[own].sum()
    together = max(evidence.sum(), 0) ** 2 / weight.sum()
    if (together - level**2 * weight[own].sum()) / 2 > -_BENEFIT_OF_DOUBT:
        return True
    # Strong dips have given up some of their weight, so here each counts once.
    snr = (evidence / np.sqrt(weight))[~own].sum() / np.sqrt(np.count_nonzero(~own))
    return bool(snr > _PLAIN_SNR and median(depth[~own]) > _PLAIN_SHARE * level)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]])
