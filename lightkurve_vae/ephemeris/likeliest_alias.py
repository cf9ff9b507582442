"""Which of the periods that the data allow suits the star.

The longer the period, the denser the star must be for a transit of a given length.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.stats import beta

from ..inputs.signal import Signal
from ..inputs.star import Star
from ..numerics.arrays import Floats
from ..transit.model import ECCENTRICITY_SHAPE, typical_duration

# Planets are about equally common in each factor of period, and the wider orbits seldom transit.
_PRIOR_POWER = -5 / 3
# The star may be wrong, or the signal on another one.
_LEAST_LIKELIHOOD = 1e-4
_NODES = 24


def likeliest_alias(signal: Signal, star: Star, impact: float, impact_err: float) -> Signal:
    """The same transits at the most probable period. The impact parameter is from their shape."""
    if not signal.aliases or (density := star.solar_densities) is None:
        return signal
    periods = np.array([signal.period, *signal.aliases])
    impacts = (np.arange(_NODES) + 0.5) / _NODES
    shape = np.exp(-(((impacts - min(impact, 1)) / max(impact_err, 1 / _NODES)) ** 2) / 2)
    speed, chance = _speeds()
    central = typical_duration(periods, density.value)[:, None, None]
    longer = np.log(signal.duration / (central * np.sqrt(1 - impacts**2)[:, None] / speed))
    # A planet's own size lengthens a transit by up to a tenth.
    error = np.hypot(density.share / 3, 0.05)
    likelihood = np.exp(-(((longer - 0.05) / error) ** 2) / 2) @ chance @ shape / shape.sum()
    best = int(np.argmax((likelihood + _LEAST_LIKELIHOOD) * periods**_PRIOR_POWER))
    return replace(
        signal,
        period=float(periods[best]),
        period_err=signal.period_err and signal.period_err * periods[best] / signal.period,
        aliases=tuple(np.sort(np.delete(periods, best)).tolist()),
    )


@cache
def _speeds() -> tuple[Floats, Floats]:
    """A planet's speed in transit over that of a circular orbit, and the chance of each."""
    nodes = (np.arange(_NODES) + 0.5) / _NODES
    eccentricity = beta.ppf(nodes, *ECCENTRICITY_SHAPE)[:, None]
    nearness = (1 + eccentricity * np.cos(np.pi * nodes)) / (1 - eccentricity**2)
    return (nearness * np.sqrt(1 - eccentricity**2)).ravel(), nearness.ravel() / nearness.sum()
