"""Fitting a dip and a smooth baseline together, at every cell of an even grid.

The baseline is a Whittaker smoother: a curve that pays for its second differences. Its equations
have five diagonals, so one pass forwards and one backwards give the baseline and, by Takahashi's
recursion, how much of a dip it would absorb at each place.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.compiled import compiled
from .binned_flux import BinnedFlux

# Keeps a segment with one or two points solvable, as a share of a cell's usual weight.
_RIDGE = 1e-8
# The slope under a cell is taken between the cells so far to each side.
_SLOPE_REACH = 3


class Grid(NamedTuple):
    """The cells of each segment, one segment after another, from ``edges[i]`` to ``edges[i + 1]``.

    The middle of a cell lies ``number`` cell widths after the origin. ``roughness`` is
    the chi-squared of its points about a line, beyond what noise would give.
    """

    dimming: Floats
    weight: Floats
    number: Ints
    edges: Ints
    roughness: Floats


class Fit(NamedTuple):
    """For a dip of three cells, centred on each cell in turn.

    Attributes
    ----------
    weight, evidence
        The inverse variance of the dip's depth, and the depth times that.
    residual, misfit
        The dimming less the baseline, and the cell's share of chi-squared, both without the dip.
    """

    evidence: Floats
    weight: Floats
    residual: Floats
    misfit: Floats


def gridded(points: BinnedFlux, cell: float) -> Grid:
    position = (points.time - points.origin) * (1 / cell)
    first, last = (position[at] + 0.5 for at in (points.edges[:-1], points.edges[1:] - 1))
    edges = np.append(0, np.cumsum(last.astype(np.intp) - first.astype(np.intp) + 1))
    dimming, weight, roughness, *work = np.zeros((6, edges[-1]))
    grid = Grid(dimming, weight, np.empty(edges[-1], np.intp), edges, roughness)
    _fill(position, points.dimming, points.weight, points.edges, *grid, *work)
    return grid


def fit_everywhere(grid: Grid, stiffness: float) -> Fit:
    """``stiffness`` is the number of cells over which the baseline can bend."""
    fit = Fit(*np.empty((4, len(grid.weight))))
    _solve(grid.dimming, grid.weight, grid.edges, stiffness**4, *fit)
    return fit


def baseline(points: BinnedFlux, cell: float, stiffness: float) -> Floats:
    """The smooth part of the dimming, at each point. It bridges the points that have no weight."""
    grid = gridded(points, cell)
    trend = grid.dimming - fit_everywhere(grid, stiffness).residual
    return np.interp(points.time, points.origin + grid.number * cell, trend)


@compiled
def _fill(
    position: Floats,
    value: Floats,
    weight: Floats,
    segments: Ints,
    mean: Floats,
    total: Floats,
    number: Ints,
    edges: Ints,
    rough: Floats,
    offset: Floats,
    slope: Floats,
    count: Floats,
) -> None:
    for segment in range(len(segments) - 1):
        start, stop = edges[segment], edges[segment + 1]
        origin = int(position[segments[segment]] + 0.5) - start
        for point in range(segments[segment], segments[segment + 1]):
            nearest = int(position[point] + 0.5)
            total[nearest - origin] += weight[point]
            mean[nearest - origin] += weight[point] * value[point]
            offset[nearest - origin] += weight[point] * (position[point] - nearest)
        for i in range(start, stop):
            number[i] = i + origin
            share = 1 / (total[i] + 1e-300)
            mean[i] *= share
            offset[i] *= share
        # Points lie off the middles of their cells, which on a steep slope would look like noise.
        for i in range(start, stop):
            left, right = max(i - _SLOPE_REACH, start), min(i + _SLOPE_REACH, stop - 1)
            while left < i and total[left] == 0:
                left += 1
            while right > i and total[right] == 0:
                right -= 1
            run = right + offset[right] - left - offset[left]
            slope[i] = (mean[right] - mean[left]) / run if run > 1 else 0.0
        for i in range(start, stop):
            mean[i] -= slope[i] * offset[i]
        for point in range(segments[segment], segments[segment + 1]):
            nearest = int(position[point] + 0.5)
            i = nearest - origin
            line = mean[i] + slope[i] * (position[point] - nearest)
            rough[i] += weight[point] * (value[point] - line) ** 2
            count[i] += 1
        for i in range(start, stop):
            rough[i] = max(rough[i] - count[i] - 3 * np.sqrt(2 * count[i]), 0.0)


@compiled
def _solve(
    value: Floats,
    weight: Floats,
    edges: Ints,
    rigidity: float,
    evidence: Floats,
    information: Floats,
    residual: Floats,
    misfit: Floats,
) -> None:
    # The outputs first hold the factors L D L' and the forward solution.
    near, far, inverse, forward = evidence, information, residual, misfit
    for segment in range(len(edges) - 1):
        start, stop = edges[segment], edges[segment + 1]
        usual = 0.0
        for i in range(start, stop):
            usual += weight[i]
        usual = usual / (stop - start) or 1.0
        penalty = rigidity * usual

        # A suffix of 1 or 2 means the value one or two cells earlier in the pass.
        bend1 = bend2 = near1 = far1 = far2 = link1 = forward1 = forward2 = 0.0
        for i in range(start, stop):
            bend = penalty if i < stop - 2 else 0.0
            pivot = weight[i] + _RIDGE * usual + bend + 4 * bend1 + bend2
            pivot -= near1 * link1 + far2 * bend2
            link = -2 * (bend + bend1) - far1 * link1
            inverse[i] = 1 / pivot
            forward[i] = weight[i] * value[i] - near1 * forward1 - far2 * forward2
            near[i], far[i] = link / pivot, bend / pivot
            bend1, bend2, near1, far1, far2, link1 = bend, bend1, near[i], far[i], far1, link
            forward1, forward2 = forward[i], forward1

        # Backwards. ``own``, ``next`` and ``skip`` are three diagonals of the inverse matrix.
        base1 = base2 = own1 = own2 = next1 = pull1 = pull2 = weight1 = weight2 = 0.0
        for i in range(stop - 1, start - 1, -1):
            base = forward[i] * inverse[i] - near[i] * base1 - far[i] * base2
            skip = -near[i] * next1 - far[i] * own2
            next0 = -near[i] * own1 - far[i] * next1
            own = inverse[i] - near[i] * next0 - far[i] * skip
            weight0 = weight[i]
            residual[i] = value[i] - base
            pull = weight0 * residual[i]
            misfit[i] = pull * residual[i]
            if i < stop - 2:
                misfit[i + 1] += penalty * (base - 2 * base1 + base2) ** 2
            if i < stop - 1:
                absorbed = weight0**2 * own + weight1**2 * own1 + weight2**2 * own2
                absorbed += 2 * weight0 * (weight1 * next0 + weight2 * skip)
                absorbed += 2 * weight1 * weight2 * next1
                evidence[i + 1] = pull + pull1 + pull2
                information[i + 1] = max(weight0 + weight1 + weight2 - absorbed, 0.0)
            base1, base2, own1, own2, next1 = base, base1, own, own1, next0
            pull1, pull2, weight1, weight2 = pull, pull1, weight0, weight1
        evidence[start] = information[start] = evidence[stop - 1] = information[stop - 1] = 0.0
