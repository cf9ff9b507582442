"""What a fitted transit and its star say about the planet."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import astropy.units as u
import numpy as np

from ..inputs.curves.crowding import flux_share
from ..inputs.star import SOLAR_TEFF, Measured, Star
from ..numerics.arrays import Floats
from ..result import with_error
from .model import SOLAR_ORBIT
from .result import TransitFit

Number = TypeVar("Number", float, Floats)
SOLAR_RADIUS_IN_AU = float(u.R_sun.to(u.au))
EARTH_RADII_PER_SOLAR = float(u.R_sun.to(u.R_earth))
# The sunlight that reaches the Earth.
INSOLATION_UNIT = u.Unit(u.L_sun / (4 * np.pi * u.au**2))
# The second radiation constant over the red end of TESS's band, in kelvin. No band in which
# transits are sought shows a planet's heat better.
_PHOTON_TEMPERATURE = 14_388 / 0.9
# As reflective as any known planet, and with a day side that passes no heat to the night.
_BRIGHTEST_ALBEDO, HOTTEST_DAY_SIDE = 0.8, (2 / 3) ** 0.25
# The hottest known host of a transiting planet, in kelvin.
_HOTTEST_HOST = 10_000.0


@dataclass(frozen=True, kw_only=True, repr=False)
class Planet:
    """The companion, if it circles this star. Each ``*_err`` is 1 sigma, the star's included.

    A value is None if the fit failed, or if the star lacks what it needs.

    Attributes
    ----------
    radius : Quantity
        In Earth radii.
    semi_major_axis : Quantity
        In au, by Kepler's third law.
    a_over_rstar : Quantity
        The same over the star's radius. The fit's own comes from the transit's shape alone.
    density_ratio : Quantity
        The star's density as the transit implies it, over that from its radius and gravity. It
        is near 1 for a circular orbit around this star.
    equilibrium_temperature : Quantity
        Of a black planet that spreads its heat evenly.
    insolation : Quantity
        The starlight that it receives, in a unit in which Earth's is 1.
    flux_share : float
        The share of the flux that is taken to be the star's. The radius allows for the rest.
    """

    radius: u.Quantity | None = None
    radius_err: u.Quantity | None = None
    semi_major_axis: u.Quantity | None = None
    semi_major_axis_err: u.Quantity | None = None
    a_over_rstar: u.Quantity | None = None
    a_over_rstar_err: u.Quantity | None = None
    density_ratio: u.Quantity | None = None
    density_ratio_err: u.Quantity | None = None
    equilibrium_temperature: u.Quantity | None = None
    equilibrium_temperature_err: u.Quantity | None = None
    insolation: u.Quantity | None = None
    insolation_err: u.Quantity | None = None
    flux_share: float = 1.0

    @classmethod
    def of(
        cls, fit: TransitFit, star: Star, meta: Mapping[str, Any], period_known: bool = True
    ) -> "Planet":
        """``meta`` is the light curve's. Without a known period there is only a radius."""
        share, size, density = flux_share(meta), star.solar_radii, star.solar_densities
        found: dict[str, Any] = {"flux_share": share}

        def note(name: str, value: float, unit: Any, *error_shares: float) -> None:
            found[name] = value * unit
            found[f"{name}_err"] = value * float(np.linalg.norm(error_shares)) * unit

        if not fit.converged or size is None:
            return cls(**found)
        radius = fit.radius_ratio / np.sqrt(share) * size.value * EARTH_RADII_PER_SOLAR
        note("radius", radius, u.R_earth, fit.radius_ratio_err / fit.radius_ratio, size.share)
        if density is None or (mass := star.solar_masses) is None or not period_known:
            return cls(**found)
        ratio = fit.stellar_density / density.value
        note("density_ratio", ratio, u.one, transit_density(fit).share, density.share)
        orbit = orbit_around(star, float(fit.ephemeris.period.value))
        if orbit is None or orbit.value <= 1:
            return cls(**found)
        note("a_over_rstar", orbit.value, u.one, orbit.share)
        distance = orbit.value * size.value * SOLAR_RADIUS_IN_AU
        note("semi_major_axis", distance, u.au, mass.share / 3)
        if (teff := star.kelvin) is not None:
            heat, light = irradiation(orbit.value, teff.value)
            note("equilibrium_temperature", heat, u.K, teff.share, orbit.share / 2)
            note("insolation", light, INSOLATION_UNIT, 4 * teff.share, 2 * orbit.share)
        return cls(**found)

    def rows(self) -> dict[str, str]:
        """What is known, as text."""
        labels = {
            "radius": ("Planet radius", " Earth radii"),
            "semi_major_axis": ("Semi-major axis", " au"),
            "a_over_rstar": ("a/R* from the star", ""),
            "density_ratio": ("Transit's density over the star's", ""),
            "equilibrium_temperature": ("Equilibrium temperature", " K"),
            "insolation": ("Insolation", " times Earth's"),
        }
        return {
            label: with_error(value, getattr(self, f"{name}_err"), ".3g") + unit
            for name, (label, unit) in labels.items()
            if (value := getattr(self, name)) is not None
        }

    def __repr__(self) -> str:
        known = ", ".join(f"{label} {value}" for label, value in self.rows().items())
        return f"<Planet: {known or 'needs a fit and the radius of the star'}>"


