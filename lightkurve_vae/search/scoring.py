"""Scoring a trial ephemeris event by event. Periods and epochs are in cells."""

import numpy as np

from ..numerics.arrays import Floats
from .compiled import compiled
from .events import Events

# No event counts as deeper than so many typical depths, plus so many sigma.
_CAP_DEPTHS, _CAP_SIGMA = 1.5, 2.5
# Where the cells happen to fall changes a transit's depth by about this share.
_DEPTH_SPREAD = 0.25
# Without its strongest event, a periodic signal keeps at least this S/N.
_LEAST_REST = 3.0
_STEPS = (1.0, 0.5, 0.25)


def scored(
    events: Events, period: Floats, epoch: Floats, climb: bool
) -> tuple[Floats, Floats, Floats]:
    """The period, epoch and S/N of each trial, in days. ``climb``: move to the top of each peak."""
    period, snr = period / events.cell, np.zeros(len(period))
    epoch = epoch / events.cell % period
    work = np.empty((2, int(1.5 * len(events.weight) / period.min()) + 8))
    series = events.evidence, events.weight, *events.running_totals
    _score(*series, events.redness, period, epoch, snr, climb, work)
    return period * events.cell, epoch * events.cell, snr


@compiled
def _sample(series, period, epoch, out):
    """Put the values at ``epoch + n * period`` into ``out``, for n from 0, and count them."""
    count = int((len(series) - 1.001 - epoch) / period + 1)
    for n in range(count):
        position = epoch + n * period
        below = np.uintp(position)
        low = series[below]
        out[n] = low + (series[below + np.uintp(1)] - low) * (position - below)
    return count


@compiled
def _summed(series, period, epoch):
    epoch -= period * np.floor(epoch / period)
    total = 0.0
    for n in range(int((len(series) - 1.001 - epoch) / period + 1)):
        position = epoch + n * period
        below = int(position)
        low = series[np.uintp(below)]
        total += low + (series[np.uintp(below + 1)] - low) * (position - below)
    return total


@compiled
def _climb(evidence, weight, period, epoch, weights):
    """Move to the nearby period and epoch with the highest S/N."""
    total = first = second = 1e-30
    for n in range(_sample(weight, period, epoch, weights)):
        total += weights[n]
        first += weights[n] * n
        second += weights[n] * n * n
    middle = np.rint(first / total)
    lever = 1.5 * np.sqrt(max(second / total - (first / total) ** 2, 0.1))
    epoch += middle * period
    many = len(weight) > 50 * period
    best = _summed(evidence, period, epoch) / np.sqrt(total)
    for step in _STEPS:
        for move in range(4):
            trial_period, trial_epoch = period, epoch
            if move < 2:
                trial_period += (2 * move - 1) * step / lever
            else:
                trial_epoch += (2 * move - 5) * step
            if not many:
                total = _summed(weight, trial_period, trial_epoch) + 1e-30
            snr = _summed(evidence, trial_period, trial_epoch) / np.sqrt(total)
            if snr > best:
                best, period, epoch = snr, trial_period, trial_epoch
    return period, epoch - period * np.floor(epoch / period)


@compiled
def _agreed_snr(evidence, weight, count):
    """The S/N of events that must share one depth, or 0 if one event carries it all."""
    total = strongest = summed = 0.0
    seen = top = 0
    for n in range(count):
        if weight[n] > 0:
            evidence[seen], weight[seen] = evidence[n], weight[n]
            total += weight[n]
            summed += evidence[n]
            if evidence[n] > strongest:
                strongest, top = evidence[n], seen
            seen += 1
    if seen < 2 or summed <= 0:
        return 0.0
    rest = (summed - strongest) / np.sqrt(max(total - weight[top], 1e-30))
    depth = summed / total
    for _ in range(2):
        summed = 0.0
        for n in range(seen):
            noise = _CAP_SIGMA * np.sqrt(weight[n])
            summed += min(evidence[n], _CAP_DEPTHS * depth * weight[n] + noise)
        depth = max(summed / total, 0.0)
    scatter = counted = 0.0
    for n in range(seen):
        variance = weight[n] + (_DEPTH_SPREAD * depth * weight[n]) ** 2
        scatter += (evidence[n] - depth * weight[n]) ** 2 / variance
        counted += min(3 * weight[n] * seen / total, 1.0)
    freedom = max(counted - 1, 1.0)
    excess = max(scatter / (freedom + np.sqrt(2 * freedom)), 1.0)
    return depth * np.sqrt(total / excess) * min(max(rest, 0.0) / _LEAST_REST, 1.0)


@compiled
def _score(evidence, weight, squares, counted, redness, period, epoch, snr, climb, work):
    """Fill in ``snr`` for each trial. With ``climb``, each first moves to the top of its peak."""
    for trial in range(len(period)):
        if climb:
            period[trial], epoch[trial] = _climb(
                evidence, weight, period[trial], epoch[trial], work[0]
            )
        count = _sample(evidence, period[trial], epoch[trial], work[0])
        _sample(weight, period[trial], epoch[trial], work[1])
        snr[trial] = _agreed_snr(work[0], work[1], count)
        # The signal itself raised the scatter by which the events were scaled.
        square, cells = squares[-1], counted[-1]
        for n in range(count):
            centre = int(epoch[trial] + n * period[trial] + 0.5)
            left, right = max(centre - 2, 0), min(centre + 3, len(weight))
            square -= squares[right] - squares[left]
            cells -= counted[right] - counted[left]
        if cells > 0.3 * counted[-1]:
            ratio = (square / cells) / (squares[-1] / counted[-1])
            snr[trial] /= np.sqrt(max(ratio, 1 / redness**2, 0.5))
