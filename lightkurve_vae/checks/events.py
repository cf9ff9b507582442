"""Do enough transits have data to confirm the period?"""

from ..views.fold import Fold
from .check import Check, on_ready_fold

# Any two dips make a period. The third is the test of it.
_LEAST_EVENTS = 3


def check_events(fold: Fold) -> Check:
    if fold.signal.curve.is_fold:
        return on_ready_fold("events")
    count = fold.dips.events
    few = "one transit has" if count == 1 else "two transits have"
    return Check(
        name="events",
        passed=count >= _LEAST_EVENTS,
        value=count,
        threshold=_LEAST_EVENTS,
        message=f"{count} transits have data."
        if count >= _LEAST_EVENTS
        else f"Only {few} data, so the period is not confirmed.",
    )
