"""How well a transit matches the binned data, under the star's noise.

The noise of each group of bins has four parts: white noise, red noise, an unknown level, and the
error of the trend where it was led across the transit. All are Gaussian, so one matrix whitens it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..inputs.signal import GUARD
from ..numerics.arrays import Floats
from ..views.dips import Dips
from ..views.fold import Fold
from .bins import REACH, Bins, narrow_bins
from .shapes import Shapes

# In durations: the time over which red noise is correlated. Its mean over one duration then has
# this share of its variance.
_RED_TIME, _RED_SHARE = 0.25, 0.377
# The unknown level already gives a depth this many times its white variance.
_VARIANCE_BY_LEVEL = 1 + 1 / (2 * REACH - 1)


@dataclass(frozen=True, eq=False)
class BinnedTransit:
    """A fold's bins around the transit, with what the fold knows of their noise."""

    groups: list[Bins]
    period: float
    duration: float
    dips: Dips
    depth_noise: float

    @classmethod
    def of(cls, fold: Fold, spans: int = 1) -> "BinnedTransit":
        signal = fold.signal
        return cls(
            narrow_bins(fold, spans), signal.period, signal.duration, fold.dips, fold.depth_noise
        )

    def covariance(self, group: Bins) -> Floats:
        dips, x = self.dips, group.phase / self.duration
        # The variance that white noise gives a mean over the transit, and red noise's over that.
        points = max(group.count[np.abs(x) < 0.5].sum(), group.count.sum() / (2 * REACH), 1)
        white, red = group.noise**2 / points, (dips.red_noise / dips.noise) ** 2
        covariance = np.exp(-np.abs(x[:, None] - x) / _RED_TIME) * (white * (red - 1) / _RED_SHARE)
        # A trend's error is smooth, and largest in the middle of the hole.
        hidden = np.abs(x) < GUARD + group.exposure / self.duration / 2
        bump = hidden * (1.1 - 1.2 * np.minimum(x**2, GUARD**2))
        by_trend = white * red * max(self.depth_noise**2 - _VARIANCE_BY_LEVEL, 0)
        covariance += by_trend * np.outer(bump, bump) + max(dips.depth**2, 100 * white)
        return covariance + np.diag(group.error**2)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Of the bins that a transit can reach. Times are in units of the fold's ``duration``.

    Attributes
    ----------
    lever : ndarray
        Each bin's cycles from the ``pivot``, over their ``spread``.
    whiteners, white : list of ndarray, ndarray
        A group's model times its whitener is to match its part of ``white`` within unit noise.
    misfit : float
        The chi-square that no transit changes.
    """

    period: float
    duration: float
    depth: float
    groups: list[Bins]
    phase: Floats
    smear: Floats
    lever: Floats
    pivot: float
    spread: float
    whiteners: list[Floats]
    white: Floats
    misfit: float

    @classmethod
    def of(cls, data: BinnedTransit, reach: float = np.inf) -> "Likelihood":
        """No transit that is tried may be further than ``reach`` durations from the ephemeris."""
        groups, duration = data.groups, data.duration
        whiteners, white, inner, misfit = [], [], [], 0.0
        for group in groups:
            inside = np.abs(group.phase) < reach * duration + group.smear / 2
            # With those bins last, a model that is zero in the others needs only the last block.
            order, others = np.argsort(inside, kind="stable"), np.count_nonzero(~inside)
            root = cholesky(data.covariance(group)[order][:, order], lower=True)
            inverse = solve_triangular(root, np.eye(len(root)), lower=True)
            whitened = inverse @ (data.dips.level - group.flux[order])
            whiteners.append(inverse[others:, others:].T)
            white.append(whitened[others:])
            inner.append([x[inside] for x in (group.phase, group.smear, group.cycle)])
            misfit += whitened[:others] @ whitened[:others]
        phase, smear, cycle = np.concatenate(inner, axis=1)
        weight = np.concatenate([np.diagonal(one) ** 2 for one in whiteners])
        pivot = float(np.average(cycle, weights=weight))
        spread = float(np.sqrt(np.average((cycle - pivot) ** 2, weights=weight)))
        return cls(
            period=data.period,
            duration=duration,
            depth=data.dips.depth,
            groups=groups,
            phase=phase / duration,
            smear=smear / duration,
            lever=(cycle - pivot) / (spread or 1),
            pivot=pivot,
            spread=spread,
            whiteners=whiteners,
            white=np.concatenate(white),
            misfit=float(misfit),
        )

    @property
    def bins(self) -> int:
        return sum(len(group.phase) for group in self.groups)

    def residuals(
        self, shapes: Shapes, share: Floats, width: Floats, offset: Floats, drift: Floats
    ) -> Floats:
        """By transit and bin, in sigma. Each transit dims the ``share`` of the light that is its
        star's, lasts ``width``, and comes ``offset + drift * lever`` late.
        """
        share, width, offset, drift = (x[:, None] for x in (share, width, offset, drift))
        phase = (self.phase - offset - drift * self.lever) / width
        model, start = share * shapes.dimming(phase, self.smear / width), 0
        for whitener in self.whiteners:
            part = model[:, start : start + len(whitener)]
            part[:] = part @ whitener
            start += len(whitener)
        return model - self.white
