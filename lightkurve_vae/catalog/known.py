"""Which of a run's signals the user's catalogues hold already, and which of theirs it missed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..ephemeris.matching import AGREEMENT_SIGMA, Timing, compare
from ..inputs.lists.known_signals import KnownSignal
from ..inputs.lists.signal_list import Row
from ..inputs.lists.star_folder import StarId, star_of_name
from ..noise.model import USUAL_DURATION
from ..numerics.arrays import wrap
from ..vetting.table import in_one_cell
from .contamination import LIGHT_REACH, NOTE, directions

SAME, ALIAS, NEARBY, NEW = RELATIONS = ("same", "alias", "nearby", "new")
COLUMNS = dict.fromkeys(("known", "known_name", "known_disposition", "known_missed"), str)
# In radians. Two catalogues put one star this close, for all its motion.
_SAME_STAR = np.radians(3 / 3600)
# Catalogues understate their errors by up to this factor, and none is better than this share of a
# duration. Where there are none, the ephemeris is taken to be from one sector, over these days.
_UNDERSTATED, _LEAST_ERROR, _SECTOR_LEVER = 2.0, 0.1, 8.0
# An unrelated signal may be taken for an alias or an echo this often.
_CHANCE = 0.003


class Catalogue:
    def __init__(self, signals: Sequence[KnownSignal]) -> None:
        self.signals = signals
        self.by_star: dict[StarId | None, list[int]] = defaultdict(list)
        for number, signal in enumerate(signals):
            for star in signal.stars:
                self.by_star[star].append(number)
        self.place = directions([signal.position or (np.nan, np.nan) for signal in signals])

    def label(self, rows: list[Row]) -> None:
        """The rows of one light curve, which are changed in place."""
        notes = [row[NOTE] for row in rows if NOTE in row]
        names = [*(note["star"] for note in notes), *(rows[0].get(x) for x in ("name", "file"))]
        own = {n for name in names for n in self.by_star.get(star_of_name(str(name)), [])}
        places = [*directions([note["place"] for note in notes[:1]]), *self.place[sorted(own)]]
        near: list[int] = []
        if placed := [place for place in places if np.isfinite(place).all()]:
            apart = np.linalg.norm(self.place - placed[0], axis=1)
            own.update(np.flatnonzero(apart < _SAME_STAR).tolist())
            near = [n for n in np.flatnonzero(apart < LIGHT_REACH).tolist() if n not in own]
        missed = set(own)
        for row in (row for row in rows if NOTE in row):
            relations = {n: _on_its_star(row, self.signals[n]) for n in sorted(own)}
            relations |= {n: _on_a_neighbour(row, self.signals[n], len(near)) for n in near}
            missed -= {n for n, relation in relations.items() if relation != NEW}
            row["known"] = best = min(relations.values(), key=RELATIONS.index, default=NEW)
            alike = [self.signals[n] for n, its in relations.items() if its == best != NEW]
            row["known_name"] = in_one_cell([name for signal in alike for name in signal.names])
            row["known_disposition"] = in_one_cell([signal.disposition for signal in alike])
        for row in (row for row in rows if "error" not in row):
            row["known_missed"] = in_one_cell([self.signals[n].names[0] for n in sorted(missed)])


def _timings(row: Row, known: KnownSignal) -> tuple[Timing, Timing]:
    """On the clock of the row's light curve."""
    duration = np.nan_to_num(known.duration, nan=USUAL_DURATION)
    epoch_err = np.fmax(_UNDERSTATED * known.epoch_err, _LEAST_ERROR * duration)
    share = _UNDERSTATED * known.period_err / known.period
    share = np.nan_to_num(share, nan=epoch_err / max(_SECTOR_LEVER, known.period))
    epoch = known.epoch - row[NOTE]["zero"]
    return Timing(*row[NOTE]["timing"]), Timing(known.period, epoch, epoch, epoch_err, share)


def _on_its_star(row: Row, known: KnownSignal) -> str:
    ours, theirs = _timings(row, known)
    if row["single"] or np.isnan(known.period):
        return SAME if _shares_a_transit(row, ours, theirs) else NEW
    # No two bodies share a period, so an old epoch or a secondary eclipse need not be in step.
    sigma = np.log(ours.period / theirs.period) / np.hypot(ours.period_share, theirs.period_share)
    if abs(sigma) < AGREEMENT_SIGMA:
        return SAME
    aliases = np.array(row["alias_periods"].split(), float)
    # Our aliases all hold our own transits, so only their periods are compared.
    if (np.abs(np.log(aliases / theirs.period)) < AGREEMENT_SIGMA * ours.period_share).any():
        return ALIAS
    return ALIAS if _chance_in_step(ours, theirs) < _CHANCE else NEW


def _on_a_neighbour(row: Row, known: KnownSignal, trials: int) -> str:
    if row["single"] or np.isnan(known.period):
        return NEW
    return NEARBY if _chance_in_step(*_timings(row, known)) * trials < _CHANCE else NEW


def _chance_in_step(ours: Timing, theirs: Timing) -> float:
    """That an unrelated signal comes as close to a whole ratio of the periods, and to the phase."""
    if np.isnan(theirs.epoch):
        theirs = theirs._replace(epoch=ours.epoch, pivot=ours.pivot, epoch_err=ours.period)
    sigma, area = compare(ours, theirs)
    ratio = max(ours.period, theirs.period) / min(ours.period, theirs.period)
    return float(area * ratio) if sigma < AGREEMENT_SIGMA else 1.0


def _shares_a_transit(row: Row, ours: Timing, theirs: Timing) -> bool:
    """Where one of the two has no period, its transit is one of the other's."""
    lone, other = (ours, theirs) if row["single"] else (theirs, ours)
    miss, error = lone.epoch - other.epoch, np.hypot(ours.epoch_err, theirs.epoch_err)
    if np.isnan(theirs.period) and row["single"]:
        return bool(abs(miss) < AGREEMENT_SIGMA * error)
    error = np.hypot(error, (lone.epoch - other.pivot) * other.period_share)
    # A prediction that is vague about the phase would fit any transit.
    limit = min(AGREEMENT_SIGMA * error, other.period / 20)
    return bool(abs(wrap(miss, other.period)) < limit)
