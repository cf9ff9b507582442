"""The target, an aperture and the sky, for pixel files that do not state them."""

import numpy as np
from scipy import ndimage

from ...numerics.arrays import LEAST_NOISE, Bools, Floats, Ints, scatter, subsample

# The faintest pixels, this share of all, are the sky.
_SKY_SHARE = 0.3
# It slopes if there are this many of them, and a plane leaves less than this share of their range.
_LEAST_FOR_SLOPE, _FLATTER = 8, 0.6
_FLOOR_ROUNDS = 30
# An unlit pixel has under this share of the light of any lit one.
_UNLIT_SHARE = 0.3
# An aperture takes the pixels this near the target that have this share of its peak.
_APERTURE_RADIUS, _APERTURE_FLOOR = 2.3, 0.015
# A peak is a star if it stands this far above the scatter of the image.
_STAR_SIGMA = 5.0
# The sky is still in the pixels if it is this share of the aperture's light, or if taking it out
# leaves less than this share of the scatter.
_BRIGHT_SKY, _QUIETER = 0.1, 0.9


def target_pixel(
    image: Floats, valid: Bools, aperture: Bools | None, catalogue: Floats | None
) -> Ints:
    """(column, row): the catalogue's, the aperture's brightest, or the most central star's."""
    if catalogue is not None:
        return _nearest(valid, catalogue)
    if aperture is not None:
        return np.argwhere(aperture)[image[aperture].argmax()][::-1]
    bright = image > np.median(image[valid]) + _STAR_SIGMA * scatter(image[valid])
    stars = valid & (image == ndimage.maximum_filter(image, 3)) & (bright | (image == image.max()))
    return _nearest(stars if stars.any() else valid, (np.array(image.shape[::-1]) - 1) / 2)


def own_aperture(image: Floats, valid: Bools, saturated: Bools, target: Ints) -> Bools:
    """The bright pixels around the target, with its bleed trail if it has one."""
    row, column = np.indices(image.shape)
    distance = np.hypot(column - target[0], row - target[1])
    light = image - np.quantile(image[valid], _SKY_SHARE / 2)
    bright = light > _APERTURE_FLOOR * light[distance < 1.5].max()
    trail = ndimage.binary_propagation(saturated & (distance < 1.5), mask=saturated)
    around_trail = ndimage.binary_dilation(trail, iterations=2)
    return valid & ((distance <= 1) | (bright & (distance < _APERTURE_RADIUS)) | around_trail)


def unlit(image: Floats, valid: Bools) -> Bools:
    """The whole columns and rows beyond the detector's edge, where not even the sky shines."""
    levels = np.sort(image[valid])
    darkest = np.maximum(np.abs(levels[:-1]), abs(levels[0]))
    for sky in levels[1:][darkest < _UNLIT_SHARE * levels[1:]]:
        dark = ~valid | (image < sky)
        lines = dark.all(0) | dark.all(1)[:, None]
        # A star on a dark sky leaves dark lines too, but on both of its sides.
        one_sided = not any((ends := dark.all(axis))[0] and ends[-1] for axis in (0, 1))
        if one_sided and (lines == dark)[valid].all():
            return lines
    return np.zeros_like(valid)


def sky_frames(flux: Floats, image: Floats, valid: Bools, aperture: Bools) -> Floats | None:
    """A level or a plane under each frame. None if the sky was subtracted already."""
    if not (outside := valid & ~aperture).any():
        return None
    row, column = np.indices(image.shape).reshape(2, -1)
    plane = np.column_stack([np.ones(image.size), column, row])
    above = image - (plane @ _floor(plane[outside.ravel()], image[outside])).reshape(image.shape)
    level, sloped = (np.ptp(np.quantile(x[outside], [0, _SKY_SHARE])) for x in (image, above))
    # In a crowded field a plane would follow the wings of other stars, and fit no better.
    if outside.sum() * _SKY_SHARE < _LEAST_FOR_SLOPE or sloped > _FLATTER * level:
        plane, above = plane[:, :1], image
    faint = outside & (above <= np.quantile(above[valid], _SKY_SHARE))
    if not faint.any():
        return None
    # Measured from the faint pixels' middle, a slope that they cannot fix comes out as none.
    plane[:, 1:] -= plane[faint.ravel(), 1:].mean(0)
    spread = (plane @ np.linalg.pinv(plane[faint.ravel()])).astype(flux.dtype)
    sample = subsample(flux)
    total, of_sky = sample[:, aperture].sum(1), sample[:, faint] @ spread[aperture.ravel()].sum(0)
    is_bright = np.median(of_sky) > _BRIGHT_SKY * np.median(total)
    if is_bright or np.std(total - of_sky) < _QUIETER * np.std(total):
        return (flux[:, faint] @ spread.T).reshape(flux.shape)
    return None


def _floor(terms: Floats, values: Floats) -> Floats:
    """The coefficients of the surface that runs through the middle of the sky, under the stars."""
    weight, below = np.ones(len(values)), _SKY_SHARE / 2
    # Quantile regression, by least squares that are weighted again in each round.
    for _ in range(_FLOOR_ROUNDS):
        fitted = np.linalg.lstsq(terms * weight[:, None], values * weight, rcond=None)[0]
        residual = values - terms @ fitted
        size = np.maximum(np.abs(residual), LEAST_NOISE)
        weight = np.sqrt(np.where(residual > 0, below, 1 - below) / size)
    return fitted


def _nearest(mask: Bools, place: Floats) -> Ints:
    pixels = np.argwhere(mask)[:, ::-1]
    return pixels[np.hypot(*(pixels - place).T).argmin()]
