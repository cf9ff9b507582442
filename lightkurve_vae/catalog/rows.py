"""A worker's job: from the entries of one star to rows of plain values."""

from dataclasses import dataclass

from ..inputs.curve import Curve
from ..inputs.signal_list import Entry, Row
from ..search.listed_signals import ListedStar
from ..vetting import table
from ..vetting.findings import Findings, examine
from ..vetting.methods import Methods
from . import contamination


@dataclass(frozen=True)
class Vetting:
    """Each listed signal gives one row."""

    methods: Methods

    def __call__(self, entries: list[Entry]) -> list[Row]:
        """Whatever goes wrong with a row is written in it, and stops no other."""
        try:
            star = ListedStar(entries, self.methods.detrend)
        except Exception as error:
            return [failure(error) for _ in entries]
        rows = []
        for entry in entries:
            try:
                rows.append(self.row(examine(star.signal(entry), self.methods)[0], star.curve))
            except Exception as error:
                rows.append(failure(error))
        return rows

    @property
    def columns(self) -> dict[str, type]:
        found = {"name": str, "file": str} | table.columns(self.methods)
        del found["warnings"]  # the long texts go last
        return found | contamination.COLUMNS | {"warnings": str, "error": str}

    def row(self, findings: Findings, curve: Curve) -> Row:
        note = contamination.ephemeris_note(findings.ephemeris, curve)
        return table.as_row(findings, self.methods) | {contamination.NOTE: note}


def failure(error: Exception) -> Row:
    message = str(error) if isinstance(error, ValueError | OSError) else repr(error)
    return {"error": " ".join(message.split())}
