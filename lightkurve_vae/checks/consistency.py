"""Are the transits equally deep, or do a few events make the whole signal?"""

from ..thresholds import Thresholds
from ..transit.measurement import Measurement
from ..views.fold import FLATTENING
from .check import Check, undecided

# A filter may leave little of a transit, but it leaves this many sigma of a clear one.
_DIP_SIGMA = 2.0


def check_consistency(measured: Measurement, thresholds: Thresholds) -> Check:
    """The value is the scatter of the depths beyond their errors, as a share of their mean."""
    fold, dips = measured.fold, measured.fold.dips
    if dips.odd_even_differ and fold.odd_even_doubt not in (None, FLATTENING):
        message = "Alternate depths differ, in too few transits to tell a ramp from a binary."
        return Check(name="consistency", passed=False, message=message)
    if (scatter := measured.depth_scatter) is None:
        message = "Fewer than two transits are covered well enough to compare their depths."
        return Check(name="consistency", passed=None, message=message)
    limit, events = scatter.limit(thresholds.consistency_sigma), measured.events
    finding = (
        f"The depths of {scatter.events} transits differ by {scatter.size:.0%} "
        f"({scatter.sigma:.0f} sigma)"
    )
    message = f"The depths of {scatter.events} transits agree."
    if differ := scatter.size > limit:
        if fold.was_flattened and (events.snr[events.whole] > _DIP_SIGMA).all():
            return undecided("consistency", finding, FLATTENING)
        message = f"{finding}, as those of systematics or of a neighbour's eclipses do."
    elif scatter.sigma > thresholds.consistency_sigma:
        message = f"{finding}, no more than spots and crowding give a planet."
    return Check(
        name="consistency", passed=not differ, value=scatter.size, threshold=limit, message=message
    )
