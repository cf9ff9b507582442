"""Signals of different stars that share an ephemeris.

At most one of them is the source: the others see its light, or all see the instrument.
"""

from typing import Any

import astropy.units as u
import numpy as np

from ..inputs.curve import Curve
from ..inputs.ephemeris import Ephemeris
from ..inputs.signal_list import Row
from ..inputs.star_folder import star_of_name
from ..numerics.arrays import wrap

# The key under which a row carries `ephemeris_note` to the end of the run.
NOTE = "ephemeris note"
COLUMNS = {"contamination": bool, "shares_ephemeris_with": str}
# In durations. The ephemeris of a faint copy, at an S/N of 8, is about this good.
_TOLERANCE = 1 / 3
# A binary may be listed at half its period on one of the stars.
_HARMONICS = (1, 2)
_MOST_NAMED = 5


def ephemeris_note(ephemeris: Ephemeris, curve: Curve) -> dict[str, Any]:
    """The transits nearest to the two ends of the data, and the star's ID if it is known."""
    epoch, edges = curve.time_system.days(ephemeris.epoch_time), curve.time[[0, -1]]
    ends = edges - wrap(edges - epoch, ephemeris.period.to_value(u.day))
    star = star_of_name(curve.name)
    return {"ends": ends.tolist(), "star": str(star) if star and star.catalogue else None}


def flag_contamination(rows: list[Row], sources: list[Any]) -> None:
    """``sources`` are equal for the rows of one light curve. The rows are changed in place."""
    order = sorted(
        (i for i, row in enumerate(rows) if NOTE in row), key=lambda i: rows[i]["period"]
    )
    signals = [rows[i] for i in order]
    numbers: dict[Any, int] = {}
    # Two files of one star are no two stars.
    star = np.array([numbers.setdefault(rows[i][NOTE]["star"] or sources[i], i) for i in order])
    period = np.array([row["period"] for row in signals])
    duration = np.array([row["duration_hours"] / 24 for row in signals])
    ends = np.array([row[NOTE]["ends"] for row in signals])
    partners: list[set[int]] = [set() for _ in signals]
    for own in range(len(signals)):
        cycles = max(np.ptp(ends[own]) / period[own], 1)
        slack = 2 * _TOLERANCE * duration[own] / cycles
        for harmonic in _HARMONICS:
            limits = (period[own] + np.array([-slack, slack])) / harmonic
            near = np.arange(*np.searchsorted(period, limits))
            reach = _TOLERANCE * np.maximum(duration[own], duration[near])
            offset = period[near, None] * wrap((ends[own] - ends[near, :1]) / period[near, None], 1)
            in_step = np.abs(period[own] - harmonic * period[near]) * cycles < 2 * reach
            same = near[in_step & (np.abs(offset).max(1) < reach) & (star[near] != star[own])]
            for other in same[: _MOST_NAMED + 1].tolist():
                partners[own].add(other)
                partners[other].add(own)
    for row, others in zip(signals, partners, strict=True):
        row["contamination"] = bool(others)
        if others:
            _flag(row, [signals[other] for other in sorted(others)])


def _flag(row: Row, others: list[Row]) -> None:
    names = ", ".join(
        other.get("name") or other["file"] or "unnamed" for other in others[:_MOST_NAMED]
    )
    names += " and more" * (len(others) > _MOST_NAMED)
    warning = (
        f"Another star has a signal with this period and epoch ({names}). At most one of them, "
        "usually the one with the deepest dip, is its source."
    )
    row["shares_ephemeris_with"] = names
    row["flags"] = " ".join([*row.get("flags", "").split(), "contamination"])
    row["warnings"] = " | ".join(filter(None, [warning, row.get("warnings")]))
