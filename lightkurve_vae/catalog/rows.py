"""A worker's job: from the entries of one star to rows of plain values, and their pages."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path

from ..ephemeris.listed_signals import ListedStar
from ..inputs.curves.curve import Curve
from ..inputs.lists.signal_list import Entry, Row
from ..vetting import table
from ..vetting.findings import Findings, examine
from ..vetting.methods import DEFAULT_RESULTS, Methods
from ..vetting.report import Report
from ..vetting.verdict import NO_SIGNAL
from . import contamination
from .site.folder import has_page, write_page

_VALIDATION = ("fpp", "fpp_err", "p_binary")


@dataclass(frozen=True)
class Vetting:
    """Each listed signal gives one row and, if there is a ``site``, one page."""

    methods: Methods
    site: Path | None
    _: KW_ONLY
    validate: bool = False

    def __post_init__(self) -> None:
        if self.needs_reports and not set(DEFAULT_RESULTS) <= set(self.methods.results):
            raise ValueError(
                f"Reports and validation need all of {DEFAULT_RESULTS}. Leave out results=."
            )

    @property
    def needs_reports(self) -> bool:
        return bool(self.site or self.validate)

    def __call__(self, entries: list[Entry]) -> list[Row]:
        try:
            star = ListedStar(entries, self.methods.detrend)
        except Exception as error:
            return [failure(error) for _ in entries]
        return [
            row_or_failure(partial(self._vetted, star, entry, number))
            for number, entry in enumerate(entries, 1)
        ]

    @property
    def columns(self) -> dict[str, type]:
        found = {"name": str, "file": str, "folder": str} | table.columns(self.methods)
        found |= dict.fromkeys(_VALIDATION if self.validate else (), float) | contamination.COLUMNS
        return found | ({"report": str} if self.site else {})

    def is_whole(self, rows: list[Row]) -> bool:
        """Whether every signal among the rows of an earlier run still has its page."""
        signals = (row for row in rows if "snr" in row)
        return not (site := self.site) or all(
            has_page(site, row.get("report", "")) and (site / row.get("star_report", "")).exists()
            for row in signals
        )

    def row(
        self, findings: Findings, curve: Curve, entry: Entry, number: int, star_page: str = ""
    ) -> Row:
        """``number`` counts the signals of one star."""
        row = table.as_row(findings, self.methods)
        if findings.tests.present and findings.verdict != NO_SIGNAL:
            row[contamination.NOTE] = contamination.ephemeris_note(findings, curve)
        if self.validate and isinstance(findings, Report) and (found := findings.shown_validation):
            row |= {name: getattr(found, name) for name in _VALIDATION}
        if self.site and isinstance(findings, Report):
            key = f"{entry.file or entry.row}:{number}"
            row["report"] = write_page(findings, self.site, key, entry.name, star_page)
        return row

    def _vetted(self, star: ListedStar, entry: Entry, number: int) -> Row:
        signal = star.signal(entry)
        methods = self.methods
        found = Report.of(signal, methods) if self.needs_reports else examine(signal, methods)[0]
        return self.row(found, signal.curve, entry, number)


def row_or_failure(make: Callable[[], Row]) -> Row:
    """Whatever goes wrong with a row is written in it. Only a failing disk stops the run."""
    try:
        return make()
    except OSError:
        raise
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> Row:
    message = str(error) if isinstance(error, ValueError) else repr(error)
    return {"error": " ".join(message.split())}
