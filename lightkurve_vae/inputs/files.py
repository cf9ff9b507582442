"""Light curves from FITS files, by lightkurve, and from text files."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import lightkurve as lk
import numpy as np
from astropy.io import fits
from astropy.time import Time

from .flux import parse_unit
from .text import Line, Sheet, column_key, read_sheet
from .time_system import LEAST_FULL_JD, ZEROS

FITS_SUFFIXES = (".fits", ".fit", ".fits.gz")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".ecsv")
# For each column, the names to look for in order of preference, and words that rule one out.
_TIME = (
    (r"time|t|t_raw", r"(.*_)?(b[kt]?jd|tjd|mjd|hjd|jd|time)(_.*)?"),
    r"fold|phase|corr|err|bin_s",
)
_FLUX = (
    (
        r"flux|f",
        r".*(pdc|kspsap|det|cor).*flux.*|flux_?(cor|pdc|det).*|fcor|pdcsap",
        r".*flux.*|counts|brightness",
        r"(.*_)?[a-z]?mag(nitude)?s?(_.*)?",
    ),
    r"err|unc|sig|bkg|background|model|trend$|^e_",
)
_TIME_HINTS = {"bkjd": "bkjd|2454833", "btjd": "tjd|2457000", "mjd": "mjd|2400000_5"}
_FLUX_HINTS = {"mag": "mag", "ppm": "ppm", "ppt": "ppt", "percent": "percent"}
_PIPELINE_COLUMNS = ("TIME", "PDCSAP_FLUX", "QUALITY", "SAP_QUALITY")
_PIPELINE_KEYS = ("EXTNAME", "BJDREFI", "TIMESYS", "TIMEDEL")
_MAGNITUDES = (2.0, 25.0)


def read(
    path: str | Path,
    *,
    time_format: str | None = None,
    flux_unit: Any = None,
    flux_only: bool = False,
) -> lk.LightCurve:
    """Read a light curve from a FITS file or from CSV, TSV or whitespace columns.

    Parameters
    ----------
    path : str or Path
    time_format : {"bkjd", "btjd", "mjd", "jd"}, optional
        For a text file whose times are not full BJD and whose header does not say what they are.
    flux_unit : str, optional
        For a text file whose header does not say: "relative", "e-/s", "mag", "ppm", "ppt" or
        "percent".
    flux_only : bool
        Of a Kepler, K2 or SPOC file, skip the columns that no method uses, which is faster.

    Returns
    -------
    lightkurve.LightCurve
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if time_format is not None and time_format.lower() not in ZEROS:
        raise ValueError(f"time_format must be one of {list(ZEROS)}, not {time_format!r}.")
    if not path.name.lower().endswith(FITS_SUFFIXES):
        return _read_text(path, time_format and time_format.lower(), flux_unit)
    try:
        return lk.read((_flux_columns(path) if flux_only else None) or str(path))
    except (lk.LightkurveError, OSError, AttributeError, KeyError, TypeError) as error:
        reason = " ".join(str(error.__cause__ or error).split())
        raise ValueError(f"{path} is damaged, or lightkurve does not know it: {reason}") from error


def _flux_columns(path: Path) -> fits.HDUList | None:
    """A pipeline file without its other columns, on which lightkurve spends a third of its time."""
    with fits.open(path) as file:
        creator = str(file[0].header.get("CREATOR"))
        # Community products inherit the pipeline's header, and keep their flux elsewhere.
        if not re.search("(Flux|LightCurve)Exporter", creator) or len(file) != 3:
            return None
        rows, header = file[1].data, file[1].header
        if "FLUX" in rows.names or "PDCSAP_FLUX" not in rows.names:
            return None
        kept = {name: rows[name] for name in rows.names if name in _PIPELINE_COLUMNS}
        layout = [(name, column.dtype) for name, column in kept.items()]
        table = fits.BinTableHDU(np.rec.fromarrays(list(kept.values()), layout))
        table.header.update({key: header[key] for key in _PIPELINE_KEYS if key in header})
        table.columns["PDCSAP_FLUX"].unit = "electron/s"
        return fits.HDUList([file[0], table])


