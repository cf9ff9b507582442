"""``lkv.read``: a light curve from a FITS or text file."""

from pathlib import Path
from typing import Any

import astropy.units as u
import lightkurve as lk

from .fits_curve import read_fits
from .given_units import GivenUnits
from .text_curve import read_text_curve

FITS_SUFFIXES = (".fits", ".fit", ".fits.gz")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".ecsv", ".tbl")


def read(
    path: str | Path,
    *,
    time_format: str | None = None,
    flux_unit: str | u.UnitBase | None = None,
    flux_only: bool = False,
) -> lk.LightCurve:
    """Read a light curve from a FITS, ECSV or IPAC file, or from delimited text.

    Parameters
    ----------
    path : str or Path
        The file. A target pixel file is returned as lightkurve reads it.
    time_format : {"bkjd", "btjd", "mjd", "jd"}, optional
        For a file whose times are not full BJD and whose header does not say what they are.
    flux_unit : str, optional
        For a file whose header does not say: "relative", "e-/s", "mag", "ppm", "ppt" or
        "percent".
    flux_only : bool
        Of a Kepler, K2 or SPOC file, keep only the time, flux, SAP flux, centroid and
        pointing columns, which is faster.

    Returns
    -------
    lightkurve.LightCurve
    """
    return _read(Path(path).expanduser(), GivenUnits(time_format, flux_unit), flux_only)


def read_light_curve(path: Path, units: GivenUnits) -> lk.LightCurve:
    """What the methods need of a file that must hold a light curve."""
    found = _read(path, units, flux_only=True)
    if not isinstance(found, lk.LightCurve):
        raise ValueError(f"{path} holds pixels, not a light curve. Vet it by itself.")
    return found


def _read(path: Path, units: GivenUnits, flux_only: bool) -> Any:
    try:
        if path.is_dir():
            next(path.iterdir(), None)  # Says why, if the folder cannot be read.
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        if path.name.lower().endswith(FITS_SUFFIXES):
            return read_fits(path, units, flux_only)
        return read_text_curve(path, units)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from error
