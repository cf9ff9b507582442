"""Delimited text as people save it: any usual separator, with titles, comments and empty rows."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from astropy.table import Table
from astropy.utils.exceptions import AstropyWarning

from ..output.text import COMMENT_MARKS

_SEPARATORS = "\t;|,"
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"(?:[^"]|""){0,2000}"(?![^,;\t\n])')
_INSIDE_A_TITLE = re.compile(r"\n(?=[(\[-]|24\d{5}|[^(\[]*[)\]])")
_BLANKS = ' "' + _SEPARATORS
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "--", "-"}


class Line(NamedTuple):
    number: int
    cells: list[str]
    is_comment: bool


class Sheet(NamedTuple):
    """A file's lines as they are, and its separator."""

    texts: list[str]
    separator: str

    def lines(self, start: int = 0) -> Iterator[Line]:
        """Those that are not empty, after the first ``start``. A comment loses its mark."""
        for number, text in enumerate(islice(self.texts, start, None), start + 1):
            if text.strip(_BLANKS):
                is_comment = text.lstrip(' "\t')[0] in COMMENT_MARKS
                text = text.lstrip(COMMENT_MARKS + " ") if is_comment else text
                yield Line(number, _cells(text, self.separator), is_comment)

    def comments(self, start: int) -> list[Line]:
        """The comments after the first ``start`` lines."""
        marked = [text for text in self.texts[start:] if text.lstrip(' "\t')[:1] in COMMENT_MARKS]
        return list(Sheet(marked, self.separator).lines())

    def titles(self, header: Line) -> list[str]:
        """Even where spaces separate columns, "flux (ppm)" and "BJD - 2457000" are one title."""
        if self.separator != " ":
            return header.cells
        return _INSIDE_A_TITLE.sub(" ", "\n".join(header.cells)).split("\n")

    def number(self, cell: str) -> float:
        """A cell's value, or NaN if it is blank. Raises ``ValueError`` for other text."""
        try:
            return float(cell)
        except ValueError:
            if cell.lower() in _MISSING:
                return float("nan")
            # Where commas group thousands, some numbers have two of them or a point as well.
            if self.separator == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
                raise
            return float(cell.replace("\N{MINUS SIGN}", "-").replace(",", "."))


def read_sheet(path: Path) -> Sheet:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    text = (
        _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text) if '"' in text else text
    )
    texts = text.splitlines()
    last_first = (line for line in reversed(texts) if line.strip(_BLANKS))
    sample = list(islice((x for x in last_first if x.lstrip(' "\t')[0] not in COMMENT_MARKS), 40))
    if not sample:
        raise ValueError(f"{path} holds no rows.")
    return Sheet(texts, _separator(sample))


def read_typed_table(path: Path, sheet: Sheet) -> Table | None:
    """An ECSV or IPAC table, whose header states types and units. None for other text."""
    body = (text for text in sheet.texts if text.strip() and not text.startswith("\\"))
    top = next(body, "")
    if top.startswith("# %ECSV"):
        kind = "ecsv"
    elif top.startswith("|") and not sheet.texts[-1].startswith("|"):
        kind = "ipac"
    else:
        return None
    try:
        # Archives state units that astropy does not know, mostly on columns that are not used.
        with warnings.catch_warnings(action="ignore", category=AstropyWarning):
            return Table.read(sheet.texts, format=f"ascii.{kind}", guess=False)
    except (ValueError, TypeError, KeyError, IndexError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ValueError(f"{path} is not a valid {kind.upper()} table: {reason}") from error


def _separator(sample: list[str]) -> str:
    bare = [re.sub(r'"[^"]*"', "", line) for line in sample]
    # A title or a footer may lack the separator.
    needed = len(bare) / 2
    return next((mark for mark in _SEPARATORS if sum(mark in line for line in bare) > needed), " ")


def _cells(line: str, separator: str) -> list[str]:
    if '"' in line:
        text = line.strip().replace("\t", " ") if separator == " " else line
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(None if separator == " " else separator)
    return list(map(str.strip, cells))


def column_key(name: object) -> str:
    """One spelling for "Period (days)", "period_days" and "PERIOD DAYS"."""
    return re.sub(r"[^a-z0-9]+", "_", str(name).lower()).strip("_")
