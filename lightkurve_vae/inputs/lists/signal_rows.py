"""A file, a table or a list of signals as rows of cells."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.table import Table
from astropy.time import Time
from lightkurve import LightCurve, LightCurveCollection

from ..text import Sheet, column_key, read_sheet, read_typed_table
from .signal_columns import HOSTS, SOURCE, STAR_IDS, Row

# A file or a table of signals, its columns by name, or one light curve, tuple or dict per signal.
SignalList: TypeAlias = (
    str
    | PathLike[str]
    | Table
    | pd.DataFrame
    | Mapping[str, Sequence[object]]
    | Iterable[LightCurve | LightCurveCollection | Sequence[object] | Mapping[str, object]]
)
# How the NASA Exoplanet Archive describes a column above a CSV table.
_DESCRIBED_UNIT = re.compile(r"# COLUMN (\w+):.*\[([^\]]*)\]")


@dataclass(frozen=True)
class SignalRows:
    """Each row maps the user's own column names to the cells that are not blank.

    Attributes
    ----------
    units : dict
        By column key, the units that are stated apart from the names.
    faults : dict
        By row number, why a row cannot be read.
    comments : int
        How many lines below the header were skipped as comments.
    """

    titles: list[str]
    rows: list[Row]
    units: dict[str, str] = field(default_factory=dict)
    number: Callable[[str], float] = Sheet([], ",").number
    faults: dict[int, str] = field(default_factory=dict)
    comments: int = 0


def read_rows(signals: Any) -> SignalRows:
    if isinstance(signals, str | PathLike):
        return _of_file(Path(signals).expanduser())
    if isinstance(signals, LightCurve) or not np.iterable(signals):
        raise ValueError(f"Expected a table or a list of signals, not a {type(signals).__name__}.")
    units = {}
    if isinstance(signals, Table):
        units = {
            column_key(name): str(column.unit)
            for name, column in signals.columns.items()
            if getattr(column, "unit", None) is not None and not isinstance(column, u.Quantity)
        }
    if hasattr(signals, "to_dict"):
        rows = signals.to_dict("records")
    elif isinstance(signals, Table | Mapping):
        columns = dict(signals.items())
        rows = [dict(zip(columns, x, strict=True)) for x in zip(*columns.values(), strict=True)]
    else:
        rows = [_row(item) for item in signals]
    titles = list(dict.fromkeys(str(name) for row in rows for name in row))
    return SignalRows(titles, [_filled(row) for row in rows], units)


def _of_file(path: Path) -> SignalRows:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    if path.suffix.lower() in (".fits", ".parquet", ".xml", ".vot"):
        return read_rows(Table.read(path))
    sheet = read_sheet(path)
    if (table := read_typed_table(path, sheet)) is not None:
        return read_rows(table)
    lines = list(sheet.lines())
    known = {*SOURCE, *STAR_IDS, *HOSTS, "period"}
    headers = [line for line in lines if known & set(map(column_key, line.cells))]
    plain = [line for line in lines if not line.is_comment]
    header = next((line for line in headers if not line.is_comment), (headers or plain[:1])[-1])
    body = [line for line in plain if line.number > header.number and line.cells != header.cells]
    titles = sheet.titles(header)
    described = filter(None, map(_DESCRIBED_UNIT.match, sheet.texts[: header.number]))
    return SignalRows(
        [title for title in titles if title],
        [_filled(dict(zip(titles, line.cells, strict=False))) for line in body],
        {match[1]: match[2] for match in described},
        sheet.number,
        faults={
            index: f"Line {line.number} has more cells than the header has names."
            for index, line in enumerate(body)
            if any(line.cells[len(titles) :])
        },
        comments=sum(line.is_comment and line.number > header.number for line in lines),
    )


def _row(item: Any) -> Row:
    if isinstance(item, Mapping):
        return dict(item)
    if isinstance(item, tuple):
        return dict(zip(("lc", "period", "epoch_time", "duration"), item, strict=False))
    return {"lc": item}


def _filled(row: Row) -> Row:
    return {
        str(name): cell.item() if isinstance(cell, np.generic) else cell
        for name, cell in row.items()
        if not _is_blank(cell)
    }


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "nan", "na", "n/a", "none", "null", "--")
    if isinstance(value, float | np.floating | u.Quantity) and np.isnan(value).all():
        return True
    masked = isinstance(value, u.Quantity | Time) and np.all(getattr(value, "mask", False))
    return bool(value is None or value is np.ma.masked or value is pd.NA or masked)
