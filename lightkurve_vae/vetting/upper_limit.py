"""The smallest planet that a search would have found, by injecting planets around that size."""

from typing import Any

import numpy as np
from scipy.stats import qmc

from ..numerics.rates import Rate
from ..thresholds import DEFAULT
from .recovery import Host

# The first guess has this S/N, by a trial of this many Earth radii.
_FIRST_SNR, _PROBE = 14.0, 3.0
# Each miss raises the log of the radius, and each recovery lowers it. The steps start at the first
# size, and have halved after the second number of trials.
_FIRST_STEP, _HALVED_AFTER = 0.5, 6


def least_radius(host: Host, period: float, recovery: float, count: int, seed: int) -> float:
    """In Earth radii, by the stochastic approximation of Robbins & Monro (1951)."""
    rng, largest = np.random.default_rng(seed), np.log(min(DEFAULT.radius, host.earth_radii))

    # Most misses are near the limb, so evenly spread impact parameters steady the result.
    places = qmc.Halton(1, seed=rng)

    def outcome(log_radius: float) -> dict[str, Any]:
        size, place = {"radius": np.exp(log_radius)}, places.random(1).item()
        return host.outcome(host.trial((period, period), size, rng, place=place))

    snr = max(outcome(np.log(_PROBE))["snr"] for _ in range(3))
    sizes, passed = [np.log(_PROBE * np.sqrt(_FIRST_SNR / max(snr, 1)))], []
    for number in range(count):
        passed.append(outcome(min(sizes[-1], largest))["passed"])
        step = _FIRST_STEP / (1 + number / _HALVED_AFTER)
        sizes.append(min(sizes[-1] + step * (recovery - passed[-1]), largest))
    settled = slice(count // 3, None)
    # Where too many orbits hide in gaps, the radius only keeps on growing.
    if Rate.of(passed[settled]).interval[1] < recovery or largest in sizes[settled]:
        return np.inf
    return float(np.exp(np.mean(sizes[settled])))
