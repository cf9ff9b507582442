"""A second look at the best peaks, with a transit's own shape in place of a box.

The scores level off for strong dips, and a deep eclipse passes for noise in the scatter that scales
them. The stack of the transits has neither fault, and shows the sharp edges that a ramp lacks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .binned_flux import BinnedFlux
from .candidates import SINGLE_CADENCES, Candidate, Scan
from .duration import LONGEST_SHARE, Shape, best_shape
from .harmonics import across_gaps, fundamental
from .limits import Limits

# This many of the best peaks get a look, if this share of their S/N against white noise would win.
_LOOKS, _BEST_CASE_SHARE = 8, 0.6
# A transit lasts about this much longer than the box that fits it best.
_BOX_TO_TRANSIT = 1.15
# The stack is fitted at scales of this many boxes. Above this S/N, a box may be far too short.
_SCALES, _STRONG_SCALES, _STRONG_SNR = (1.0, 2.0), (0.5, 4.0), 8.0
# The stack is blind to slow noise, so only this share of its S/N can raise a peak.
_TRUSTED_SHARE = 0.45
# A peak keeps at most this many times the stack's S/N, or this S/N, which the stack cannot judge.
_MOST_ABOVE_STACK, _FAINT_SNR = 1.5, 5.5
# The stack speaks for transits whose depths differ by no more than this share.
_DEPTH_SCATTER = 0.55
# Noise seldom reaches this statistic.
_ABOVE_NOISE = 4.0


class Confirmed(NamedTuple):
    """A peak at its shortest period, and its duration from first to last contact, in days.

    ``statistic`` sets its false-alarm probability.
    """

    peak: Candidate
    duration: float
    statistic: float

    @property
    def rank(self) -> float:
        return _rank(self.peak, self.statistic)


def _rank(peak: Candidate, statistic: float) -> float:
    """A single dip's stack lifts it over the noise, but not over a period that holds it."""
    return max(peak.statistic, min(statistic, _ABOVE_NOISE)) if np.isinf(peak.period) else statistic


def ranked(tried: Scan, points: BinnedFlux, limits: Limits) -> Iterator[Confirmed]:
    """The candidates from best to worst. One that cannot win gets no look until it is needed."""
    looked: list[Confirmed] = []
    passed_over = []
    for place, peak in enumerate(tried.candidates):
        best = max((other.rank for other in looked), default=-np.inf)
        if peak.statistic > best or (place < _LOOKS and _best_case(peak) > best):
            looked.append(_confirmed(peak, tried, points, limits))
        else:
            passed_over.append(peak)
    yield from sorted(looked, key=lambda found: -found.rank)
    yield from (_confirmed(peak, tried, points, limits) for peak in passed_over)


def _best_case(peak: Candidate) -> float:
    """The statistic that the stack might give it."""
    _, depth, weight = peak.events.at(min(peak.period, 2 * peak.points.span), peak.epoch)
    if not len(weight):
        return peak.statistic
    snr = peak.events.red_noise * (depth @ weight) / np.sqrt(weight.sum())
    return _rank(peak, peak.at_snr(_BEST_CASE_SHARE * max(float(snr), 0.0)).statistic)


def _confirmed(peak: Candidate, tried: Scan, points: BinnedFlux, limits: Limits) -> Confirmed:
    peak = across_gaps(fundamental(peak, tried), limits)
    period, box = min(peak.period, 2 * points.span), _BOX_TO_TRANSIT * peak.events.duration
    strong = peak.snr > _STRONG_SNR
    low, high = (
        min(share * box, LONGEST_SHARE * period)
        for share in (_STRONG_SCALES if strong else _SCALES)
    )
    epoch = points.origin + peak.epoch
    shape = best_shape(points, period, epoch, (low, high), points.cadence)
    if not shape.snr:
        return Confirmed(peak, low, peak.statistic)
    snr = min(peak.snr, max(_MOST_ABOVE_STACK * shape.snr, _FAINT_SNR))
    peak = judged = peak.at_snr(max(snr, _TRUSTED_SHARE * _repeated_snr(shape)))
    if np.isinf(peak.period) and shape.duration > SINGLE_CADENCES * points.cadence:
        judged = peak.at_snr(max(snr, _TRUSTED_SHARE * shape.snr))
    return Confirmed(peak, shape.duration, judged.statistic)


def _repeated_snr(shape: Shape) -> float:
    """The stack's S/N, as far as it holds without its strongest transit."""
    depth, weight = shape.depth, shape.depth_weight
    mean = depth @ weight / weight.sum()
    if len(depth) < 2 or weight @ (depth - mean) ** 2 > weight.sum() * (_DEPTH_SCATTER * mean) ** 2:
        return 0.0
    each = depth * np.sqrt(weight)
    return float(min(shape.snr, (each.sum() - each.max()) / np.sqrt(len(each) - 1)))
