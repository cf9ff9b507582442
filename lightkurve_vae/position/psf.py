"""A star of two Gaussians on the pixel grid: where the target is, and where a dimming fits best."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import least_squares
from scipy.special import ndtr

from ..inputs.pixels.stamps import Stamp
from ..numerics.arrays import LEAST_NOISE, Floats

# The core's sigma in pixels: the sharpest, a usual and the most blurred star.
_SHARPEST, _USUAL, _WIDEST = 0.25, 0.5, 1.5
# The wings are a second Gaussian, with this share of the light and this many times the width.
_WING_SHARE, _WING_WIDTH = 0.25, 2.5
# The fit to the target takes the pixels within this distance, and may move as far.
_FIT_RADIUS = 2.6
# In pixels. A fitted star is the target if it lies this near the catalogue's position.
_SAME_PLACE = 0.25
# A second star with less than this share of the light, or nearer than this, is a flaw of the first.
_SECOND_STAR, _RESOLVED = 0.2, 0.9
# The error of a file's astrometry, and the most that an unstated proper motion adds to it.
ASTROMETRY_ERR, _LARGEST_MOTION = 0.1, 1.5
# A variance this many times the signal's leaves a pattern free.
_FREE = 100.0


@dataclass(frozen=True, eq=False)
class Target:
    """In pixels: its (column, row), how far from there it may be, and its core's sigma."""

    position: Floats
    doubt: float
    width: float


def locate_target(stamp: Stamp) -> Target:
    """Measured in the image where that can be done, since the PSF's flaws then cancel."""
    start = stamp.brightest if stamp.catalogue is None else stamp.catalogue
    row, column = np.nonzero(stamp.valid)
    near = np.hypot(column - start[0], row - start[1]) < _FIT_RADIUS
    light = stamp.image[stamp.valid][near]
    light = light / max(np.abs(light).max(), LEAST_NOISE)
    covariance = np.eye(len(light)) + bleeding(stamp)[np.ix_(near, near)]
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))

    def fit(guess: list[Floats], reach: list[float]) -> tuple[Floats, float, Floats]:
        """The places, width and fluxes of stars that each stay within reach of the start."""

        def solve(free: Floats) -> tuple[Floats, Floats]:
            stars = [star(stamp, place, free[0])[near] for place in free[1:].reshape(-1, 2)]
            white = whiten @ np.column_stack([*stars, np.ones(len(light)), light])
            fluxes = np.linalg.lstsq(white[:, :-1], white[:, -1], rcond=None)[0]
            return white[:, :-1] @ fluxes - white[:, -1], fluxes[:-1]

        box = np.array(reach)[:, None]
        bounds = np.append(_SHARPEST, start - box), np.append(_WIDEST, start + box)
        first = np.append(_USUAL, guess).clip(*bounds)
        best = least_squares(lambda free: solve(free)[0], first, bounds=bounds, ftol=1e-4).x
        return best[1:].reshape(-1, 2), best[0], solve(best)[1]

    (alone,), width, _ = fit([start], [_FIT_RADIUS])
    distance = float(np.hypot(*alone - start))
    if stamp.catalogue is None:
        return Target(alone, ASTROMETRY_ERR, width)
    if distance < _SAME_PLACE:
        return Target(alone, 0.0, width)
    # A second star pulls the single fit only part of the way to itself.
    beyond = start + (alone - start) * max(1, _LARGEST_MOTION / distance)
    (own, other), pair_width, fluxes = fit([start, beyond], [_SAME_PLACE, _FIT_RADIUS])
    if np.hypot(*other - own) > _RESOLVED and fluxes.min() > _SECOND_STAR * fluxes.sum():
        return Target(own, ASTROMETRY_ERR, pair_width)
    if distance > _LARGEST_MOTION:
        return Target(start, ASTROMETRY_ERR, width)
    # The star may be the target, moved, or may hide it. Either place must pass.
    return Target((start + alone) / 2, (distance - _SAME_PLACE) / 2, width)


def star(stamp: Stamp, position: Floats, width: float) -> Floats:
    """The share of a star's light in each valid pixel."""
    rows, columns = stamp.valid.shape
    up, across = _profiles(position[1:], rows, width), _profiles(position[:1], columns, width)
    return (up[0].T @ across[0])[stamp.valid]


def bleeding(stamp: Stamp) -> Floats:
    """A covariance that frees light to move along each saturated column, but keeps its sum."""
    along = np.array([[0, 1, 0]] * 3)
    trails, count = ndimage.label(ndimage.binary_dilation(stamp.saturated, along), along)
    covariance = np.zeros((stamp.valid.sum(),) * 2)
    for number in range(1, count + 1):
        trail = (trails == number)[stamp.valid].astype(float)
        covariance += np.diag(trail) - np.outer(trail, trail) / trail.sum()
    return _FREE**2 * covariance


def significance_map(
    stamp: Stamp, lost: Floats, covariance: Floats, width: float, x: Floats, y: Floats
) -> Floats:
    """The S/N of a dimming star at each row in ``y`` and column in ``x``."""
    (rows, columns), valid = stamp.valid.shape, stamp.valid.ravel()
    inverse = np.zeros((valid.size, valid.size))
    inverse[np.ix_(valid, valid)] = np.linalg.inv(covariance)
    weighted = (inverse[:, valid] @ lost).reshape(rows, columns)
    # Each Gaussian is a product of two profiles, so both sums split by axis.
    up, across = _profiles(y, rows, width), _profiles(x, columns, width)
    pairs = inverse.reshape(rows, columns, rows, columns).swapaxes(1, 2).reshape(rows**2, -1)
    up_pairs, across_pairs = (
        np.einsum("nai,nbj->nabij", axis, axis).reshape(len(axis), 4, -1) for axis in (up, across)
    )
    signal = (up @ weighted).reshape(len(y), -1) @ across.reshape(len(x), -1).T
    information = (up_pairs @ pairs).reshape(len(y), -1) @ across_pairs.reshape(len(x), -1).T
    return signal / np.sqrt(np.maximum(information, 1e-12 * information.max()))


def _profiles(centres: Floats, pixels: int, width: float) -> Floats:
    """Along one axis: centres by core and wings by pixels."""
    edges = np.arange(pixels + 1) - 0.5 - centres[:, None, None]
    share = np.diff(ndtr(edges / (width * np.array([[1], [_WING_WIDTH]]))))
    return share * np.sqrt([[1 - _WING_SHARE], [_WING_SHARE]])
