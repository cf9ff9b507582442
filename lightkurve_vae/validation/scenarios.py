"""How often a planet or a binary of some hosts would give these very data."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..transit.eccentricity import transiting_orbits
from ..transit.model import SOLAR_ORBIT
from ..transit.planet import EARTH_RADII_PER_SOLAR
from . import priors
from .blends import Blends, Fits
from .eclipses import Eclipses
from .hosts import Hosts

PLANET, BINARY, TWIN = KINDS = ("planet", "binary", "binary at twice the period")
# The axes of a point that a system takes beyond its host's: its mass ratio and its shapes' start.
SYSTEM_AXES = 2
_SHAPES_PER_SYSTEM = 12
# The error of the log of a binary's radius ratio at a given mass ratio.
_RADIUS_RATIO_ERR = 0.1
# A search lists a binary at half its period only from this mass ratio.
_LEAST_TWIN = 0.6
# Stars that are closer than this many times the sum of their radii touch.
_CLOSEST = 1.2
# A wrong star's log density is off by about this much.
_WRONG_BY = 2.5
_LOG_DENSITIES = np.linspace(-12, 12, 961)


class Systems(NamedTuple):
    """Eclipsing systems of one kind. A planet's size is left open, and ``log_ratio`` is None.

    ``rate`` is in a unit of the impact parameter and the log of the period, ``density`` is that
    which the orbit implies for a circular one, and ``secondary`` is a share of the dip's depth.
    """

    hosts: Hosts
    period: float
    share: Floats
    rate: Floats
    density: Floats
    log_ratio: Floats | None = None
    secondary: Floats | None = None


def systems_of(kind: str, hosts: Hosts, period: float, band: float, points: Floats) -> Systems:
    """``period`` is the signal's, and ``points`` choose the mass ratios."""
    stars = hosts.stars
    if kind == PLANET:
        orbit = SOLAR_ORBIT * np.cbrt(stars.density * period**2)
        rate = hosts.number / orbit * (orbit > _CLOSEST)
        return Systems(hosts, period, hosts.share, rate, stars.density)
    period *= 2 if kind == TWIN else 1
    lightest = np.minimum(priors.LIGHTEST_STAR / stars.mass, 0.9)
    least = np.maximum(lightest, _LEAST_TWIN) if kind == TWIN else lightest
    mass_ratio = least + (1 - least) * points
    second, density = stars.companions(mass_ratio), stars.density * (1 + mass_ratio)
    ratio, light = second.radius / stars.radius, second.light_over(stars, band)
    orbit = SOLAR_ORBIT * np.cbrt(density * period**2)
    rate = hosts.number * priors.binary_rate(period, stars.mass) * (1 - least) / (1 - lightest)
    rate *= (orbit > _CLOSEST * (1 + ratio)) / orbit
    share = hosts.share / (1 + light * (hosts.share if hosts.adds_light else 1))
    return Systems(hosts, period, share, rate, density, np.log(ratio), light / ratio**2)


@dataclass(frozen=True)
class Evidence:
    """The data's side of every scenario."""

    blends: Blends
    eclipses: Eclipses
    period: float

    def of(self, kind: str, systems: Systems, turns: Floats, is_target: bool) -> Floats:
        """By system: its rate times its likelihood."""
        weight, log_share = self.outside_the_dip(kind, systems), np.log(systems.share)
        promise = weight * self.blends.evidence(log_share)
        rows, found = np.flatnonzero(promise > 1e-9 * promise.max()), np.zeros(len(weight))
        if len(rows):
            fits = self.blends.fits(log_share[rows], turns[rows], _SHAPES_PER_SYSTEM)
            errors = self.blends.ratio_err, self.blends.density_err
            found[rows] = self.of_the_dip(kind, systems, rows, fits, errors, is_target).sum(1)
        return weight * found

    def outside_the_dip(self, kind: str, systems: Systems) -> Floats:
        """Each system's rate, times the likelihood of the secondary and of odd against even."""
        if systems.secondary is None:
            return systems.rate * self.eclipses.of_planet()
        eccentric = priors.eccentric_share(systems.period, BINARY)
        if kind == TWIN:
            return systems.rate * (1 - eccentric) * self.eclipses.of_twin(systems.secondary)
        return systems.rate * self.eclipses.of_binary(systems.secondary, eccentric)

    def of_the_dip(
        self,
        kind: str,
        systems: Systems,
        rows: Ints,
        fits: Fits,
        errors: tuple[float, float],
        is_target: bool,
    ) -> Floats:
        """The evidence of each fit, times the prior of its size and its duration."""
        stars = systems.hosts.stars
        if systems.log_ratio is None:
            radius = np.exp(fits.log_ratio) * (stars.radius[rows, None] * EARTH_RADII_PER_SOLAR)
            by_size = priors.planet_rate(radius, systems.period, stars.teff[rows, None])
        else:
            # The table ends at equal sizes, and a larger companion's eclipse looks the same.
            mean, width = systems.log_ratio[rows, None], np.hypot(_RADIUS_RATIO_ERR, errors[0])
            by_size = _normal(fits.log_ratio - mean, width) + _normal(fits.log_ratio + mean, width)
        eccentric = 0.0 if kind == TWIN else priors.eccentric_share(systems.period, kind)
        width = round(float(np.hypot(systems.hosts.density_err, errors[1])), 2)
        chance = _density_prior(max(width, 0.05), round(eccentric, 2), is_target)
        miss = fits.log_density - np.log(systems.density[rows, None] * self.period / systems.period)
        return fits.evidence * by_size * np.interp(miss, _LOG_DENSITIES, chance, 0, 0)


def _normal(miss: Floats, width: float) -> Floats:
    return np.exp(-((miss / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi))


@lru_cache(256)
def _density_prior(width: float, eccentric: float, is_target: bool) -> Floats:
    """Of the log of the density that a transit implies, over that of its orbit."""
    step = _LOG_DENSITIES[1] - _LOG_DENSITIES[0]
    edges = np.append(_LOG_DENSITIES, _LOG_DENSITIES[-1] + step) - step / 2
    speeds, circular = (
        np.diff(transiting_orbits().share_below(edges / 3)),
        _normal(_LOG_DENSITIES, width),
    )
    chance = (1 - eccentric) * circular + eccentric * np.convolve(circular, speeds, "same")
    return chance + is_target * priors.WRONG_STAR * _normal(_LOG_DENSITIES, _WRONG_BY)
