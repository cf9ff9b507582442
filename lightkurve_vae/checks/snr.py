"""Is there a dip at this ephemeris, and is it strong enough to believe?"""

from ..numerics.arrays import wrap
from ..thresholds import DEFAULT, Thresholds
from ..views.fold import Fold
from .check import Check

_MISTAKEN_OFFSETS = {
    "BKJD where the light curve has BTJD": -2167.0,
    "BTJD where the light curve has BKJD": 2167.0,
    "MJD taken for BJD - 2400000": 0.5,
    "BJD - 2400000 taken for MJD": -0.5,
}
# A brightening this significant is a transit upside down.
_RISING_SNR = -10


def check_snr(fold: Fold, thresholds: Thresholds = DEFAULT) -> Check:
    dips = fold.dips
    strong = dips.present and dips.snr >= thresholds.snr
    message = f"The dip has an S/N of {dips.snr:.1f}"
    message += "." if strong else f", below the detection limit of {thresholds.snr:g}."
    return Check(
        name="snr",
        passed=strong,
        value=dips.snr,
        threshold=thresholds.snr,
        message=message if dips.present else _no_dip(fold),
    )


def mistaken_offset(days: float, period: float, duration: float) -> str:
    """A sentence to append, if a dip this many days late fits an epoch in another time system."""
    return "".join(
        f" That fits another time offset: an epoch in {mistake}."
        for mistake, offset in _MISTAKEN_OFFSETS.items()
        if abs(wrap(offset - days, period)) < duration / 2
    )


def _no_dip(fold: Fold) -> str:
    signal, dips = fold.signal, fold.dips
    message = f"No dip at this epoch (S/N {dips.snr:.1f})."
    if dips.snr < _RISING_SNR:
        return f"{message} The flux rises here: if these are magnitudes, pass flux_unit='mag'."
    if dips.second_present:
        phase = dips.second_phase / signal.period % 1
        message += f" There is one elsewhere, at phase {phase:.3f} ({dips.second_sigma:.0f} sigma)."
        message += mistaken_offset(dips.second_phase, signal.period, signal.duration)
    return message
