"""The ridge of transits that fit the data, from a central one to one that barely grazes.

A faint transit fixes its depth and duration, and leaves its shape open. So the other parameters are
fitted at each of a row of shapes. Across the ridge the posterior is nearly Gaussian, and along it
no form is assumed. The row closes in until it resolves the peak.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..numerics.arrays import Bools, Floats
from .likelihood import Likelihood
from .model import orbit_of
from .shapes import Shapes

# A transit's coordinates, beside its shape. The size is the log of about the root of its depth, the
# width is the log of its duration, and the share is the log of its star's part of the light. Times
# are in the fold's duration, and q1 and q2 are the limb darkening as Kipping (2013) writes it.
SIZE, WIDTH, OFFSET, DRIFT, Q1, Q2, SHARE = range(7)
LOWER = np.array([np.log(3e-4), np.log(0.2), -1.0, -1.0, 0.0, 0.0, np.log(1e-3)])
UPPER = np.array([-1e-3, np.log(3.0), 1.0, 1.0, 1.0, 1.0, np.log(1e3)])
_LONGEST_STEP = np.array([0.5, 0.3, 0.15, 0.15, 0.3, 0.3, 0.5])
_NUDGE = 1e-4
# The shape runs from 0 (central) over 1 (touching the limb) to 2 (a grazing body of the star's own
# size). Up to 1, its steps in the impact parameter shrink by e to this power.
_CROWDING = 3.0
_FIRST_ROW = np.array([0, 0.1, 0.22, 0.37, 0.55, 0.77, 1, 1.12, 1.3, 1.6, 2])
# Shapes count while their log posterior is within this of the best, and this many resolve it.
_RELEVANT, _RESOLVED, _MOST_ZOOMS = 9.0, 5, 6
# A climb ends when it expects to gain less than this in chi-square, and has failed above this.
_SETTLED, _UNSETTLED, _MOST_STEPS = 0.1, 4.0, 25
_CELLS = 400
# Few planets have a larger radius ratio.
LARGE_PLANET = 0.2


class Prior(NamedTuple):
    """Normal in each coordinate. A ``width`` of zero holds one at its ``mean``.

    ``density`` is the mean and the width of the log of the star's density in the Sun's, as a
    circular orbit implies it.
    """

    mean: Floats
    width: Floats
    density: tuple[float, float] = (0.0, np.inf)

    @property
    def free(self) -> Bools:
        return self.width > 0


class Trials(NamedTuple):
    """Many transits, by their ``shape`` and their other coordinates ``x``."""

    data: Likelihood
    shape: Floats
    x: Floats

    @property
    def _log_size(self) -> Floats:
        return np.minimum(self.x[:, SIZE] - self.x[:, SHARE] / 2, UPPER[SIZE])

    @property
    def _covered(self) -> Floats:
        """The share of the planet's diameter that crosses the limb. It keeps the depth level."""
        return np.exp(4 / 3 * self._log_size * (self.shape - 1).clip(0))

    @property
    def radius_ratio(self) -> Floats:
        return np.exp(self._log_size * np.minimum(2 - self.shape, 1))

    @property
    def impact(self) -> Floats:
        ratio, chord = self.radius_ratio, np.expm1(-_CROWDING * self.shape) / np.expm1(-_CROWDING)
        return np.where(self.shape < 1, (1 - ratio) * chord, 1 + ratio * (1 - 2 * self._covered))

    @property
    def log_volume(self) -> Floats:
        """Of a unit of size and shape, in the impact parameter and the log of the radius ratio."""
        ratio, slope = self.radius_ratio, -_CROWDING / np.expm1(-_CROWDING)
        whole = (1 - ratio) * slope * np.exp(-_CROWDING * self.shape)
        grazing = -8 / 3 * self._log_size * ratio * self._covered
        return np.log(np.where(self.shape < 1, whole, grazing))

    @property
    def log_prior(self) -> Floats:
        """Flat in the impact parameter and the log of the radius ratio, but for the largest."""
        return self.log_volume - np.log1p((self.radius_ratio / LARGE_PLANET) ** 2)

    @property
    def duration(self) -> Floats:
        return np.minimum(self.data.duration * np.exp(self.x[:, WIDTH]), self.data.period / 2)

    @property
    def limb_darkening(self) -> tuple[Floats, Floats]:
        root, q2 = np.sqrt(self.x[:, Q1].clip(0)), self.x[:, Q2]
        return 2 * root * q2, root * (1 - 2 * q2)

    @property
    def orbit(self) -> tuple[Floats, Floats]:
        """a/R* and the star's density in the Sun's, if the orbit is circular."""
        return orbit_of(self.data.period, self.duration, self.radius_ratio, self.impact)

    @property
    def shapes(self) -> Shapes:
        duty_cycle = self.duration / self.data.period
        return Shapes(self.radius_ratio, self.impact, self.limb_darkening, duty_cycle)

    def residuals(self) -> Floats:
        x, width = self.x, self.duration / self.data.duration
        return self.data.residuals(
            self.shapes, np.exp(x[:, SHARE]), width, x[:, OFFSET], x[:, DRIFT]
        )

    def surprises(self, prior: Prior) -> Floats:
        """How many sigma each lies from the prior, by free coordinate and, last, by density."""
        mean, width = prior.density
        own = (self.x - prior.mean)[:, prior.free] / prior.width[prior.free]
        return np.column_stack([own, (np.log(self.orbit[1]) - mean) / width])


