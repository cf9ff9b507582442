"""Do the transits come on time? Those of a planet with a neighbour may not."""

from ..numerics.units import MINUTES_PER_DAY
from ..transit.measurement import Measurement
from .check import Check


def check_timing(measured: Measurement) -> Check:
    """The value is the scatter of the times beyond their errors, in minutes."""
    if (scatter := measured.timing_scatter) is None:
        message = "Fewer than four transits are clear enough to be timed on their own."
        return Check(name="timing", passed=None, message=message)
    message = f"The times of {scatter.events} transits follow a fixed period."
    if vary := scatter.is_clear:
        message = (
            f"The transit times vary by {scatter.size * MINUTES_PER_DAY:.1f} min rms "
            f"({scatter.sigma:.0f} sigma), "
        )
        aligned = measured.signal.alignment is not None
        message += (
            "so they were aligned for the fold and the fit."
            if aligned
            else "which smears the fold."
        )
    return Check(
        name="timing",
        passed=not vary,
        value=scatter.size * MINUTES_PER_DAY,
        threshold=scatter.least * MINUTES_PER_DAY,
        message=message,
    )
