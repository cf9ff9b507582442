"""The verdict on a signal, and its reasons in plain words."""

from ..lpp.likeness import TransitLikeness
from ..transit.result import TransitFit
from ..views.dips import Dips
from .probabilities import Probabilities

NO_SIGNAL = "no signal"
NOT_A_TRANSIT = "not transit-like"
FALSE_POSITIVE = "likely false positive"
CANDIDATE = "planet candidate"
UNCLEAR = "inconclusive"

# The hottest planets shine at up to this share of their transit's depth.
_PLANETARY_SECONDARY = 0.1
_WEAK_SNR = 7.1


def decide(
    dips: Dips,
    period: float,
    likeness: TransitLikeness,
    odds: Probabilities,
    fit: TransitFit | None,
) -> tuple[str, tuple[str, ...]]:
    if not dips.present:
        return NO_SIGNAL, (f"There is no significant dip at this ephemeris (S/N {dips.snr:.1f}).",)
    by_network = odds.transit >= 0.5
    nature = "a transit or an eclipse" if by_network else "noise or variability"
    reasons = [
        f"The dip is {dips.depth * 1e6:.0f} ppm deep on average, at S/N {dips.snr:.1f}"
        + (f", below the usual detection limit of {_WEAK_SNR}." if dips.snr < _WEAK_SNR else "."),
        f"Its shape is {'like' if likeness.is_transit_like else 'unlike'} that of known transits "
        f"(LPP {likeness.lpp:.3g}, threshold {likeness.threshold:.3g}).",
        f"The classifier takes it for {nature} (p_transit {odds.transit:.3f}).",
    ]
    if not by_network and not likeness.is_transit_like:
        return NOT_A_TRANSIT, tuple(reasons)
    if not by_network and dips.snr < _WEAK_SNR:
        return NO_SIGNAL, tuple(reasons)

    against = _signs_of_a_binary(dips, period)
    if odds.planet_if_transit < 0.5:
        grazing = fit and fit.converged and fit.impact + fit.radius_ratio > 1
        against.append(
            f"Its {'V shape' if grazing else 'shape'}, depth and timing are more like those of "
            f"false positives than of planets (p_planet {odds.planet:.3f})."
        )
    if against and by_network:
        return FALSE_POSITIVE, (*reasons, *against)
    if not (by_network and likeness.is_transit_like):
        return UNCLEAR, (*reasons, "These two tests disagree, so look at the plots.", *against)
    if odds.planet < 0.5 or dips.snr < _WEAK_SNR:
        return UNCLEAR, (*reasons, f"The evidence is weak either way (p_planet {odds.planet:.3f}).")
    reasons.append(
        f"It is more like planets than like false positives (p_planet {odds.planet:.3f})."
    )
    if dips.second_present:
        reasons.append(
            "Another dip shows, which a hot planet's own light or a second planet could explain."
        )
    return CANDIDATE, tuple(reasons)


def _signs_of_a_binary(dips: Dips, period: float) -> list[str]:
    signs = []
    if dips.odd_even_differ:
        signs.append(
            f"Odd and even transits differ in depth by {dips.odd_even_sigma:.1f} sigma, as in a "
            "binary of twice the period."
        )
    # Away from phase 0.5, a dip seen in few cycles may be a transit of another planet.
    periodic = abs(dips.second_phase) > 0.48 * period or dips.events >= 8
    if dips.second_present and periodic and dips.second_depth > _PLANETARY_SECONDARY * dips.depth:
        signs.append(
            f"A secondary eclipse is {dips.second_depth / dips.depth:.0%} as deep as the transit, "
            "too deep for a planet's own light, unless the true period is half this one."
        )
    return signs
