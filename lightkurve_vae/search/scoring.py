"""Scoring a trial ephemeris event by event. In the compiled loops, times are in cells."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.compiled import compiled
from .single_events import SingleEvents

# No event counts as deeper than this many typical depths, plus this many sigma.
_CAP_DEPTHS, _CAP_SIGMA = 1.5, 2.5
# Where the cells happen to fall changes a transit's depth by about this share.
_DEPTH_SPREAD = 0.25
# Without its strongest event, a periodic signal keeps at least this S/N.
_LEAST_REST = 3.0
# An event counts as a whole one from this share of the mean weight.
_WHOLE_WEIGHT = 1 / 3
# A peak is climbed in steps of this many cells, at mid-data and at the outer events.
_STEPS = (1.0, 0.5, 0.25)
# With more events than this, a small move hardly changes the sum of their weights.
_MANY_EVENTS = 50
# The noise is measured again without a signal's cells, this far each side, if this share is left.
# Its variance may fall to this share.
_OWN_CELLS, _LEAST_LEFT, _LEAST_VARIANCE = 2, 0.3, 0.5
_TINY = 1e-30


class Scores(NamedTuple):
    """For each trial: its ephemeris in days, its S/N, and how many events have data."""

    period: Floats
    epoch: Floats
    snr: Floats
    seen: Floats


def scored(events: SingleEvents, period: Floats, epoch: Floats, climb: bool) -> Scores:
    """With ``climb``, each trial first moves to the top of its peak."""
    period, (snr, count) = period / events.cell, np.zeros((2, len(period)))
    epoch = epoch / events.cell % period
    # Room for the events of the shortest period, also once it has climbed.
    work = np.empty((2, int(2 * len(events.weight) / period.min()) + 8))
    series = events.evidence, events.weight, *events.running_totals
    _score(*series, events.red_noise, period, epoch, snr, count, climb, *work)
    return Scores(period * events.cell, epoch * events.cell, snr, count)


@compiled
def _sample(series: Floats, period: float, epoch: float, out: Floats) -> tuple[int, float]:
    """Put the series' value at each event into ``out``. Return their number and their sum."""
    epoch -= period * np.floor(epoch / period)
    count, total = min(int((len(series) - 1.001 - epoch) / period + 1), len(out)), 0.0
    for n in range(count):
        position = epoch + n * period
        below = int(position)
        # Unsigned indices spare the check for negative ones.
        low, high = series[np.uintp(below)], series[np.uintp(below + 1)]
        out[n] = low + (high - low) * (position - below)
        total += out[n]
    return count, total


@compiled
def _climb(
    evidence: Floats, weight: Floats, period: float, epoch: float, work: Floats
) -> tuple[float, float]:
    """Move to the nearby period and epoch with the highest S/N."""
    count, total = _sample(weight, period, epoch, work)
    total += _TINY
    mean = square = 0.0
    for n in range(count):
        mean += work[n] * n / total
        square += work[n] * n * n / total
    lever = 1.5 * np.sqrt(max(square - mean**2, 0.1))
    epoch += np.rint(mean) * period
    best = _sample(evidence, period, epoch, work)[1] / np.sqrt(total)
    for step in _STEPS:
        for tilt, shift in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            trial_period, trial_epoch = period + tilt * step / lever, epoch + shift * step
            if count < _MANY_EVENTS:
                total = _sample(weight, trial_period, trial_epoch, work)[1] + _TINY
            snr = _sample(evidence, trial_period, trial_epoch, work)[1] / np.sqrt(total)
            if snr > best:
                best, period, epoch = snr, trial_period, trial_epoch
    return period, epoch - period * np.floor(epoch / period)


@compiled
def _agreed_snr(evidence: Floats, weight: Floats, count: int) -> tuple[float, float]:
    """The S/N of events that must share one depth, 0 if one carries it all; and their number."""
    total = summed = 0.0
    seen = top = 0
    for n in range(count):
        if weight[n] > 0:
            evidence[seen], weight[seen] = evidence[n], weight[n]
            total += weight[n]
            summed += evidence[n]
            if evidence[seen] > evidence[top]:
                top = seen
            seen += 1
    if seen < 2 or summed <= 0:
        return 0.0, 1.0
    rest = (summed - evidence[top]) / np.sqrt(max(total - weight[top], _TINY))
    depth = summed / total
    for _ in range(2):
        summed = 0.0
        for n in range(seen):
            noise = _CAP_SIGMA * np.sqrt(weight[n])
            summed += min(evidence[n], _CAP_DEPTHS * depth * weight[n] + noise)
        depth = max(summed / total, 0.0)
    scatter = whole = 0.0
    for n in range(seen):
        variance = weight[n] + (_DEPTH_SPREAD * depth * weight[n]) ** 2
        scatter += (evidence[n] - depth * weight[n]) ** 2 / variance
        whole += min(weight[n] * seen / total / _WHOLE_WEIGHT, 1.0)
    # One sigma of excess scatter is chance.
    freedom = max(whole - 1, 1.0)
    excess = max(scatter / (freedom + np.sqrt(2 * freedom)), 1.0)
    return depth * np.sqrt(total / excess) * min(max(rest, 0.0) / _LEAST_REST, 1.0), whole


@compiled
def _score(
    evidence: Floats,
    weight: Floats,
    squares: Floats,
    filled: Floats,
    red_noise: float,
    period: Floats,
    epoch: Floats,
    snr: Floats,
    whole: Floats,
    climb: bool,
    evidences: Floats,
    weights: Floats,
) -> None:
    for i in range(len(period)):
        if climb:
            period[i], epoch[i] = _climb(evidence, weight, period[i], epoch[i], weights)
        _sample(evidence, period[i], epoch[i], evidences)
        count, _ = _sample(weight, period[i], epoch[i], weights)
        snr[i], whole[i] = _agreed_snr(evidences, weights, count)
        # The signal itself raised the scatter by which the events were scaled.
        square, cells = squares[-1], filled[-1]
        for n in range(count):
            centre = int(epoch[i] + n * period[i] + 0.5)
            left, right = max(centre - _OWN_CELLS, 0), min(centre + _OWN_CELLS + 1, len(weight))
            square -= squares[right] - squares[left]
            cells -= filled[right] - filled[left]
        if snr[i] and cells > _LEAST_LEFT * filled[-1]:
            ratio = (square / cells) / (squares[-1] / filled[-1])
            snr[i] /= np.sqrt(max(ratio, 1 / red_noise**2, _LEAST_VARIANCE))
