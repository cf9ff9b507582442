"""Are the transits equally deep, or do a few events make the whole signal?"""

from ..transit.measurement import Measurement
from .check import Check, after_flattening

# A filter may leave little of a transit, but it leaves this many sigma of a clear one.
_DIP_SIGMA = 2.0


def check_consistency(measured: Measurement) -> Check:
    """The value is the scatter of the depths beyond their errors, as a share of their mean."""
    if (scatter := measured.depth_scatter) is None:
        message = "Fewer than two transits are covered well enough to compare their depths."
        return Check(name="consistency", passed=None, message=message)
    differ, events = scatter.is_clear, measured.events
    finding = (
        f"The depths of {scatter.events} transits differ by {scatter.size:.0%} "
        f"({scatter.sigma:.0f} sigma)"
    )
    if differ and measured.fold.was_flattened and (events.snr[events.whole] > _DIP_SIGMA).all():
        return after_flattening("consistency", finding)
    return Check(
        name="consistency",
        passed=not differ,
        value=scatter.size,
        threshold=scatter.least,
        message=f"{finding}, as those of systematics or of a neighbour's eclipses do."
        if differ
        else f"The depths of {scatter.events} transits agree.",
    )
