"""What the posterior assumes, from the user's options and the star."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs.curves.crowding import aperture_share, flux_share
from ..inputs.star import Measured, Star
from ..numerics.arrays import Floats
from ..transit.eccentricity import ECCENTRIC_SPREAD, transiting_orbits
from ..transit.fit import weak_prior
from ..transit.likelihood import Likelihood
from ..transit.limb_darkening import as_q, darkening_prior
from ..transit.ridge import DRIFT, SHARE, Prior
from .observed import Observed

ORBITS = ("eccentric", "circular")
# A catalogue knows its neighbours' light in an aperture to about this share.
_CROWDING_ERR = 0.1
# In durations: a weak prior on how far the period's error moves the transits, rms over the data.
_DRIFT_SPREAD = 0.3
# No star's density is taken to be known better than this share.
_LEAST_DENSITY_ERR = 0.005


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """``density`` is the star's, if it is a prior. ``dilution`` is a mean and its error."""

    star: Star
    eccentric: bool
    density: Measured | None
    dilution: tuple[float, float]
    darkening: tuple[Floats, Floats]

    @classmethod
    def chosen(
        cls,
        star: Star,
        meta: dict[str, Any],
        *,
        orbit: str | None,
        density_prior: bool,
        dilution: float | None,
        dilution_err: float | None,
        limb_darkening: tuple[float, float] | None,
        limb_darkening_err: float | None,
    ) -> "Assumptions":
        if orbit not in (None, *ORBITS):
            raise ValueError(f"orbit must be one of {ORBITS}, not {orbit!r}.")
        density = star.solar_densities if density_prior else None
        q, q_err = darkening_prior(star, meta.get("MISSION"))
        if limb_darkening_err is not None:
            q_err = np.full(2, _checked(limb_darkening_err, "limb_darkening_err", np.inf))
        if dilution_err is None:
            others = dilution if dilution is not None else 1 - (aperture_share(meta) or 1)
            dilution_err = _CROWDING_ERR * _checked(others, "dilution", 0.99)
        dilution = 1 - flux_share(meta) if dilution is None else dilution
        return cls(
            star=star,
            eccentric=density is not None if orbit is None else orbit == "eccentric",
            density=density and density._replace(share=max(density.share, _LEAST_DENSITY_ERR)),
            dilution=(
                _checked(dilution, "dilution", 0.99),
                _checked(dilution_err, "dilution_err", 1),
            ),
            darkening=(q if limb_darkening is None else _checked_q(limb_darkening), q_err),
        )

    def prior(self, observed: Observed, data: Likelihood) -> Prior:
        prior, (dilution, error) = weak_prior(self.darkening), self.dilution
        prior.mean[SHARE] = np.log1p(-dilution)
        prior.width[SHARE] = np.hypot(error / (1 - dilution), observed.flattening_loss)
        if observed.has_period and not observed.times_vary:
            known = observed.known_period_err
            prior.width[DRIFT] = known * data.spread / data.duration if known else _DRIFT_SPREAD
        if self.density is None:
            return prior
        width = np.hypot(self.density.share, ECCENTRIC_SPREAD * self.eccentric)
        return prior._replace(density=(float(np.log(self.density.value)), float(width)))

    def orbits(self, implied: Floats, rng: np.random.Generator) -> tuple[dict[str, Floats], Floats]:
        """A star and an orbit for each density that a transit implies, and their log prior."""
        known, orbits, count = self.density, transiting_orbits(), len(implied)
        if not self.eccentric:
            miss = np.log(implied / known.value) / known.share if known else np.zeros(count)
            return {"stellar_density": implied}, -(miss**2) / 2
        if known is None:
            drawn, log_prior = orbits.at(rng.random(count)), np.zeros(count)
            density = implied * np.exp(-3 * drawn.log_speed)
        else:
            density = known.value * np.exp(known.share * rng.normal(size=count))
            log_speed = np.log(implied / density) / 3
            drawn = orbits.at(orbits.share_below(log_speed))
            with np.errstate(divide="ignore"):
                log_prior = np.log(orbits.density(log_speed))
        columns = {"eccentricity": drawn.eccentricity, "omega": drawn.omega}
        return columns | {"stellar_density": density}, log_prior

    def in_words(self) -> dict[str, str]:
        (q1, q2), (q1_err, q2_err) = self.darkening
        known = (
            self.density and f"{self.density.value:.3g} times the Sun's ± {self.density.share:.1%}"
        )
        return {
            "Orbit": "eccentric" if self.eccentric else "circular",
            "Prior on the star's density": known or "none",
            "Prior on the limb darkening": f"q1 {q1:.2f} ± {q1_err:g}, q2 {q2:.2f} ± {q2_err:g}",
            "Prior on the dilution": "{:.3g} ± {:.2g}".format(*self.dilution),
        }


def _checked(value: Any, name: str, most: float) -> float:
    try:
        if 0 <= float(value) <= most:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be one number from 0 to {most:g}, not {value!r}.")


def _checked_q(coefficients: Any) -> Floats:
    try:
        linear, quadratic = map(float, coefficients)
    except (TypeError, ValueError):
        linear = quadratic = np.nan
    q = as_q((linear, quadratic))
    if not (((q >= 0) & (q <= 1)).all() and linear + quadratic >= 0):
        raise ValueError(
            "limb_darkening must be two quadratic coefficients with which the star fades towards "
            f"its limb and stays bright, such as (0.4, 0.26), not {coefficients!r}."
        )
    return q
