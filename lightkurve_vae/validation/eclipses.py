"""How well the secondary eclipse, and the odd and even depths, suit each system."""

from typing import NamedTuple

import numpy as np

from ..checks.secondary import OPPOSITE
from ..numerics.arrays import LEAST_NOISE, Floats
from ..transit.planet import deepest_secondary
from . import priors
from .judged import Judged

# A secondary's depth is predicted to this share, and to this much more for each factor of e by
# which the companion's surface is dimmer. Errors have Student's tails, with this many degrees.
_SECONDARY_SPREAD, _SPREAD_IF_COOL, _DEGREES = 0.25, 0.12, 5
# Elsewhere in the orbit, a dip of this many sigma would have been found.
_FOUND_SIGMA = 6.0
# Spots and sampling make odd and even depths differ by the first share. Where they were not
# compared, a difference of about the second may have gone unnoticed.
_ODD_EVEN_FLOOR, _UNNOTICED = 0.01, 0.15


class Eclipses(NamedTuple):
    """What the rest of the orbit shows, each as a share of the dip's depth.

    Attributes
    ----------
    secondary, secondary_err
        As measured. The error is infinite where there are no data.
    is_opposite
        Whether that was at phase 0.5.
    deepest_elsewhere, noise
        The deepest dip that could have been missed at another phase, and its error.
    planets_own
        The most that a planet could shine.
    odd_even, odd_even_err
        The difference of the odd and the even depth. The error is None if it is not known.
    """

    secondary: float
    secondary_err: float
    is_opposite: bool
    deepest_elsewhere: float
    noise: float
    planets_own: float
    odd_even: float
    odd_even_err: float | None

    @classmethod
    def of(cls, report: Judged) -> "Eclipses":
        dips, found = report.observed.bins.dips, report.secondary
        depth, noise = max(report.fit.depth, LEAST_NOISE), 1 / max(report.snr, 1)
        sigma = None if report.checks["odd_even"].passed is None else dips.odd_even_sigma
        unequal = abs(dips.odd_depth - dips.even_depth) / dips.depth if sigma else 0.0
        elsewhere = max(_FOUND_SIGMA * noise, dips.second_depth / dips.depth)
        return cls(
            secondary=found.depth / depth if found else 0.0,
            secondary_err=found.depth_err / depth if found else np.inf,
            is_opposite=found is None or abs(found.phase - 0.5) < OPPOSITE,
            deepest_elsewhere=elsewhere if found else np.inf,
            noise=noise,
            planets_own=deepest_secondary(report.fit, report.star),
            odd_even=unequal,
            odd_even_err=float(np.hypot(unequal / sigma, _ODD_EVEN_FLOOR)) if sigma else None,
        )

    def of_secondary(self, depth: Floats | float, spread: Floats | float) -> Floats:
        """The likelihood of the measured secondary, if it is expected to be this deep."""
        return _student(self.secondary - depth, self.secondary_err, spread)

    def of_planet(self) -> float:
        shines = self.planets_own * np.geomspace(0.015, 0.6, 8)
        return float(self.of_secondary(shines, _SECONDARY_SPREAD * shines).mean())

    def of_binary(self, depth: Floats, eccentric: float) -> Floats:
        here = 1 - eccentric if self.is_opposite else eccentric * (1 - priors.ONE_ECLIPSE)
        missed = 1 / (1 + (depth / self.deepest_elsewhere) ** 4)
        hidden = eccentric * (priors.ONE_ECLIPSE + (1 - priors.ONE_ECLIPSE) * missed)
        spread = _SECONDARY_SPREAD + _SPREAD_IF_COOL * np.abs(np.log(depth))
        seen = self.of_secondary(depth, spread * depth)
        return here * seen + hidden * self.of_secondary(0.0, 0.0)

    def of_twin(self, depth: Floats) -> Floats:
        """Over the likelihood of the odd and even depths for the other kinds, which are equal."""
        unequal = 2 * np.abs(1 - depth) / (1 + depth)
        error = self.odd_even_err or np.hypot(2 * self.noise, _UNNOTICED)
        found = [_student(self.odd_even - way * unequal, error, 0.2 * unequal) for way in (-1, 1)]
        return sum(found) / 2 / _student(self.odd_even, error, 0.0) * self.of_secondary(0.0, 0.0)


def _student(miss: Floats | float, error: float, spread: Floats | float) -> Floats:
    """Up to a factor that depends on the ``error`` alone."""
    widening = np.hypot(1, spread / error)
    return (1 + (miss / error / widening) ** 2 / _DEGREES) ** (-(_DEGREES + 1) / 2) / widening
