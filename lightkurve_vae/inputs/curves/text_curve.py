"""A light curve from delimited text, with or without a header."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

import lightkurve as lk
import numpy as np

from ...numerics.arrays import Floats
from ..text import Line, Sheet, read_sheet, read_typed_table
from .column_names import find_columns
from .curve import COMMENT_ROWS
from .given_units import GivenUnits
from .table_curve import from_columns, from_table

_MAGNITUDES = (2.0, 25.0)
_LONGEST_QUOTE = 100
_LEAST_RELATIVE_FLUX = 0.5


def read_text_curve(path: Path, units: GivenUnits) -> lk.LightCurve:
    sheet = read_sheet(path)
    if (table := read_typed_table(path, sheet)) is not None:
        return from_table(path, table, units)
    first = next((x for x in sheet.lines() if not x.is_comment and _is_data(sheet, x)), None)
    if first is None:
        last = [line.cells for line in sheet.lines()][-1]
        raise ValueError(
            f"{path} has no row with two numbers, so it is not a light curve. It ends with "
            f"{str(last)[:_LONGEST_QUOTE]}."
        )
    before = list(takewhile(first.__ne__, sheet.lines()))
    header = _header(path, sheet, before, first)
    titles = _titles(sheet, header, before, first) if header else _assumed_titles(sheet, first)
    commented = sum(
        _is_data(sheet, line) for line in sheet.comments(header.number if header else first.number)
    )
    lc = from_columns(
        path,
        titles,
        lambda columns: list(_numbers(path, sheet, first, columns, header).T),
        units,
        {COMMENT_ROWS: commented} if commented else {},
    )
    if not header and not units.flux(None):
        level = np.median(lc.flux.value)
        if _MAGNITUDES[0] < level < _MAGNITUDES[1] or level < _LEAST_RELATIVE_FLUX:
            raise ValueError(
                f"{path} has no header, and its values (around {level:.3g}) could be magnitudes "
                "or fluxes. Give flux_unit, such as 'mag' or 'relative'."
            )
    return lc


def _is_data(sheet: Sheet, line: Line) -> bool:
    numbers = 0.0
    for cell in line.cells:
        try:
            numbers += np.isfinite(sheet.number(cell))
        except ValueError:
            numbers -= 0.5 if sheet.separator == " " else 0
    return numbers >= 2


def _header(path: Path, sheet: Sheet, before: list[Line], first_row: Line) -> Line | None:
    """The last line above the data that names a time and a flux."""
    for line in reversed(before):
        cells = sheet.titles(line)
        if {"time", "flux"} <= set(find_columns(cells)) and not any(cells[len(first_row.cells) :]):
            return line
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


def _titles(sheet: Sheet, header: Line, before: list[Line], first_row: Line) -> list[str]:
    titles = sheet.titles(header)
    below = before[before.index(header) + 1 :]
    if (
        below
        and len(below[0].cells) == len(titles)
        and not re.search(r"\d[.,]\d\d", str(below[0].cells))
    ):
        titles = [f"{name} [{unit}]" for name, unit in zip(titles, below[0].cells, strict=True)]
    # R and pandas may write an index column without naming it.
    unnamed_index = len(first_row.cells) == len(titles) + 1 and first_row.cells[0] in ("0", "1")
    return [""] * unnamed_index + titles


def _assumed_titles(sheet: Sheet, first: Line) -> list[str]:
    counts = [line.cells[0] for line in islice(sheet.lines(first.number - 1), 3)]
    has_index = len(first.cells) > 2 and counts in (["0", "1", "2"], ["1", "2", "3"])
    return [""] * has_index + ["time", "flux"]


def _numbers(
    path: Path, sheet: Sheet, first: Line, columns: list[int], header: Line | None
) -> Floats:
    # Most files hold nothing but plain numbers, which numpy reads ten times faster.
    with suppress(ValueError):
        return np.loadtxt(
            sheet.texts[first.number - 1 :],
            comments=None,
            delimiter=sheet.separator.strip(" ") or None,
            quotechar='"',
            usecols=columns,
            ndmin=2,
        )
    cells = _cells(path, sheet, first, columns, header)
    return np.fromiter(cells, float).reshape(-1, len(columns))


def _cells(
    path: Path, sheet: Sheet, first: Line, columns: list[int], header: Line | None
) -> Iterator[float]:
    """The time and the flux come first. The other columns may hold text, which counts as blank."""
    for number, cells, is_comment in sheet.lines(first.number - 1):
        # Files that were joined end to end repeat their header.
        if is_comment or (header and cells == header.cells) or len(cells) <= max(columns[:2]):
            continue
        for column in columns:
            try:
                yield sheet.number(cells[column])
            except (ValueError, IndexError):
                if column in columns[:2]:
                    raise ValueError(
                        f"Line {number} of {path} has {cells[column]!r} where a number should be. "
                        "Correct it, or start the line with #."
                    ) from None
                yield np.nan
