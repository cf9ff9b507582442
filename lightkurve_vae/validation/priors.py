"""Every rate that validation assumes, with its source. The manual lists the references."""

import numpy as np
from scipy.special import ndtr

from ..numerics.arrays import Floats

# Planets for each thousand G stars, in bins of a factor of 1.5 in radius (rows, Earth radii) and
# of 2 in period (columns, days), from Mulders et al. (2015) as binned for NASA's SAG13. Empty bins
# take their neighbours' rates, and no planet is inflated beyond ten days.
_RADII, _PERIODS = 0.544 * 1.5 ** np.arange(11), 0.884 * 2.0 ** np.arange(9)
_PLANETS = np.array(
    [
        [0.35, 2.3, 13, 25, 26, 26, 26, 26, 26],
        [0.9, 3.5, 12, 21, 43, 50, 50, 50, 50],
        [1.2, 2.8, 12, 27, 35, 39, 58, 42, 72],
        [0.61, 2.2, 12, 21, 36, 37, 45, 40, 53],
        [0.05, 0.8, 4.2, 16, 45, 57, 52, 62, 56],
        [0.04, 0.37, 1.6, 4.3, 8.7, 13, 19, 24, 25],
        [0.02, 0.09, 1.3, 2.6, 2.9, 3.6, 8.7, 13, 25],
        [0.02, 0.17, 0.74, 1.2, 1.0, 1.7, 3.3, 12, 13],
        [0.055, 0.35, 1.7, 0.84, 1.3, 1.2, 4.4, 2.9, 4.9],
        [0.05, 0.08, 0.15, 0.1, 0.01, 0.01, 0.01, 0.01, 0.01],
        [1e-5] * 9,
    ]
) / (1000 * np.log(1.5) * np.log(2))
# By the same table: the factor on the small planets of stars of these temperatures. Giants get its
# inverse among the cool ones, where the table has too few.
_HOST_TEFF, _SMALL_PLANETS = (3600, 4700, 5700, 6500), (3.5, 1.3, 1.0, 0.7)
_SMALL_UP_TO, _GIANT_FROM = 3.0, 6.0

# The share of stars with a companion, by solar masses (Duchene & Kraus 2013).
_PRIMARY_MASS, _MULTIPLICITY = (0.3, 1.0, 2.0), (0.26, 0.44, 0.55)
# Their periods are log-normal about 100 years by 2.4 dex, their mass ratios are flat, and a
# companion has one of its own nearly as often as a primary (Tokovinin 2014).
_LOG_PERIOD, _LOG_PERIOD_SPREAD = np.log(36_525), 2.4 * np.log(10)
LIGHTEST_STAR = 0.08
# In days. Two stars in a shorter orbit have no planets, as in Giacalone et al. (2021).
_CLOSEST_WITH_PLANETS = 10**3.4

# Our own round numbers. Half of all orbits are still eccentric at these periods in days.
_ECCENTRIC_FROM = {"planet": 3.0, "binary": 8.0}
# This share of eccentric binaries shows only one eclipse.
ONE_ECLIPSE = 0.25
# An outer orbit is stable from this many times the inner period.
_STABLE_RATIO = 30.0
# A catalogue has this share of its stars wrong.
WRONG_STAR = 0.02

# Read from a TRILEGAL field far from the plane (Girardi et al. 2005), by TESS magnitude: the
# median solar masses, the spread of their logarithm, and the share of stars that have swollen.
_FIELD_MAGNITUDE = (9, 13, 15, 17, 19, 21)
_FIELD_MASS, _FIELD_SPREAD = (1.3, 0.95, 0.8, 0.55, 0.37, 0.29), (0.25, 0.2, 0.28, 0.45, 0.48, 0.55)
_FIELD_SWOLLEN, _FIELD_LATITUDE = (0.4, 0.2, 0.15, 0.03, 0.005, 0.0), 50.0
# The star counts hold down to 20 degrees from the plane. Dust keeps them near those at this one.
LOWEST_LATITUDE = 15.0


def planet_rate(radius: Floats, period: float, teff: Floats) -> Floats:
    """For each star, in a unit of the logs of the period and of the radius in Earth's."""
    logs = [np.interp(np.log(period), np.log(_PERIODS), row) for row in np.log(_PLANETS)]
    log_radius, factor = np.log(radius), np.log(np.interp(teff, _HOST_TEFF, _SMALL_PLANETS))
    small = np.interp(log_radius, np.log([_SMALL_UP_TO, _GIANT_FROM]), (1, -1))
    log_rate = np.interp(log_radius, np.log(_RADII), logs)
    log_rate += np.where(small > 0, factor, factor.clip(0)) * small
    return np.exp(log_rate) * min(period / _PERIODS[0], 1) ** 2


def multiplicity(mass: Floats | float) -> Floats:
    return np.asarray(np.interp(mass, _PRIMARY_MASS, _MULTIPLICITY))


def binary_rate(period: float, mass: Floats) -> Floats:
    """For each star, in a unit of the log of the period."""
    sigmas = (np.log(period) - _LOG_PERIOD) / _LOG_PERIOD_SPREAD
    return multiplicity(mass) * np.exp(-(sigmas**2) / 2) / np.sqrt(2 * np.pi) / _LOG_PERIOD_SPREAD


def companions_within(period: Floats) -> Floats:
    """The share of companions whose periods are under this many days."""
    return ndtr((np.log(period) - _LOG_PERIOD) / _LOG_PERIOD_SPREAD)


def closest_companion(period: float, kind: str) -> float:
    """The shortest period in days of a third body, around a planet or a binary of this period."""
    return max(_STABLE_RATIO * period, _CLOSEST_WITH_PLANETS * (kind == "planet"))


def eccentric_share(period: float, kind: str) -> float:
    """Those orbits follow Kipping (2013), as in `transiting_orbits`. The rest are circular."""
    return period**2 / (period**2 + _ECCENTRIC_FROM[kind] ** 2)


def stars_brighter_than(visual: Floats, longitude: float, latitude: float) -> Floats:
    """In a square degree, by equation B1 of Bahcall & Soneira (1980). Angles are galactic."""
    along, height = np.radians([longitude, max(abs(latitude), LOWEST_LATITUDE)])
    inwards, fainter = np.cos(height) * np.cos(along), np.clip(visual - 12, 0, 8)
    path = np.sin(height) - (0.03 + 0.0075 * fainter) * inwards
    disc = 925 * 10 ** (0.035 * (visual - 15.75)) / (1 + 10 ** (-0.132 * (visual - 15.75))) ** 3
    halo = 1050 * 10 ** (0.087 * (visual - 17.5)) / (1 + 10 ** (-0.18 * (visual - 17.5))) ** 2.5
    return disc / path ** (1.2 + 0.2 * fainter) + halo / (1 - inwards) ** (1.45 - 0.2 * inwards)


def field_population(magnitude: Floats, latitude: float) -> tuple[Floats, Floats, Floats]:
    """The median mass, the spread of its logarithm, and the share of swollen stars."""
    # Nearer the plane, a line of sight reaches the same height above it further away.
    heights = np.sin(np.radians([max(abs(latitude), LOWEST_LATITUDE), _FIELD_LATITUDE]))
    alike = magnitude + 5 * np.log10(heights[0] / heights[1])
    mass, spread, swollen = (
        np.interp(alike, _FIELD_MAGNITUDE, x) for x in (_FIELD_MASS, _FIELD_SPREAD, _FIELD_SWOLLEN)
    )
    return mass, spread, swollen
