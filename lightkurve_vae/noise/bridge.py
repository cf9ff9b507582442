"""Polynomials across the transits, the gaps and the margins of a grid of cells.

``flatten(mask=)`` closes such holes up and filters what is left as if it were evenly spaced,
which loses most of a transit's depth on a spotted star.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, scatter, subsample
from .grid import TimeGrid

# A cubic.
_TERMS = 4
# A star defies a quadratic if, over two flanks, it strays from one by this many times its noise.
_ASTRAY = 5
# With data on one side only, a quadratic needs this share of that side's cells.
_LEAST_FLANK = 0.7


class Bridged(NamedTuple):
    """The flux in the middle of every cell, and the cells that had data on one side only."""

    flux: Floats
    extrapolated: Bools


def bridged(grid: TimeGrid) -> Bridged:
    empty = grid.count == 0
    border = np.diff(grid.segment, prepend=-1, append=-1) != 0
    start = np.flatnonzero(empty & (border[:-1] | ~np.roll(empty, 1)))
    stop = np.flatnonzero(empty & (border[1:] | ~np.roll(empty, -1))) + 1

    flank = grid.flank
    seen = np.concatenate([[0], np.cumsum(~empty)])
    before = seen[start] - seen[np.maximum(start - flank, 0)]
    after = seen[np.minimum(stop + flank, len(empty))] - seen[stop]
    margin = border[start] | border[stop]
    between = (np.minimum(before, after) >= max(2, flank // 3)) & ~margin
    lopsided = ~between & ~margin

    def cells_of(holes: Bools) -> Bools:
        chosen = empty.copy()
        chosen[empty] = np.repeat(holes, stop - start)
        return chosen

    flux = grid.flux.copy()
    # The cubic term keeps the shape level on a steep slope and adds no noise to the depth.
    # With data on one side only it would swing wildly, so those holes get a longer quadratic.
    _fill(flux, grid, start[between], stop[between], flank, terms=4)
    _fill(flux, grid, start[lopsided], stop[lopsided], 2 * flank, terms=3)
    # Margins come last, so that one beside a transit can lean on its bridge.
    centre = np.where(empty, np.arange(len(empty)), grid.centre)
    filled = replace(grid, centre=centre, flux=flux, count=grid.count + cells_of(~margin))
    _fill(flux, filled, start[margin], stop[margin], 2 * flank, terms=3)
    return Bridged(replace(filled, count=np.ones_like(grid.count)).even(), cells_of(~between))


def defies_extrapolation(grid: TimeGrid, flux: Floats) -> bool:
    """Whether the star varies so much, against its noise, that a quadratic soon goes astray."""
    real = grid.count > 0
    if real.sum() < 4 * grid.flank:
        return False
    # Both are the noise of one cell, if the flux is locally a quadratic.
    near, far = (
        scatter(subsample(np.diff(flux[::lag], 3)[real[::lag][1:-2]]))
        for lag in (1, 2 * grid.flank)
    )
    return far > _ASTRAY * near


def _fill(flux: Floats, grid: TimeGrid, start: Ints, stop: Ints, flank: int, terms: int) -> None:
    if not len(start):
        return
    side = np.arange(flank)
    near = np.hstack([start[:, None] - flank + side, stop[:, None] + side]).clip(0, len(flux) - 1)
    weight = grid.count[near] * (grid.segment[near] == grid.segment[start, None])
    # Centred on the data rather than on the hole, the equations stay well conditioned.
    centre = grid.centre[near]
    total = np.maximum(weight.sum(1), 1)
    middle = (weight * centre).sum(1) / total
    x = (centre - middle[:, None]) / flank
    weighted = weight / total[:, None]
    values, moments, targets = grid.flux[near], [], []
    for power in range(2 * terms - 1):
        moments.append(weighted @ np.ones(2 * flank))
        if power < terms:
            targets.append(np.einsum("ij,ij->i", weighted, values))
        weighted = weighted * x
    order = np.arange(terms)
    normal = np.stack(moments, axis=1)[:, order[:, None] + order]
    # Terms that too few cells would have to carry are switched off.
    needed = np.array([1, 3, 4, 4] if terms == _TERMS else [1, 3, max(4, _LEAST_FLANK * flank)])
    unsupported = np.count_nonzero(weight, axis=1)[:, None] < needed
    normal[:, order, order] += np.where(unsupported, 1e12, 1e-14)
    coefficients = np.linalg.solve(normal, np.stack(targets, axis=1)[..., None])[..., 0]

    hole = np.repeat(np.arange(len(start)), stop - start)
    index = np.arange(len(hole)) + (stop - np.cumsum(stop - start))[hole]
    at = (index - middle[hole]) / flank
    filled = np.zeros(len(index))
    for term in coefficients.T[::-1]:
        filled = filled * at + term[hole]
    flux[index] = np.where(unsupported[hole, 0], 1.0, filled)
