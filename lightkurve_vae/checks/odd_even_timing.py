"""Do alternate transits come evenly? The two eclipses of an eccentric binary do not."""

from ..numerics.units import MINUTES_PER_DAY
from ..transit.measurement import Measurement
from ..transit.variations import CLEAR_SIGMA
from .check import Check


def check_odd_even_timing(measured: Measurement) -> Check:
    """The value is the delay in sigma. To fail, it must also be a few percent of the duration."""
    if (delay := measured.odd_even_delay) is None:
        message = "The data do not hold two odd and two even transits that can be timed."
        return Check(name="odd_even_timing", passed=None, message=message)
    uneven = delay.is_clear
    figures = f"({delay.size * MINUTES_PER_DAY:.1f} min, {delay.sigma:.1f} sigma)"
    return Check(
        name="odd_even_timing",
        passed=not uneven,
        value=delay.sigma,
        threshold=CLEAR_SIGMA,
        message=f"Alternate transits come late {figures}, as the two eclipses of an eccentric "
        "binary of twice the period do."
        if uneven
        else f"Odd and even transits keep the same time {figures}.",
    )
