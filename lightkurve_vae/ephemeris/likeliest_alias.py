"""Which of the periods that the data allow suits the star.

The longer the period, the denser the star must be for a transit of a given length.
"""

from dataclasses import replace

import numpy as np

from ..inputs.signal import Signal
from ..inputs.star import Star
from ..transit.eccentricity import transiting_orbits
from ..transit.model import typical_duration

# Planets are about equally common in each factor of period, and the wider orbits seldom transit.
_PRIOR_POWER = -5 / 3
# The star may be wrong, or the signal on another one.
_LEAST_LIKELIHOOD = 1e-4
_NODES, _SPEEDS = 24, 400


def likeliest_alias(signal: Signal, star: Star, impact: float, impact_err: float) -> Signal:
    """The same transits at the most probable period. The impact parameter is from their shape."""
    if not signal.aliases or (density := star.solar_densities) is None:
        return signal
    periods = np.array([signal.period, *signal.aliases])
    impacts = (np.arange(_NODES) + 0.5) / _NODES
    shape = np.exp(-(((impacts - min(impact, 1)) / max(impact_err, 1 / _NODES)) ** 2) / 2)
    speed = np.exp(transiting_orbits().at((np.arange(_SPEEDS) + 0.5) / _SPEEDS).log_speed)
    central = typical_duration(periods, density.value)[:, None, None]
    longer = np.log(signal.duration / (central * np.sqrt(1 - impacts**2)[:, None] / speed))
    # A planet's own size lengthens a transit by up to a tenth.
    error = np.hypot(density.share / 3, 0.05)
    likelihood = np.exp(-(((longer - 0.05) / error) ** 2) / 2).mean(2) @ shape / shape.sum()
    best = int(np.argmax((likelihood + _LEAST_LIKELIHOOD) * periods**_PRIOR_POWER))
    return replace(
        signal,
        period=float(periods[best]),
        period_err=signal.period_err and signal.period_err * periods[best] / signal.period,
        aliases=tuple(np.sort(np.delete(periods, best)).tolist()),
    )
