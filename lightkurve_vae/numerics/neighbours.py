"""The one nearest-neighbour routine, for LPP maps and latent spaces alike."""

import numpy as np
from scipy.spatial.distance import cdist

from .arrays import Floats

# Rows per table of distances, which bounds the memory.
_CHUNK = 256


def mean_neighbour_distance(
    points: Floats, others: Floats, count: int, *, among_them: bool = False, order: float = 2
) -> Floats:
    """Each point's mean Minkowski distance to its ``count`` nearest ``others``.

    ``among_them`` says that the points are themselves in ``others``, and are not to count.
    """
    reach = min(count + among_them, len(others))
    sums = []
    for start in range(0, len(points), _CHUNK):
        distance = cdist(points[start : start + _CHUNK], others, "minkowski", p=order)
        # A point's distance to itself is zero, so it drops out of the sum.
        sums.append(np.partition(distance, reach - 1)[:, :reach].sum(1))
    return np.concatenate(sums) / (reach - among_them)
