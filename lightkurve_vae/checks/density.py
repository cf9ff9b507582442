"""Whether the transit lasts as long as one across this star should."""

import numpy as np

from ..inputs.star import Star
from ..transit.planet import Planet, density_range
from ..transit.result import TransitFit
from .check import Check

# An eccentricity of 0.5 can move the density that a transit implies by this factor, either way.
MOST_DENSITY_FACTOR = 5.0
_SIGMAS = 2.0


def check_density(fit: TransitFit, star: Star, planet: Planet) -> Check:
    """Its value is the least factor between the two densities that their errors allow."""
    density = star.solar_densities
    if density is None or planet.density_ratio is None:
        lacking = "the star's radius" if density is None else "a fitted transit and its period"
        return Check(
            name="density",
            passed=None,
            threshold=MOST_DENSITY_FACTOR,
            message=f"The star's density was not tested: that needs {lacking}.",
        )
    low, high = density_range(fit, _SIGMAS)
    slack = np.exp(_SIGMAS * density.share)
    too_short, too_long = low / (density.value * slack), density.value / slack / high
    factor = float(max(too_short, too_long, 1))
    passed = factor <= MOST_DENSITY_FACTOR and planet.a_over_rstar is not None
    comparison = (
        f"implies a star of {fit.stellar_density:.2g} solar densities, and this one has "
        f"{density.value:.2g}"
    )
    if passed:
        message = f"The transit's length suits the star: it {comparison}."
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
        name="density", passed=passed, value=factor, threshold=MOST_DENSITY_FACTOR, message=message
    )
