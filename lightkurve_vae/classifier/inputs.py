"""What the classifiers read of a dip beyond its views: its shape, and the planet that it implies.

Most numbers are means over the shapes that the data allow, so they change smoothly with the noise.
"""

from typing import NamedTuple

import numpy as np

from ..inputs.star import SOLAR_TEFF, Star
from ..models.runner import Inputs
from ..numerics.arrays import Floats
from ..transit.bank import SHAPES, WIDTHS, Match, match_bank
from ..transit.model import SOLAR_ORBIT, orbit_of
from ..transit.planet import HOTTEST_DAY_SIDE, brightness_ratio
from ..views.dips import FEW_EVENTS
from ..views.features import features
from ..views.fold import Fold

STAR_NUMBERS = 17
_RATIO, _IMPACT = SHAPES.T[..., None]
# The square of the share of the duration for which the planet is wholly on the disc.
_FLAT = (((1 - _RATIO) ** 2 - _IMPACT**2) / ((1 + _RATIO) ** 2 - _IMPACT**2)).clip(0)
_GRAZES = _FLAT == 0
# Of a central transit with each shape's ingress: how large a diluted companion could be.
_LOG_LARGEST_RATIO = np.log10((1 - np.sqrt(_FLAT)) / (1 + np.sqrt(_FLAT)))
_ORDER = np.arange(len(SHAPES), dtype=float)[:, None]
# For a typical limb darkening: the disc's centre over its mean, and how much dimmer the limb is.
_CENTRE, _LIMB = 1.14, 0.35
# A grazing planet's impact parameter, in its own radii from the limb, and how much larger it is
# than the part of it that covers the star.
_BEYOND_LIMB = (_IMPACT - 1) / _RATIO
_HIDDEN_SIZE = np.where(_GRAZES, np.sqrt(2 / (1 - _BEYOND_LIMB).clip(0.5)), 1)
# Spots and noise can make any shape, so none is ruled out.
_LEAST_PRIOR = 0.003
# In dex: how far eccentricity and catalogue errors move the implied density, and from which period
# in days the larger value holds.
_DENSITY_SPREAD, _ECCENTRIC_SPREAD, _ECCENTRIC_FROM = 0.15, 0.25, 5.0
# A hot Jupiter's usual geometric albedo.
_ALBEDO = 0.2
# Weights on eighths of the view at phase 0.5: how far its middle lies below its flanks.
_BELOW_FLANKS = np.array([0, 1, 1, -2, -2, 1, 1, 0]) / 4


class _Planets(NamedTuple):
    """The planet of the target itself that would make each shape at each width of the bank."""

    impact: Floats
    log_ratio: Floats
    log_density: Floats
    prior: Floats


def classifier_inputs(fold: Fold, star: Star) -> Inputs:
    """`features`, with ``dip``, ``planet`` and ``star``.

    ``dip`` holds neither the period nor the depth. ``star`` is all zeros for an unknown star.
    """
    inputs, match = features(fold), match_bank(fold)
    planets = _planets(fold, match)
    secondary = inputs["local_views"][1].reshape(len(_BELOW_FLANKS), -1).mean(1) @ _BELOW_FLANKS
    secondary_err = inputs["noise"][1] / 2
    return inputs | {
        "dip": _of_dip(fold, match),
        "planet": np.array(
            [
                *inputs["scales"],
                *_of_planet(fold, match, planets),
                np.arcsinh(secondary / secondary_err),
            ]
        ),
        "star": _of_star(fold, match, planets, star, secondary, secondary_err),
    }


def _mean(values: Floats, weight: Floats) -> float:
    return float((weight * values).sum() / weight.sum())


def _mean_and_spread(values: Floats, weight: Floats) -> tuple[float, float]:
    mean = _mean(values, weight)
    return mean, _mean((values - mean) ** 2, weight) ** 0.5


def _of_dip(fold: Fold, match: Match) -> Floats:
    signal, weight = fold.signal, match.weight
    smear = np.hypot(signal.exposure, signal.cadence if signal.curve.is_fold else 0)
    over_view = np.log10(match.depth) - features(fold)["scales"][2]
    return np.array(
        [
            *_mean_and_spread(_ORDER, weight),
            _mean(_GRAZES, weight),
            weight[-1].sum(),
            *_mean_and_spread(np.log10(WIDTHS), weight),
            _mean(over_view.clip(-2, 2), weight),
            np.log10(match.misfit + 0.01),
            np.arcsinh(match.snr / 5),
            np.log10(np.clip(smear / signal.duration, 0.01, 3)),
            fold.was_flattened,
        ]
    )


