"""Does the ephemeris sit on the transits, or have they drifted off it?"""

from ..ephemeris.drift import find_drift
from ..numerics.units import MINUTES_PER_DAY
from ..views.fold import Fold
from .check import Check, on_ready_fold


def check_ephemeris(fold: Fold) -> Check:
    """For an ephemeris that is held as given. The value is the largest drift, in minutes."""
    if fold.signal.curve.is_fold:
        return on_ready_fold("ephemeris")
    if (drift := find_drift(fold)) is None:
        return ephemeris_holds(fold)
    return Check(
        name="ephemeris",
        passed=False,
        value=abs(drift.worst) * MINUTES_PER_DAY,
        message=f"The ephemeris has drifted: transits come up to {delay_in_words(drift.worst)}, "
        f"where the S/N is {drift.snr:.0f}. It was held as given. vet and measure_transits can "
        "refine it.",
    )


def ephemeris_holds(fold: Fold) -> Check:
    passed = True if fold.dips.present else None
    return Check(name="ephemeris", passed=passed, message="No nearby ephemeris is clearly better.")


def delay_in_words(days: float) -> str:
    return f"{abs(days) * MINUTES_PER_DAY:.0f} min {'late' if days > 0 else 'early'}"
