"""The period, epoch and duration of a signal, in the forms that users hold them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import astropy.units as u
from astropy.coordinates import EarthLocation
from astropy.table import QTable
from astropy.time import Time, TimeDelta

from .prediction import transit_windows
from .quantities import as_days, positive_days, short_days
from .sky import Degrees, SkyPosition, checked_position

# A bare number is in days.
Days: TypeAlias = float | u.Quantity | TimeDelta
Epoch: TypeAlias = float | u.Quantity | Time


@dataclass(frozen=True, eq=False, init=False)
class Ephemeris:
    """When a signal repeats. Lengths of time may be floats in days, and are stored as Quantities.

    Parameters
    ----------
    period : float or Quantity
        The time from one transit to the next.
    epoch_time : float, Quantity or Time
        The middle of any one transit. A number is a full BJD, or is in the light curve's format.
    duration : float or Quantity, optional
        From first to last contact.
    period_err, epoch_time_err : float or Quantity, optional
        Their errors of 1 sigma. None if they are not known.
    aliases : sequence of float or Quantity
        The other periods that the data allow, where gaps leave the count of cycles open.
    single : bool
        True if only one transit was seen. The period is then the shortest that the data allow.
    false_alarm_probability, searched_span : float, optional
        Set by a search: that noise alone would give as high a peak, and the days of data that it
        covered. `vet` allows for the search's trials when it is given the same data.
    timing_scatter : float or Quantity, optional
        The rms by which the transits stray from a fixed period. It widens every prediction.
    position : SkyCoord or (float, float), optional
        The star's place, which is stored as its right ascension and declination in degrees.
    """

    period: u.Quantity
    epoch_time: Any
    duration: u.Quantity | None
    period_err: u.Quantity | None
    epoch_time_err: u.Quantity | None
    aliases: tuple[u.Quantity, ...]
    single: bool
    false_alarm_probability: float | None
    searched_span: float | None
    timing_scatter: u.Quantity | None = None
    position: Degrees | None = None

    def __init__(
        self,
        period: Days,
        epoch_time: Epoch,
        duration: Days | None = None,
        *,
        period_err: Days | None = None,
        epoch_time_err: Days | None = None,
        aliases: Iterable[Days] = (),
        single: bool = False,
        false_alarm_probability: float | None = None,
        searched_span: float | None = None,
        timing_scatter: Days | None = None,
        position: SkyPosition | None = None,
    ) -> None:
        days = positive_days(period, "period")
        if epoch_time is None:
            raise ValueError("epoch_time is missing. Give the middle of any one transit.")
        if not isinstance(epoch_time, Time):
            as_days(epoch_time, "epoch_time")
        vars(self).update(
            period=days * u.day,
            epoch_time=epoch_time,
            duration=None if duration is None else checked_duration(duration, days) * u.day,
            period_err=_checked_error(period_err, "period_err"),
            epoch_time_err=_checked_error(epoch_time_err, "epoch_time_err"),
            aliases=tuple(positive_days(alias, "An alias") * u.day for alias in aliases),
            single=single,
            false_alarm_probability=false_alarm_probability,
            searched_span=searched_span,
            timing_scatter=_checked_error(timing_scatter, "timing_scatter"),
            position=checked_position(position),
        )

    def predict(
        self,
        start: Epoch | str,
        stop: Epoch | str,
        *,
        aliases: bool = False,
        location: EarthLocation | None = None,
        position: SkyPosition | None = None,
        max_airmass: float = 2.5,
        max_sun_altitude: float | u.Quantity = -12.0,
        min_moon_separation: float | u.Quantity = 20.0,
    ) -> QTable:
        """The transits whose middles fall between two times, for planning follow-up.

        Parameters
        ----------
        start, stop : Time, str or float
            A string is a UTC date such as "2027-03-01". A number is a full BJD, or is in the
            epoch's own format.
        aliases : bool
            Whether to list the transits of the `aliases` too.
        location : astropy.coordinates.EarthLocation, optional
            An observatory, for which the table also gives the times in UTC and the sky.
        position : SkyCoord or (float, float), optional
            The star's place, if the ephemeris has no ``position``.
        max_airmass, max_sun_altitude, min_moon_separation : float or Quantity
            What makes a transit ``observable``. Bare angles are in degrees.

        Returns
        -------
        astropy.table.QTable
            One row per transit: its ``number`` from the epoch, the ``period``, the mid-transit
            ``time`` and ``time_err``, ``ingress`` and ``egress``, and a window from ``start`` to
            ``stop`` that adds 3 sigma to each side. These times are barycentric, in the epoch's
            format. ``time_err`` is NaN if the ephemeris has no errors. ``all_aliases`` says that
            every period that the data allow has a transit then.

            With a ``location``, each time also has a column such as ``time_utc``, for a clock
            there. ``airmass``, ``sun_altitude``, ``moon_separation`` and ``moon_illumination``
            are at mid-transit. ``observable_share`` is the share of the transit that keeps the
            three limits, and ``observable`` says that all of it does.
        """
        if self.single:
            raise ValueError(
                "Only one transit was seen, so the period is a lower limit and predicts nothing. "
                "To try a period, make an Ephemeris with it and this epoch_time."
            )
        errors = [
            None if error is None else float(error.value)
            for error in (self.epoch_time_err, self.period_err, self.timing_scatter)
        ]
        periods = [float(period.value) for period in (self.period, *self.aliases)]
        duration = 0.0 if self.duration is None else float(self.duration.value)
        table = transit_windows(self.epoch_time, periods, aliases, duration, errors, start, stop)
        table.meta["aliases"] = self.aliases
        if location is None:
            return table
        from .observatory import SkyLimits, add_sky

        limits = SkyLimits.checked(max_airmass, max_sun_altitude, min_moon_separation)
        return add_sky(table, location, checked_position(position) or self.position, limits)

    def __repr__(self) -> str:
        epoch = self.epoch_time
        when = f"{epoch.value} {epoch.format}" if isinstance(epoch, Time) else epoch
        length = None if self.duration is None else f"{self.duration.to_value(u.hour):.3g} h"
        period, epoch_err = f"{self.period.value:.8g}", ""
        if self.period_err is not None:
            period += f" ± {self.period_err.value:.2g}"
        if self.epoch_time_err is not None:
            epoch_err = f" ± {self.epoch_time_err.value:.2g} d"
        aliases = f", {len(self.aliases)} aliases" if self.aliases else ""
        return (
            f"Ephemeris(period{'>=' if self.single else '='}{period} d, "
            f"epoch_time={when}{epoch_err}, duration={length}{aliases})"
        )


class HasEphemeris(Protocol):
    """A result of this package, or a simulated light curve."""

    @property
    def ephemeris(self) -> Ephemeris: ...


class Periodogram(Protocol):
    """lightkurve's BLS periodogram."""

    @property
    def transit_time_at_max_power(self) -> Time: ...


# What ``period=`` and ``exclude=`` take.
PeriodOrEphemeris: TypeAlias = Days | Ephemeris | HasEphemeris | Periodogram
_OtherSignal: TypeAlias = (
    Ephemeris | HasEphemeris | Periodogram | Mapping[str, Epoch | Days] | Sequence[Epoch | Days]
)
OtherSignals: TypeAlias = _OtherSignal | Iterable[_OtherSignal]


def _checked_error(error: Days | None, name: str) -> u.Quantity | None:
    if error is None:
        return None
    if (days := as_days(error, name)) < 0:
        raise ValueError(f"{name} cannot be negative, as {days:g} days is.")
    return days * u.day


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
