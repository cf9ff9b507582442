"""Are the transits equally deep, or do a few events make the whole signal?"""

from ..transit.measurement import Measurement
from .check import Check


def check_consistency(measured: Measurement) -> Check:
    """The value is the scatter of the depths beyond their errors, as a share of their mean."""
    if (scatter := measured.depth_scatter) is None:
        message = "Fewer than two transits are covered well enough to compare their depths."
        return Check(name="consistency", passed=None, message=message)
    differ = scatter.is_clear
    return Check(
        name="consistency",
        passed=not differ,
        value=scatter.size,
        threshold=scatter.least,
        message=f"The depths of {scatter.events} transits differ by {scatter.size:.0%} "
        f"({scatter.sigma:.0f} sigma), as those of systematics or of a neighbour's eclipses do."
        if differ
        else f"The depths of {scatter.events} transits agree.",
    )