def _planets(fold: Fold, match: Match) -> _Planets:
    """By the relations of Seager & Mallen-Ornelas (2003)."""
    period, depth = fold.signal.period, match.depth.clip(max=0.9)
    central = np.sqrt(depth / _CENTRE)
    squared = (((1 - central) ** 2 - _FLAT * (1 + central) ** 2) / (1 - _FLAT)).clip(0, 0.95)
    ratio = central / np.sqrt(1 - _LIMB * (1 - np.sqrt(1 - squared))) * _HIDDEN_SIZE
    impact = np.where(_GRAZES, 1 + _BEYOND_LIMB * ratio, np.minimum(np.sqrt(squared), 1 - ratio))
    impact = impact.clip(0)
    density = orbit_of(period, WIDTHS * fold.signal.duration, ratio, impact)[1]
    # Every impact parameter is as likely, so a shape counts by the range of them that it spans.
    prior = np.gradient(impact, axis=0).clip(0) + _LEAST_PRIOR
    return _Planets(impact, np.log10(ratio), np.log10(density), prior / prior.sum(0))


def _of_planet(fold: Fold, match: Match, planets: _Planets) -> list[float]:
    weight = match.weight * planets.prior
    log_depth = _mean(np.log10(match.depth), match.weight)
    log_width = _mean(np.log10(WIDTHS * fold.signal.duration), match.weight)
    return [
        log_depth,
        log_width,
        log_depth + features(fold)["scales"][3],
        # The density that a central transit of this length implies, but for a constant.
        np.log10(fold.signal.period) - 3 * log_width,
        np.log(weight.sum()),
        _mean(planets.impact, weight),
        _mean(planets.log_ratio, weight),
        _mean(_LOG_LARGEST_RATIO, match.weight) - log_depth / 2,
        *_mean_and_spread(planets.log_density, weight),
        # In so few cycles, another dip may be another planet or a ramp. A ready fold has many.
        0 if fold.signal.curve.is_fold else max(FEW_EVENTS - fold.dips.events, 0),
    ]


def _of_star(
    fold: Fold, match: Match, planets: _Planets, star: Star, secondary: float, secondary_err: float
) -> Floats:
    if star.solar_radii is None or star.solar_densities is None:
        return np.zeros(STAR_NUMBERS)
    period, teff = fold.signal.period, star.kelvin.value if star.kelvin else SOLAR_TEFF
    radius, density = np.log10([star.solar_radii.value, star.solar_densities.value])
    orbit = max(SOLAR_ORBIT * (10**density * period**2) ** (1 / 3), 1)
    day_side = HOTTEST_DAY_SIDE * teff / np.sqrt(orbit)
    shine = brightness_ratio(day_side, teff) + _ALBEDO / orbit**2

    on_any_star = match.weight * planets.prior
    excess = planets.log_density - density
    spread = _ECCENTRIC_SPREAD if period > _ECCENTRIC_FROM else _DENSITY_SPREAD
    # A Student-t with four degrees of freedom, since stellar values are now and then far off.
    on_this_star = on_any_star * (1 + (excess / spread) ** 2 / 4) ** -2.5 / spread
    mean_excess, excess_err = _mean_and_spread(excess, on_any_star)
    return np.array(
        [
            *(1, radius, density, np.log10(teff / SOLAR_TEFF), density + 3 * radius),
            *np.log10([orbit, day_side / SOLAR_TEFF]),
            np.log(on_this_star.sum()),
            np.log(on_this_star.sum() / on_any_star.sum()),
            _mean(planets.impact, on_this_star),
            _mean(excess, on_this_star),
            mean_excess,
            np.arcsinh(mean_excess / np.hypot(excess_err, _DENSITY_SPREAD)),
            radius + _mean(planets.log_ratio, on_this_star),
            radius + _mean(planets.log_ratio, on_any_star),
            radius + _mean(_LOG_LARGEST_RATIO, match.weight),
            np.arcsinh((secondary - shine) / (secondary_err + shine / 2)),
        ]
    )
