"""``lkv.read``: a light curve from a FITS or text file."""

from pathlib import Path
from typing import Any

import lightkurve as lk

from .fits_curve import read_fits
from .text_curve import read_text_curve
from .time_system import ZEROS

FITS_SUFFIXES = (".fits", ".fit", ".fits.gz")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".ecsv", ".tbl")


def read(
    path: str | Path,
    *,
    time_format: str | None = None,
    flux_unit: Any = None,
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
    path = Path(path).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if time_format is not None and time_format.lower() not in ZEROS:
        raise ValueError(f"time_format must be one of {list(ZEROS)}, not {time_format!r}.")
    time_format = time_format and time_format.lower()
    if path.name.lower().endswith(FITS_SUFFIXES):
        return read_fits(path, time_format, flux_unit, flux_only)
    return read_text_curve(path, time_format, flux_unit)


def read_light_curve(path: Path, time_format: str | None, flux_unit: Any) -> lk.LightCurve:
    """What the methods need of a file that must hold a light curve."""
    found = read(path, time_format=time_format, flux_unit=flux_unit, flux_only=True)
    if not isinstance(found, lk.LightCurve):
        raise ValueError(f"{path} holds pixels, not a light curve. Vet it by itself.")
    return found
