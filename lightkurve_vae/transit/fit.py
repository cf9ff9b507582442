"""A least-squares Mandel-Agol fit to a fold, with the period held fixed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, least_squares
from scipy.special import ndtr

from ..inputs.star import Star, chosen_star
from ..numerics.arrays import Floats, median
from ..views.fold import Fold, View
from .bins import narrow_bins
from .limb_darkening import limb_darkening
from .model import Transit

# The prior on Kipping's (2013) q1 and q2, around those expected of the star.
_Q_WIDTH = np.array([0.12, 0.10])
# Weak priors, which pick the likelier of the solutions that faint data cannot tell apart: on the
# squared impact parameter, the log duration and the offset.
_PRIOR_MEAN, _PRIOR_WIDTH = np.array([0.2, 0.0, 0.0]), np.array([0.3, 0.5, 0.3])
# A transit's middle is this much deeper than its mean over the duration.
_PEAK_OVER_MEAN = 1.1
# The fit's own error of a depth already holds this many times the white variance.
_WHITE_VARIANCE_IN_FIT = 1.4
# The parameters: log radius ratio, (impact / (1 + ratio))^2, log of the duration over the given
# one, the offset in durations, q1, q2, and the baseline in units of the typical error.
_LOWER = np.array([np.log(3e-4), 0.0, np.log(0.2), -1.0, 0.0, 0.0, -np.inf])
_UPPER = np.array([np.log(1.2), 0.995, np.log(3.0), 1.0, 1.0, 1.0, np.inf])
_LEAST_DURATION_CHANGE = 1e-3
_SCALE = np.array([0.1, 0.3, 0.1, 0.05, 0.2, 0.2, 1.0])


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
        return max(self.errors["duration"], _LEAST_DURATION_CHANGE * self.transit.duration)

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


def fit(fold: Fold, star: Star | None = None) -> Solution:
    """The star, by default the light curve's, says what limb darkening to expect."""
    signal, meta = fold.signal, fold.signal.curve.meta
    linear, quadratic = limb_darkening(chosen_star(star, meta), meta.get("MISSION"))
    expected_q = np.array([(linear + quadratic) ** 2, linear / 2 / (linear + quadratic)])
    groups = narrow_bins(fold)
    flux, error = (np.concatenate([getattr(g, name) for g in groups]) for name in ("flux", "error"))
    unit = float(np.median(error))

    def transit(x: Floats) -> Transit:
        ratio, root = np.exp(x[0]), np.sqrt(x[4])
        duration = min(signal.duration * np.exp(x[2]), signal.period / 2)
        darkening = (float(2 * root * x[5]), float(root * (1 - 2 * x[5])))
        return Transit(signal.period, duration, ratio, np.sqrt(x[1]) * (1 + ratio), darkening)

    def residuals(x: Floats) -> Floats:
        shape, offset = transit(x), x[3] * signal.duration
        model = np.concatenate(
            [shape.observed(g.phase - offset, g.exposure, g.width) for g in groups]
        )
        priors = (x[1:4] - _PRIOR_MEAN) / _PRIOR_WIDTH, (x[4:6] - expected_q) / _Q_WIDTH
        return np.concatenate([(model * (1 + x[6] * unit) - flux) / error, *priors])

    depth = float(np.clip(_PEAK_OVER_MEAN * fold.dips.depth, 1e-6, 0.8))
    best = _minimise(residuals, np.sqrt(depth), 0.2, expected_q)
    freedom = max(len(flux) - 4, 1)
    if not best.success or (2 * best.cost > 2 * freedom and best.x[1] < 0.5):
        grazing = _minimise(residuals, min(2 * np.sqrt(depth), 1), 0.7, expected_q)
        best = min(best, grazing, key=lambda result: result.cost)

    reduced_chi2 = float(np.sum(best.fun[: len(flux)] ** 2) / freedom)
    jacobian = best.jac.copy()
    jacobian[: len(flux)] /= np.sqrt(max(reduced_chi2, 1))
    scaled = jacobian * _SCALE
    covariance = np.linalg.inv(scaled.T @ scaled + 1e-3 * np.eye(7)) * np.outer(_SCALE, _SCALE)
    found = transit(best.x)
    return Solution(
        found,
        float(best.x[3] * signal.duration),
        signal.exposure,
        _errors(fold, best.x, covariance, transit),
        reduced_chi2,
        _failure(fold, best, len(flux)),
    )


def _minimise(
    residuals: Callable[[Floats], Floats], ratio: float, crossing: float, q: Floats
) -> OptimizeResult:
    start = np.array([np.log(ratio), crossing, 0, 0, *q, 0])
    return least_squares(
        residuals, start, bounds=(_LOWER, _UPPER), x_scale=_SCALE, ftol=1e-5, max_nfev=80
    )


def _errors(
    fold: Fold, x: Floats, covariance: Floats, transit: Callable[[Floats], Transit]
) -> dict[str, float]:
    def derived(x: Floats) -> Floats:
        found = transit(x)
        return np.array(
            [found.radius_ratio, found.depth, found.duration, x[3] * fold.signal.duration]
        )

    values = derived(x)
    steps = np.where(x + 1e-5 > _UPPER, -1e-5, 1e-5)
    slopes = (np.array([derived(x + step) for step in np.diag(steps)]) - values) / steps[:, None]
    variance = np.einsum("ia,ij,ja->a", slopes, covariance, slopes)
    # Red noise and the trend's own error move the whole transit at once, which chi-square misses.
    dips = fold.dips
    white = dips.noise / np.sqrt(max(int(np.sum(np.abs(fold.phase) < fold.signal.duration / 2)), 1))
    total = fold.depth_noise * abs(dips.depth / (dips.snr or np.inf))
    extra = max(total**2 - _WHITE_VARIANCE_IN_FIT * white**2, 0) / max(dips.depth, total, 1e-9) ** 2
    variance[:2] += extra * (values[:2] * [0.5, 1]) ** 2
    errors = dict(
        zip(("radius_ratio", "depth", "duration", "epoch"), np.sqrt(variance), strict=True)
    )
    crossing = np.clip(x[1] + np.array([-1, 1]) * np.sqrt(covariance[1, 1]), 0, 1)
    errors["impact"] = np.ptp(np.sqrt(crossing)) * (1 + values[0]) / 2
    return {name: float(error) for name, error in errors.items()}


def _failure(fold: Fold, best: OptimizeResult, bins: int) -> str | None:
    if not fold.dips.present:
        return "there is no dip to fit"
    if bins < 7:
        return "too few points lie near the transit"
    if not best.success:
        return "it ran out of iterations"
    at_limit = np.minimum(best.x - _LOWER, _UPPER - best.x) < 1e-3
    for index, name in ((0, "radius ratio"), (2, "duration"), (3, "epoch")):
        if at_limit[index]:
            return f"the {name} ran into its limit"
    return None
