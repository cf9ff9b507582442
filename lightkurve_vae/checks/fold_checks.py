"""The checks that need no model, and so go with every result."""

from ..inputs.warnings import Warnings
from ..thresholds import DEFAULT, Thresholds
from ..transit.secondary import Secondary
from ..views.fold import Fold
from .check import Check, warnings_of
from .ephemeris import check_ephemeris
from .events import check_events
from .odd_even import check_odd_even
from .secondary import check_secondary
from .snr import check_snr

# The hottest planets shine at up to this share of their transit's depth.
_PLANETARY_SECONDARY = 0.1


def fold_checks(fold: Fold, thresholds: Thresholds = DEFAULT) -> list[Check]:
    """For an ephemeris that is held as given."""
    checks = [test(fold, thresholds) for test in (check_snr, check_odd_even, check_events)]
    if fold.dips.second_present:
        other, depth = Secondary.of_box(fold), fold.dips.depth
        checks.append(check_secondary(fold, other, depth, _PLANETARY_SECONDARY, thresholds))
    return [*checks, check_ephemeris(fold)]


def fold_warnings(fold: Fold, *more: Check) -> Warnings:
    return warnings_of([*fold_checks(fold), *more]) | input_warnings(fold)


def input_warnings(fold: Fold) -> Warnings:
    """What was assumed about the input, and what was left out of it."""
    found = fold.signal.warnings | fold.signal.curve.warnings
    if count := fold.spoiled_transits:
        found["spoiled"] = (
            f"{'One transit was' if count == 1 else f'{count} transits were'} left out, in whole "
            "or in part, where a ramp, a flare or a burst of noise hides the baseline."
        )
    if fold.dips.present and fold.was_flattened:
        found["flattened"] = (
            "This light curve has been flattened already. Unless the transits were masked then, "
            "it has lost part of their depth, at times over half, and the planet seems too small. "
            "The depth's error allows for that. Pass the light curve as it was before."
        )
    return found
