"""The Mandel & Agol (2002) light curve of a circular orbit, by batman."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from ..numerics.arrays import Floats
from .shapes import SUN_LIKE_LIMB_DARKENING, Shapes, batman_flux

# a/R* of a one-day orbit around a star of the Sun's density.
SOLAR_ORBIT = 4.208
# The beta distribution of planets' eccentricities (Kipping 2013).
ECCENTRICITY_SHAPE = (0.867, 3.03)


@dataclass(frozen=True)
class Transit:
    """A transit by its observable shape. The period and duration are in days."""

    period: float
    duration: float
    radius_ratio: float
    impact: float = 0.3
    limb_darkening: tuple[float, float] = SUN_LIKE_LIMB_DARKENING

    @property
    def a_over_rstar(self) -> float:
        return float(orbit_of(self.period, self.duration, self.radius_ratio, self.impact)[0])

    @property
    def inclination(self) -> float:
        return float(np.degrees(np.arccos(self.impact / self.a_over_rstar)))

    @property
    def stellar_density(self) -> float:
        """In units of the Sun's."""
        return float(orbit_of(self.period, self.duration, self.radius_ratio, self.impact)[1])

    @cached_property
    def depth(self) -> float:
        return float(1 - self.flux(np.zeros(1))[0])

    def flux(self, phase: Floats) -> Floats:
        """The instantaneous flux at ``phase`` days from mid-transit."""
        angle = 2 * np.pi * phase / self.period
        return batman_flux(
            angle, self.a_over_rstar, self.radius_ratio, self.impact, self.limb_darkening
        )

    def observed(self, phase: Floats, exposure: float, bin_width: float = 0.0) -> Floats:
        """The flux averaged over an exposure and then over a bin, both in days."""
        duty_cycle = self.duration / self.period
        shape = Shapes(self.radius_ratio, self.impact, self.limb_darkening, duty_cycle)
        narrow, wide = sorted((exposure, bin_width))
        at = phase[:, None] + narrow * (_SUBSAMPLES if narrow else np.zeros(1))
        return 1 - shape.dimming(at / self.duration, wide / self.duration).mean(1)


_SUBSAMPLES = (np.arange(7) - 3) / 7


def orbit_of(
    period: float, duration: Floats | float, ratio: Floats | float, impact: Floats | float
) -> tuple[Floats, Floats]:
    """a/R* and the star's density in the Sun's, for a circular orbit."""
    angle = np.pi * np.minimum(duration / period, 0.5)
    orbit = np.sqrt(((1 + ratio) ** 2 - impact**2) / np.sin(angle) ** 2 + impact**2)
    return orbit, (orbit / SOLAR_ORBIT) ** 3 / period**2


def typical_duration(period: float | Floats, density: float = 1.0) -> Floats:
    """Of a central transit across a star of this many solar densities."""
    orbit = SOLAR_ORBIT * (density * period**2) ** (1 / 3)
    return period / np.pi * np.arcsin(np.minimum(1 / orbit, 0.7))


def with_depth(
    period: float,
    duration: float,
    depth: float,
    impact: float = 0.3,
    limb_darkening: tuple[float, float] = SUN_LIKE_LIMB_DARKENING,
) -> Transit:
    """The transit that is ``depth`` deep in the middle."""

    def of(ratio: float) -> Transit:
        return Transit(period, duration, ratio, impact, limb_darkening)

    least = max(impact - 1, 0) + 1e-6
    return of(brentq(lambda ratio: of(ratio).depth - depth, least, 3.0, xtol=1e-10))
