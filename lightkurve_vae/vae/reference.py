"""The catalogued objects that a model carries, as landmarks of its latent space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import Table
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ..numerics.arrays import Floats, Ints
from ..numerics.neighbours import mean_neighbour_distance

ANOMALY_NEIGHBOURS = 10
# Burda et al. (2016) call a dimension active if its posterior means vary by more than this.
ACTIVE_VARIANCE = 0.01
# Two catalogues give one signal's period alike to this share, even from a single TESS sector.
_SAME_PERIOD = 1e-3


def isolation(points: Floats, mu: Floats, among_them: bool = False) -> Floats:
    """The mean distance of each point to its nearest rows of ``mu``."""
    return mean_neighbour_distance(points, mu, ANOMALY_NEIGHBOURS, among_them=among_them)


@dataclass(frozen=True, eq=False)
class Reference:
    """One row per object. Times are in days, and ``scale`` is the global view's deviation.

    In a file that does not say which ``star`` each object is on, each has its own.
    """

    name: NDArray[np.str_]
    disposition: NDArray[np.str_]
    mu: Floats
    period: Floats
    duration: Floats
    depth: Floats
    snr: Floats
    scale: Floats
    isolation: Floats
    star: NDArray[np.str_] | None = None

    def nearest(self, z: Floats, count: int) -> tuple[Ints, Floats]:
        distance = cdist(z[None], self.mu)[0]
        index = np.argsort(distance, kind="stable")[:count]
        return index, distance[index]

    def neighbors(self, z: Floats, count: int, own_names: Sequence[str], period: float) -> Table:
        """The nearest object of each star, leaving out the star of the signal itself.

        That is known by one of ``own_names``, or as the nearest object of the same ``period``.
        """
        index, distance = self.nearest(z, len(self.mu))
        stars = (self.name if self.star is None else self.star)[index]
        itself = np.isin(stars, own_names) | np.isin(self.name[index], own_names)
        itself[np.flatnonzero(np.abs(self.period[index] / period - 1) < _SAME_PERIOD)[:1]] = True
        first = np.sort(np.unique(stars, return_index=True)[1])
        kept = first[~np.isin(stars[first], stars[itself])][:count]
        index, distance = index[kept], distance[kept]
        table = Table(
            {
                "name": self.name[index],
                "disposition": self.disposition[index],
                "distance": distance,
                "period": self.period[index] * u.day,
                "duration": self.duration[index] * 24 * u.hour,
                "depth_ppm": self.depth[index] * 1e6,
            }
        )
        for name in table.colnames[2:]:
            table[name].format = ".0f" if name == "depth_ppm" else ".4g"
        return table

    def anomaly(self, z: Floats) -> float:
        return float(100 * np.mean(self.isolation < isolation(z[None], self.mu)[0]))

    def typical(self) -> Ints:
        """The confirmed planets if there are any, else everything."""
        confirmed = np.flatnonzero(self.disposition == "CONFIRMED")
        return confirmed if len(confirmed) else np.arange(len(self.mu))

    def describe(self) -> Table:
        from scipy.stats import spearmanr

        quantities = {
            "period": self.period,
            "duration": self.duration,
            "duty_cycle": self.duration / self.period,
            "depth": self.depth,
            "snr": self.snr,
        }
        latent = self.mu.shape[1]
        correlation = np.array(
            [
                [
                    spearmanr(x, y).statistic if np.ptp(x) and np.ptp(y) else 0
                    for y in quantities.values()
                ]
                for x in self.mu.T
            ],
            dtype=float,
        )
        columns: dict[str, Any] = {
            "dimension": np.arange(latent),
            "spread": self.mu.std(0, dtype=float).round(2),
            "active": self.mu.var(0) > ACTIVE_VARIANCE,
            "follows": np.array(list(quantities))[np.abs(correlation).argmax(1)],
        }
        return Table(columns | dict(zip(quantities, correlation.T.round(2), strict=True)))
