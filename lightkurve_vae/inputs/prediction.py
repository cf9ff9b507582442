"""The table of future transits behind `Ephemeris.predict`."""

from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import QTable
from astropy.time import Time

from ..numerics.arrays import wrap
from .quantities import as_days
from .time_system import LEAST_FULL_JD, ZEROS, TimeSystem, offline

_WINDOW_SIGMAS = 3
_MOST_TRANSITS = 1_000_000


def transit_windows(
    epoch_time: Any,
    periods: list[float],
    list_all: bool,
    duration: float,
    errors: list[float | None],
    start: Any,
    stop: Any,
) -> QTable:
    """``errors`` are those of the epoch and of the first period, and the timing scatter."""
    allowed, periods = periods, periods if list_all else periods[:1]
    system, epoch = _time_system(epoch_time)
    first, last = (_days(system, x, name) for x, name in ((start, "start"), (stop, "stop")))
    if not 0 <= (last - first) * sum(1 / period for period in periods) <= _MOST_TRANSITS:
        raise ValueError(
            f"stop must come after start, and at most {_MOST_TRANSITS:,} transits later. "
            f"They are {last - first:g} days apart."
        )
    numbers = [np.arange(np.ceil((first - epoch) / p), (last - epoch) // p + 1) for p in periods]
    number, period = np.concatenate(numbers), np.repeat(periods, [len(n) for n in numbers])
    order = np.argsort(number * period, kind="stable")
    number, period = number[order], period[order]
    epoch_err, period_err, scatter = errors
    # An alias shares the transits that were seen, so its period has the same relative error.
    drift = number * period / periods[0] * (period_err or 0)
    error = np.sqrt((epoch_err or 0) ** 2 + drift**2 + (scatter or 0) ** 2)
    shared = np.ones(len(number), bool)
    for other in allowed:
        shared &= np.abs(wrap(number * period, other)) <= np.maximum(duration / 2, error) + 1e-6
    middle, margin = epoch + number * period, duration / 2 + _WINDOW_SIGMAS * error
    return QTable(
        {
            "number": number.astype(int),
            "period": period * u.day,
            "time": system.time(middle),
            "time_err": (error * np.nan if period_err is None else error) * u.day,
            "ingress": system.time(middle - duration / 2),
            "egress": system.time(middle + duration / 2),
            "start": system.time(middle - margin),
            "stop": system.time(middle + margin),
            "all_aliases": shared,
        }
    )


def _time_system(epoch_time: Any) -> tuple[TimeSystem, float]:
    if not isinstance(epoch_time, Time):
        epoch_time = Time(as_days(epoch_time, "epoch_time"), format="jd", scale="tdb")
    system, (epoch,) = TimeSystem.read(epoch_time.reshape(1), {})
    return system, float(epoch)


def _days(system: TimeSystem, when: Any, name: str) -> float:
    if isinstance(when, str):
        try:
            with offline():
                when = Time(when)
        except ValueError:
            raise ValueError(f"{name} must be a date such as '2027-03-01', not {when!r}.") from None
    is_absolute = isinstance(when, Time) or as_days(when, name) > LEAST_FULL_JD
    if (
        is_absolute
        and not system.labelled
        and not (isinstance(when, Time) and when.jd < LEAST_FULL_JD)
    ):
        raise ValueError(
            f"{name} is a date, but the epoch is a bare number that could be in any of "
            f"{list(ZEROS)}. Give the epoch as a Time or a full BJD."
        )
    try:
        return system.days(when)
    except ValueError as error:
        raise ValueError(str(error).replace("epoch_time", name)) from None
