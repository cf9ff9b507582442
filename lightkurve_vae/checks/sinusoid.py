"""Is the dip more than the trough of a smooth wave, such as a spotted or pulsating star makes?"""

from ..thresholds import DEFAULT, Thresholds
from ..views.fold import Fold
from .check import Check, without_dip


def check_sinusoid(fold: Fold, thresholds: Thresholds = DEFAULT) -> Check:
    """The value is the share of the dip that lies below the wave."""
    if not fold.dips.present:
        return without_dip("sinusoid")
    if (wave := fold.wave) is None:
        message = "No transit has enough data on both sides to trace a wave through it."
        if fold.fast:
            message = "The star's own waves are faster, and were removed with its variation."
        return Check(name="sinusoid", passed=None, message=message)
    least = wave.least_share(thresholds.sinusoid_share)
    passed = least is None or bool(wave.share_below >= least)
    return Check(
        name="sinusoid",
        passed=passed,
        value=wave.share_below,
        threshold=least,
        message="The dip is the trough of a smooth wave, or the duration is far too short."
        if not passed
        else "A smooth wave at this period does not explain the dip.",
    )
