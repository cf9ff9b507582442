"""FITS files: a mission's or a community's product, or any table with a time and a flux."""

import re
import warnings
from pathlib import Path
from typing import Any

import astropy.units as u
import lightkurve as lk
import numpy as np
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time
from astropy.utils.exceptions import AstropyWarning

from ..time_system import LEAST_FULL_JD, MISSION_FORMATS, ZEROS, TimeSystem, mission_of
from .given_units import GivenUnits
from .quality import default_mask
from .table_curve import from_table

_PIPELINE_COLUMNS = {
    "centroid_col": "MOM_CENTR1",
    "centroid_row": "MOM_CENTR2",
    "pos_corr1": "POS_CORR1",
    "pos_corr2": "POS_CORR2",
}
_PIPELINE_FORMS = {"D": ">f8", "E": ">f4", "J": ">i4"}
_PIPELINE_KEYS = (
    *("OBJECT", "TELESCOP", "SECTOR", "QUARTER", "CAMPAIGN", "TICID", "KEPLERID", "TIMEDEL"),
    *("RADIUS", "LOGG", "TEFF", "CROWDSAP", "KEPMAG", "TESSMAG", "RA_OBJ", "DEC_OBJ"),
)


def read_fits(path: Path, units: GivenUnits, flux_only: bool) -> Any:
    try:
        # Archives' headers break the FITS standard in many harmless ways.
        with (
            warnings.catch_warnings(action="ignore", category=AstropyWarning),
            fits.open(path) as file,
        ):
            if flux_only and (rows := _pipeline_rows(file)) is not None:
                return _pipeline_curve(path, file, rows)
            if not ((native := _has_astropy_times(file)) or _is_plain_table(file)):
                return lk.read(str(path))
            table = Table.read(
                file, hdu=1, unit_parse_strict="silent", astropy_native=native
            ).copy()
            table.meta = {**file[0].header, **file[1].header}
    except Exception as error:
        # lightkurve wraps everything that is raised while it reads, even Ctrl-C.
        if error.__cause__ and not isinstance(error.__cause__, Exception):
            raise error.__cause__ from None
        if isinstance(error, MemoryError | PermissionError):
            raise
        reason = " ".join(str(error.__cause__ or error).split())
        raise ValueError(f"{path} is damaged, or lightkurve does not know it: {reason}") from error
    return from_table(path, _as_before_writing(table, units) if native else table, units)


def _has_astropy_times(file: fits.HDUList) -> bool:
    """``lc.write("a.fits")`` stores each time as the two halves of its Julian date."""
    header = file[1].header
    return header.get("JDREF") == 0 and "2D" in header["TFORM*"].values()


def _as_before_writing(table: Table, units: GivenUnits) -> Table:
    """A fold gets its times back, and the times their format, which the file does not keep."""
    if "time_original" in table.colnames:
        table["time"] = table.columns.pop("time_original")
    table.remove_columns(
        [name for name in table.colnames if isinstance(table[name], Time) and name != "time"]
    )
    name = units.time_format or MISSION_FORMATS.get(mission_of(table.meta) or "")
    time = table.columns.get("time")
    if isinstance(time, Time) and (name := name or units.assumed_time_format):
        # lightkurve's reader labels CDIPS's full BJD as BTJD, which the file has added in again.
        system, days = TimeSystem.read(time.copy(name), table.meta)
        table["time"] = system.time(days) if time.jd.min() > LEAST_FULL_JD else time
    return table


def _pipeline_rows(file: fits.HDUList) -> np.ndarray | None:
    """The table of a Kepler, K2 or SPOC light curve, or None for any other file."""
    if not re.search("(Flux|LightCurve)Exporter", str(file[0].header.get("CREATOR"))):
        return None
    header = file[1].header
    numbers = range(1, header.get("TFIELDS", 0) + 1)
    forms = {header[f"TTYPE{n}"]: _PIPELINE_FORMS.get(header[f"TFORM{n}"]) for n in numbers}
    # Community products inherit the pipeline's header, and keep their flux elsewhere.
    if "FLUX" in forms or not {"PDCSAP_FLUX", "SAP_FLUX"} <= set(forms) or None in forms.values():
        return None
    # astropy takes longer to describe the columns than all the rest of the reading does.
    place = file[1].fileinfo()
    place["file"].seek(place["datLoc"])
    return np.frombuffer(
        place["file"].read(place["datSpan"]), list(forms.items()), header["NAXIS2"]
    )


def _pipeline_curve(path: Path, file: fits.HDUList, rows: np.ndarray) -> lk.LightCurve:
    """What ``lightkurve.read`` gives, without the columns that take most of its time."""
    primary, header = file[0].header, file[1].header
    is_tess = mission_of(primary) == "tess"
    flags = rows["QUALITY" if is_tess else "SAP_QUALITY"]
    keep = np.flatnonzero(np.isfinite(rows["TIME"]) & (flags & default_mask(is_tess) == 0))
    meta = {key: part[key] for part in (header, primary) for key in _PIPELINE_KEYS if key in part}
    meta |= {
        "LABEL": primary.get("OBJECT"),
        "MISSION": primary.get("MISSION", primary.get("TELESCOP")),
        "TARGETID": primary.get("TICID" if is_tess else "KEPLERID"),
        "RA": primary.get("RA_OBJ"),
        "DEC": primary.get("DEC_OBJ"),
        "AUTHOR": ("TESS-SPOC" if "tess-spoc" in str(path) else "SPOC") if is_tess else "Kepler",
        "FLUX_ORIGIN": "pdcsap_flux",
        "QUALITY_BITMASK": "default",
    }
    fluxes = {"flux": "PDCSAP_FLUX", "sap_flux": "SAP_FLUX"}
    data = {key: rows[name][keep].astype("f4") << u.electron / u.s for key, name in fluxes.items()}
    for name, column in _PIPELINE_COLUMNS.items():
        if column in (rows.dtype.names or ()):
            data[name] = rows[column][keep].astype(float) << u.pixel
    time = Time(rows["TIME"][keep].astype(float), format="btjd" if is_tess else "bkjd", scale="tdb")
    return lk.LightCurve(time=time, data=data, meta=meta)


def _is_plain_table(file: fits.HDUList) -> bool:
    """Whether lightkurve would not know the file, or would take its times for other ones."""
    primary, header = file[0].header, file[1].header
    if primary.get("CREATOR") == "lightkurve.LightCurve.to_fits()":
        stated = header.get("TUNIT1")
        telescope = mission_of({"MISSION": primary.get("TELESCOP")})
        return stated in ZEROS and stated != MISSION_FORMATS.get(telescope or "")
    references = ("BJDREFI", "MJDREF", "MJDREFI", "JDREF", "JDREFI")
    is_product = lk.io.detect_filetype(file) not in (None, "generic")
    return not is_product and not any(key in header for key in references)
