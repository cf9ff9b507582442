"""The evidence for one dip of a given duration, at every time."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..numerics.arrays import MAD_TO_SIGMA, Floats, Ints, median, subsample
from .baseline import Fit, Grid, fit_everywhere, gridded
from .compiled import compiled
from .points import Points

CELLS_PER_DURATION = 3
# Baselines from nearly straight to one that bends within a duration, in cells.
STIFFNESSES = (24.0, 10.0, 4.5, 2.2, 1.2)
# A score counts as noise up to so many sigma. Beyond, it may be a transit.
NOISE_CLIP = 3.0
# The misfit around a dip is summed so many cells to each side, and may be so far above the usual.
_MISFIT_REACH, _MISFIT_TOLERANCE = 10, 1.5
# No score exceeds this in white noise. The redder the noise, the wilder, and the lower the limit.
_STRONGEST = 17.0
# A dip that fits badly keeps at least this share of its weight.
_LEAST_WEIGHT = 0.25
# The same for the scatter of the scores, which shows stretches with more red noise than the rest.
_SCATTER_REACH, _SCATTER_TOLERANCE = 60, 1.4
# So near to a gap a dip has no baseline on one side, and could be a ramp of any strength.
_EDGE_CELLS, _EDGE_SIGMA = 3, 3.0


@dataclass(frozen=True, eq=False)
class Events:
    """Dips centred ``cell`` days apart, from the first point on. All is zero in gaps.

    Attributes
    ----------
    evidence, weight
        The S/N of any set of dips is the sum of ``evidence`` over the root of that of ``weight``.
        A dip that does not look like a box on a smooth baseline has less of both.
    depth
        As fitted, with nothing taken off for a bad fit.
    redness
        The scatter of the scores, over what white noise would give.
    """

    duration: float
    stiffness: float
    redness: float
    evidence: Floats
    weight: Floats
    depth: Floats
    snr: Floats

    @cached_property
    def running_totals(self) -> tuple[Floats, Floats]:
        """Of the squared scores that count as noise, and of the cells that have data."""
        squares, filled = np.zeros((2, len(self.snr) + 1))
        _accumulate(self.snr, self.weight, squares, filled)
        return squares, filled

    def at(self, period: float, epoch: float) -> tuple[Ints, Floats, Floats]:
        """The cycle, depth and weight of each event of an ephemeris that has data."""
        last = (len(self.weight) - 1.001) * self.cell
        cycle = np.arange(np.ceil(-epoch / period), (last - epoch) / period).astype(np.intp)
        position = np.maximum(epoch + cycle * period, 0) / self.cell
        below = position.astype(np.intp)
        cells = np.array([below, below + 1])
        shares = self.weight[cells] * (1 - np.abs(cells - position))
        weight, evidence = shares.sum(0), (shares * self.depth[cells]).sum(0)
        seen = weight > 0
        return cycle[seen], evidence[seen] / weight[seen], weight[seen]

    def strongest(self, count: int, least_snr: float) -> tuple[Floats, Floats]:
        """The times and S/N of the best single dips."""
        snr = self.snr
        at = np.flatnonzero(snr[1:-1] > least_snr) + 1
        at = at[(snr[at] >= snr[at - 1]) & (snr[at] > snr[at + 1])]
        at = at[np.argsort(-snr[at])[:count]]
        before, top, after = snr[at - 1], snr[at], snr[at + 1]
        return (at + (after - before) / (2 * top - before - after) / 2) * self.cell, top

    @property
    def cell(self) -> float:
        return self.duration / CELLS_PER_DURATION


def events_of(points: Points, duration: float, hint: float = STIFFNESSES[0]) -> Events:
    """With the baseline that shows the faintest dips, looked for from the stiffness ``hint``."""
    grid = gridded(points, duration / CELLS_PER_DURATION)
    stiffness, fit, redness = _best_baseline(grid, hint)
    evidence, weight, depth, snr = np.zeros((4, grid.number[-1] + 2), np.float32)
    variance = (redness * _white_scatter(stiffness)) ** 2
    sums = np.zeros((4, len(grid.weight) + 1))
    np.cumsum(fit.misfit + grid.roughness, out=sums[0, 1:])
    np.cumsum(grid.weight > 0, out=sums[1, 1:])
    at = subsample(np.arange(max(len(grid.weight) - 2 * _MISFIT_REACH, 1)), 500)
    misfit, filled = sums[:2, np.minimum(at + 2 * _MISFIT_REACH, len(grid.weight))] - sums[:2, at]
    usual = max(median(misfit / np.maximum(filled, 1)), 1.0)
    _temper(
        fit.evidence,
        fit.weight,
        grid.number,
        grid.edges,
        variance,
        usual,
        _STRONGEST**2 / redness,
        sums,
        depth,
    )
    _level(fit.evidence, fit.weight, grid.number, sums, evidence, weight, snr)
    return Events(duration, stiffness, redness, evidence, weight, depth, snr)


def _best_baseline(grid: Grid, hint: float) -> tuple[float, Fit, float]:
    @cache
    def attempt(choice: int) -> tuple[float, Fit, float]:
        fit = fit_everywhere(grid, STIFFNESSES[choice])
        white = _white_scatter(STIFFNESSES[choice])
        weight = subsample(fit.weight, 4000)
        seen = weight > 0.01 * weight.mean()
        if not seen.any():
            return 0.0, fit, 1.0
        size = np.abs(subsample(fit.evidence, 4000)[seen]) / np.sqrt(weight[seen])
        rough = max(MAD_TO_SIGMA * median(size), white)
        redness = max(float(np.sqrt(np.mean(np.minimum(size, NOISE_CLIP * rough) ** 2))) / white, 1)
        return float(weight.mean()) / (redness * white) ** 2, fit, redness

    best = STIFFNESSES.index(hint)
    for step in (1, -1):
        while 0 <= best + step < len(STIFFNESSES) and attempt(best + step)[0] > attempt(best)[0]:
            best += step
    return STIFFNESSES[best], *attempt(best)[1:]


@cache
def _white_scatter(stiffness: float) -> float:
    """The scatter of the scores in white noise: below 1, as the fit allows for a varying star."""
    angle = np.linspace(0, np.pi, 2000)
    box, bending = (1 + 2 * np.cos(angle)) ** 2, (2 * stiffness * np.sin(angle / 2)) ** 4
    passed = bending / (1 + bending)
    return float(np.sqrt((box @ passed**2) / (box @ passed)))


@compiled
def _temper(evidence, weight, number, edges, variance, usual, cap, sums, depth):
    """Scale to unit scatter, and trust a dip less the more it leaves unexplained around it."""
    misfit, filled, squares, counted = sums[0], sums[1], sums[2], sums[3]
    for segment in range(len(edges) - 1):
        start, stop = edges[segment], edges[segment + 1]
        for i in range(start, stop):
            squares[i + 1], counted[i + 1] = squares[i], counted[i]
            if weight[i] < 1e-6:
                evidence[i] = weight[i] = 0.0
                continue
            left, right = max(i - _MISFIT_REACH, start), min(i + _MISFIT_REACH + 1, stop)
            depth[number[i]] = evidence[i] / weight[i]
            gain = evidence[i] ** 2 / weight[i]
            squares[i + 1] += min(gain / variance, NOISE_CLIP**2)
            counted[i + 1] += 1
            left_over = misfit[right] - misfit[left] - gain
            excess = left_over / (_MISFIT_TOLERANCE * usual * (filled[right] - filled[left]))
            excess = max(excess, 0.75 + gain / variance / cap)
            if min(i - start, stop - 1 - i) < _EDGE_CELLS:
                excess = max(excess, gain / variance / _EDGE_SIGMA**2)
            evidence[i] /= variance
            weight[i] /= variance
            if excess > 1:
                kept = max(1 / excess, _LEAST_WEIGHT)
                evidence[i] *= np.sqrt(kept / excess)
                weight[i] *= kept


@compiled
def _accumulate(snr, weight, squares, filled):
    for i in range(len(snr)):
        squares[i + 1] = squares[i] + min(snr[i] ** 2, NOISE_CLIP**2)
        filled[i + 1] = filled[i] + (weight[i] > 0)


@compiled
def _level(evidence, weight, number, sums, all_evidence, all_weight, snr):
    """Weigh down the noisy stretches, and lay the segments out at their times."""
    squares, counted = sums[2], sums[3]
    for i in range(len(weight)):
        if weight[i] > all_weight[number[i]]:
            left, right = max(i - _SCATTER_REACH, 0), min(i + _SCATTER_REACH + 1, len(weight))
            allowed = _SCATTER_TOLERANCE * (counted[right] - counted[left])
            kept = allowed / max(squares[right] - squares[left], allowed)
            all_evidence[number[i]] = evidence[i] * kept
            all_weight[number[i]] = weight[i] * kept
            snr[number[i]] = evidence[i] * np.sqrt(kept / weight[i])
