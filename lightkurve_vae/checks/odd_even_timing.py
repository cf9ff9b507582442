"""Do alternate transits come evenly? The two eclipses of an eccentric binary do not."""

from ..numerics.units import MINUTES_PER_DAY
from ..thresholds import Thresholds
from ..transit.measurement import Measurement
from .check import Check


def check_odd_even_timing(measured: Measurement, thresholds: Thresholds) -> Check:
    """The value is the delay in sigma. To fail, it must also be a few percent of the duration."""
    if (delay := measured.odd_even_delay) is None:
        message = "The data do not hold two odd and two even transits that can be timed."
        return Check(name="odd_even_timing", passed=None, message=message)
    limit = max(thresholds.odd_even_timing_sigma, delay.sigma * delay.least / (delay.size or 1))
    figures = f"({delay.size * MINUTES_PER_DAY:.1f} min, {delay.sigma:.1f} sigma)"
    message = f"Odd and even transits keep the same time within their noise {figures}."
    if uneven := delay.sigma > limit:
        message = (
            f"Alternate transits come late {figures}, as the two eclipses of an eccentric "
            "binary of twice the period do."
        )
    elif delay.sigma > thresholds.odd_even_timing_sigma:
        message = f"Alternate transits come late {figures}, by no more than sampling can cause."
    return Check(
        name="odd_even_timing",
        passed=not uneven,
        value=delay.sigma,
        threshold=limit,
        message=message,
    )
