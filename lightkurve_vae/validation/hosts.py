"""The stars that could be eclipsed: the target, its companions, field stars and listed stars.

Each is drawn at evenly spread ``points``, which have `HOST_AXES` numbers between 0 and 1.
``closest`` is the shortest period that a companion of the target may have, in days.
"""

from typing import NamedTuple

import astropy.units as u
import numpy as np
from scipy.special import ndtri

from ..inputs.star import DWARF_MASS, DWARF_RADIUS, DWARF_TEFF, Star
from ..numerics.arrays import Floats
from . import priors
from .sky import Sky
from .stars import Stars

HOST_AXES = 4
# The errors of the log of a density: of a drawn star, whose mass says it only roughly.
_DRAWN_DENSITY_ERR = 0.25
# The errors of the log of a listed star's radius, and of its share of the aperture's light.
_LISTED_RADIUS_ERR, _LISTED_LIGHT_ERR = 0.12, 0.4
# A swollen star is up to this many times a dwarf's radius, and cools towards this temperature.
_MOST_SWOLLEN, _GIANT_TEFF, _LIGHTEST_SWOLLEN = 10.0, 4800.0, 0.9
_AU_IN_DAYS = float(u.yr.to(u.day))
# A companion's separation on the sky, over its semi-major axis.
_PROJECTED = 0.8


class Hosts(NamedTuple):
    """
    Attributes
    ----------
    share : ndarray
        Each star's share of the light curve's flux.
    number : ndarray
        Its mean is the expected number of such stars, times the likelihood of their places.
    density_err : float
        Of the log of each star's density.
    adds_light : bool
        Whether a binary's second star adds to ``share``, which is else that of both.
    """

    stars: Stars
    share: Floats
    number: Floats
    density_err: float
    adds_light: bool = False


class Target(NamedTuple):
    """``share`` is its part of the flux, with the error of its log. The parallax is in mas."""

    star: Star
    share: float
    share_err: float
    parallax: float | None

    @property
    def usual(self) -> Stars:
        radius, mass = self.star.solar_radii, self.star.solar_masses
        assert radius and mass
        known = self.star.kelvin
        teff = known.value if known else np.interp(mass.value, DWARF_MASS, DWARF_TEFF)
        return Stars(*np.array([[mass.value], [radius.value], [teff]]))

    def drawn(self, points: Floats) -> Stars:
        """The radius varies at a fixed density, whose error is allowed for apart."""
        assert self.star.solar_radii
        usual, size = self.usual, np.exp(self.star.solar_radii.share * ndtri(points))
        return Stars(usual.mass * size**3, usual.radius * size, usual.teff.repeat(len(size)))

    @property
    def density_err(self) -> float:
        assert self.star.solar_densities
        return self.star.solar_densities.share


def the_target(target: Target, sky: Sky, points: Floats, closest: float) -> Hosts:
    """Alone, or diluted by a companion that no one has seen."""
    _, light, unseen, _ = _companions(target, sky, points[:, 1], closest)
    has_one = points[:, 3] < priors.multiplicity(target.usual.mass) * unseen
    share = target.share * np.exp(target.share_err * ndtri(points[:, 2])) / (1 + has_one * light)
    return Hosts(target.drawn(points[:, 0]), share, np.ones(len(share)), target.density_err)


def bound_companions(target: Target, sky: Sky, points: Floats, closest: float) -> Hosts:
    stars, light, _, hidden = _companions(target, sky, points[:, 0], closest)
    count = priors.multiplicity(target.usual.mass) * hidden
    return Hosts(stars, target.share * light / (1 + light), count, _DRAWN_DENSITY_ERR, True)


