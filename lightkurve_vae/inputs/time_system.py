"""Time systems. Inside the package, a time is a float: days since JD 2457000."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.time import Time
from astropy.utils import iers
from astropy.utils.exceptions import AstropyWarning
from erfa import ErfaWarning

from ..numerics.arrays import Floats, median, subsample
from .quantities import as_days, unmasked
from .warnings import Warnings

ORIGIN = 2457000.0
ZEROS = {"jd": 0.0, "mjd": 2400000.5, "bkjd": 2454833.0, "btjd": 2457000.0}
MISSION_FORMATS = {"kepler": "bkjd", "k2": "bkjd", "tess": "btjd"}
LEAST_FULL_JD = 2.3e6
# astropy's settings belong to the whole process, and threads would restore each other's.
_ONE_THREAD_AT_A_TIME = threading.Lock()
_LABEL_THE_TIMES = (
    "the light curve's times carry no label and no mission, and BKJD and BTJD overlap. Label the "
    "times, as in Time(time, format='btjd', scale='tdb'), or by time_format for a text file"
)


def looks_like_mjd(number: float) -> bool:
    return 40_000 <= number <= 75_000


def mission_of(meta: Mapping[str, Any]) -> str | None:
    """The mission that a header names, as a key of ``MISSION_FORMATS``."""
    mission = str(meta.get("MISSION") or meta.get("TELESCOP")).strip().lower()
    return mission if mission in MISSION_FORMATS else None


@dataclass(frozen=True)
class TimeSystem:
    """How one light curve counts time.

    Attributes
    ----------
    format, scale : str
        The astropy names in which epochs are reported.
    zero : float or None
        The Julian date of a bare epoch of 0, where the curve's format defines one.
    labelled : bool
        False for mission times of unknown origin. They are used as they are, with no ``ORIGIN``.
    error : float
        The days by which the curve's own ``Time`` objects run late.
    """

    format: str
    scale: str
    zero: float | None
    labelled: bool = True
    error: float = 0.0

    @classmethod
    def read(cls, time: Time, meta: Mapping[str, Any]) -> tuple["TimeSystem", Floats]:
        """The system of a time column, and its times in days, with NaN where they are missing."""
        # Time.value is hundreds of times slower than the two halves of the Julian date.
        whole, fraction = unmasked(time.jd1), unmasked(time.jd2)
        known = subsample(whole, 64)[np.isfinite(subsample(fraction, 64))]
        known = known if len(known) else whole[np.isfinite(fraction)]
        typical = median(known) if len(known) else ORIGIN
        name, zero, error = time.format, ZEROS.get(time.format), 0.0
        if name == "jd" and typical < LEAST_FULL_JD:
            if not (mission := mission_of(meta)) or typical > 20_000:
                return cls(name, time.scale, 0.0, labelled=False), whole + fraction
            name = MISSION_FORMATS[mission]
            zero, error = ZEROS[name], -ZEROS[name]
        elif zero and typical - zero > LEAST_FULL_JD:
            error = zero  # CDIPS: full BJD under the label BTJD
        elif name == "mjd" and meta.get("AUTHOR") == "KEPSEISMIC":
            zero, error = 2400000.0, 0.5
        # In place: on a long curve, new arrays cost more than the arithmetic.
        whole -= error + ORIGIN
        whole += fraction
        return cls(name, time.scale, zero, error=error), whole

    def days(self, epoch: Any, *, from_curve: bool = False) -> float:
        """An epoch in days. ``from_curve`` marks a ``Time`` derived from the curve's own."""
        if isinstance(epoch, Time):
            return self._days_of_time(epoch, from_curve)
        number = as_days(epoch, "epoch_time")
        if number > LEAST_FULL_JD:
            return self._days_of_julian_date(number, 0.0)
        if not self.labelled:
            return number
        if looks_like_mjd(number) and self.format != "mjd":
            raise ValueError(
                f"epoch_time={number} could be MJD or BJD - 2400000, which differ by half a day. "
                "Pass a Time, as in Time(epoch, format='mjd', scale='tdb'), or the full BJD."
            )
        if not self.zero or (self.format == "mjd" and number < 20_000):
            raise ValueError(
                f"epoch_time={number} is neither a full BJD nor in the light curve's own time "
                "format. Pass a Time, as in Time(epoch, format='btjd', scale='tdb')."
            )
        return number + (self.zero - ORIGIN)

    def time(self, days: float | Floats) -> Time:
        """The reverse of `days`."""
        epoch = Time(ORIGIN if self.labelled else 0.0, days, format="jd", scale=self.scale)
        epoch.format = self.format if self.format in ZEROS else "jd"
        return epoch

    def epoch_warnings(self, epoch: Any) -> Warnings:
        """A warning for an epoch that was probably left on astropy's default scale."""
        if isinstance(epoch, Time) and epoch.format in ZEROS and epoch.scale == "utc" != self.scale:
            return {
                "utc": "The epoch is a UTC Julian date, so converting it moved it by about 69 s. "
                "If it is a BJD, give it scale='tdb'."
            }
        return {}

    def _days_of_time(self, epoch: Time, from_curve: bool) -> float:
        if epoch.size != 1:
            raise ValueError(f"epoch_time must be one time, not {epoch.size}.")
        rough = as_days(unmasked(epoch.jd1) + unmasked(epoch.jd2), "epoch_time")
        if rough < LEAST_FULL_JD:
            return self.days(rough)  # a mission time under the default label
        if epoch.scale != self.scale:
            epoch = in_scale(epoch, self.scale)
        whole = unmasked(epoch.jd1).item()
        if rough > 2 * LEAST_FULL_JD:
            whole -= ZEROS.get(epoch.format, 0.0)
        elif from_curve and abs(self.error) < 1:
            whole -= self.error
        return self._days_of_julian_date(whole, unmasked(epoch.jd2).item())

    def _days_of_julian_date(self, whole: float, fraction: float) -> float:
        if not self.labelled:
            raise ValueError(
                f"epoch_time is a full BJD or an absolute Time, but {_LABEL_THE_TIMES}, "
                "or give the epoch as a number in the same system as the times."
            )
        return (whole - ORIGIN) + fraction


@contextmanager
def offline() -> Iterator[None]:
    """Keeps astropy to the tables of leap seconds and of the Earth's rotation that it came with."""
    with (
        _ONE_THREAD_AT_A_TIME,
        iers.conf.set_temp("auto_download", False),
        iers.conf.set_temp("auto_max_age", None),
        iers.conf.set_temp("iers_degraded_accuracy", "ignore"),
        warnings.catch_warnings(action="ignore", category=AstropyWarning),
    ):
        warnings.simplefilter("ignore", ErfaWarning)
        yield


def in_scale(time: Time, scale: str) -> Time:
    with offline():
        return getattr(time, scale)


def common_time_system(systems: list[TimeSystem]) -> TimeSystem:
    """One time system for the members of a collection."""
    first = systems[0]
    if any(system.labelled != first.labelled for system in systems):
        raise ValueError(f"In one member of the collection, {_LABEL_THE_TIMES}.")
    if all(system.zero == first.zero for system in systems):
        return first
    return TimeSystem("jd", first.scale, zero=None)
