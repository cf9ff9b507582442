"""A list of signals, in any accepted form, as one `Entry` per row."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from astropy.table import Table
from lightkurve import LightCurveCollection

from ..curves.given_units import GivenUnits
from ..ephemeris import Ephemeris, as_ephemeris
from ..text import column_key
from .signal_columns import NAMES, SOURCE, Row, SignalColumns, first, star_ids
from .signal_rows import SignalRows, read_rows
from .star_folder import StarFolder, files_named

__all__ = ["Entry", "Row", "entries_of", "folder_of", "identified", "read_entries"]

_FLAGS = ("koi_fpflag_nt", "koi_fpflag_ss", "koi_score")
_DISPOSITION = ("disposition", "koi_disposition", "tfopwg_disp", "tfopwg_disposition")


@dataclass(frozen=True, eq=False)
class Entry:
    """One signal, or one star to search.

    Attributes
    ----------
    source : light curve, or tuple of paths
    file, folder : str
        The names of those paths, and the folder that they are relative to.
    details : dict
        What else is known of the ephemeris, as keywords of `Ephemeris`.
    excluded : tuple of Ephemeris
        What a result table's row left out, in place of the star's other rows.
    time_format, flux_unit : str or None
        As the row gives them.
    assumed_time_format, assumed_flux_unit : str or None
        For a file that states none: those of the whole run, or the format of the row's epoch.
    stellar : dict
        What the row says of its star, under the keys of a light curve's meta.
    error : str
        Why the row cannot be run, if it cannot.
    """

    row: int
    name: str = ""
    file: str = ""
    folder: str = ""
    source: Any = None
    period: Any = None
    epoch_time: Any = None
    duration: Any = None
    details: Row = field(default_factory=dict)
    excluded: tuple[Ephemeris, ...] = ()
    time_format: str | None = None
    assumed_time_format: str | None = None
    flux_unit: str | None = None
    assumed_flux_unit: str | None = None
    stellar: Row = field(default_factory=dict)
    labels: Row = field(default_factory=dict)
    error: str = ""

    @property
    def star(self) -> Any:
        """Equal for the entries that share a light curve."""
        return self.source if isinstance(self.source, tuple) else id(self.source)

    @property
    def ephemeris(self) -> tuple[Any, ...]:
        """The period, the epoch and the duration, as the methods take them."""
        if self.period is None or self.epoch_time is None:
            return self.period, self.epoch_time, self.duration
        return Ephemeris(self.period, self.epoch_time, self.duration, **self.details), None, None

    def with_files_in(self, folder: Path) -> "Entry":
        names = (path.relative_to(folder).as_posix() for path in self.paths)
        return replace(self, file=" ".join(names), folder=str(folder))

    def assuming(self, units: GivenUnits) -> "Entry":
        time_format = units.time_format or self.assumed_time_format
        return replace(self, assumed_time_format=time_format, assumed_flux_unit=units.flux_unit)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.source if isinstance(self.source, tuple) else ()


def read_entries(signals: Any, folder: str | Path | None = None) -> list[Entry]:
    return entries_of(read_rows(signals), folder_of(signals, folder), folder is not None)


def folder_of(signals: Any, folder: str | Path | None) -> StarFolder:
    """Where the light curves are: by default beside the list."""
    beside = folder is None and isinstance(signals, str | PathLike)
    return StarFolder(Path(signals).parent if beside else folder)


def entries_of(listed: SignalRows, files: StarFolder, folder_given: bool) -> list[Entry]:
    """A folder that the user gave takes the place of the one that a result table records."""
    keys = {title: column_key(title) for title in listed.titles}
    if not listed.rows:
        skipped = f" Lines skipped as comments: {listed.comments}." if listed.comments else ""
        raise ValueError(f"The list of signals is empty.{skipped}")
    columns = SignalColumns(keys.values(), listed.units, listed.number)
    entries = []
    for index, cells in enumerate(listed.rows):
        row = {keys[title]: cell for title, cell in cells.items() if title}
        if folder_given or not columns.are_results:
            row.pop("folder", None)
        entry = identified(index, row)
        try:
            # The source comes first, so that even a faulty row's file is safe from the output.
            entry = _with_source(entry, row, files)
            entry = replace(_with_ephemeris(entry, row, columns), stellar=columns.stellar(row))
        except ValueError as error:
            entry = replace(entry, error=str(error))
        entries.append(replace(entry, error=listed.faults.get(index, entry.error)))
    return entries


def identified(index: int, row: Row) -> Entry:
    name = ""
    if key := first(row, NAMES):
        # As a number, TOI 700.10 has lost its last digit.
        numbered = NAMES[key] and isinstance(row[key], float)
        name = f"{row[key]:.2f}" if numbered else str(row[key])
        name = NAMES[key] + name if name[0].isdigit() else name
    elif ids := star_ids(row):
        name = str(ids[0]) + (f"-{row['tce_plnt_num']}" if "tce_plnt_num" in row else "")
    source = row.get(first(row, SOURCE) or "")
    labels: Row = {key: pd.to_numeric(row[key], errors="coerce") for key in _FLAGS if key in row}
    if key := first(row, _DISPOSITION):
        labels["disposition"] = str(row[key])
    return Entry(
        index, name, str(source) if isinstance(source, str | PathLike) else "", labels=labels
    )


def _with_source(entry: Entry, row: Row, files: StarFolder) -> Entry:
    options: Row = {
        name: str(row[name]).strip() for name in ("time_format", "flux_unit") if name in row
    }
    if key := first(row, SOURCE):
        source = row[key]
        if isinstance(source, str | PathLike):
            folder = files.subfolder(str(row.get("folder", "")))
            return replace(entry, source=files_named(source, folder), folder=str(folder), **options)
        if not isinstance(source, Table | LightCurveCollection):
            raise ValueError(
                f"{key} must be a path or a light curve, not a {type(source).__name__}."
            )
        return replace(entry, source=source, **options)
    if not (ids := star_ids(row)):
        raise ValueError("This row names no file.")
    return replace(entry, source=files.of_star(ids), **options).with_files_in(files.path)


def _with_ephemeris(entry: Entry, row: Row, columns: SignalColumns) -> Entry:
    if given := as_ephemeris(row.get("ephemeris", row.get("period"))):
        details = dict(vars(given))
        parts = {name: details.pop(name) for name in ("period", "epoch_time", "duration")}
        return replace(entry, **parts, details=details)
    if "ephemeris" in row:
        raise ValueError(f"ephemeris must be an Ephemeris, not {row['ephemeris']!r}.")
    entry = replace(entry, **columns.ephemeris(row), details=columns.details(row))
    entry = replace(entry, excluded=columns.excluded(row))
    if columns.are_results and entry.time_format == "jd":
        # That is the format of the table's epoch. The files may each count from another day.
        entry = replace(entry, time_format=None)
    counted = getattr(entry.epoch_time, "format", None)
    return replace(entry, assumed_time_format=counted if counted in ("bkjd", "btjd") else None)
