"""A Mandel-Agol fit to a fold, with the period held fixed: the middle of the ridge of shapes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from ..inputs.star import Star, chosen_star
from ..numerics.arrays import Floats, median
from ..views.fold import Fold, View
from .eccentricity import ECCENTRIC_SPREAD
from .likelihood import BinnedTransit, Likelihood
from .limb_darkening import darkening_prior
from .model import Transit
from .ridge import LOWER, OFFSET, Q1, Q2, SIZE, UPPER, WIDTH, Prior, Ridge, Trials, trace_ridge
from .shapes import light_lost

# Weak priors on the log of the duration over the given one, and on the offset in durations.
_WIDTH_SPREAD, _OFFSET_SPREAD = 0.5, 0.3
# The least and the most, as shares, by which a duration may be off and still count as settled.
_DURATION_CHANGE = (1e-3, 0.08)
_DRAWS = 600
# Noise and a smeared fold both make a V, and a V's long duration then hides the smear. So the fit
# is slow to graze. Its errors allow for grazing shapes.
_GRAZING_ODDS = 0.02
# An error covers 68% of the ridge. The radius ratio's tail is long, so three errors must also cover
# the first of these shares, and the second with grazing shapes as rare as the fit takes them to be.
_ONE_SIGMA, _IN_THE_TAIL = 0.683, (0.98, 0.995)
# That tail counts for this much where it does not suit the star.
_STAR_WRONG = 0.01


@dataclass(frozen=True, eq=False)
class Solution:
    """``offset`` is in days from the given epoch. ``errors`` are 1 sigma, by attribute name."""

    transit: Transit
    offset: float
    exposure: float
    errors: dict[str, float]
    reduced_chi2: float
    failure: str | None

    @property
    def duration_tolerance(self) -> float:
        """Folding again, with other points hidden from the trend, can move it this much."""
        share = np.clip(self.errors["duration"] / self.transit.duration, *_DURATION_CHANGE)
        return float(share * self.transit.duration)

    def on(self, view: View) -> Floats:
        """The model as it would appear in a view, whose bins are medians of noisy points."""
        flux = np.ones(len(view.phase))
        phase = view.phase - self.offset
        near = np.abs(phase) < (self.transit.duration + self.exposure + view.width) / 2
        points = phase[near, None] + view.width * (np.arange(15) - 7) / 15
        clean = self.transit.observed(points.ravel(), self.exposure, view.width / 15).reshape(
            points.shape
        )
        # In a bin wider than the ingress the median is not the mean, unless noise dominates.
        low, high = clean.min(1, initial=1), clean.max(1, initial=0)
        for _ in range(16):
            middle = (low + high) / 2
            above = ndtr((middle[:, None] - clean) / view.point_noise).mean(1) > 0.5
            low, high = np.where(above, low, middle), np.where(above, middle, high)
        flux[near] = (low + high) / 2
        seen = view.count > 0
        return flux * median(view.flux[seen] / np.maximum(flux[seen], 1e-6))

    def smse(self, view: View) -> float:
        """The mean squared residual in units of the view's variance."""
        seen = view.count > 0
        residual = (view.flux - self.on(view))[seen]
        return float(np.mean(residual**2) / max(float(np.var(view.flux[seen])), 1e-30))


def weak_prior(darkening: tuple[Floats, Floats]) -> Prior:
    """With the period and the dilution held. ``darkening`` is the mean and width of q1 and q2."""
    mean, width = np.zeros((2, len(LOWER)))
    width[[SIZE, WIDTH, OFFSET]] = np.inf, _WIDTH_SPREAD, _OFFSET_SPREAD
    mean[[Q1, Q2]], width[[Q1, Q2]] = darkening
    return Prior(mean, width)


