"""The target, an aperture and the sky, for pixel files that do not state them."""

import numpy as np
from scipy import ndimage

from ..numerics.arrays import Bools, Floats, Ints, scatter, subsample

# The faintest pixels, this share of all, are the sky.
_SKY_SHARE = 0.3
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


def sky_level(flux: Floats, image: Floats, valid: Bools, aperture: Bools) -> Floats:
    """What to subtract from each pixel of each frame: zeros, if that was done already."""
    faint = valid & ~aperture & (image <= np.quantile(image[valid], _SKY_SHARE))
    none = np.zeros(len(flux), flux.dtype)
    if not faint.any():
        return none
    sky = flux[:, faint].mean(1)
    total, of_sky = subsample(flux[:, aperture].sum(1)), subsample(sky) * aperture.sum()
    is_bright = np.median(of_sky) > _BRIGHT_SKY * np.median(total)
    return sky if is_bright or np.std(total - of_sky) < _QUIETER * np.std(total) else none


def _nearest(mask: Bools, place: Floats) -> Ints:
    pixels = np.argwhere(mask)[:, ::-1]
    return pixels[np.hypot(*(pixels - place).T).argmin()]
