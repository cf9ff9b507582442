"""Where a pixel file's header puts its target, and which way is north."""

import warnings
from numbers import Real
from typing import Any, NamedTuple

import astropy.units as u
import numpy as np
from astropy.time import Time
from astropy.utils.exceptions import AstropyWarning
from astropy.wcs.utils import wcs_to_celestial_frame
from lightkurve.targetpixelfile import TargetPixelFile

from ...numerics.arrays import Floats
from ..quantities import unmasked
from ..time_system import LEAST_FULL_JD

# In arcseconds. A header without astrometry gives pixels of one degree.
_LARGEST_PIXEL = 600
# In pixels.
_SAME_PLACE = 0.01


class Astrometry(NamedTuple):
    """The target's place in the stamp, the matrix to the sky, and its RA and Dec, where known."""

    place: Floats | None
    to_sky: Floats | None
    on_sky: tuple[Any, Any]


def read_astrometry(file: TargetPixelFile, when: Time, motion_unit: Any) -> Astrometry:
    on_sky = file.ra, file.dec
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AstropyWarning)
        try:
            wcs = file.wcs
            wcs_to_celestial_frame(wcs)
        except (KeyError, ValueError):
            return Astrometry(None, None, on_sky)
    to_sky = wcs.pixel_scale_matrix * 3600
    if not 0 < abs(np.linalg.det(to_sky)) < _LARGEST_PIXEL**2:
        return Astrometry(None, None, on_sky)
    size = np.array(file.hdu[1].data["FLUX"].shape[:0:-1])
    place = wcs.wcs.crpix - 1
    if isinstance(file.ra, Real) and isinstance(file.dec, Real):
        stated = wcs.wcs_world2pix([[file.ra, file.dec]], 0)[0]
        if (reference := _reference_if_trimmed(file, place, stated - (size - 1) / 2)) is None:
            place = stated
        else:
            place, on_sky = reference, tuple(wcs.wcs.crval)
        motion = [file.get_keyword("PMRA"), file.get_keyword("PMDEC")]
        if all(isinstance(rate, Real) for rate in motion) and when.jd > LEAST_FULL_JD:
            moved = (motion * motion_unit).to_value(u.arcsec) * (when.jyear - 2000)
            place += np.linalg.solve(to_sky, np.nan_to_num(moved))
    inside = ((place > -0.5) & (place < size - 0.5)).all()
    return Astrometry(place if inside else None, to_sky, on_sky)


def _reference_if_trimmed(
    file: TargetPixelFile, place: Floats, off_centre: Floats
) -> Floats | None:
    """The astrometry's reference pixel, which in the missions' files is the target.

    ``cutout()`` writes the middle of the new stamp over the target's position. It shifts only the
    table's copy of the reference pixel, where lightkurve reads the other one for TESScut's files.
    """
    shifted = [file.hdu[1].header.get(f"{axis}CRPX5") for axis in (1, 2)]
    home_made = "lightkurve" in str(file.get_keyword("CREATOR"))
    has_pointing = {"POS_CORR1", "POS_CORR2"} <= set(file.hdu[1].columns.names)
    if home_made or not has_pointing or not all(isinstance(pixel, Real) for pixel in shifted):
        return None
    reference, frame = np.array(shifted, float) - 1, len(file.time) // 2
    pointing = np.nan_to_num([unmasked(axis)[frame] for axis in (file.pos_corr1, file.pos_corr2)])
    centred = np.abs(off_centre - pointing).max() < _SAME_PLACE
    return reference if centred or np.abs(reference - place).max() > _SAME_PLACE else None
