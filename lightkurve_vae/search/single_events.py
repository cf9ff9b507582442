"""The evidence for one dip of a given duration, at every time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.compiled import compiled
from .baseline import gridded
from .binned_flux import BinnedFlux
from .chi_square import chi_square_weighted
from .stiffness import NOISE_CLIP, best_baseline

CELLS_PER_DURATION = 3


@dataclass(frozen=True, eq=False)
class SingleEvents:
    """Dips centred ``cell`` days apart, from the grid's origin on. All is zero in gaps.

    Attributes
    ----------
    evidence, weight
        The S/N of any set of dips is the sum of ``evidence`` over the root of that of ``weight``.
        A dip that does not look like a box on a smooth baseline has less of both.
    snr
        That of each dip alone.
    depth
        As fitted, with nothing taken off for a bad fit.
    red_noise
        The scatter of the scores, over what white noise would give.
    """

    duration: float
    stiffness: float
    red_noise: float
    evidence: Floats
    weight: Floats
    depth: Floats
    snr: Floats

    @cached_property
    def running_totals(self) -> tuple[Floats, Floats]:
        """Of the squared scores that count as noise, and of the cells that have data."""
        squares, filled = np.zeros((2, len(self.snr) + 1))
        _accumulate(self.snr, self.weight, squares, filled)
        return squares, filled

    def at(self, period: float, epoch: float) -> tuple[Ints, Floats, Floats]:
        """The cycle, depth and weight of each event of an ephemeris that has data."""
        last = (len(self.weight) - 1.001) * self.cell
        cycle = np.arange(np.ceil(-epoch / period), (last - epoch) / period).astype(np.intp)
        position = np.maximum(epoch + cycle * period, 0) / self.cell
        below = position.astype(np.intp)
        cells = np.array([below, below + 1])
        shares = self.weight[cells] * (1 - np.abs(cells - position))
        weight, evidence = shares.sum(0), (shares * self.depth[cells]).sum(0)
        seen = weight > 0
        return cycle[seen], evidence[seen] / weight[seen], weight[seen]

    def strongest(self, count: int, least_snr: float) -> tuple[Floats, Floats]:
        """The times and S/N of the best single dips."""
        snr = self.snr
        at = np.flatnonzero(snr[1:-1] > least_snr) + 1
        at = at[(snr[at] >= snr[at - 1]) & (snr[at] > snr[at + 1])]
        at = at[np.argsort(-snr[at])[:count]]
        before, top, after = snr[at - 1], snr[at], snr[at + 1]
        return (at + (after - before) / (2 * top - before - after) / 2) * self.cell, top

    @property
    def cell(self) -> float:
        return self.duration / CELLS_PER_DURATION


def single_events(points: BinnedFlux, duration: float, hint: float) -> SingleEvents:
    """With the baseline that shows the faintest dips, looked for from the stiffness ``hint``."""
    grid = gridded(points, duration / CELLS_PER_DURATION)
    choice = best_baseline(grid, hint)
    return SingleEvents(
        duration, choice.stiffness, choice.red_noise, *chi_square_weighted(grid, choice)
    )


@compiled
def _accumulate(snr: Floats, weight: Floats, squares: Floats, filled: Floats) -> None:
    for i in range(len(snr)):
        squares[i + 1] = squares[i] + min(snr[i] ** 2, NOISE_CLIP**2)
        filled[i + 1] = filled[i] + (weight[i] > 0)
