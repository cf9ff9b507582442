"""Delimited text as people save it: any usual separator, with titles, comments and empty rows."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

_COMMENT_MARKS = "#%\\"
_SEPARATORS = "\t;|,"
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"(?:[^"]|""){0,2000}"(?![^,;\t\n])')
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "--", "-"}


class Line(NamedTuple):
    number: int
    cells: list[str]
    is_comment: bool


class Sheet(NamedTuple):
    """The lines of a file that are not empty. A comment's cells come without its mark."""

    lines: list[Line]
    separator: str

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
    numbered = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' "\t;|,')]
    marks = tuple(_COMMENT_MARKS) + tuple(f'"{mark}' for mark in _COMMENT_MARKS)
    comments = [line.lstrip().startswith(marks) for _, line in numbered]
    data = [line for (_, line), comment in zip(numbered, comments, strict=True) if not comment]
    if not data:
        raise ValueError(f"{path} holds no rows.")
    separator = _separator(data[-40:])
    lines = []
    for (number, line), comment in zip(numbered, comments, strict=True):
        line = line.lstrip(_COMMENT_MARKS + " ") if comment else line
        lines.append(Line(number, _cells(line, separator), comment))
    return Sheet(lines, separator)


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
    return [cell.strip() for cell in cells]


def column_key(name: object) -> str:
    """One spelling for "Period (days)", "period_days" and "PERIOD DAYS"."""
    return re.sub(r"[^a-z0-9]+", "_", str(name).lower()).strip("_")
