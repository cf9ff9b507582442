"""The Mandel & Agol (2002) light curve of a circular orbit, by batman."""

from dataclasses import dataclass

import batman
import numpy as np
from scipy.optimize import brentq

from ..numerics.arrays import Floats

SUN_LIKE_LIMB_DARKENING = (0.40, 0.26)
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
        chord = (1 + self.radius_ratio) ** 2 - self.impact**2
        angle = np.pi * min(self.duration / self.period, 0.5)
        return float(np.sqrt(chord / np.sin(angle) ** 2 + self.impact**2))

    @property
    def inclination(self) -> float:
        return float(np.degrees(np.arccos(self.impact / self.a_over_rstar)))

    @property
    def stellar_density(self) -> float:
        """In units of the Sun's."""
        return (self.a_over_rstar / SOLAR_ORBIT) ** 3 / self.period**2

    @property
    def depth(self) -> float:
        return float(1 - self.flux(np.zeros(1))[0])

    def flux(self, phase: Floats) -> Floats:
        """The instantaneous flux at ``phase`` days from mid-transit."""
        orbit = batman.TransitParams()
        orbit.t0, orbit.per, orbit.ecc, orbit.w = 0.0, self.period, 0.0, 90.0
        orbit.rp, orbit.a, orbit.inc = self.radius_ratio, self.a_over_rstar, self.inclination
        orbit.limb_dark, orbit.u = "quadratic", list(self.limb_darkening)
        # batman misreads any other memory layout without complaint.
        times = np.ascontiguousarray(phase, dtype=float).ravel()
        return batman.TransitModel(orbit, times).light_curve(orbit).reshape(np.shape(phase))

    def observed(self, phase: Floats, exposure: float, bin_width: float = 0.0) -> Floats:
        """The flux averaged over an exposure and then over a bin, both in days."""
        # Averages are differences of the running integral, so their cost does not grow with
        # their width, and a transit far shorter than its bin is still counted in full.
        edges = self.duration / 2 * _EDGES
        lost = (1 - self.flux((edges[1:] + edges[:-1]) / 2)) * np.diff(edges)
        total = np.concatenate([[0], np.cumsum(lost)])
        narrow, wide = sorted((exposure, bin_width))
        wide = max(wide, 1e-4 * self.duration)
        at = phase[:, None] + narrow * (_SUBSAMPLES if narrow else np.zeros(1))
        dimming = np.interp(at + wide / 2, edges, total) - np.interp(at - wide / 2, edges, total)
        return 1 - dimming.mean(1) / wide


# Dense near the contacts, where a small planet's ingress lies.
_EDGES = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 301))
_SUBSAMPLES = (np.arange(7) - 3) / 7


def typical_duration(period: float | Floats, density: float = 1.0) -> Floats:
    """Of a central transit across a star of this many solar densities."""
    orbit = SOLAR_ORBIT * (density * period**2) ** (1 / 3)
    return period / np.pi * np.arcsin(np.minimum(1 / orbit, 0.7))


def with_depth(period: float, duration: float, depth: float, impact: float = 0.3) -> Transit:
    """The transit that is ``depth`` deep in the middle."""

    def excess(ratio: float) -> float:
        return Transit(period, duration, ratio, impact).depth - depth

    least = max(impact - 1, 0) + 1e-6
    return Transit(period, duration, brentq(excess, least, 3.0, xtol=1e-10), impact)