def irradiation(orbit: Number, teff: Number) -> tuple[Number, Number]:
    """A planet's equilibrium temperature, and its starlight over Earth's, at this a/R*."""
    return teff / (2 * orbit) ** 0.5, (teff / SOLAR_TEFF) ** 4 / (orbit * SOLAR_RADIUS_IN_AU) ** 2


def orbit_around(star: Star, period: float) -> Measured | None:
    """a/R* by Kepler's third law, for a period in days."""
    if (density := star.solar_densities) is None:
        return None
    return Measured(SOLAR_ORBIT * (density.value * period**2) ** (1 / 3), density.share / 3)


def density_range(fit: TransitFit, sigmas: float) -> tuple[float, float]:
    """The least and greatest density of the star, in the Sun's, that the transit's shape allows."""
    transit = fit.solution.transit
    stretch = np.exp(sigmas * float(fit.duration_err / fit.duration))
    # A planet that only just touches the disc would fit any density at all.
    highest = max(transit.impact, 1 + transit.radius_ratio / 2)
    low, high = (
        replace(
            transit,
            duration=transit.duration * stretch**way,
            impact=float(np.clip(transit.impact + way * sigmas * fit.impact_err, 0, highest)),
        ).stellar_density
        for way in (1, -1)
    )
    return low, high


def transit_density(fit: TransitFit) -> Measured:
    low, high = density_range(fit, 1)
    return Measured(fit.stellar_density, float(np.log(high / low) / 2))


def deepest_secondary(fit: TransitFit, star: Star) -> float:
    """The most that a planet in this orbit could shine, as a share of the transit's depth.

    It reflects and glows as much as a planet can. An unknown star is taken to be a hot one.
    """
    by_star = orbit_around(star, float(fit.ephemeris.period.value))
    orbit = max(min(fit.a_over_rstar, by_star.value if by_star else np.inf), 1.5)
    teff = star.kelvin.value * (1 + 2 * star.kelvin.share) if star.kelvin else _HOTTEST_HOST
    glow = brightness_ratio(teff * HOTTEST_DAY_SIDE / np.sqrt(orbit), teff)
    return glow + _BRIGHTEST_ALBEDO / orbit**2


def brightness_ratio(kelvin: float, star_kelvin: float) -> float:
    """The surface brightness of a black body over that of a star."""
    # Planck's law, in a form that cannot overflow for a cold planet.
    cold, hot = _PHOTON_TEMPERATURE / kelvin, _PHOTON_TEMPERATURE / star_kelvin
    return float(np.exp(hot - cold) * np.expm1(-hot) / np.expm1(-cold))