def _read_text(path: Path, time_format: str | None, flux_unit: Any) -> lk.LightCurve:
    sheet = read_sheet(path)
    first = next((line for line in sheet.lines() if _is_data(sheet, line)), None)
    if first is None:
        raise ValueError(f"{path} has no row with two numbers, so it is not a light curve.")
    header = _header(path, list(takewhile(first.__ne__, sheet.lines())), first)
    if header:
        names = [column_key(name) for name in header]
        columns = [_find(names, *patterns) for patterns in (_TIME, _FLUX)]
    else:
        counts = [line.cells[0] for line in islice(sheet.lines(first.number - 1), 3)]
        has_index = len(first.cells) > 2 and counts in (["0", "1", "2"], ["1", "2", "3"])
        names, columns = [""] * 3, [int(has_index), int(has_index) + 1]
    cells = _numbers(path, sheet, first.number - 1, columns, header or [])
    time, flux = np.fromiter(cells, float).reshape(-1, 2).T
    known = np.isfinite(time) & np.isfinite(flux)
    if not known.any():
        raise ValueError(f"{path} has no row with both a time and a flux.")
    time, flux = time[known], flux[known]

    flux_unit = flux_unit or _hint(names[columns[1]], _FLUX_HINTS)
    level = np.median(flux)
    if not header and not flux_unit and (_MAGNITUDES[0] < level < _MAGNITUDES[1] or level < 0.5):
        raise ValueError(
            f"{path} has no header, and its values (around {level:.3g}) could be magnitudes or "
            "fluxes. Give flux_unit, such as 'mag' or 'relative'."
        )
    time_format = time_format or _hint(names[columns[0]], _TIME_HINTS) or "jd"
    if np.median(time) > LEAST_FULL_JD and time_format == "mjd":
        time_format = "jd"
    return lk.LightCurve(
        time=Time(time, format=time_format, scale="tdb"),
        flux=flux * parse_unit(flux_unit or ""),
        meta={"LABEL": path.stem},
    )


def _is_data(sheet: Sheet, line: Line) -> bool:
    numbers = 0.0
    for cell in () if line.is_comment else line.cells:
        try:
            numbers += np.isfinite(sheet.number(cell))
        except ValueError:
            numbers -= 0.5 if sheet.separator == " " else 0
    return numbers >= 2


def _header(path: Path, before: list[Line], first_row: Line) -> list[str] | None:
    """The last line above the data that names a time and a flux."""
    for line in reversed(before):
        names = [column_key(cell) for cell in line.cells]
        if _find(names, *_TIME) >= 0 and _find(names, *_FLUX) >= 0:
            extra = len(first_row.cells) - len(names)
            if extra < 0 and any(names[extra:]):
                continue
            # R and pandas may write an index column without naming it.
            return [""] * (extra == 1 and first_row.cells[0] in ("0", "1")) + line.cells
    titles = [
        line
        for line in before
        if not line.is_comment and any(re.search("[a-zA-Z]", c) for c in line.cells)
    ]
    if titles and sum(map(bool, titles[-1].cells)) == sum(map(bool, first_row.cells)):
        raise ValueError(
            f"{path} needs a time column and a flux or mag column. It has: {titles[-1].cells}."
        )
    return None


def _find(names: list[str], wanted: tuple[str, ...], unwanted: str) -> int:
    for pattern in wanted:
        for index, name in enumerate(names):
            if re.fullmatch(pattern, name) and not re.search(unwanted, name):
                return index
    return -1


def _hint(name: str, hints: dict[str, str]) -> str | None:
    return next((meaning for meaning, pattern in hints.items() if re.search(pattern, name)), None)


def _numbers(
    path: Path, sheet: Sheet, start: int, columns: list[int], header: list[str]
) -> Iterator[float]:
    for number, cells, is_comment in sheet.lines(start):
        # Files that were joined end to end repeat their header.
        if is_comment or cells == header or len(cells) <= max(columns):
            continue
        for column in columns:
            try:
                yield sheet.number(cells[column])
            except ValueError:
                raise ValueError(
                    f"Line {number} of {path} has {cells[column]!r} where a number should be. "
                    "Correct it, or start the line with #."
                ) from None
