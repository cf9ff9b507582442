"""A table of results as the index lists it: ranked, in plain values."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table

from ...vetting.verdict import NO_SIGNAL, VERDICTS

NOT_JUDGED, FAILED = "not judged", "failed"
VERDICT_ORDER = (*VERDICTS, NOT_JUDGED, FAILED)
RANK = "rank"
# The columns that are shown at first, with their headings and formats.
MAIN_COLUMNS = {
    RANK: ("Rank", "d"),
    "name": ("Name", ""),
    "signal": ("Signal", ""),
    "verdict": ("Verdict", ""),
    "flags": ("Flags", ""),
    "p_planet": ("p_planet", ".3f"),
    "snr": ("S/N", ".1f"),
    "period": ("Period (d)", ".5f"),
    "duration_hours": ("Duration (h)", ".2f"),
    "depth_ppm": ("Depth (ppm)", ".0f"),
    "planet_radius": ("Radius (Earths)", ".1f"),
}
# Vectors mean nothing one number at a time, each page has the sentences, and a site is shared.
_LEFT_OUT = re.compile(
    r"(mu|sigma|view)_\d+|check_\w+|reasons|warnings|report|(input_)*folder|alias_periods|excluded"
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

    @classmethod
    def of(cls, table: Table) -> "Listing":
        names = table.colnames
        own = names[names.index("error") + 1 :] if "error" in names else []
        own = [name for name in own if not re.fullmatch("report|(input_)+folder", name)]
        kept = [name for name in names if name in own or not _LEFT_OUT.fullmatch(name)]
        values = {name: _plain(table[name]) for name in kept if table[name].ndim == 1}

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
        values[RANK] = list(range(1, len(table) + 1))
        shown = [*MAIN_COLUMNS, *list(renamed.values())[:_MOST_OWN_SHOWN]]
        pages = _plain(table["report"]) if "report" in names else [None] * len(table)
        return cls(
            values,
            [name for name in dict.fromkeys(shown) if name in values],
            [str(pages[row] or "") for row in order],
        )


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
