"""Where a pixel file's header puts its target, and which way is north."""

import warnings
from numbers import Real
from typing import Any

import astropy.units as u
import numpy as np
from astropy.time import Time
from astropy.utils.exceptions import AstropyWarning
from astropy.wcs.utils import wcs_to_celestial_frame
from lightkurve.targetpixelfile import TargetPixelFile

from ..numerics.arrays import Floats
from .time_system import LEAST_FULL_JD

# In arcseconds. A header without astrometry gives pixels of one degree.
_LARGEST_PIXEL = 600


def read_astrometry(
    file: TargetPixelFile, when: Time, motion_unit: Any
) -> tuple[Floats | None, Floats | None]:
    """The target's place in the stamp and the matrix to the sky, where the header gives them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AstropyWarning)
        try:
            wcs = file.wcs
            wcs_to_celestial_frame(wcs)
        except (KeyError, ValueError):
            return None, None
    to_sky = wcs.pixel_scale_matrix * 3600
    if not 0 < abs(np.linalg.det(to_sky)) < _LARGEST_PIXEL**2:
        return None, None
    place = wcs.wcs.crpix - 1
    if isinstance(file.ra, Real) and isinstance(file.dec, Real):
        place = wcs.wcs_world2pix([[file.ra, file.dec]], 0)[0]
        motion = [file.get_keyword("PMRA"), file.get_keyword("PMDEC")]
        if all(isinstance(rate, Real) for rate in motion) and when.jd > LEAST_FULL_JD:
            moved = (motion * motion_unit).to_value(u.arcsec) * (when.jyear - 2000)
            place += np.linalg.solve(to_sky, np.nan_to_num(moved))
    size = np.array(file.hdu[1].data["FLUX"].shape[:0:-1])
    inside = ((place > -0.5) & (place < size - 0.5)).all()
    return place if inside else None, to_sky
