"""A table of results as the index lists it: ranked, in plain values."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table

from ...output.text import without_folders
from ...vetting.verdict import NO_SIGNAL, VERDICTS, WRONG_PERIOD

NOT_JUDGED, FAILED = "not judged", "failed"
VERDICT_ORDER = (*VERDICTS, NOT_JUDGED, FAILED)
RANK = "rank"
# The columns that are shown at first, with their headings, formats and meanings.
MAIN_COLUMNS = {
    RANK: ("Rank", "d", "The row's place by the ranking above."),
    "name": ("Name", "", "The filter also finds a star by its file or by a known signal's name."),
    "signal": ("Signal", "", "Its number within its star, strongest first."),
    "verdict": ("Verdict", "", "What the checks and the odds make of it. Its report says why."),
    "known": (
        "Known",
        "",
        "The same as a known signal, an alias of it, a nearby one's echo, or new.",
    ),
    "known_name": ("Known as", "", "That signal's name in your tables."),
    "flags": ("Flags", "", "The checks that failed."),
    "p_planet": ("p_planet", ".3f", "The probability of a planet. It ranks, and validates none."),
    "snr": ("S/N", ".1f", "The signal-to-noise ratio of all transits together."),
    "period": ("Period (d)", ".5f", "In days. A single transit gives only a least period."),
    "duration_hours": ("Duration (h)", ".2f", "From first to last contact, in hours."),
    "depth_ppm": ("Depth (ppm)", ".0f", "In parts per million of the flux."),
    "planet_radius": ("Radius (Earths)", ".1f", "Blank if the star's size is not known."),
}
# A report shows none of these without a signal at its true period, and a fit that converged.
_FITTED = re.compile(
    r"(depth|radius_ratio|impact|planet_radius|a_over_rstar|density_ratio|insolation"
    r"|equilibrium_temperature|secondary_depth)(_err|_ppm)?|fit_duration_hours"
)
# Vectors mean nothing one number at a time, each page has the sentences, and a site is shared.
_LEFT_OUT = re.compile(
    r"(mu|sigma|view)_\d+|check_\w+|reasons|warnings|(star_)?report|(input_)*folder|alias_periods|excluded"
)
_MOST_OWN_SHOWN = 4
_DIGITS = 12
# A browser rounds larger integers, such as Gaia's, so they are listed as text.
_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Listing:
    """``values`` holds each column from the best row to the worst, with None for a blank."""

    values: dict[str, list[Any]]
    shown: list[str]
    pages: list[str]
    star_pages: list[str]

    @classmethod
    def of(cls, table: Table) -> "Listing":
        names = table.colnames
        own = names[names.index("error") + 1 :] if "error" in names else []
        own = [name for name in own if not re.fullmatch("report|(input_)+folder", name)]
        kept = [name for name in names if name in own or not _LEFT_OUT.fullmatch(name)]
        values = {name: _plain(table[name]) for name in kept if table[name].ndim == 1}
        folders = set(map(str, table["folder"])) if "folder" in names else set()
        for name in (name for name in values if table[name].dtype.kind in "US"):
            said = {text: without_folders(text, *folders) for text in set(values[name]) - {None}}
            values[name] = list(map(said.get, values[name]))

        def column(name: str) -> list[Any]:
            return [None] * len(table) if name in own else values.get(name, [None] * len(table))

        made = {
            "name": [a or b for a, b in zip(column("name"), column("file"), strict=True)],
            "verdict": list(map(_verdict, *map(column, ("verdict", "period", "error")))),
            "depth_ppm": [depth and round(depth * 1e6, 1) for depth in column("depth")],
            RANK: [0] * len(table),
        }
        # A column of the user's may have the name of one that is made here.
        renamed = {name: f"input_{name}" if name in made else name for name in own}
        order = _ranking(made["verdict"], *map(column, ("contamination", "p_planet", "snr")))
        values = {renamed.get(name, name): cells for name, cells in values.items()} | made
        values = {name: [cells[row] for row in order] for name, cells in values.items()}
        _leave_blank(values, set(renamed.values()))
        values[RANK] = list(range(1, len(table) + 1))
        shown = [*MAIN_COLUMNS, *list(renamed.values())[:_MOST_OWN_SHOWN]]
        pages, star_pages = (
            _plain(table[name]) if name in names else [None] * len(table)
            for name in ("report", "star_report")
        )
        return cls(
            values,
            [name for name in dict.fromkeys(shown) if name in values],
            [str(pages[row] or "") for row in order],
            [str(star_pages[row] or "") for row in order],
        )


def _leave_blank(values: dict[str, list[Any]], own: set[str]) -> None:
    """The numbers that a row's report would not show."""
    fitted = [name for name in values if _FITTED.fullmatch(name) and name not in own]
    converged = values.get("fit_converged", [None] * len(values["verdict"]))
    for row, (verdict, has_fit) in enumerate(zip(values["verdict"], converged, strict=True)):
        names = fitted if verdict in (NO_SIGNAL, WRONG_PERIOD) or has_fit is False else []
        # A search's best peak is noise, and has no report.
        if verdict == NO_SIGNAL and "signal" in values and not values["signal"][row]:
            names = [*names, "period", "duration_hours"]
        for name in names:
            values[name][row] = None


def _verdict(verdict: str | None, period: float | None, error: str | None) -> str:
    return FAILED if error else verdict or (NOT_JUDGED if period else NO_SIGNAL)


def _ranking(
    verdicts: list[str], shared: list[Any], p_planet: list[Any], snr: list[Any]
) -> list[int]:
    """By verdict. Within one, a signal that another star shares comes last."""

    def place(row: int) -> tuple[float, ...]:
        verdict = VERDICT_ORDER.index(verdicts[row])
        return verdict, bool(shared[row]), -round(p_planet[row] or 0, 3), -(snr[row] or 0)

    return sorted(range(len(verdicts)), key=place)


def _plain(column: Any) -> list[Any]:
    cells, blank = np.asarray(getattr(column, "value", column)), np.ma.getmaskarray(column)
    if cells.dtype.kind == "f":
        blank = blank | ~np.isfinite(cells)
        values: list[Any] = [float(f"{cell:.{_DIGITS}g}") for cell in cells.tolist()]
    elif cells.dtype.kind in "biu" and (np.abs(cells * 1.0) < _LARGEST_EXACT).all():
        values = cells.tolist()
    else:
        values = cells.astype(str).tolist()
    return [None if gone or cell == "" else cell for cell, gone in zip(values, blank, strict=True)]
