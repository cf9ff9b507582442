"""A worker's job: from the entries of a few stars to rows of plain values."""

from ..inputs.signal_list import Entry, Row
from ..search.listed_signals import Star
from ..vetting import table
from ..vetting.findings import examine
from ..vetting.methods import Methods


def columns(methods: Methods) -> dict[str, type]:
    return {"name": str, "file": str} | table.columns(methods) | {"error": str}


def vet_stars(stars: list[list[Entry]], methods: Methods) -> dict[int, Row]:
    """Rows by their number. Whatever goes wrong with one is written in it, and stops no other."""
    rows: dict[int, Row] = {}
    for entries in stars:
        try:
            star = Star(entries, methods.detrend)
        except Exception as error:
            rows |= {entry.row: _failure(error) for entry in entries}
            continue
        for entry in entries:
            try:
                rows[entry.row] = table.as_row(examine(star.signal(entry), methods)[0], methods)
            except Exception as error:
                rows[entry.row] = _failure(error)
    return rows


def _failure(error: Exception) -> Row:
    return {
        "error": " ".join((str(error) if isinstance(error, ValueError) else repr(error)).split())
    }