def fit(fold: Fold, star: Star | None = None) -> Solution:
    """The star, by default the light curve's, says what limb darkening and shapes to expect."""
    signal, meta = fold.signal, fold.signal.curve.meta
    data = Likelihood.of(BinnedTransit.of(fold))
    star = chosen_star(star, meta)
    ridge = trace_ridge(data, weak_prior(darkening_prior(star, meta.get("MISSION"))))
    best = ridge.at(ridge.quantile(np.array([0.5]), _GRAZING_ODDS))
    (linear,), (quadratic,) = best.limb_darkening
    duration, ratio, impact = (x.item() for x in (best.duration, best.radius_ratio, best.impact))
    return Solution(
        Transit(signal.period, duration, ratio, impact, (float(linear), float(quadratic))),
        float(best.x[0, OFFSET] * signal.duration),
        signal.exposure,
        _errors(ridge, best, star),
        _reduced_chi2(data, best),
        _failure(fold, ridge, best),
    )


def _errors(ridge: Ridge, best: Trials, star: Star) -> dict[str, float]:
    def derived(trials: Trials) -> dict[str, Floats]:
        ratio, impact, orbit = trials.radius_ratio, trials.impact, trials.orbit[0]
        return {
            "radius_ratio": ratio,
            "impact": impact,
            "depth": light_lost(ratio, impact, *trials.limb_darkening),
            "duration": trials.duration,
            "epoch": trials.x[:, OFFSET] * trials.data.duration,
            "a_over_rstar": orbit,
            "inclination": np.degrees(np.arccos(impact / orbit)),
        }

    shapes = ridge.quantile((np.arange(_DRAWS) + 0.5) / _DRAWS)
    draws, _ = ridge.around(shapes, _sigmas(len(ridge.covariance[0])))
    draws = draws._replace(x=draws.x.clip(LOWER, UPPER))
    drawn, centre = derived(draws), derived(best)
    misses = {name: np.abs(drawn[name] - centre[name]) for name in centre}
    sigmas = np.quantile(list(misses.values()), _ONE_SIGMA, axis=1)
    errors = dict(zip(misses, sigmas.tolist(), strict=True))
    weight = np.ones(_DRAWS)
    if known := star.solar_densities:
        sigmas = np.log(draws.orbit[1] / known.value) / np.hypot(known.share, ECCENTRIC_SPREAD)
        weight = np.exp(-(sigmas**2) / 2) + _STAR_WRONG
    far = [
        np.quantile(misses["radius_ratio"], share, weights=own, method="inverted_cdf")
        for share, own in zip(_IN_THE_TAIL, (weight, weight * _rarity(draws.shape)), strict=True)
    ]
    return errors | {"radius_ratio": max(errors["radius_ratio"], float(max(far)) / 3)}


def _rarity(shape: Floats) -> Floats:
    return np.where(shape > 1, _GRAZING_ODDS, 1)


@cache
def _sigmas(coordinates: int) -> Floats:
    """The same draws serve every fit, so its errors change smoothly with the data."""
    draws = np.random.default_rng(0).normal(size=(_DRAWS // 2, 1, coordinates))
    return (draws / draws.std(0) * [[1], [-1]]).reshape(_DRAWS, coordinates)


def _reduced_chi2(data: Likelihood, best: Trials) -> float:
    """Against the white noise alone, with a level fitted to each group of bins."""
    shapes, (duration,), chi2 = best.shapes, best.duration, 0.0
    for group in data.groups:
        phase = group.phase - best.x[0, OFFSET] * data.duration
        residual = group.flux + shapes.dimming(phase / duration, group.smear / duration)[0]
        residual -= np.average(residual, weights=group.error**-2)
        chi2 += np.sum((residual / group.error) ** 2)
    return float(chi2 / max(data.bins - 4, 1))


def _failure(fold: Fold, ridge: Ridge, best: Trials) -> str | None:
    if not fold.dips.present:
        return "there is no dip to fit"
    if best.data.bins < 7:
        return "too few points lie near the transit"
    if not ridge.settled:
        return "it ran out of iterations"
    at_limit = np.minimum(best.x - LOWER, UPPER - best.x)[0] < 1e-3
    for index, name in ((SIZE, "radius ratio"), (WIDTH, "duration"), (OFFSET, "epoch")):
        if at_limit[index]:
            return f"the {name} ran into its limit"
    return None
