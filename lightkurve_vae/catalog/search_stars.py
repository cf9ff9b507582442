"""``search_catalog``: every significant signal of many stars."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from astropy.table import Table
from lightkurve import LightCurve, LightCurveCollection

from ..ephemeris.listed_signals import read_star, with_stellar
from ..inputs.curves.given_units import GivenUnits
from ..inputs.ephemeris import Days
from ..inputs.lists.known_signals import read_known, tables_of
from ..inputs.lists.signal_list import Entry, Row
from ..inputs.lists.signal_rows import SignalList
from ..inputs.lists.star_list import star_entries
from ..inputs.lists.star_table import with_stars
from ..inputs.quantities import positive_days, whole_number
from ..lpp.map import LPPMap
from ..thresholds import Thresholds
from ..vae.autoencoder import Autoencoder
from ..vetting.methods import Methods
from ..vetting.system import MAX_SIGNALS, System, checked_limit
from ..vetting.table import SEPARATOR, ephemeris_row, in_one_cell
from ..vetting.verdict import NO_SIGNAL
from .rows import Vetting, failure, row_or_failure
from .run import Run
from .site.folder import site_path, write_star_page

Source: TypeAlias = str | os.PathLike[str] | LightCurve | LightCurveCollection


def search_catalog(
    sources: Source | Iterable[Source],
    output: str | Path | None = None,
    *,
    known: SignalList | Sequence[SignalList] | None = None,
    stars: SignalList | None = None,
    reports: str | Path | None = None,
    n_jobs: int | None = None,
    minimum_period: Days | None = None,
    maximum_period: Days | None = None,
    max_signals: int = MAX_SIGNALS,
    false_alarm_limit: float | None = None,
    refine: bool = True,
    validate: bool = False,
    thresholds: Thresholds | None = None,
    prior: float | Sequence[float] = 0.5,
    lpp_map: str | Path | LPPMap = "kepler",
    model: str | Path | Autoencoder = "multiview",
    detrend: str | None = "default",
    time_format: str | None = None,
    flux_unit: str | None = None,
    progress: bool = True,
    summary: bool | None = None,
) -> Table:
    """Run `find_transits` on many stars.

    Parameters
    ----------
    sources : path, light curve, or a list of these
        Files, folders (at any depth), patterns such as ``"sector1/*.fits"``, or light curves.
        Those with the same KIC, EPIC or TIC number are one star, and so is a collection within
        a list.
    stars : path, Table or DataFrame, optional
        Stellar values in place of the headers'. A row names its star by a column such as ``star``,
        ``tic_id`` or ``file``, and has any of ``radius``, ``mass``, ``logg`` and ``teff``.
    output, known, reports, validate, n_jobs, time_format, flux_unit, progress, summary
        As for `vet_catalog`. With an ``output``, a killed run resumes.
    minimum_period, maximum_period, max_signals, false_alarm_limit
        As for `find_transits`.
    refine, thresholds, prior, lpp_map, model, detrend
        As for `vet`.

    Returns
    -------
    astropy.table.Table
        One row for each signal, numbered within its star in ``signal``. A star with none has one
        row, with the verdict "no signal" and the ephemeris of its best peak. A star that failed
        says why in ``error``.
    """
    methods = Methods.chosen(prior, lpp_map, model, detrend, refine=refine, thresholds=thresholds)
    limits = _checked_limits(minimum_period, maximum_period, max_signals, false_alarm_limit)
    units = GivenUnits(time_format, flux_unit)
    entries = [entry.assuming(units) for entry in with_stars(star_entries(sources), stars)]
    run = Run(
        entries,
        Searching(
            methods, None if reports is None else site_path(reports), limits, validate=validate
        ),
        methods.description | limits | {"validate": bool(validate)},
        unit="star",
        notes={"stars": len(entries)},
        inputs=(lpp_map, model, stars, *tables_of(known)),
        known=read_known(known),
    )
    return run.table(output, n_jobs, progress, summary)


@dataclass(frozen=True)
class Searching(Vetting):
    """A star's one entry gives a row for each of its signals, or one that says it has none."""

    limits: dict[str, Any]

    def __call__(self, entries: list[Entry]) -> list[Row]:
        try:
            curve = read_star(entries, flat=self.methods.detrend is None)
            curve = with_stellar(curve, entries[0].stellar)
            system = System.of(curve, self.methods, **self.limits)
        except Exception as error:
            return [failure(error)]
        entry, star = entries[0], {"star_report": ""}
        if self.site and len(system):
            key = entry.file or str(entry.row)
            write = partial(write_star_page, system, self.site, key, entry.name)
            star |= row_or_failure(lambda: {"star_report": write()})
        if problem := star.pop("error", ""):
            problem = f"The star's page could not be drawn: {problem}"
        rows: list[Row] = [
            row_or_failure(partial(self.row, report, curve, entry, n, star["star_report"]))
            | star
            | {"signal": n}
            for n, report in enumerate(system, 1)
        ]
        for row in (rows := rows or [_empty(system)]):
            own = row.get("warnings", "").split(SEPARATOR)
            row["warnings"] = in_one_cell([*own, *system.warnings, problem])
        return rows

    @property
    def columns(self) -> dict[str, type]:
        found = {"name": str, "file": str, "folder": str, "signal": int} | super().columns
        return found | ({"star_report": str} if self.site else {})


def _empty(system: System) -> Row:
    peak = system.leftover and system.leftover.best_peak
    return (ephemeris_row(peak) if peak else {}) | {
        "name": system.target,
        "verdict": NO_SIGNAL,
        "reasons": "The search found nothing significant.",
        "false_alarm_probability": system.leftover and system.leftover.false_alarm_probability,
    }


def _checked_limits(
    shortest: Days | None, longest: Days | None, most: int, chance: float | None
) -> dict[str, Any]:
    """Plain numbers. A mistake here would otherwise show only as an error on every star."""
    periods = {"minimum_period": shortest, "maximum_period": longest}
    days = {name: positive_days(x, name) for name, x in periods.items() if x is not None}
    if len(days) == 2 and days["minimum_period"] >= days["maximum_period"]:
        raise ValueError("minimum_period must be less than maximum_period.")
    chance = None if chance is None else checked_limit(chance)
    return days | {"max_signals": whole_number(most, "max_signals"), "false_alarm_limit": chance}
