"""Whether the transit lasts as long as one across this star should."""

import numpy as np

from ..inputs.star import Star
from ..thresholds import DEFAULT, Thresholds
from ..transit.planet import Planet, density_range
from ..transit.result import TransitFit
from .check import Check

_SIGMAS = 2.0


def check_density(
    fit: TransitFit, star: Star, planet: Planet, thresholds: Thresholds = DEFAULT
) -> Check:
    """Its value is the least factor between the two densities that their errors allow."""
    density = star.solar_densities
    if density is None or planet.density_ratio is None:
        lacking = "the star's radius" if density is None else "a fitted transit and its period"
        return Check(
            name="density",
            passed=None,
            threshold=thresholds.density_factor,
            message=f"The star's density was not tested: that needs {lacking}.",
        )
    low, high = density_range(fit, _SIGMAS)
    slack = np.exp(_SIGMAS * density.share)
    too_short, too_long = low / (density.value * slack), density.value / slack / high
    factor = float(max(too_short, too_long, 1))
    factor = np.inf if planet.a_over_rstar is None else factor
    passed = factor <= thresholds.density_factor
    comparison = (
        f"implies a star of {fit.stellar_density:.2g} solar densities, and this one has "
        f"{density.value:.2g}"
    )
    if passed:
        message = f"The transit {comparison}. Errors and an eccentric orbit allow that."
    elif planet.a_over_rstar is None:
        message = (
            "An orbit of this period would lie inside the star: the stellar values are wrong, or "
            "the signal is on another star."
        )
    else:
        message = (
            f"The transit is too {'short' if too_short > too_long else 'long'} for the star: it "
            f"{comparison}. The stellar values or the period may be wrong, the orbit very "
            "eccentric, or the signal on another star."
        )
    return Check(
        name="density",
        passed=passed,
        value=factor,
        threshold=thresholds.density_factor,
        message=message,
    )