@dataclass(frozen=True, eq=False)
class Ridge:
    """The ``best`` transit of each shape, with the ``covariance`` of its free coordinates.

    Attributes
    ----------
    log_evidence : ndarray
        Of each shape, summed over the other coordinates.
    excess : float
        The reduced chi-square, at least 1, by which the noise's variance was scaled up.
    settled : bool
        Whether the likeliest shape's climb reached its top.
    """

    best: Trials
    prior: Prior
    covariance: Floats
    log_evidence: Floats
    excess: float
    settled: bool

    @cached_property
    def _centres(self) -> PchipInterpolator:
        return PchipInterpolator(self.best.shape, np.column_stack([self.best.x, self.log_evidence]))

    def at(self, shape: Floats) -> Trials:
        return self.best._replace(shape=shape, x=self._centres(shape)[:, :-1])

    def height(self, shape: Floats) -> Floats:
        """The `log_evidence` between the shapes that were fitted."""
        return self._centres(shape)[:, -1]

    @cached_property
    def marginal(self) -> tuple[Floats, Floats]:
        """The edges of narrow cells of shape, and the probability of each cell."""
        row = self.best.shape
        edges = np.interp(np.linspace(0, len(row) - 1, _CELLS + 1), np.arange(len(row)), row)
        middles = (edges[1:] + edges[:-1]) / 2
        log_density = self.height(middles) + self.at(middles).log_prior
        chance = np.exp(log_density - log_density.max()) * np.diff(edges)
        return edges, chance / chance.sum()

    def quantile(self, share: Floats, grazing_odds: float = 1.0) -> Floats:
        """Of the shape, with the odds of a grazing one scaled by this factor."""
        edges, chance = self.marginal
        total = np.cumsum(chance * np.where(edges[1:] > 1, grazing_odds, 1))
        return np.interp(share, np.append(0, total / total[-1]), edges)

    def around(self, shape: Floats, sigmas: Floats) -> tuple[Trials, Floats]:
        """Transits that lie these ``sigmas`` off the ridge, and the log of a unit's volume."""
        row, centres = self.best.shape, self.at(shape)
        place = np.interp(shape, row, np.arange(len(row)))
        below = place.astype(np.intp).clip(max=len(row) - 2)
        roots, part = np.linalg.cholesky(self.covariance), (place - below)[:, None, None]
        root = roots[below] * (1 - part) + roots[below + 1] * part
        centres.x[:, self.prior.free] += np.einsum("nij,nj->ni", root, sigmas)
        return centres, np.log(np.diagonal(root, axis1=1, axis2=2)).sum(1)

    def refined(self, count: int) -> "Ridge":
        """With this many more shapes where the probability is, and one at the limb's kink."""
        row = self.best.shape
        more = self.quantile((np.arange(count) + 0.5) / count)
        shapes = np.unique(np.concatenate([row, more, np.clip([1, 1.03], row[0], row[-1])]))
        return _climbed(
            self.at(shapes[np.diff(shapes, prepend=-1) > 1e-6]), self.prior, self.excess
        )


def trace_ridge(
    data: Likelihood, prior: Prior, like: Ridge | None = None, excess: float | None = None
) -> Ridge:
    """A ridge ``like`` this one gives the climb its start. A given ``excess`` is held."""
    x = np.tile(prior.mean, (len(_FIRST_ROW), 1))
    x[:, SIZE] = np.log(np.clip(data.depth, 1e-6, 0.8)) / 2
    if like:
        x[:, prior.free] = like.at(_FIRST_ROW.clip(*like.best.shape[[0, -1]])).x[:, prior.free]
    row = Trials(data, _FIRST_ROW, x)
    for _ in range(_MOST_ZOOMS):
        ridge = _climbed(row, prior, excess)
        shape, height = ridge.best.shape, ridge.log_evidence
        relevant = np.flatnonzero(height > height.max() - _RELEVANT)
        low, high = max(relevant[0] - 1, 0), min(relevant[-1] + 1, len(shape) - 1)
        if len(relevant) >= _RESOLVED or high - low == len(shape) - 1:
            break
        row = ridge.at(np.linspace(shape[low], shape[high], len(shape)))
    return ridge


