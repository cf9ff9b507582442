"""Is there a second eclipse, deeper than a planet's own light could make?"""

from ..views.fold import Fold
from .check import Check, without_dip

# The hottest planets shine at up to this share of their transit's depth.
PLANETARY_SECONDARY = 0.1
# Within this of phase 0.5, a dip is taken for the occultation of a circular orbit.
_OPPOSITE = 0.02
# Elsewhere, a dip seen in fewer cycles than this may be a transit of another planet.
_CYCLES_TO_REPEAT = 8


def check_secondary(fold: Fold, deepest: float = PLANETARY_SECONDARY) -> Check:
    """The value is the other dip's share of the transit's depth, of which ``deepest`` may pass."""
    signal, dips = fold.signal, fold.dips
    if not dips.present:
        return without_dip("secondary")
    share, phase = dips.second_depth / dips.depth, dips.second_phase / signal.period % 1
    figures = f"({dips.second_depth * 1e6:.0f} ppm, {dips.second_sigma:.1f} sigma)"
    passed, message = (
        True,
        f"No second dip stands out; the strongest is at phase {phase:.2f} {figures}.",
    )
    if dips.second_present:
        opposite = abs(phase - 0.5) < _OPPOSITE
        passed = share <= deepest or not (opposite or dips.events >= _CYCLES_TO_REPEAT)
        meaning = "this may be another planet, or a binary on an eccentric orbit"
        if not passed:
            meaning = (
                f"it is {share:.0%} as deep as the transit, too deep for a planet's own light, "
                "unless the true period is half this one"
            )
        elif opposite:
            meaning = "a hot planet's own light could make it, and so could a binary"
        message = f"A secondary eclipse shows at phase {phase:.3f} {figures}: {meaning}."
    return Check(
        name="secondary",
        passed=passed,
        value=share,
        threshold=deepest,
        message=message,
        noteworthy=dips.second_present,
    )
