"""The orbits of transiting planets, and what they do to a transit's length.

A planet that crosses at g times a circular orbit's speed makes its star seem g^3 times as dense.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ..numerics.arrays import Floats
from .model import ECCENTRICITY_SHAPE

# About the spread that these orbits give the log of that density.
ECCENTRIC_SPREAD = 0.7
_ORBITS = 20_000
# The spacing of each orbit's angle from the last, which spreads any number of them evenly.
_GOLDEN = (5**0.5 - 1) / 2
# The density of log g is known in this many steps of equal probability.
_STEPS = 250


class Orbits(NamedTuple):
    """Equally likely, from the slowest in transit to the fastest. ``omega`` is in radians."""

    eccentricity: Floats
    omega: Floats
    log_speed: Floats

    def at(self, share: Floats) -> "Orbits":
        rows = (share * len(self.omega)).astype(np.intp).clip(0, len(self.omega) - 1)
        return Orbits(*(column[rows] for column in self))

    def share_below(self, log_speed: Floats) -> Floats:
        return np.searchsorted(self.log_speed, log_speed) / len(self.omega)

    def density(self, log_speed: Floats) -> Floats:
        """The probability of each, in a unit of the log of the speed."""
        edges = self.at(np.linspace(0, 1, _STEPS + 1)).log_speed
        middles, heights = (edges[1:] + edges[:-1]) / 2, 1 / np.diff(edges) / _STEPS
        return np.interp(log_speed, [edges[0], *middles, edges[-1]], [0, *heights, 0])


@cache
def transiting_orbits() -> Orbits:
    """Kipping's (2013) eccentricities, each weighted by its chance of a transit."""
    count = np.arange(5 * _ORBITS) + 0.5
    eccentricity = np.interp(count / len(count), *_eccentricities())
    omega = 2 * np.pi * (count * _GOLDEN % 1)
    nearness = (1 + eccentricity * np.sin(omega)) / (1 - eccentricity**2)
    log_speed = np.log(nearness * np.sqrt(1 - eccentricity**2))
    order = np.argsort(log_speed)
    total = np.cumsum(nearness[order])
    rows = order[np.searchsorted(total, total[-1] * (np.arange(_ORBITS) + 0.5) / _ORBITS)]
    return Orbits(eccentricity[rows], omega[rows], log_speed[rows])


def _eccentricities() -> tuple[Floats, Floats]:
    shares = np.linspace(0, 0.9999, 2000)
    return shares, betaincinv(*ECCENTRICITY_SHAPE, shares)
