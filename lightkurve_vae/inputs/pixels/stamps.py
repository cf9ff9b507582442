"""Target pixel files become clean `Stamp` records, one for each quarter or sector."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import astropy.units as u
import numpy as np
from astropy.time import Time
from lightkurve import FoldedLightCurve, LightCurve, LightCurveCollection, TargetPixelFileCollection
from lightkurve.targetpixelfile import TargetPixelFile

from ...numerics.arrays import Bools, Floats, subsample
from ...numerics.noise import white_noise
from ..curves.crowding import aperture_share
from ..curves.curve import MIN_POINTS
from ..quantities import unmasked
from ..star import SIZE_KEYS, TEMPERATURE_KEYS, best_stellar
from .aperture import own_aperture, sky_frames, target_pixel, unlit
from .astrometry import read_astrometry
from .pointing import moved_light

Pixels: TypeAlias = TargetPixelFile | TargetPixelFileCollection | Sequence[TargetPixelFile]
# Pixels kept on each side of the target. A source further out shows at the edge.
_REACH = 7
# A pixel that is missing in more frames than this is dropped; otherwise those frames are.
_MOST_MISSING = 0.1
# By telescope: arcseconds per pixel, the e-/s at which the shallowest wells fill, and the unit of
# the header's proper motions per year.
_TELESCOPES = {"kepler": (3.98, 1.3e5, u.arcsec), "tess": (21.0, 0.8e5, u.mas)}
_UNKNOWN_TELESCOPE = (np.nan, 1.3e5, np.nan * u.arcsec)
# Full wells differ a little, so pixels within this share of the brightest are full too.
_NEARLY_FULL = 0.75
# In pixels. Larger pointing corrections are faults, even on K2.
_LARGEST_POINTING = 5
# In pixels, between the centroids of one file and the next.
_FAR_APART = 100
# The flux is corrected for the pointing if that leaves less than this share of its noise.
_STEADIER = 0.8
# Binning moves the first and last times of a light curve by less than this.
_BIN_DAYS = 0.05


@dataclass(frozen=True, eq=False)
class Stamp:
    """The pixels around one star. Positions are (column, row), with 0 at the first pixel's centre.

    Attributes
    ----------
    flux : ndarray
        Frame, row, column, in the order of time and less the sky. 0 where ``valid`` is False.
    image : ndarray
        The median frame.
    brightest : ndarray
        The target's pixel, as far as the image and the aperture tell.
    catalogue : ndarray or None
        Where the file's astrometry puts the target.
    to_sky : ndarray or None
        The matrix from a step in pixels to arcseconds east and north.
    pixel_scale : float
        In arcseconds. NaN if neither the astrometry nor the telescope is known.
    pointing : ndarray or None
        The file's ``POS_CORR1`` and ``POS_CORR2`` in each frame.
    pipeline_mask : ndarray
        The file's own aperture, on all of its pixels.
    """

    time: Time
    flux: Floats
    image: Floats
    valid: Bools
    aperture: Bools
    saturated: Bools
    brightest: Floats
    catalogue: Floats | None
    to_sky: Floats | None
    pixel_scale: float
    pointing: Floats | None
    meta: dict[str, Any]
    pipeline_mask: Bools


def read_pixels(pixels: Any) -> tuple[Stamp, ...]:
    """Of a TargetPixelFile, or of a collection or list of them. They are left as they are."""
    several = isinstance(pixels, TargetPixelFileCollection | list | tuple)
    files = list(pixels) if several else [pixels]
    for file in files:
        if not isinstance(file, TargetPixelFile):
            raise ValueError(
                "pixels must be a TargetPixelFile, or a collection or list of them, not "
                f"{type(file).__name__}. Open a file with lightkurve.read."
            )
        if not hasattr(file, "quality_mask"):
            raise ValueError(
                "lightkurve cannot read a pixel file that names no telescope. Build it with "
                "get_tpf(hdu0_keywords={'TELESCOP': 'TESS'}), or 'Kepler'."
            )
    stamps = tuple(stamp for file in files if (stamp := _read(file)))
    if not stamps:
        raise ValueError(
            f"There is no pixel file with at least {MIN_POINTS} frames that have a time and a "
            "flux. Pass a longer one, or read it with a milder quality_bitmask."
        )
    return stamps


def light_curves(stamps: tuple[Stamp, ...]) -> LightCurveCollection:
    """The flux and the centre of light in each stamp's aperture."""
    curves = []
    for number, stamp in enumerate(stamps):
        light = stamp.flux[:, stamp.aperture].astype(float)
        flux = light.sum(1)
        if np.median(flux) <= 0:
            raise ValueError(
                "The aperture holds no light above the sky. Make a light curve with an aperture "
                "of your own, and call its vet(pixels=...)."
            )
        row, column = np.array(np.nonzero(stamp.aperture)) @ light.T / np.where(flux, flux, np.nan)
        # Each file has axes of its own. A jump shows where they change, as on the detector.
        column += number * _FAR_APART
        columns = {"flux": flux / np.median(flux), "centroid_col": column, "centroid_row": row}
        if stamp.pointing is not None:
            columns["flux"] = _steadied(columns["flux"], stamp.pointing)
            columns["pos_corr1"], columns["pos_corr2"] = stamp.pointing.T
        curves.append(LightCurve(time=stamp.time, data=columns, meta=dict(stamp.meta)))
    return LightCurveCollection(curves)


