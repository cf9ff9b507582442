"""From a report's header and a user's follow-up to the `Sky`, and to the table of nearby stars."""

from contextlib import suppress
from numbers import Real
from os import PathLike
from typing import Any

import astropy.units as u
import erfa
import numpy as np
from astropy.table import QTable

from ..inputs.time_system import mission_of
from ..inputs.warnings import Warnings
from .cone import read_cone
from .contrast import ContrastCurve, read_contrast
from .judged import Judged
from .sky import Sky
from .stars import KEPLER_BAND, TESS_BAND

# By mission: the band, the pixel in arcseconds, the header's magnitude, and one to assume.
_TESS, _KEPLER = (TESS_BAND, 21.0, "TESSMAG", 12.0), (KEPLER_BAND, 3.98, "KEPMAG", 15.0)
# Where an unknown star is taken to be, in galactic degrees: in the plane.
_CROWDED = (60.0, 0.0)
_CLEARED_SIGMA = 3.0


def sky_of(
    report: Judged,
    nearby_stars: Any = None,
    contrast_curve: Any = None,
    contrast_band: Any = None,
    exclusion_radius: float | u.Quantity | None = None,
) -> tuple[Sky, Warnings]:
    meta, warnings = report.observed.meta, {}
    band, pixel, key, usual = _KEPLER if _is_keplers(report) else _TESS
    magnitude, position, cone = report.star.magnitude, report.ephemeris.position, None
    if magnitude is None and isinstance(stated := meta.get(key), Real) and 0 < float(stated) < 25:
        magnitude = float(stated)
    if nearby_stars is not None:
        cone = read_cone(nearby_stars, meta, position, magnitude, band)
        magnitude, position = float(cone.magnitude[0]), (cone.ra[0], cone.dec[0])
    if magnitude is None:
        warnings["magnitude"] = f"The star's magnitude is not known, and is taken to be {usual:g}."
    if position is None:
        warnings["position"] = "The star's position is not known, so a crowded field is assumed."
    curves = _contrast_curves(contrast_curve, contrast_band)
    if any(curve.band is None for curve in curves):
        warnings["band"] = (
            "The contrast curve does not name its band, so it is taken to be the light curve's. "
            "Give contrast_band=."
        )
    image = None if report.checks["pixels"].value is None else report.difference_image
    centroid = report.checks["centroid"]
    longitude, latitude = np.degrees(erfa.icrs2g(*np.radians(position))) if position else _CROWDED
    sky = Sky(
        band=band,
        pixel=float(image.pixel_scale.value) if image else pixel,
        magnitude=usual if magnitude is None else magnitude,
        longitude=longitude,
        latitude=latitude,
        cone=cone,
        contrasts=curves,
        exclusion_radius=None if exclusion_radius is None else _arcseconds(exclusion_radius),
        image=image,
        centroid=None if centroid.passed is None else centroid,
    )
    return sky, warnings


def _is_keplers(report: Judged) -> bool:
    """Whether the light curve is from Kepler or K2, by its header or else by its clock."""
    meta = report.observed.meta
    if mission := mission_of(meta):
        return mission != "tess"
    return report.ephemeris.epoch_time.format == "bkjd" or "KEPMAG" in meta


def _contrast_curves(given: Any, band: Any) -> tuple[ContrastCurve, ...]:
    if given is None:
        return ()
    files = isinstance(given, list | tuple) and all(isinstance(x, str | PathLike) for x in given)
    return tuple(read_contrast(source, band) for source in (given if files else [given]))


def _arcseconds(radius: float | u.Quantity) -> float:
    with suppress(TypeError, ValueError):
        if 0.01 <= (value := float(u.Quantity(radius, u.arcsec).value)) <= 300:
            return value
    raise ValueError(f"exclusion_radius must be from 0.01 to 300 arcseconds, not {radius!r}.")


def nearby_table(sky: Sky, depth: float) -> QTable | None:
    """``depth`` is that which the dip would have on the target alone."""
    if (cone := sky.cone) is None:
        return None
    needed = depth / np.maximum(sky.light, 1e-30)
    by = np.select(
        [
            needed >= 1,
            sky.sigmas_off(cone.east, cone.north) > _CLEARED_SIGMA,
            cone.separation > (sky.exclusion_radius or np.inf),
        ],
        ["brightness", "pixels", "exclusion radius"],
        "",
    )
    table = QTable(
        {
            "name": cone.name,
            "separation": cone.separation * u.arcsec,
            "position_angle": np.degrees(np.arctan2(cone.east, cone.north)) % 360 * u.deg,
            "magnitude": cone.magnitude,
            "flux_share": sky.light / sky.light.sum(),
            "needed_depth": needed,
            "cleared": by != "",
            "cleared_by": by,
            "probability": np.zeros(len(by)),
        }
    )
    for name in (*table.colnames[1:6], "probability"):
        table[name].info.format = ".4g"
    return table