def _companions(
    target: Target, sky: Sky, points: Floats, closest: float
) -> tuple[Stars, Floats, Floats, Floats]:
    """Their light over the target's, the share unseen, and that which could be the source."""
    usual = target.usual
    least = min(priors.LIGHTEST_STAR / usual.mass[0], 0.9)
    stars = usual.companions(least + (1 - least) * points)
    light = stars.light_over(usual, sky.band)
    parsecs = 10 ** (1 + (sky.magnitude - usual.absolute_magnitude(sky.band)[0]) / 5)
    parsecs = 1000 / target.parallax if target.parallax else parsecs
    au = np.maximum(sky.rings * parsecs / _PROJECTED, 1e-6)
    periods = _AU_IN_DAYS * np.sqrt(au**3 / (1.5 * usual.mass[0]))
    in_ring = np.diff(priors.companions_within(np.maximum(periods, closest)))
    fainter = -2.5 * np.log10(light)
    unseen = sky.unseen(stars, fainter, usual)
    return stars, light, unseen @ in_ring, unseen @ (in_ring * sky.ring_likelihood)


def field_stars(target: Target, sky: Sky, points: Floats, least_share: float) -> Hosts:
    """Those that are fainter than the target, and bright enough to have ``least_share``."""
    faintest = max(2.5 * np.log10(target.share / least_share), 0.1)
    fainter = faintest * points[:, 0]
    stars = _of_the_field(sky.magnitude + fainter, sky.latitude, points[:, 1], points[:, 2])
    in_ring = np.diff(np.pi * sky.rings**2) * sky.ring_likelihood
    area = sky.unseen(stars, fainter, target.usual) @ in_ring
    count = area * sky.star_counts(sky.magnitude + fainter) * faintest
    return Hosts(stars, target.share / (1 + 10 ** (0.4 * fainter)), count, _DRAWN_DENSITY_ERR)


def listed_star(target: Target, sky: Sky, points: Floats, row: int) -> Hosts:
    """What the catalogue lacks comes from the field's population."""
    assert sky.cone is not None
    cone, size = sky.cone, len(points)
    stars = _of_the_field(cone.magnitude[[row]], sky.latitude, points[:, 1], points[:, 2])
    teff, radius, mass = cone.teff[row], cone.radius[row], cone.mass[row]
    if teff > 0:
        dwarf = Stars.dwarfs(np.interp(np.full(size, teff), DWARF_TEFF, DWARF_MASS))
        swollen = stars.radius / Stars.dwarfs(stars.mass).radius
        stars = dwarf._replace(radius=dwarf.radius * swollen)
    if radius > 0:
        mass = mass if mass > 0 else min(np.interp(radius, DWARF_RADIUS, DWARF_MASS), 1.4)
        teff = teff if teff > 0 else np.interp(mass, DWARF_MASS, DWARF_TEFF)
        radii = radius * np.exp(_LISTED_RADIUS_ERR * ndtri(points[:, 1]))
        stars = Stars(np.full(size, mass), radii, np.full(size, teff))
    share = target.share * sky.light[row] * np.exp(_LISTED_LIGHT_ERR * ndtri(points[:, 0]))
    count = sky.likelihood(cone.east[[row]], cone.north[[row]]).repeat(size)
    return Hosts(stars, share, count, _DRAWN_DENSITY_ERR)


def _of_the_field(magnitude: Floats, latitude: float, by_mass: Floats, by_age: Floats) -> Stars:
    median, spread, swollen = priors.field_population(magnitude, latitude)
    mass = np.maximum(median * np.exp(spread * ndtri(by_mass)), priors.LIGHTEST_STAR)
    # Most swollen stars are subgiants, so the log of their growth is a square.
    age = (1 - by_age / np.maximum(swollen, 1e-9)).clip(0)
    young = Stars.dwarfs(np.where(age > 0, np.maximum(mass, _LIGHTEST_SWOLLEN), mass))
    growth = np.where(age > 0, 1.3 * (_MOST_SWOLLEN / 1.3) ** age**2, 1)
    return Stars(young.mass, young.radius * growth, young.teff + age * (_GIANT_TEFF - young.teff))
