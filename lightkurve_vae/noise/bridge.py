"""Polynomials across the transits, the gaps and the margins of a grid of cells.

``flatten(mask=)`` closes such holes up and filters what is left as if it were evenly spaced,
which loses most of a transit's depth on a spotted star.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.noise import white_noise
from .grid import TimeGrid
from .polynomial import polynomial_weights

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
    _fill(flux, grid, start[between], stop[between], flank, cubic=True)
    _fill(flux, grid, start[lopsided], stop[lopsided], 2 * flank, cubic=False)
    # Margins come last, so that one beside a transit can lean on its bridge.
    centre = np.where(empty, np.arange(len(empty)), grid.centre)
    filled = replace(grid, centre=centre, flux=flux, count=grid.count + cells_of(~margin))
    _fill(flux, filled, start[margin], stop[margin], 2 * flank, cubic=False)
    return Bridged(replace(filled, count=np.ones_like(grid.count)).even(), cells_of(~between))


def defies_extrapolation(grid: TimeGrid, flux: Floats) -> bool:
    """Whether the star varies so much, against its noise, that a quadratic soon goes astray."""
    real = grid.count > 0
    if real.sum() < 4 * grid.flank:
        return False
    # Both are the noise of one cell, if the flux is locally a quadratic.
    cells = np.where(real, flux, np.nan)
    near, far = (white_noise(cells, order=3, lag=lag) for lag in (1, 2 * grid.flank))
    return far > _ASTRAY * near


def _fill(flux: Floats, grid: TimeGrid, start: Ints, stop: Ints, flank: int, cubic: bool) -> None:
    if not len(start):
        return
    side = np.arange(flank)
    near = np.hstack([start[:, None] - flank + side, stop[:, None] + side]).clip(0, len(flux) - 1)
    weight = grid.count[near] * (grid.segment[near] == grid.segment[start, None])
    # Centred on the data rather than on the hole, the equations stay well conditioned.
    centre = grid.centre[near]
    middle = (weight * centre).sum(1) / np.maximum(weight.sum(1), 1)
    needed = (1, 3, 4, 4) if cubic else (1, 3, max(4, _LEAST_FLANK * flank))
    weights = polynomial_weights((centre - middle[:, None]) / flank, weight, needed)
    coefficients = np.einsum("htp,hp->ht", weights, grid.flux[near] - 1)

    hole = np.repeat(np.arange(len(start)), stop - start)
    index = np.arange(len(hole)) + (stop - np.cumsum(stop - start))[hole]
    at = (index - middle[hole]) / flank
    filled = np.zeros(len(index))
    for term in coefficients.T[::-1]:
        filled = filled * at + term[hole]
    flux[index] = 1 + filled
