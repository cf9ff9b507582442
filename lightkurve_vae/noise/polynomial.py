"""The one local baseline: a polynomial through the data beside a hole, by least squares."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Floats


def polynomial_weights(x: Floats, weight: Floats, needed: Sequence[float]) -> Floats:
    """By hole, power of ``x`` and point: what each point's value adds to each coefficient.

    A power is left out where fewer points have weight than it has ``needed``.
    """
    order = np.arange(len(needed))
    powers = np.ones((len(x), len(needed), x.shape[1]))
    for power in order[1:]:
        powers[:, power] = powers[:, power - 1] * x
    weighted = powers * (weight / weight.sum(1, keepdims=True).clip(1))[:, None]
    normal = weighted @ powers.transpose(0, 2, 1)
    unsupported = np.count_nonzero(weight, axis=1)[:, None] < np.asarray(needed)
    normal[:, order, order] += np.where(unsupported, 1e12, 1e-14)
    return np.linalg.inv(normal) @ weighted
