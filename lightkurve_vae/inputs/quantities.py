"""Single numbers as users give them: floats, Quantities and masked values."""

import operator
from typing import Any

import astropy.units as u
import numpy as np
from astropy.time import TimeDelta

from ..numerics.arrays import Floats

MAX_BINS = 100_000


def unmasked(values: Any) -> Floats:
    """A native float64 copy without its unit, with NaN wherever the values were masked."""
    plain = np.array(getattr(values, "unmasked", values), dtype=float)
    if (mask := np.asarray(getattr(values, "mask", False))).any():
        plain[mask] = np.nan
    return plain


def as_days(value: Any, name: str) -> float:
    """One finite number of days, from a float or a Quantity."""
    if isinstance(value, TimeDelta):
        value = value.to(u.day)
    unit = getattr(value, "unit", None) or u.day
    if not unit.is_equivalent(u.day):
        raise ValueError(f"{name} must be in a unit of time, not '{unit}'.")
    try:
        days = unmasked(value).item() * unit.to(u.day)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f"{name} must be one number of days or a Quantity, not {value!r}."
        ) from None
    if not np.isfinite(days):
        raise ValueError(f"{name} must be finite, not {days}.")
    return days


def positive_days(value: Any, name: str) -> float:
    days = as_days(value, name)
    if days <= 0:
        raise ValueError(f"{name} must be positive, not {days:g} days.")
    return days


def short_days(value: Any, name: str) -> float:
    """A duration or an exposure, which people often think of in smaller units than days."""
    days = positive_days(value, name)
    if days > 1 and not (getattr(value, "unit", None) or isinstance(value, TimeDelta)):
        unit, word = ("hour", "hours") if "duration" in name else ("second", "seconds")
        raise ValueError(
            f"{name}={days:g} has no unit, so it would mean days, but it is probably {word}. "
            f"Give a unit, as in {days:g} * u.{unit}."
        )
    return days


def whole_number(value: Any, name: str, least: int = 1, most: int = MAX_BINS) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}.") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to the limit of {most:,}, not {number:,}.")
    return number
