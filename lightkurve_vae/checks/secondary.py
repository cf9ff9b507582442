"""Is there a second eclipse, deeper than a planet's own light could make?"""

import numpy as np

from ..views.fold import Fold
from .check import Check, without_dip

# The hottest planets shine at up to this share of their transit's depth.
PLANETARY_SECONDARY = 0.1
# Within this of phase 0.5, a dip is taken for the occultation of a circular orbit.
_OPPOSITE = 0.02
# Elsewhere, a dip seen in fewer cycles than this may be a transit of another planet.
_CYCLES_TO_REPEAT = 8
# Tides soon round off an orbit that comes closer than a circular one of this period, in days.
_TIDAL_PERIOD = 1.2
# A wide, shallow eclipse is located no better than this, in phase.
_LEAST_LEEWAY = 0.08
_SIGMAS = 2.0


def check_secondary(fold: Fold, deepest: float = PLANETARY_SECONDARY) -> Check:
    """The value is the other dip's share of the transit's depth, of which ``deepest`` may pass."""
    signal, dips = fold.signal, fold.dips
    if not dips.present:
        return without_dip("secondary")
    share, phase = dips.second_depth / dips.depth, dips.second_phase / signal.period % 1
    figures = f"({dips.second_depth * 1e6:.0f} ppm, {dips.second_sigma:.1f} sigma)"
    passed = True
    message = f"No second dip stands out; the strongest is at phase {phase:.2f} {figures}."
    if dips.second_present and abs(phase - 0.5) > _furthest_from_opposite(signal.period):
        message = (
            f"Another dip shows at phase {phase:.3f} {figures}, where no orbit of this period "
            "puts an eclipse. It may be another planet, or have been left by an earlier detrending."
        )
    elif dips.second_present:
        opposite = abs(phase - 0.5) < _OPPOSITE
        too_deep = share * (1 - _SIGMAS / dips.second_sigma) > deepest
        passed = not (too_deep and (opposite or dips.events >= _CYCLES_TO_REPEAT))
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
        passed=bool(passed),
        value=share,
        threshold=deepest,
        message=message,
        noteworthy=dips.second_present,
    )


def _furthest_from_opposite(period: float) -> float:
    """How far from phase 0.5 the most eccentric orbit that tides allow can put an eclipse."""
    eccentricity = max(1 - (_TIDAL_PERIOD / period) ** (2 / 3), 0)
    shift = (np.arcsin(eccentricity) + eccentricity * np.sqrt(1 - eccentricity**2)) / np.pi
    return max(float(shift), _LEAST_LEEWAY)
