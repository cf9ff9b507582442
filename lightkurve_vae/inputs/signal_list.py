"""A list of signals, in any accepted form, as one `Entry` per row."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.table import Table
from astropy.time import Time
from lightkurve import LightCurve, LightCurveCollection

from .ephemeris import as_ephemeris
from .quantities import as_days
from .star_folder import StarFolder
from .text import Sheet, column_key, read_sheet

Row = dict[str, Any]
_MISALIGNED = " misaligned"
# For each field, its names in our own lists, at the NASA Exoplanet Archive and at ExoFOP.
_SOURCE = ("file", "lc", "light_curve", "lightcurve", "filename", "file_name", "path")
_STAR = {"kepid": "KIC", "tid": "TIC", "tic_id": "TIC", "ticid": "TIC", "epic_hostname": "EPIC"}
_PERIOD = ("period", "period_days", "period_d", "koi_period", "tce_period", "pl_orbper")
_EPOCH = {
    **dict.fromkeys(("epoch_time", "epoch", "t0")),
    **dict.fromkeys(("koi_time0bk", "tce_time0bk", "epoch_bkjd"), "bkjd"),
    **dict.fromkeys(("tce_time0bt", "epoch_btjd"), "btjd"),
    **dict.fromkeys(("koi_time0", "tce_time0", "pl_tranmid", "epoch_bjd", "transit_epoch_bjd")),
}
_DURATION = {
    **dict.fromkeys(("duration_hours", "duration_h", "duration_hrs", "koi_duration"), u.hour),
    **dict.fromkeys(("tce_duration", "pl_trandurh", "pl_trandur"), u.hour),
    "duration_days": u.day,
    "duration": None,
}
_FLAGS = ("koi_fpflag_nt", "koi_fpflag_ss", "koi_score")
_DISPOSITION = ("disposition", "koi_disposition", "tfopwg_disp", "tfopwg_disposition")
_NAME = {"name": "", "target": "", "kepoi_name": "", "pl_name": "", "toi": "TOI-", "tceid": ""}


@dataclass(frozen=True, eq=False)
class Entry:
    """``source`` is a light curve or a tuple of paths. ``error`` marks a row that cannot be run."""

    row: int
    name: str = ""
    file: str = ""
    source: Any = None
    period: Any = None
    epoch_time: Any = None
    duration: Any = None
    time_format: str | None = None
    flux_unit: str | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    error: str = ""

    @property
    def star(self) -> Any:
        """Equal for the entries that share a light curve."""
        return self.source if isinstance(self.source, tuple) else id(self.source)


def read_entries(signals: Any, folder: str | Path | None = None) -> list[Entry]:
    number: Callable[[str], float] = Sheet([], ",").number
    if isinstance(signals, str | PathLike):
        path = Path(signals).expanduser()
        folder = path.parent if folder is None else folder
        rows, number = _rows_of_file(path)
    else:
        rows = [{column_key(name): value for name, value in row.items()} for row in _rows(signals)]
    if not rows:
        raise ValueError("The list of signals is empty.")
    _require_columns({name for row in rows for name in row})
    files, entries = StarFolder(folder), []
    for index, row in enumerate(rows):
        row = {name: value for name, value in row.items() if not _is_blank(value)}
        entry = _identified(index, row)
        try:
            entry = _with_ephemeris(_with_source(entry, row, files), row, number)
        except ValueError as error:
            entry = replace(entry, error=str(error))
        entries.append(entry)
    return entries


def _rows_of_file(path: Path) -> tuple[list[Row], Callable[[str], float]]:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    sheet = read_sheet(path)
    lines = list(sheet.lines())
    known = {*_SOURCE, *_STAR, *_PERIOD}
    headers = [line for line in lines if known & set(map(column_key, line.cells))]
    plain = [line for line in lines if not line.is_comment]
    header = next((line for line in headers if not line.is_comment), (headers or plain[:1])[-1])
    names = [column_key(cell) for cell in header.cells]
    _require_columns(set(names))
    rows = []
    for line in plain:
        if line.number > header.number and line.cells != header.cells:
            rows.append(dict(zip(names, line.cells, strict=False)))
            if any(line.cells[len(names) :]):
                rows[-1][_MISALIGNED] = (
                    f"Line {line.number} has more cells than the header has names."
                )
    return rows, sheet.number


def _rows(signals: Any) -> list[Row]:
    if isinstance(signals, LightCurve) or not np.iterable(signals):
        raise ValueError(f"Expected a table or a list of signals, not a {type(signals).__name__}.")
    if hasattr(signals, "to_dict"):
        return signals.to_dict("records")
    if isinstance(signals, Table | Mapping):
        columns = {name: _cells(column) for name, column in signals.items()}
        return [
            dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
        ]
    return [_row(item) for item in signals]


def _cells(column: Any) -> list[Any]:
    unit = None if isinstance(column, u.Quantity) else getattr(column, "unit", None)
    numeric = unit is not None and column.dtype.kind in "fiu"
    return [cell * unit if numeric and not _is_blank(cell) else cell for cell in column]


def _row(item: Any) -> Row:
    if isinstance(item, Mapping):
        return dict(item)
    if isinstance(item, tuple):
        return dict(zip(("lc", "period", "epoch_time", "duration"), item, strict=False))
    return {"lc": item}


def _require_columns(names: set[str]) -> None:
    if not names & {*_SOURCE, *_STAR}:
        raise ValueError(
            f"The signals need a 'file' column or an archive's star ID. They have: {sorted(names)}."
        )
    # A misspelt column must not quietly be replaced by a search or an estimate.
    for wanted, known, hint in (
        ("period", _PERIOD, "^per|orbper"),
        ("epoch_time", _EPOCH, "epoch|^t[0c]"),
        ("duration_hours", _DURATION, "^dur"),
    ):
        if not names & set(known) and (odd := [n for n in names if re.search(hint, n)]):
            raise ValueError(f"The signals have the column {odd[0]!r}. Rename it to {wanted!r}.")


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "nan", "na", "n/a", "none", "null", "--")
    if isinstance(value, float | np.floating | u.Quantity) and np.isnan(value).all():
        return True
    masked = isinstance(value, u.Quantity | Time) and np.all(getattr(value, "mask", False))
    return bool(value is None or value is np.ma.masked or value is pd.NA or masked)


def _first(row: Row, names: Any) -> str | None:
    return next((name for name in names if name in row), None)


def _identified(index: int, row: Row) -> Entry:
    name = ""
    if key := _first(row, _NAME):
        name = _NAME[key] + str(row[key])
    elif key := _first(row, _STAR):
        name = f"{_STAR[key]} {str(row[key]).split()[-1]}"
        name += f"-{row['tce_plnt_num']}" if "tce_plnt_num" in row else ""
    source = row.get(_first(row, _SOURCE) or "")
    labels: Row = {key: pd.to_numeric(row[key], errors="coerce") for key in _FLAGS if key in row}
    if key := _first(row, _DISPOSITION):
        labels["disposition"] = str(row[key])
    return Entry(
        index, name, str(source) if isinstance(source, str | PathLike) else "", labels=labels
    )


def _with_source(entry: Entry, row: Row, files: StarFolder) -> Entry:
    if _MISALIGNED in row:
        raise ValueError(row[_MISALIGNED])
    options: Row = {
        name: str(row[name]).strip() for name in ("time_format", "flux_unit") if name in row
    }
    if key := _first(row, _SOURCE):
        source = row[key]
        if isinstance(source, str | PathLike):
            source = (files.resolve(source),)
        elif not isinstance(source, Table | LightCurveCollection):
            raise ValueError(
                f"{key} must be a path or a light curve, not a {type(source).__name__}."
            )
        return replace(entry, source=source, **options)
    if not (key := _first(row, _STAR)):
        raise ValueError("This row names no file.")
    paths = files.of_star(_STAR[key], row[key])
    return replace(entry, source=paths, file=" ".join(path.name for path in paths), **options)


def _with_ephemeris(entry: Entry, row: Row, number: Callable[[str], float]) -> Entry:
    def value(key: str | None) -> Any:
        cell = row.get(key or "")
        try:
            return number(cell) if isinstance(cell, str) else cell
        except ValueError:
            raise ValueError(f"{key} must be a number, not {cell!r}.") from None

    if given := as_ephemeris(row.get("ephemeris", row.get("period"))):
        return replace(
            entry, period=given.period, epoch_time=given.epoch_time, duration=given.duration
        )
    epoch_key, duration_key = _first(row, _EPOCH), _first(row, _DURATION)
    epoch, duration = value(epoch_key), value(duration_key)
    if epoch_key and (system := _EPOCH[epoch_key]):
        epoch = Time(as_days(epoch, epoch_key), format=system, scale="tdb")
        entry = replace(entry, time_format=entry.time_format or system)
    if duration_key and (unit := _DURATION[duration_key]) and not isinstance(duration, u.Quantity):
        duration = as_days(duration, duration_key) * unit
    return replace(entry, period=value(_first(row, _PERIOD)), epoch_time=epoch, duration=duration)
