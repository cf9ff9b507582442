"""Whether the companion is small enough to be a planet."""

import numpy as np

from ..inputs.star import Star
from ..thresholds import DEFAULT, Thresholds
from ..transit.planet import Planet
from ..transit.result import TransitFit
from .check import Check
from .density import check_density

_SIGMAS = 2.0
# On the bright middle of a disc, a body hides the light of one this many times its size.
_BRIGHT_CENTRE = 1.12


def check_radius(
    fit: TransitFit, star: Star, planet: Planet, thresholds: Thresholds = DEFAULT
) -> Check:
    """Its value is the least radius that the data allow, in Earth radii."""

    def untested(why: str) -> Check:
        return Check(name="radius", passed=None, threshold=thresholds.radius, message=why)

    if star.solar_radii is None:
        return untested("The planet's size was not tested: the star's radius is not known.")
    if planet.radius is None:
        return untested("The planet's size was not tested: the transit could not be fitted.")
    radius = float(planet.radius.value)
    # An earlier filter widens the fit's stated errors, but never made a companion seem larger.
    errors = fit.solution.errors
    # A grazing fit leaves the size open, but no smaller body could hide this much of the star.
    covering = np.sqrt(max(fit.depth - _SIGMAS * errors["depth"], 0))
    grazing = fit.impact + fit.radius_ratio > 1
    by_error = max(fit.radius_ratio - _SIGMAS * errors["radius_ratio"], covering / _BRIGHT_CENTRE)
    least_ratio = covering if grazing else by_error
    least = radius * max(least_ratio, 0) / fit.radius_ratio
    least *= np.exp(-_SIGMAS * star.solar_radii.share)
    size = f"at least {least:.3g}" if grazing else f"{radius:.3g}"
    if least <= thresholds.radius:
        barely = " within its errors" if radius > thresholds.radius and not grazing else ""
        message = f"The companion measures {size} Earth radii, small enough for a planet{barely}."
    elif check_density(fit, star, planet, thresholds).failed:
        return untested(
            f"The planet's size was not tested: it would be {size} Earth radii, but the transit "
            "does not fit this star."
        )
    else:
        message = (
            f"The companion measures {size} Earth radii, and no planet is larger than about "
            f"{thresholds.radius:g}."
        )
    return Check(
        name="radius",
        passed=bool(least <= thresholds.radius),
        value=float(least),
        threshold=thresholds.radius,
        message=message,
    )
