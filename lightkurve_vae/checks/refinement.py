"""The ``ephemeris`` check where `vet` may have moved it: what changed, and why."""

from ..ephemeris.settle import has_moved, largest_drift
from ..inputs.signal import Signal
from ..numerics.units import MINUTES_PER_DAY
from ..transit.measurement import Measurement
from .check import Check
from .ephemeris import check_ephemeris, delay_in_words, ephemeris_holds
from .snr import mistaken_offset


def check_refinement(given: Measurement, used: Measurement, refine: bool) -> Check:
    """For an ephemeris that `vet` was free to move, or told to hold."""
    before, after = given.signal, used.signal
    if not refine or before.curve.is_fold:
        return check_ephemeris(used.blind_fold)
    # A search's own ephemeris is no news, and a lone event is told of by the period check.
    is_news = before.false_alarm_probability is None and after.single == before.single
    if is_news and used is not given and has_moved(before, used):
        return _refined(before, after)
    return ephemeris_holds(used.fold)


def _refined(given: Signal, used: Signal) -> Check:
    """What changed. The value is the largest drift, in minutes."""
    worst = largest_drift(given, used)
    message = f"The ephemeris was refined, because transits came up to {delay_in_words(worst)}."
    if change := used.period - given.period:
        seconds = change * MINUTES_PER_DAY * 60
        message += f" The period changed by {seconds:+.3g} s, to {used.period:.8g} d."
    else:
        message += " The epoch was moved, and the period kept."
    if abs(worst) > used.duration:
        message += mistaken_offset(worst, given.period, used.duration)
    return Check(
        name="ephemeris",
        passed=True,
        value=abs(worst) * MINUTES_PER_DAY,
        message=message,
        noteworthy=True,
    )
