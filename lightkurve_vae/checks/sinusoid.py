"""Is the dip more than the trough of a smooth wave, such as a spotted or pulsating star makes?"""

from ..views.fold import Fold
from ..views.sinusoid import LEAST_SHARE_BELOW_WAVE
from .check import Check, without_dip


def check_sinusoid(fold: Fold) -> Check:
    """The value is the share of the dip that lies below the wave."""
    if not fold.dips.present:
        return without_dip("sinusoid")
    if (wave := fold.wave) is None:
        message = "No transit has enough data on both sides to trace a wave through it."
        return Check(name="sinusoid", passed=None, message=message)
    return Check(
        name="sinusoid",
        passed=not wave.explains_dip,
        value=wave.share_below,
        threshold=LEAST_SHARE_BELOW_WAVE,
        message="The dip is the trough of a smooth wave, or the duration is far too short."
        if wave.explains_dip
        else "A smooth wave at this period does not explain the dip.",
    )
