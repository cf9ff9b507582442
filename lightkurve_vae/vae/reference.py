"""The catalogued objects that a model carries, as landmarks of its latent space."""

from dataclasses import dataclass
from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import Table
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ..numerics.arrays import Floats, Ints

ANOMALY_NEIGHBOURS = 10
# Burda et al. (2016) call a dimension active if its posterior means vary by more than this.
ACTIVE_VARIANCE = 0.01


def isolation(points: Floats, mu: Floats, skip: int = 0) -> Floats:
    """The mean distance of each point to its nearest rows of ``mu``."""
    count = min(ANOMALY_NEIGHBOURS + skip, len(mu))
    return np.concatenate(
        [
            np.partition(cdist(points[start : start + 256], mu), count - 1)[:, :count].sum(1)
            for start in range(0, len(points), 256)
        ]
    ) / (count - skip)


@dataclass(frozen=True, eq=False)
class Reference:
    """One row per object. Times are in days, and ``scale`` is the global view's deviation."""

    name: NDArray[np.str_]
    disposition: NDArray[np.str_]
    mu: Floats
    period: Floats
    duration: Floats
    depth: Floats
    snr: Floats
    scale: Floats
    isolation: Floats

    def nearest(self, z: Floats, count: int) -> tuple[Ints, Floats]:
        distance = cdist(z[None], self.mu)[0]
        index = np.argsort(distance, kind="stable")[:count]
        return index, distance[index]

    def neighbors(self, z: Floats, count: int) -> Table:
        index, distance = self.nearest(z, count)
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
        from scipy.stats import rankdata

        quantities = {
            "period": self.period,
            "duration": self.duration,
            "duty_cycle": self.duration / self.period,
            "depth": self.depth,
            "snr": self.snr,
        }
        ranks = rankdata(np.column_stack([self.mu, *quantities.values()]), axis=0)
        ranks = (ranks - ranks.mean(0)) / np.maximum(ranks.std(0), 1e-12)
        latent = self.mu.shape[1]
        correlation = ranks[:, :latent].T @ ranks[:, latent:] / len(ranks)
        columns: dict[str, Any] = {
            "dimension": np.arange(latent),
            "spread": self.mu.std(0, dtype=float).round(2),
            "active": self.mu.var(0) > ACTIVE_VARIANCE,
            "follows": np.array(list(quantities))[np.abs(correlation).argmax(1)],
        }
        return Table(columns | dict(zip(quantities, correlation.T.round(2), strict=True)))