def with_pixel_headers(lc: Any, stamps: tuple[Stamp, ...]) -> Any:
    """``to_lightcurve()`` keeps neither the star nor the crowding, so the pixels' headers serve."""
    members = list(lc) if isinstance(lc, LightCurveCollection) else [lc]
    if not stamps or not all(isinstance(member, LightCurve) for member in members):
        return lc
    parts = []
    for member in members:
        stellar = best_stellar([member.meta, *(stamp.meta for stamp in stamps)])
        meta = {k: v for k, v in member.meta.items() if k not in (*SIZE_KEYS, *TEMPERATURE_KEYS)}
        for rows, crowding in _by_stamp(member, stamps):
            parts.append(member[rows])
            parts[-1].meta = meta | stellar | crowding
    return parts[0] if len(parts) == 1 else LightCurveCollection(parts)


def _by_stamp(lc: LightCurve, stamps: tuple[Stamp, ...]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The rows that were summed in each file's own aperture, with its crowding; then the rest."""
    mask, left = lc.meta.get("APERTURE_MASK"), np.ones(len(lc), bool)
    time = lc.columns.get("time_original", lc.time)
    if mask is not None and "FLUX_ORIGIN" not in lc.meta and isinstance(time, Time):
        days = unmasked(time.jd)
        for stamp in stamps:
            own = mask == "pipeline" if isinstance(mask, str) else _holds(mask, stamp.pipeline_mask)
            start, stop = stamp.time[[0, -1]].jd
            rows = left & (days > start - _BIN_DAYS) & (days < stop + _BIN_DAYS)
            # A fold cannot be taken apart.
            whole = rows.all() or not isinstance(lc, FoldedLightCurve)
            if own and whole and rows.any() and aperture_share(stamp.meta):
                left &= ~rows
                yield rows, {key: stamp.meta[key] for key in ("CROWDSAP", "FLUX_ORIGIN")}
    if left.any() or not len(lc):
        yield slice(None) if left.all() else left, {}


def _holds(mask: Any, aperture: Bools) -> bool:
    """``stitch()`` stacks its members' masks on top of each other."""
    mask, rows = np.asarray(mask), len(aperture)
    return mask.ndim == 2 and any(
        np.array_equal(mask[start : start + rows], aperture) for start in range(0, len(mask), rows)
    )


def _steadied(flux: Floats, pointing: Floats) -> Floats:
    """Without the light that K2's roll moves out of the aperture. A steady star is left alone."""
    steady = flux / (1 + moved_light(flux, pointing, np.arange(len(flux) - 1)))
    return steady if white_noise(steady) < _STEADIER * white_noise(flux) else flux


def _read(file: TargetPixelFile) -> Stamp | None:
    time, flux = file.time, np.asarray(file.flux.value, dtype=np.float32)
    # lightkurve gives a missing time as 0.
    exposed = np.flatnonzero((time.value != 0) & np.nan_to_num(flux).any(axis=(1, 2)))
    if len(exposed) < MIN_POINTS:
        return None
    sample = flux[subsample(exposed, 500)]
    valid = np.isfinite(sample).mean(0) > 1 - _MOST_MISSING
    frames = exposed[np.isfinite(flux[:, valid])[exposed].all(1)]
    if len(frames) < MIN_POINTS or not valid.any():
        return None
    frames = frames[np.unique(time.value[frames], return_index=True)[1]]
    image = np.where(valid, np.median(flux[subsample(frames, 500)], axis=0), 0).astype(float)

    valid &= ~unlit(image, valid)
    image *= valid
    telescope = str(file.get_keyword("TELESCOP")).strip().lower()
    pixel_scale, full_well, motion_unit = _TELESCOPES.get(telescope, _UNKNOWN_TELESCOPE)
    pointing = _pointing(file, frames)
    catalogue, to_sky, on_sky = read_astrometry(file, time[frames[len(frames) // 2]], motion_unit)
    if to_sky is not None:
        pixel_scale = float(np.sqrt(abs(np.linalg.det(to_sky))))
    if catalogue is not None and pointing is not None:
        catalogue = catalogue + np.median(pointing, axis=0)
    given = _pipeline_aperture(file, valid)
    brightest = target_pixel(image, valid, given, catalogue)
    saturated = image > max(full_well, _NEARLY_FULL * image.max())
    aperture = own_aperture(image, valid, saturated, brightest) if given is None else given

    corner = np.maximum(np.minimum(brightest - _REACH, np.argwhere(aperture).min(0)[::-1]), 0)
    end = np.maximum(brightest + _REACH, np.argwhere(aperture).max(0)[::-1]) + 1
    crop = np.s_[corner[1] : end[1], corner[0] : end[0]]
    flux = np.where(valid[crop], flux[(frames, *crop)], 0)
    image = image[crop]
    if (sky := sky_frames(flux, image, valid[crop], aperture[crop])) is not None:
        flux = flux - sky * valid[crop]
        image = (image - np.median(subsample(sky, 500), axis=0)) * valid[crop]
    return Stamp(
        time[frames],
        flux,
        image,
        valid[crop],
        aperture[crop],
        saturated[crop],
        (brightest - corner).astype(float),
        None if catalogue is None else catalogue - corner,
        to_sky,
        pixel_scale,
        pointing,
        _meta(file, on_sky, own_aperture=given is None),
        file.pipeline_mask,
    )


def _pipeline_aperture(file: TargetPixelFile, valid: Bools) -> Bools | None:
    """Cutouts and home-made files mark no pixel, or all of them."""
    mask = file.pipeline_mask
    if mask.shape != valid.shape or mask[valid].all() or not mask[valid].any():
        return None
    return mask & valid


def _pointing(file: TargetPixelFile, frames: np.ndarray) -> Floats | None:
    if not {"POS_CORR1", "POS_CORR2"} <= set(file.hdu[1].columns.names):
        return None
    pointing = np.column_stack([unmasked(file.pos_corr1), unmasked(file.pos_corr2)])[frames]
    known = (np.abs(pointing) < _LARGEST_POINTING).all(1)
    if known.mean() < 1 - _MOST_MISSING or not pointing[known].any():
        return None
    return np.column_stack([np.interp(frames, frames[known], axis[known]) for axis in pointing.T])


def _meta(file: TargetPixelFile, on_sky: tuple[Any, Any], own_aperture: bool) -> dict[str, Any]:
    meta = dict(file.meta) | {
        "TARGETID": file.targetid,
        "LABEL": file.get_keyword("OBJECT"),
        "MISSION": file.get_keyword("MISSION") or file.get_keyword("TELESCOP"),
        "RA": on_sky[0],
        "DEC": on_sky[1],
        "TIMEDEL": file.get_keyword("TIMEDEL", hdu=1),
        # The stated crowding is that of the pipeline's aperture, and this flux still holds it.
        "CROWDSAP": None if own_aperture else file.get_keyword("CROWDSAP", hdu=1),
        "FLUX_ORIGIN": "sap_flux",
    }
    return {key: value for key, value in meta.items() if isinstance(value, str | Real) and value}
