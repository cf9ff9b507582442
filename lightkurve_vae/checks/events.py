"""Do enough transits have data to confirm the period?"""

from ..thresholds import DEFAULT, Thresholds
from ..views.fold import Fold
from .check import Check, on_ready_fold


def check_events(fold: Fold, thresholds: Thresholds = DEFAULT) -> Check:
    if fold.signal.curve.is_fold:
        return on_ready_fold("events")
    count = fold.dips.events
    counted = {1: "one transit has", 2: "two transits have"}.get(count, f"{count} transits have")
    enough = count >= thresholds.events
    return Check(
        name="events",
        passed=enough,
        value=count,
        threshold=thresholds.events,
        message=f"{counted.capitalize()} data."
        if enough
        else f"Only {counted} data, so the period is not confirmed.",
    )
