"""Do the transits come on time? Those of a planet with a neighbour may not."""

from ..numerics.units import MINUTES_PER_DAY
from ..thresholds import Thresholds
from ..transit.measurement import Measurement
from .check import Check


def check_timing(measured: Measurement, thresholds: Thresholds) -> Check:
    """The value is the scatter of the times beyond their errors, in minutes."""
    if (scatter := measured.timing_scatter) is None:
        message = "Fewer than four transits are clear enough to be timed on their own."
        return Check(name="timing", passed=None, message=message)
    limit, minutes = scatter.limit(thresholds.timing_sigma), scatter.size * MINUTES_PER_DAY
    finding = f"The transit times vary by {minutes:.1f} min rms ({scatter.sigma:.0f} sigma)"
    message = f"The times of {scatter.events} transits follow a fixed period."
    if measured.signal.alignment is not None:
        message = f"{finding}, so they were aligned for the fold and the fit."
    elif scatter.size > limit:
        message = f"{finding}, which smears the fold."
    elif scatter.sigma > thresholds.timing_sigma:
        message = f"{finding}, no more than spots and sampling can cause."
    return Check(
        name="timing",
        passed=scatter.size <= limit,
        value=minutes,
        threshold=limit * MINUTES_PER_DAY,
        message=message,
    )
