"""The period, epoch and duration of a signal, in the forms that users hold them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import astropy.units as u
from astropy.time import Time

from .quantities import as_days, positive_days, short_days


@dataclass(frozen=True, eq=False)
class Ephemeris:
    """When a signal repeats.

    Parameters
    ----------
    period : float or Quantity
        A float is in days. Stored as a Quantity.
    epoch_time : float, Quantity or Time
        The middle of any one transit. A number is a full BJD, or is in the light curve's format.
    duration : float or Quantity, optional
        From first to last contact. A float is in days. Stored as a Quantity.
    """

    period: Any
    epoch_time: Any
    duration: Any = None
    _: KW_ONLY
    period_err: Any = None
    epoch_time_err: Any = None
    aliases: Any = ()

    def __post_init__(self) -> None:
        period = positive_days(self.period, "period")
        object.__setattr__(self, "period", period * u.day)
        if self.epoch_time is None:
            raise ValueError("epoch_time is missing. Give the middle of any one transit.")
        if not isinstance(self.epoch_time, Time):
            as_days(self.epoch_time, "epoch_time")
        if self.duration is not None:
            object.__setattr__(self, "duration", checked_duration(self.duration, period) * u.day)

    def __repr__(self) -> str:
        epoch = self.epoch_time
        when = f"{epoch.value} {epoch.format}" if isinstance(epoch, Time) else epoch
        length = None if self.duration is None else f"{self.duration.to_value(u.hour):.3g} h"
        return f"Ephemeris(period={self.period.value:.8g} d, epoch_time={when}, duration={length})"


def checked_duration(duration: Any, period: float) -> float:
    days = short_days(duration, "duration")
    if days >= period:
        raise ValueError(f"duration ({days:g} d) must be shorter than the period ({period:g} d).")
    return days


def is_periodogram(value: Any) -> bool:
    # Importing lightkurve's periodogram module to ask would triple this package's import time.
    return hasattr(type(value), "transit_time_at_max_power")


def as_ephemeris(value: Any) -> Ephemeris | None:
    """The ephemeris that an object holds in itself, or None for anything else."""
    if is_periodogram(value):
        return Ephemeris(
            value.period_at_max_power, value.transit_time_at_max_power, value.duration_at_max_power
        )
    value = getattr(value, "__dict__", {}).get("ephemeris", value)
    return value if isinstance(value, Ephemeris) else None


def as_ephemerides(exclude: Any) -> list[Ephemeris]:
    """One or several ephemerides: objects, dicts, or (period, epoch_time, duration) tuples."""
    if exclude is None:
        return []
    if single := as_ephemeris(exclude):
        return [single]
    try:
        if isinstance(exclude, Mapping):
            return [Ephemeris(**exclude)]
        if isinstance(exclude, str):
            raise TypeError
        items = list(exclude)
        if items and (isinstance(items[0], int | float) or getattr(items[0], "shape", None) == ()):
            return [Ephemeris(*items)]
    except TypeError:
        raise ValueError(
            "exclude takes an Ephemeris, a (period, epoch_time, duration) tuple, a dict with "
            f"those keys, or a list of these, not {exclude!r}."
        ) from None
    return [ephemeris for item in items for ephemeris in as_ephemerides(item)]
