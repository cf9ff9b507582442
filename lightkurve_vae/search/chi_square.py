"""Trusting a dip less the worse it fits, and the noisier the stretch in which it lies."""

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.compiled import compiled, middle
from .baseline import Grid
from .stiffness import NOISE_CLIP, Choice

# The misfit around a dip is summed this many cells to each side, and may be so far above the usual.
_MISFIT_REACH, _MISFIT_TOLERANCE = 10, 1.5
# Scores approach this in white noise. The redder the noise, the wilder, and the lower the limit.
_STRONGEST = 17.0
# They start to level off at this share of its square.
_LEVELLING = 0.25
# A dip that fits badly keeps at least this share of its weight.
_LEAST_WEIGHT = 0.25
# The scatter of the scores is measured this many cells to each side, and may be so far above 1.
_SCATTER_REACH, _SCATTER_TOLERANCE = 60, 1.4
# So near to a gap a dip has no baseline on one side, and could be a ramp of any size.
_EDGE_CELLS, _EDGE_SIGMA = 3, 3.0
_SAMPLES = 500
_NO_WEIGHT = 1e-6


def chi_square_weighted(grid: Grid, choice: Choice) -> tuple[Floats, Floats, Floats, Floats]:
    """The evidence, weight, depth and S/N of each cell, laid out at their times."""
    evidence, weight, _, misfit = choice.fit
    laid_out = np.zeros((4, grid.number[-1] + 2), np.float32)
    # Running totals of the misfit, the cells with data, the squared scores, and the scores.
    totals = np.zeros((4, len(weight) + 1))
    usual = _usual_misfit(misfit, grid.roughness, grid.weight, totals, np.empty(_SAMPLES))
    laid_out[2, grid.number] = evidence / np.maximum(weight, _NO_WEIGHT)
    _weigh_by_misfit(
        evidence, weight, grid.edges, choice.scatter**2, choice.red_noise, usual, totals
    )
    _level(evidence, weight, grid.number, totals, laid_out)
    return laid_out[0], laid_out[1], laid_out[2], laid_out[3]


@compiled
def _usual_misfit(
    misfit: Floats, roughness: Floats, weight: Floats, totals: Floats, samples: Floats
) -> float:
    """The median chi-squared of a cell, at least 1. The first two ``totals`` are filled in."""
    for i in range(len(misfit)):
        totals[0, i + 1] = totals[0, i] + misfit[i] + roughness[i]
        totals[1, i + 1] = totals[1, i] + (weight[i] > 0)
    count, width = 0, min(2 * _MISFIT_REACH, len(misfit))
    for i in range(0, len(misfit) - width + 1, len(misfit) // len(samples) + 1):
        cells = max(totals[1, i + width] - totals[1, i], 1.0)
        samples[count] = (totals[0, i + width] - totals[0, i]) / cells
        count += 1
    return max(middle(samples, count), 1.0)


@compiled
def _weigh_by_misfit(
    evidence: Floats,
    weight: Floats,
    edges: Ints,
    variance: float,
    red_noise: float,
    usual: float,
    totals: Floats,
) -> None:
    """Scale to unit scatter, and trust a dip less the more it leaves unexplained around it."""
    misfit, filled, squares, counted = totals[0], totals[1], totals[2], totals[3]
    for segment in range(len(edges) - 1):
        start, stop = edges[segment], edges[segment + 1]
        for i in range(start, stop):
            squares[i + 1], counted[i + 1] = squares[i], counted[i]
            if weight[i] < _NO_WEIGHT:
                evidence[i] = weight[i] = 0.0
                continue
            gain = evidence[i] ** 2 / weight[i]
            square = gain / variance
            squares[i + 1] += min(square, NOISE_CLIP**2)
            counted[i + 1] += 1
            left, right = max(i - _MISFIT_REACH, start), min(i + _MISFIT_REACH + 1, stop)
            allowed = _MISFIT_TOLERANCE * usual * (filled[right] - filled[left])
            excess = (misfit[right] - misfit[left] - gain) / allowed
            excess = max(excess, 1 - _LEVELLING + square * red_noise / _STRONGEST**2)
            if min(i - start, stop - 1 - i) < _EDGE_CELLS:
                excess = max(excess, square / _EDGE_SIGMA**2)
            evidence[i] /= variance
            weight[i] /= variance
            if excess > 1:
                kept = max(1 / excess, _LEAST_WEIGHT)
                evidence[i] *= np.sqrt(kept / excess)
                weight[i] *= kept


@compiled
def _level(evidence: Floats, weight: Floats, number: Ints, totals: Floats, out: Floats) -> None:
    """Weigh down the noisy stretches. Where two segments share a cell, the better one has it."""
    squares, counted = totals[2], totals[3]
    for i in range(len(weight)):
        if weight[i] > out[1, number[i]]:
            left, right = max(i - _SCATTER_REACH, 0), min(i + _SCATTER_REACH + 1, len(weight))
            allowed = _SCATTER_TOLERANCE * (counted[right] - counted[left])
            kept = allowed / max(squares[right] - squares[left], allowed)
            out[0, number[i]] = evidence[i] * kept
            out[1, number[i]] = weight[i] * kept
            out[3, number[i]] = evidence[i] * np.sqrt(kept / weight[i])
