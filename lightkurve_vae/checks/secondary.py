"""Is there a second eclipse, deeper than a planet's own light could make?"""

from dataclasses import replace

from ..result import with_error
from ..thresholds import DEFAULT, Thresholds
from ..transit.secondary import Secondary, could_be_eclipse
from ..views.fold import Fold
from .check import Check, undecided, without_dip

# Within this of phase 0.5, a dip is taken for the occultation of a circular orbit.
OPPOSITE = 0.02
# Elsewhere, a dip seen in fewer cycles than this may be a transit of another planet.
_CYCLES_TO_REPEAT = 8
_SIGMAS = 2.0


def check_secondary(
    fold: Fold,
    found: Secondary | None,
    depth: float,
    deepest: float,
    thresholds: Thresholds = DEFAULT,
) -> Check:
    """The value is the eclipse's share of the transit's ``depth``; ``deepest`` is a planet's."""
    dips, period = fold.dips, fold.signal.period
    if not dips.present:
        return without_dip("secondary")
    message = "There are no data at the phase of a secondary eclipse."
    if fold.signal.single:
        message = "Without a period, there is no phase at which to seek a secondary eclipse."
    check = Check(name="secondary", passed=None, message=message)
    if found is not None:
        check = _judged(found, depth, deepest, dips.events, thresholds.secondary_sigma)
    phase = dips.second_phase / period % 1
    if not dips.second_present or could_be_eclipse(phase, period):
        return check
    other = (
        f"Another dip shows at phase {phase:.3f} ({dips.second_sigma:.1f} sigma), where no orbit "
        "of this period puts an eclipse. It may be another planet, or have been left by an earlier "
        "detrending."
    )
    return replace(check, message=f"{check.message} {other}" if found else other, noteworthy=True)


def _judged(found: Secondary, depth: float, deepest: float, cycles: int, sigma: float) -> Check:
    share, error = found.depth / depth, found.depth_err / depth
    limit = max(deepest + _SIGMAS * error, sigma * error)
    opposite, shows = abs(found.phase - 0.5) < OPPOSITE, found.sigma > sigma
    size = f"{with_error(found.depth * 1e6, found.depth_err * 1e6, '.0f')} ppm"
    finding = f"A secondary eclipse shows at phase {found.phase:.3f} ({size})"
    if share > limit and not opposite and cycles < _CYCLES_TO_REPEAT:
        return undecided("secondary", finding, "another planet, in so few orbits,")
    message = f"No secondary eclipse stands out at phase {found.phase:.2f} ({size})."
    if share > limit:
        message = (
            f"{finding}: it is {share:.0%} as deep as the transit, too deep for a planet's own "
            "light, unless the true period is half this one."
        )
    elif shows:
        message = f"{finding}: a hot planet's own light could make it, and so could a binary."
    return Check(
        name="secondary",
        passed=share <= limit,
        value=share,
        threshold=limit,
        message=message,
        noteworthy=shows,
    )