def _climbed(row: Trials, prior: Prior, held_excess: float | None) -> Ridge:
    """By Gauss and Newton, for all shapes at once. A step that loses is halved."""
    data, free, count = row.data, prior.free, len(row.shape)
    x, trial, step = row.x.copy(), row.x.copy(), np.zeros_like(row.x)
    size, active, excess = int(free.sum()), np.arange(count), 1.0
    # The data's part and the prior's are kept apart, since the noise is scaled up on the way.
    normal = np.zeros((2, count, size + 1, size + 1))
    normal[:, :, 0, 0] = np.inf
    for _ in range(_MOST_STEPS):
        tried = _normal_equations(Trials(data, row.shape[active], trial[active]), prior)
        cost, old = (part[0, :, 0, 0] / excess + part[1, :, 0, 0] for part in (tried, normal))
        better = cost < old[active]
        normal[:, active[better]], x[active[better]] = tried[:, better], trial[active[better]]
        step[active[~better]] /= 2
        least = normal[0, :, 0, 0].min() + data.misfit
        excess = held_excess or max(least / max(data.bins - 4, 1), 1)
        total = normal[0] / excess + normal[1]
        chi2, slope = total[:, 0, 0], total[:, 1:, 0]
        covariance = np.linalg.inv(total[:, 1:, 1:] + np.eye(size))
        full = np.zeros_like(x)
        room = (LOWER - x)[:, free], (UPPER - x)[:, free]
        full[:, free] = _within_bounds(covariance, slope, *room)
        full /= np.maximum(np.abs(full / _LONGEST_STEP).max(1, keepdims=True), 1)
        step[active[better]] = full[active[better]]
        trial = (x + step).clip(LOWER, UPPER)
        gain = -2 * np.einsum("ni,ni->n", (trial - x)[:, free], slope)
        # A shape that is far behind need only be known to be so.
        active = np.flatnonzero(gain > np.maximum(2 * _SETTLED, (chi2 - chi2.min()) / 4))
        if not len(active):
            break
    # The last step is too small to need a trial, and makes the result vary smoothly with the data.
    gain = np.where(np.isin(np.arange(count), active), np.inf, gain)
    x, chi2 = np.where(gain[:, None] < np.inf, trial, x), chi2 - np.nan_to_num(gain, posinf=0) / 2
    log_evidence = (np.linalg.slogdet(covariance)[1] - chi2) / 2
    settled = bool(gain[log_evidence.argmax()] < _UNSETTLED)
    return Ridge(row._replace(x=x), prior, covariance, log_evidence, excess, settled)


def _within_bounds(covariance: Floats, slope: Floats, lowest: Floats, highest: Floats) -> Floats:
    """Newton's step. A coordinate that would pass its bound stops there, and the rest make up."""
    step = -np.einsum("nij,nj->ni", covariance, slope)
    rows = np.arange(len(step))
    for _ in range(step.shape[1]):
        back = step.clip(lowest, highest) - step
        worst = np.abs(back).argmax(1)
        crosses = np.abs(back[rows, worst]) > _NUDGE
        if not crosses.any():
            break
        column = covariance[rows, worst]
        follow = crosses[:, None] * column / (column[rows, worst, None] + _NUDGE**4)
        step = step + follow * back[rows, worst, None]
        covariance = covariance - follow[:, :, None] * column[:, None]
    return step


def _normal_equations(row: Trials, prior: Prior) -> Floats:
    """For the data and for the prior, by shape: the products of the residuals and their slopes."""
    nudges = np.vstack([np.zeros(len(prior.free)), np.eye(len(prior.free))[prior.free]])
    way = np.where(row.x > (LOWER + UPPER) / 2, -_NUDGE, _NUDGE)
    x = row.x[:, None] + nudges * way[:, None]
    nudged = Trials(row.data, row.shape.repeat(len(nudges)), x.reshape(-1, x.shape[-1]))
    products = []
    for residuals in (nudged.residuals(), nudged.surprises(prior)):
        terms = residuals.reshape(len(x), len(nudges), -1)
        terms[:, 1:] = (terms[:, 1:] - terms[:, :1]) / way[:, prior.free, None]
        products.append(terms @ terms.transpose(0, 2, 1))
    return np.array(products)
