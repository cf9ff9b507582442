"""A run over many stars, from their entries to a table on disk. It resumes if it was killed."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from astropy.table import Table
from tqdm import tqdm

from ..ephemeris.listed_signals import by_star
from ..inputs.lists.known_signals import KnownSignal
from ..inputs.lists.protect import checked_target
from ..inputs.lists.signal_list import Entry, Row
from ..models.archive import FORMAT_VERSION
from ..output.atomic import leaving_no_empty_folders
from ..output.lock import sole_writer
from ..output.text import as_unicode, show
from ..version import __version__
from ..vetting.table import as_table
from . import contamination, known
from .journal import Journal
from .output import checked_output, with_relative_folders, write
from .rows import Vetting
from .site.folder import INDEX, PAGES, prepare_site
from .site.index import write_index
from .summary import summary_of
from .workers import each_star


@dataclass(frozen=True)
class Run:
    """What vetting a list and searching a folder have in common.

    Attributes
    ----------
    work : Vetting
        Gives each star's rows: one per entry, or any number for a star with one entry.
    settings : dict
        All that decides the numbers. Rows that were made under other settings are made again.
    notes : dict
        More for the table's meta.
    unit : str
        What the progress bar counts.
    """

    entries: list[Entry]
    work: Vetting
    settings: dict[str, Any]
    unit: str
    notes: dict[str, Any] = field(default_factory=dict)
    inputs: tuple[Any, ...] = ()
    known: Sequence[KnownSignal] = ()
    own_columns: Callable[[list[str]], dict[str, Any]] = lambda taken: {}

    def table(
        self, output: str | Path | None, n_jobs: int | None, progress: bool, summary: bool | None
    ) -> Table:
        settings = self.settings | {"version": __version__, "format_version": FORMAT_VERSION}
        with ExitStack() as stack:
            target = journal = None
            if output is not None:
                files = [path for entry in self.entries for path in entry.paths]
                target = checked_target(checked_output(output), [*self.inputs, *files])
                has_locks = stack.enter_context(sole_writer(target))
                journal = stack.enter_context(closing(Journal(target, settings, has_locks)))
                stack.callback(journal.remove_if_empty)
            if site := self.work.site:
                stack.enter_context(leaving_no_empty_folders(site / PAGES))
                stack.enter_context(sole_writer(prepare_site(site) / INDEX))
            # Threads restore each other's warning filters, and can leave one behind for good.
            with warnings.catch_warnings():
                rows = self._rows(journal, n_jobs, progress)
            table = self._assembled(rows, settings | self.notes)
            # Nothing but errors, as from a wrong folder, must not replace earlier results.
            if not all(table["error"]):
                if target:
                    write(with_relative_folders(table, target.parent), target)
                if site:
                    write_index(table, site)
                if journal:
                    journal.remove()
        if progress if summary is None else summary:
            show(summary_of(table))
        return table

    def _rows(
        self, journal: Journal | None, n_jobs: int | None, progress: bool
    ) -> dict[int, list[Row]]:
        rows = {entry.row: [{"error": entry.error}] for entry in self.entries if entry.error}
        stars = each_star(by_star(self.entries), self.work, journal, n_jobs)
        total = len(self.entries)
        with tqdm(total=total, initial=len(rows), unit=self.unit, disable=not progress) as bar:
            for star, found in stars:
                each = [found] if len(star) == 1 else [[row] for row in found]
                rows |= {entry.row: its for entry, its in zip(star, each, strict=True)}
                bar.update(len(star))
        return rows

    def _assembled(self, by_entry: dict[int, list[Row]], meta: dict[str, Any]) -> Table:
        rows, sources = [], []
        for entry in self.entries:
            for row in by_entry[entry.row]:
                row = row | {"file": entry.file, "folder": entry.folder}
                row |= {"name": entry.name} if entry.name else {}
                rows.append({k: as_unicode(v) if isinstance(v, str) else v for k, v in row.items()})
                sources.append(entry.star)
        contamination.flag_contamination(rows, sources)
        columns = self.work.columns
        if self.known:
            catalogue, stars = known.Catalogue(self.known), defaultdict(list)
            for row, source in zip(rows, sources, strict=True):
                stars[source].append(row)
            for own in stars.values():
                catalogue.label(own)
            columns |= known.COLUMNS
        del columns["warnings"]  # the long texts go last
        columns |= {"warnings": str, "error": str}
        table = as_table(rows, columns, {"lightkurve_vae": meta})
        for name, column in self.own_columns(table.colnames).items():
            table[name] = column
        return table
