"""Are alternate transits equally deep? A binary's two eclipses seldom are."""

from ..thresholds import DEFAULT, Thresholds
from ..views.fold import Fold
from .check import Check, undecided, without_dip


def check_odd_even(fold: Fold, thresholds: Thresholds = DEFAULT) -> Check:
    """The value is the difference in sigma. It must also be a few percent of the depth to fail."""
    dips, sigma = fold.dips, fold.dips.odd_even_sigma
    if not dips.present:
        return without_dip("odd_even")
    if sigma is None:
        message = "The data do not hold both an odd and an even transit."
        return Check(name="odd_even", passed=None, message=message)
    deeper = max(dips.odd_depth, dips.even_depth, dips.depth)
    figures = f"{abs(dips.odd_depth - dips.even_depth) / deeper:.1%} ({sigma:.1f} sigma)"
    threshold = max(thresholds.odd_even_sigma, dips.odd_even_least_sigma)
    finding = f"Odd and even depths differ by {figures}"
    if sigma > threshold and fold.odd_even_doubt:
        return undecided("odd_even", finding, fold.odd_even_doubt)
    message = f"Odd and even depths are alike within their noise, at {figures} apart."
    if sigma > threshold:
        message = f"{finding}: the true period may be double this one, as for an eclipsing binary."
    elif sigma > thresholds.odd_even_sigma:
        message = f"{finding}, no more than spots and sampling give a planet."
    return Check(
        name="odd_even",
        passed=sigma <= threshold,
        value=sigma,
        threshold=threshold,
        message=message,
    )
