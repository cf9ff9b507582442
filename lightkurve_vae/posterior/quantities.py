"""From draws of a transit to every quantity that follows from them and the star."""

from typing import Any, NamedTuple

import astropy.units as u
import numpy as np
from astropy.table import QTable

from ..inputs.curves.clock import CLOCK_ERR
from ..inputs.ephemeris import Ephemeris
from ..inputs.star import Star
from ..numerics.arrays import Floats
from ..result import epoch_bjd
from ..transit.model import SOLAR_ORBIT
from ..transit.planet import EARTH_RADII_PER_SOLAR, INSOLATION_UNIT, SOLAR_RADIUS_IN_AU, irradiation
from ..transit.ridge import DRIFT, OFFSET, Q1, Q2, SHARE
from ..transit.shapes import light_lost
from .observed import Observed
from .sampling import Draws


class Label(NamedTuple):
    """How a column is written: in words, as a LaTeX symbol, and its unit in both."""

    words: str
    symbol: str
    unit: Any = None
    latex_unit: str = ""


LABELS = {
    "period": Label("Period", "$P$", u.day, "d"),
    "epoch_time": Label("Epoch", "$T_0$", u.day, "d"),
    "epoch_bjd": Label("Epoch", "$T_0$", u.day, "BJD"),
    "radius_ratio": Label("Radius ratio", r"$R_p/R_\star$"),
    "impact": Label("Impact parameter", "$b$"),
    "duration": Label("Duration", "$T_{14}$", u.hour, "h"),
    "depth": Label("Depth", r"$\delta$", None, "ppm"),
    "secondary_depth": Label("Secondary eclipse depth", r"$\delta_\mathrm{sec}$", None, "ppm"),
    "a_over_rstar": Label("Scaled semi-major axis", r"$a/R_\star$"),
    "inclination": Label("Inclination", "$i$", u.deg, "deg"),
    "eccentricity": Label("Eccentricity", "$e$"),
    "omega": Label("Argument of periastron", r"$\omega$", u.deg, "deg"),
    "planet_radius": Label("Planet radius", "$R_p$", u.R_earth, r"$R_\oplus$"),
    "semi_major_axis": Label("Semi-major axis", "$a$", u.au, "au"),
    "equilibrium_temperature": Label("Equilibrium temperature", r"$T_\mathrm{eq}$", u.K, "K"),
    "insolation": Label("Insolation", "$S$", INSOLATION_UNIT, r"$S_\oplus$"),
    "dilution": Label("Dilution", "$D$"),
    "stellar_density": Label("Stellar density", r"$\rho_\star$", None, r"$\rho_\odot$"),
    "stellar_radius": Label("Stellar radius", r"$R_\star$", u.R_sun, r"$R_\odot$"),
    "teff": Label("Stellar temperature", r"$T_\mathrm{eff}$", u.K, "K"),
    "u1": Label("Linear limb darkening", "$u_1$"),
    "u2": Label("Quadratic limb darkening", "$u_2$"),
    "q1": Label("Limb darkening", "$q_1$"),
    "q2": Label("Limb darkening", "$q_2$"),
}
# These belong to the star, and are the same for all of its planets.
STELLAR = ("stellar_density", "stellar_radius", "teff", "u1", "u2", "q1", "q2")
Columns = dict[str, Floats]


def stellar_columns(draws: Draws, star: Star, is_prior: bool, rng: np.random.Generator) -> Columns:
    """``is_prior`` says that the density was drawn from the star's, and so bears on its radius."""
    trials, density = draws.trials, draws.orbits["stellar_density"]
    columns = {"stellar_density": density, "q1": trials.x[:, Q1], "q2": trials.x[:, Q2]}
    columns["u1"], columns["u2"] = trials.limb_darkening
    if (teff := star.kelvin) is not None:
        columns["teff"] = teff.value * np.exp(teff.share * rng.normal(size=len(density)))
    if (radius := star.solar_radii) is None:
        return columns
    known, mass, shift, spread = star.solar_densities, star.solar_masses, 0.0, radius.share
    if is_prior and known and mass and known.share:
        # The errors of the mass, the density and the radius together give their covariance.
        slope = (mass.share**2 - known.share**2 - 9 * radius.share**2) / 6 / known.share**2
        shift = slope * np.log(density / known.value)
        spread = np.sqrt(max(radius.share**2 - (slope * known.share) ** 2, 0))
    sizes = radius.value * np.exp(shift + spread * rng.normal(size=len(density)))
    return columns | {"stellar_radius": sizes}


def as_samples(
    draws: Draws,
    stellar: Columns,
    observed: Observed,
    ephemeris: Ephemeris,
    rng: np.random.Generator,
) -> QTable:
    trials, columns = draws.trials, draws.orbits | stellar
    columns |= _ephemeris_columns(draws, observed, ephemeris, rng)
    ratio, impact, share = trials.radius_ratio, trials.impact, np.exp(trials.x[:, SHARE])
    orbit = SOLAR_ORBIT * np.cbrt(columns["stellar_density"] * columns["period"] ** 2)
    eccentricity, omega = (columns.get(name, 0.0) for name in ("eccentricity", "omega"))
    distance = orbit * (1 - eccentricity**2) / (1 + eccentricity * np.sin(omega))
    columns |= {
        "radius_ratio": ratio,
        "impact": impact,
        "duration": 24 * trials.duration,
        "depth": share * light_lost(ratio, impact, *trials.limb_darkening),
        "a_over_rstar": orbit,
        "inclination": np.degrees(np.arccos(np.minimum(impact / distance, 1))),
    }
    if "omega" in columns:
        columns["omega"] = np.degrees(columns["omega"])
    if (share != 1).any():
        columns["dilution"] = 1 - share
    if "stellar_radius" in columns:
        columns["planet_radius"] = ratio * columns["stellar_radius"] * EARTH_RADII_PER_SOLAR
        columns["semi_major_axis"] = orbit * columns["stellar_radius"] * SOLAR_RADIUS_IN_AU
    if "teff" in columns:
        heat, light = irradiation(orbit, columns["teff"])
        columns |= {"equilibrium_temperature": heat, "insolation": light}
    return QTable(
        {
            name: columns[name] if label.unit is None else columns[name] * label.unit
            for name, label in LABELS.items()
            if name in columns
        },
        meta={"time_format": ephemeris.epoch_time.format},
    )


def _ephemeris_columns(
    draws: Draws, observed: Observed, ephemeris: Ephemeris, rng: np.random.Generator
) -> Columns:
    data, x = draws.trials.data, draws.trials.x
    late, longer = data.duration * x[:, OFFSET], data.duration * x[:, DRIFT] / (data.spread or 1)
    epoch_err, period_err = (
        0.0 if error is None else error.value
        for error in (ephemeris.epoch_time_err, ephemeris.period_err)
    )

    def widened(values: Floats, error: float) -> Floats:
        return values + rng.normal(size=len(x)) * np.sqrt(max(error**2 - values.var(), 0))

    # The report's own errors hold what these data cannot show: a wandering, or a clock that is off.
    if is_wider := observed.times_vary or CLOCK_ERR in observed.meta:
        late = widened(late, epoch_err)
    if is_wider or not observed.has_period:
        longer = widened(longer, period_err)
    late = late - longer * (0 if observed.times_vary else data.pivot)
    columns = {"period": data.period + longer, "epoch_time": ephemeris.epoch_time.value + late}
    return columns | ({"epoch_bjd": full + late} if (full := epoch_bjd(ephemeris)) else {})
