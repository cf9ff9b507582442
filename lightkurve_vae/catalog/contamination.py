"""Signals of different stars that share an ephemeris.

At most one of them is the source: the others see its light, or all see the instrument. Two signals
are partners if they agree within their errors, and more closely than chance would bring about
among this many signals.
"""

from collections.abc import Iterator
from typing import Any

import erfa
import numpy as np
from scipy.spatial import KDTree

from ..ephemeris.matching import AGREEMENT_SIGMA, Timing, compare
from ..ephemeris.prepare import locate
from ..inputs.curves.curve import Curve
from ..inputs.lists.signal_list import Row
from ..inputs.lists.star_folder import star_of_name
from ..inputs.sky import position_in
from ..numerics.arrays import Floats, Ints
from ..result import epoch_bjd
from ..vetting.findings import Findings

# The key under which a row carries `ephemeris_note` to the end of the run.
NOTE = "ephemeris note"
COLUMNS = {"contamination": bool, "shares_ephemeris_with": str}
# The chance that an unrelated signal is flagged, however many signals the run has.
_CHANCE = 0.005
# A binary may be listed at half its period on one of the stars. That is rare, so it gets little of
# the chance that is allowed.
_PERIOD_RATIOS, _SHARES_OF_CHANCE = np.array([0.5, 1, 2]), np.array([0.15, 0.7, 0.15])
# Periods are counted this far to each side in their logarithm, which is wider than a pile-up.
_DENSITY_REACH = 0.2
# In radians: 10 arcminutes, or 29 of TESS's pixels. Starlight seldom spreads further.
LIGHT_REACH = np.radians(10 / 60)
_MOST_NAMED = 5


def ephemeris_note(findings: Findings, curve: Curve) -> dict[str, Any]:
    """Plain values: when the transits come, and the star's ID and position where they are known.

    ``zero`` is the Julian date from which those times count.
    """
    signal = locate(curve, findings.ephemeris, flat=False)
    star, full = star_of_name(curve.name), epoch_bjd(findings.ephemeris)
    return {
        "timing": list(Timing.of(signal, findings.snr)),
        "span": curve.span,
        "star": str(star) if star and star.catalogue else None,
        "place": list(position_in(curve.meta) or (np.nan, np.nan)),
        "zero": full - signal.epoch if full else np.nan,
    }


def flag_contamination(rows: list[Row], sources: list[Any]) -> None:
    """``sources`` are equal for the rows of one light curve. The rows are changed in place."""
    for row in rows:
        if "snr" in row:
            row["contamination"] = False
    for single in (False, True):
        kind = [i for i, row in enumerate(rows) if NOTE in row and row["single"] == single]
        kind.sort(key=lambda i: rows[i]["period"])
        signals = [rows[i] for i in kind]
        if len(signals) < 2:
            continue
        sample = _Sample([row[NOTE] for row in signals], [sources[i] for i in kind], single)
        partners: list[set[int]] = [set() for _ in signals]
        for own, other in sample.pairs():
            partners[own].add(other)
            partners[other].add(own)
        for row, others in zip(signals, partners, strict=True):
            if others:
                _flag(row, [signals[other] for other in sorted(others)])


def directions(positions: list[Any]) -> Floats:
    """Unit vectors, from right ascensions and declinations in degrees."""
    with np.errstate(invalid="ignore"):
        return erfa.s2c(*np.radians(np.reshape(positions, (-1, 2))).T)


class _Sample:
    """Periodic signals in the order of their periods, or single transits."""

    def __init__(self, notes: list[Row], sources: list[Any], single: bool) -> None:
        numbers: dict[Any, int] = {}
        # Two files of one star are no two stars.
        stars = (note["star"] or source for note, source in zip(notes, sources, strict=True))
        self.star = np.array([numbers.setdefault(star, len(numbers)) for star in stars])
        self.single, self.span = single, np.array([note["span"] for note in notes])
        self.timing = np.array([note["timing"] for note in notes]).T
        self.log_period = np.log(Timing(*self.timing).period)
        self.place = directions([note["place"] for note in notes])
        self.placed = np.isfinite(self.place[:, 0])
        self.neighbours = np.zeros(len(notes))
        if self.placed.any():
            known = self.place[self.placed]
            counts = KDTree(known).query_ball_point(known, LIGHT_REACH, return_length=True)
            self.neighbours[self.placed] = counts - 1

    def pairs(self) -> Iterator[tuple[int, int]]:
        for own in range(len(self.star)):
            others, chance = self._agreeing(own)
            near = np.linalg.norm(self.place[others] - self.place[own], axis=1) < LIGHT_REACH
            # A neighbour is one of few trials, and so need not match as closely.
            trials = np.where(near, self.neighbours[own], len(self.star) - 1)
            unlikely = chance * trials < _CHANCE
            far = ~near & self.placed[others] & self.placed[own]
            # Only the instrument reaches a distant star, and it seldom reaches just one.
            if len(np.unique(self.star[others[unlikely & far]])) < 2:
                unlikely &= ~far
            yield from ((own, int(other)) for other in others[unlikely][: _MOST_NAMED + 1])

    def _agreeing(self, own: int) -> tuple[Ints, Floats]:
        """The other stars' signals that agree, and the chance that any one would do so as well."""
        signal = Timing(*self.timing[:, own])
        if self.single:
            others = np.arange(len(self.star))
            each = Timing(*self.timing)
            apart = np.abs(each.epoch - signal.epoch)
            sigma, chance = (
                apart / np.hypot(each.epoch_err, signal.epoch_err),
                2 * apart / self.span[own],
            )
        else:
            centres = np.log(signal.period * _PERIOD_RATIOS)
            # The less certain of two signals reaches the other.
            reach = min(np.sqrt(2) * AGREEMENT_SIGMA * signal.period_share, _DENSITY_REACH)
            close = self._within(centres, reach)
            others = np.concatenate([np.arange(*ends) for ends in close])
            sigma, area = compare(signal, Timing(*self.timing[:, others]))
            alike = np.ptp(self._within(centres, _DENSITY_REACH), axis=1) - (_PERIOD_RATIOS == 1)
            density = alike / (len(self.star) - 1) / (2 * _DENSITY_REACH)
            chance = area * np.repeat(density / _SHARES_OF_CHANCE, np.ptp(close, axis=1))
        agree = (sigma < AGREEMENT_SIGMA) & (self.star[others] != self.star[own])
        return others[agree], chance[agree]

    def _within(self, log_periods: Floats, reach: float) -> Ints:
        return np.searchsorted(self.log_period, log_periods[:, None] + [-reach, reach])


def _flag(row: Row, others: list[Row]) -> None:
    names = ", ".join(
        other.get("name") or other["file"] or "unnamed" for other in others[:_MOST_NAMED]
    )
    names += " and more" * (len(others) > _MOST_NAMED)
    warning = (
        f"Another star has a signal with this period and epoch ({names}). At most one of them, "
        "usually the one with the deepest dip, is its source."
    )
    row["contamination"] = True
    row["shares_ephemeris_with"] = names
    row["flags"] = " ".join([*row.get("flags", "").split(), "contamination"])
    row["warnings"] = " | ".join(filter(None, [warning, row.get("warnings")]))
