"""Are alternate transits equally deep? A binary's two eclipses seldom are."""

from ..views.dips import FEW_EVENTS, ODD_EVEN_SIGMA
from ..views.fold import Fold
from .check import Check, after_flattening, without_dip


def check_odd_even(fold: Fold) -> Check:
    """The value is the difference in sigma. It must also be a few percent of the depth to fail."""
    dips = fold.dips
    if not dips.present:
        return without_dip("odd_even")
    if dips.odd_even_sigma is None:
        message = "The data do not hold both an odd and an even transit."
        return Check(name="odd_even", passed=None, message=message)
    figures = (
        f"({dips.odd_depth * 1e6:.0f} and {dips.even_depth * 1e6:.0f} ppm, "
        f"{dips.odd_even_sigma:.1f} sigma)"
    )
    # More transits show by their own scatter how unevenly a filter has cut them.
    if dips.odd_even_differ and dips.events <= FEW_EVENTS and fold.was_flattened:
        return after_flattening("odd_even", f"Odd and even depths differ {figures}")
    return Check(
        name="odd_even",
        passed=not dips.odd_even_differ,
        value=dips.odd_even_sigma,
        threshold=ODD_EVEN_SIGMA,
        message=f"Odd and even depths differ {figures}: the true period may be double this one, "
        "as for an eclipsing binary."
        if dips.odd_even_differ
        else f"Odd and even depths are alike {figures}.",
    )
