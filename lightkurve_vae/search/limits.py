"""The periods and durations that a search covers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.units import Quantity

from ..inputs.curves.curve import Curve
from ..inputs.quantities import positive_days
from ..numerics.arrays import Bools, Floats

SHORTEST_PERIOD = 0.1
# The days that a central transit of the Sun takes at a period of one day.
_SOLAR_TRANSIT = 0.0756
_SHORTEST_DURATION, _LONGEST_DURATION = 20 / 1440, 1.25
_DURATION_STEP = 1.5
# The least duration and period that the cadence can show.
_DURATION_CADENCES, _PERIOD_CADENCES = 1.9, 6
# A duration needs this many times its length of data, to be told from the star's own variation.
_DURATIONS_OF_DATA = 12
# Keeps the memory bounded: the span holds at most this many of the shortest duration.
_MOST_DURATIONS = 1e6
# A peak may settle this share beyond a limit.
_SLACK = 1e-3


class TooShortToSearch(ValueError):
    """The light curve holds no orbit of the shortest period."""


@dataclass(frozen=True)
class Limits:
    """In days. ``singles``: the user has left room for a transit that happens only once.

    A peak with a false-alarm probability above ``false_alarm`` is of no further interest.
    """

    shortest: float
    longest: float
    durations: tuple[float, ...]
    singles: bool
    false_alarm: float = 1.0

    @classmethod
    def of(
        cls, curve: Curve, shortest: float | Quantity | None, longest: float | Quantity | None
    ) -> "Limits":
        cadence, span = curve.cadence, curve.span
        low = max(SHORTEST_PERIOD, _PERIOD_CADENCES * cadence)
        low = low if shortest is None else positive_days(shortest, "minimum_period")
        asked = np.inf if longest is None else positive_days(longest, "maximum_period")
        high = min(asked, span)
        # The default range is pointless on less data than four of its shortest periods.
        if not 0.01 <= low < (high / 4 if shortest is None and longest is None else high):
            too_short = 0.01 <= low < asked and (shortest is None or low >= span)
            raise (TooShortToSearch if too_short else ValueError)(
                f"Cannot search periods from {low:.3g} to {high:.3g} d in {span:.3g} d of data. "
                "Give period and epoch_time, or other limits to find_ephemeris."
            )
        least = max(
            min(_SHORTEST_DURATION, low / 5), _DURATION_CADENCES * cadence, span / _MOST_DURATIONS
        )
        most = max(_LONGEST_DURATION, 2 * solar_transit(high))
        most = min(most, 5 * solar_transit(asked), high / 3, span / _DURATIONS_OF_DATA)
        steps = max(int(np.log(most / least) / np.log(_DURATION_STEP)), 0)
        durations = least * _DURATION_STEP ** np.arange(steps + 1)
        return cls(low, high, tuple(durations.tolist()), asked >= span)

    def allow(self, period: Floats | float) -> Bools | bool:
        return (period >= self.shortest * (1 - _SLACK)) & (period <= self.longest * (1 + _SLACK))


def solar_transit(period: Any) -> Any:
    """The duration of a central transit of the Sun, in days."""
    return _SOLAR_TRANSIT * period ** (1 / 3)


def period_of_solar_transit(duration: float) -> float:
    return (duration / _SOLAR_TRANSIT) ** 3
