"""The verdict on a signal and its reasons, from the checks and the probabilities."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..checks.check import Check
from ..networks.grids import COARSE_BINS
from ..views.fold import Fold

if TYPE_CHECKING:
    from .probabilities import Probabilities

NO_SIGNAL = "no signal"
NOT_A_TRANSIT = "not transit-like"
WRONG_PERIOD = "wrong period"
FALSE_POSITIVE = "likely false positive"
UNCLEAR = "inconclusive"
SINGLE = "single transit"
CANDIDATE = "planet candidate"
# From the most promising to the least.
VERDICTS = (CANDIDATE, SINGLE, UNCLEAR, WRONG_PERIOD, FALSE_POSITIVE, NOT_A_TRANSIT, NO_SIGNAL)

# A failure of these marks a binary. One of those only withholds "candidate".
REJECTING = ("odd_even", "odd_even_timing", "secondary", "radius")
DOUBTING = ("snr", "shape", "sinusoid", "period", "consistency", "density")
# With no failed check, only odds this clear make a false positive. Nearer even, it is a toss.
CLEAR_ODDS = 0.1
# The classifiers have seen few folds with data over less than this share of the period.
_LEAST_COVERED = 0.5
# With fewer transits, one that lies on a ramp looks just like depths that alternate.
_EVENTS_TO_ALTERNATE = 4
# The shoulders that flatten() raises lift a planet's LPP score to about this many thresholds.
# The classifier has learned them and the map has not, so one this sure overrules such a miss.
_NARROW_MISS, _SURE_OF_TRANSIT = 1.5, 0.95
# A searched signal must be less likely than this to be the highest peak of noise.
FALSE_ALARM_LIMIT = 0.03


def decide(
    checks: Mapping[str, Check], fold: Fold, odds: "Probabilities"
) -> tuple[str, tuple[str, ...]]:
    verdict, last_words = _verdict(checks, fold, odds)
    if verdict == NO_SIGNAL and not fold.dips.present:
        return verdict, (checks["snr"].message,)
    nature = "a transit or an eclipse" if odds.transit >= 0.5 else "noise or variability"
    reasons = [
        checks["snr"].message,
        checks["shape"].message,
        f"The classifier takes it for {nature} (p_transit {odds.transit:.3f}).",
        *(check.message for check in checks.values() if check.failed),
        *last_words,
    ]
    if verdict in (WRONG_PERIOD, SINGLE):
        reasons.insert(0, checks["period"].message)
    return verdict, tuple(dict.fromkeys(reasons))


def _verdict(
    checks: Mapping[str, Check], fold: Fold, odds: "Probabilities"
) -> tuple[str, list[str]]:
    """The verdict, and any reasons for it that are not a check's."""
    failed = {name for name, check in checks.items() if check.failed}
    if "shape" in failed and _narrow_miss(checks["shape"], odds):
        failed.remove("shape")
    by_network, by_shape = odds.transit >= 0.5, not failed & {"shape", "sinusoid"}
    chance = fold.signal.false_alarm_probability
    if chance is not None and chance > FALSE_ALARM_LIMIT:
        return NO_SIGNAL, [
            f"A search of noise alone gives as high a peak with a probability of {chance:.2g}."
        ]
    factor = checks["period"].value
    single = "period" in failed and factor is None
    # Where most predicted transits are missing, the fold's shape says nothing.
    if single and not fold.signal.single:
        return SINGLE, []
    if (
        factor
        and factor != 1
        and "sinusoid" not in failed
        and (factor > 1 or by_network or by_shape)
    ):
        return WRONG_PERIOD, []
    if not fold.dips.present:
        # The pixels may show a neighbour's eclipse that hardly reaches the aperture.
        return FALSE_POSITIVE if "pixels" in failed else NO_SIGNAL, []
    if not (by_network or by_shape):
        return NOT_A_TRANSIT, []
    if not by_network and "snr" in failed:
        return NO_SIGNAL, []

    condemning = failed - ({"odd_even"} if fold.dips.events < _EVENTS_TO_ALTERNATE else set())
    rejected = condemning.intersection(REJECTING) or position_check(checks).failed
    if single and not rejected:
        return SINGLE, []
    figure = f"(p_planet {odds.planet:.3f})"
    # The odds of a planet assume a transit, so they condemn only what is agreed to be one.
    agreed = by_shape or odds.transit > 1 - CLEAR_ODDS
    by_odds = agreed and _clearly_no_planet(odds, fold, "density" in failed)
    if by_network and (rejected or by_odds):
        like_impostors = f"It is more like false positives than like planets {figure}."
        return FALSE_POSITIVE, [like_impostors] if odds.planet_if_transit < 0.5 else []
    if by_network != by_shape:
        return UNCLEAR, ["The shape and the classifier disagree, so look at the plots."]
    if odds.planet < 0.5 or failed.intersection(DOUBTING + REJECTING):
        return UNCLEAR, [f"The evidence is mixed {figure}."]
    return CANDIDATE, [f"It is more like planets than like false positives {figure}."]


def _narrow_miss(shape: Check, odds: "Probabilities") -> bool:
    excess = shape.value / shape.threshold if shape.value and shape.threshold else np.inf
    return 1 < excess < _NARROW_MISS and odds.transit > _SURE_OF_TRANSIT


def _clearly_no_planet(odds: "Probabilities", fold: Fold, star_in_doubt: bool) -> bool:
    """Low odds condemn only if they rest on the whole orbit, and on a star that may be right."""
    best = max(odds.planet_if_transit, odds.planet_on_any_star if star_in_doubt else 0.0)
    covered = float(np.mean(fold.global_view(COARSE_BINS).count > 0))
    return best < CLEAR_ODDS and covered >= _LEAST_COVERED


def position_check(checks: Mapping[str, Check]) -> Check:
    """The pixels see the star itself, where a centroid cannot tell it from a close neighbour."""
    return checks["centroid" if checks["pixels"].passed is None else "pixels"]
