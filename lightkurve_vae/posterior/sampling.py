"""Independent draws from around the ridge of shapes, each weighted by the exact posterior.

The ridge only says where to look. The weights put right whatever it has wrong, and how even they
are shows how many draws the result is worth.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.stats import gaussian_kde, multivariate_t

from ..numerics.arrays import Floats, Ints
from ..transit.ridge import DRIFT, LOWER, OFFSET, UPPER, Ridge, Trials
from .priors import Assumptions

_BATCH, _MOST_TRIES_PER_DRAW = 500, 60
# Draws across the ridge follow Student's distribution with this many degrees, and this share of
# them is spread evenly along it. Both reach further than the posterior, as weights need.
_DEGREES, _SPREAD_EVENLY = 7, 0.1
# No weight may hold more than this many equal draws' worth, and cutting the rare ones that do may
# take this share of all the weight.
_HEAVIEST, _MOST_CUT = 8, 0.01
# After these batches, draws that have proved poor start again, half of them around the best so far.
_SCOUTS, _CLOUD_POINTS = (3, 8, 16, 28), 400


class NotConverged(ValueError):
    """The draws do not stand for the posterior."""


class Draws(NamedTuple):
    """Transits, their stars and orbits by column, and their weights, which add up to 1."""

    trials: Trials
    orbits: dict[str, Floats]
    weight: Floats

    def picked(self, rows: Ints) -> "Draws":
        trials = self.trials._replace(shape=self.trials.shape[rows], x=self.trials.x[rows])
        orbits = {name: column[rows] for name, column in self.orbits.items()}
        return Draws(trials, orbits, np.full(len(rows), 1 / len(rows)))


def worth(weight: Floats) -> float:
    """The number of equal, independent draws that give a mean as well (Kish 1965)."""
    return float(weight.sum() ** 2 / (weight @ weight)) if weight.any() else 0.0


def resampled(weight: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Rows in a random order, each as often as its weight asks to within one."""
    marks = (np.arange(count) + rng.random()) / count * weight.sum()
    return rng.permutation(np.searchsorted(np.cumsum(weight), marks).clip(max=len(weight) - 1))


@dataclass(frozen=True)
class _Proposal:
    """Where to look: by shape, and by sigmas off the ridge. A ``cloud`` comes from scouts."""

    edges: Floats
    chance: Floats
    size: int
    cloud: gaussian_kde | None = None

    def drawn(self, rng: np.random.Generator) -> Floats:
        cell = resampled(self.chance, _BATCH, rng)
        sigmas = rng.normal(size=(_BATCH, self.size))
        sigmas /= np.sqrt(rng.chisquare(_DEGREES, (_BATCH, 1)) / _DEGREES)
        points = np.column_stack([rng.uniform(self.edges[cell], self.edges[cell + 1]), sigmas])
        if self.cloud:
            points[: _BATCH // 2] = self.cloud.resample(_BATCH // 2, rng).T
        return points[(points[:, 0] > self.edges[0]) & (points[:, 0] < self.edges[-1])]

    def log_density(self, points: Floats) -> Floats:
        along = (self.chance / np.diff(self.edges))[np.searchsorted(self.edges, points[:, 0]) - 1]
        own = np.log(along) + multivariate_t.logpdf(points[:, 1:], np.zeros(self.size), df=_DEGREES)
        return np.logaddexp(own, self.cloud.logpdf(points.T)) - np.log(2) if self.cloud else own


def sample(
    ridge: Ridge, assumed: Assumptions, reach: float, wanted: int, rng: np.random.Generator
) -> Draws:
    """Draws that are worth ``wanted`` equal ones. Transits end within ``reach`` durations."""
    edges, chance = ridge.marginal
    chance = (1 - _SPREAD_EVENLY) * chance + _SPREAD_EVENLY / len(chance)
    proposal = _Proposal(edges, chance, int(ridge.prior.free.sum()))
    batches, points, log_weights = [], [], []
    for number in range(1, _MOST_TRIES_PER_DRAW * max(wanted, 1000) // _BATCH):
        points.append(proposal.drawn(rng))
        trials, log_volume = ridge.around(points[-1][:, 0], points[-1][:, 1:])
        allowed = ((trials.x >= LOWER) & (trials.x <= UPPER)).all(1)
        trials = trials._replace(x=trials.x.clip(LOWER, UPPER))
        orbits, log_prior = assumed.orbits(trials.orbit[1], rng)
        chi2 = (trials.residuals() ** 2).sum(1) / ridge.excess
        chi2 += (trials.surprises(ridge.prior)[:, :-1] ** 2).sum(1)
        log_posterior = np.where(allowed, log_prior + trials.log_prior - chi2 / 2, -np.inf)
        batches.append((trials, orbits))
        log_weights.append(log_posterior + log_volume - proposal.log_density(points[-1]))

        weight = np.concatenate(log_weights)
        weight = np.exp(weight - np.nan_to_num(weight.max(), neginf=0))
        cut = np.minimum(weight, _HEAVIEST * weight.sum() / wanted)
        if worth(cut) >= wanted and cut.sum() > (1 - _MOST_CUT) * weight.sum():
            return _checked(_joined(batches, cut / cut.sum()), ridge, reach)
        if number in _SCOUTS and 0 < worth(weight) < len(weight) / 4:
            # The cloud is flatter than the weights, of which a few may hold nearly all.
            best = np.argsort(weight)[-_CLOUD_POINTS:]
            flatter = np.minimum(weight[best], weight[best[-_CLOUD_POINTS // 10]]) + 1e-300
            cloud = gaussian_kde(np.concatenate(points)[best].T, weights=flatter)
            proposal, batches, points, log_weights = replace(proposal, cloud=cloud), [], [], []
    raise NotConverged(
        f"The posterior did not converge: {len(weight):,} trials are worth only "
        f"{worth(weight):.0f} independent draws. One transit model does not describe this signal, "
        "or it does not suit the star. Check the report, or try density_prior=False."
    )


def _joined(batches: list[tuple[Trials, dict[str, Floats]]], weight: Floats) -> Draws:
    trials, orbits = zip(*batches, strict=True)
    shape, x = (np.concatenate([getattr(one, name) for one in trials]) for name in ("shape", "x"))
    columns = {name: np.concatenate([one[name] for one in orbits]) for name in orbits[0]}
    return Draws(trials[0]._replace(shape=shape, x=x), columns, weight)


def _checked(draws: Draws, ridge: Ridge, reach: float) -> Draws:
    trials, data = draws.trials, draws.trials.data
    ends = (
        np.abs(trials.x[:, OFFSET])
        + np.abs(trials.x[:, DRIFT])
        + trials.duration / data.duration / 2
    )
    if not ridge.settled or draws.weight @ (ends > reach) > 0.02:
        raise NotConverged(
            "The posterior did not converge: its transits are far from the report's own. The "
            "signal is too faint, or does not suit the star. Try density_prior=False."
        )
    return draws
