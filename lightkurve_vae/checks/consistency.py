"""Are the transits equally deep, or do a few events make the whole signal?"""

from ..transit.measurement import Measurement
from .check import Check

# Sectors differ in their dilution, and spots in their cover, by up to about this share of a depth.
_MOST_SCATTER = 0.4


def check_consistency(measured: Measurement) -> Check:
    """The value is the scatter of the depths beyond their errors, as a share of their mean."""
    if (scatter := measured.depth_scatter) is None:
        message = "Fewer than two transits are covered well enough to compare their depths."
        return Check(name="consistency", passed=None, message=message)
    differ = scatter.exceeds(_MOST_SCATTER)
    return Check(
        name="consistency",
        passed=not differ,
        value=scatter.size,
        threshold=_MOST_SCATTER,
        message=f"The depths of {scatter.events} transits differ by {scatter.size:.0%} "
        f"({scatter.sigma:.0f} sigma), as those of systematics or of a neighbour's eclipses do."
        if differ
        else f"The depths of {scatter.events} transits agree.",
    )
