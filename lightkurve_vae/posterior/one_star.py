"""Joining the draws of several planets, so that each row has one star.

Given the star's density and limb darkening, the planets are independent. So each draw of the planet
that knows the star best is weighted by how likely the other planets find that star, and takes from
each of them a draw with nearly the same one.
"""

import numpy as np
from scipy.spatial.distance import cdist

from ..numerics.arrays import Floats
from ..transit.ridge import Q1, Q2
from .priors import Assumptions
from .sampling import Draws, NotConverged, resampled, worth

# Two stars are the same within this share of the scatter that a planet alone leaves them.
_NEARNESS = 0.25
_ROWS_AT_ONCE = 1000
# The joined draws must be worth this share of those that were asked for.
_LEAST_WORTH = 0.15


def with_one_star(
    planets: list[Draws], assumed: Assumptions, count: int, rng: np.random.Generator
) -> tuple[list[Draws], int, float]:
    """``count`` draws of each planet, the planet whose star they share, and what they are worth."""
    pools = [one.picked(resampled(one.weight, 2 * count, rng)) for one in planets]
    stars = [
        np.column_stack([np.log(one.orbits["stellar_density"]), one.trials.x[:, [Q1, Q2]]])
        for one in pools
    ]
    lead = int(np.argmin([np.log(star.std(0) + 1e-9).sum() for star in stars]))
    weight, partners = np.ones(2 * count), np.tile(np.arange(2 * count), (len(pools), 1))
    for number in set(range(len(pools))) - {lead}:
        # The prior is in every planet's draws, and must count once.
        own, without_prior = stars[number], np.exp(_surprise(stars[number], assumed) / 2)
        unit = _NEARNESS * own.std(0) + 1e-9
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            near = np.exp(-cdist(stars[lead][rows] / unit, own / unit, "sqeuclidean") / 2)
            total = np.cumsum(near * without_prior, axis=1)
            weight[rows] *= total[:, -1]
            partners[number, rows] = (total < total[:, -1:] * rng.random((len(total), 1))).sum(1)
    if worth(weight) < _LEAST_WORTH * count:
        raise NotConverged(
            "The posterior did not converge: these transits do not agree on one star. One may be "
            "on another star or have a wrong period. Try orbit='eccentric', or fit each alone."
        )
    chosen = resampled(weight, count, rng)
    joined = [pool.picked(own[chosen]) for pool, own in zip(pools, partners, strict=True)]
    return joined, lead, worth(weight)


def _surprise(stars: Floats, assumed: Assumptions) -> Floats:
    """The squared sigmas of each star from the prior."""
    (q, q_err), known = assumed.darkening, assumed.density
    mean = np.array([np.log(known.value) if known else 0, *q])
    width = np.array([known.share if known else np.inf, *np.where(q_err > 0, q_err, np.inf)])
    return (((stars - mean) / width) ** 2).sum(1)
