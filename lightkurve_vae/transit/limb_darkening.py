"""How much darker a star's limb is than its centre, by its temperature."""

from typing import Any

import numpy as np

from ..inputs.star import Star
from ..numerics.arrays import Floats
from .shapes import SUN_LIKE_LIMB_DARKENING

# Rounded quadratic coefficients of dwarfs of solar composition. Model atmospheres disagree by
# about 0.1, so these only centre the fit's prior.
_TEFF = (3000, 3500, 4000, 4500, 5000, 5500, 6000, 7000, 10_000, 20_000)
_KEPLER_BAND = (
    (0.38, 0.38, 0.52, 0.63, 0.56, 0.46, 0.37, 0.29, 0.24, 0.14),
    (0.40, 0.37, 0.23, 0.11, 0.16, 0.23, 0.28, 0.32, 0.30, 0.25),
)
_TESS_BAND = (
    (0.22, 0.20, 0.39, 0.47, 0.43, 0.36, 0.29, 0.21, 0.17, 0.10),
    (0.44, 0.42, 0.28, 0.18, 0.20, 0.24, 0.28, 0.31, 0.25, 0.21),
)
# That prior's width in q1 and q2, and for a star of unknown temperature.
_Q_WIDTH, _UNKNOWN_Q_WIDTH = np.array([0.14, 0.13]), np.array([0.17, 0.15])


def limb_darkening(star: Star, mission: Any = None) -> tuple[float, float]:
    """The two quadratic coefficients, in TESS's redder band or else in Kepler's."""
    if star.kelvin is None:
        return SUN_LIKE_LIMB_DARKENING
    band = _TESS_BAND if str(mission).upper() == "TESS" else _KEPLER_BAND
    linear, quadratic = (float(np.interp(star.kelvin.value, _TEFF, row)) for row in band)
    return linear, quadratic


def as_q(coefficients: tuple[float, float]) -> Floats:
    """Kipping's (2013) q1 and q2, which lie between 0 and 1 for every real star."""
    linear, total = coefficients[0], sum(coefficients)
    return np.array([total**2, linear / 2 / total if total else 0.5])


def darkening_prior(star: Star, mission: Any) -> tuple[Floats, Floats]:
    """The mean and the width of q1 and q2."""
    return as_q(limb_darkening(star, mission)), _Q_WIDTH if star.kelvin else _UNKNOWN_Q_WIDTH
