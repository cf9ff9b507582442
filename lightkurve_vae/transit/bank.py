"""How well each of a bank of Mandel-Agol shapes, from a box to a V, matches a folded dip.

A fit gives one shape. Faint data allow many, and the classifiers need to know which.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..numerics.arrays import LEAST_NOISE, Floats, scatter
from ..views.fold import Fold
from .bins import REACH, narrow_bins
from .shapes import Shapes

# Radius ratios and impact parameters, in the order of a lengthening ingress. The last ones graze.
SHAPES = np.array(
    [
        *((0.02, 0.2), (0.04, 0.3), (0.065, 0.35), (0.09, 0.4), (0.1, 0.55), (0.1, 0.67)),
        *((0.1, 0.76), (0.1, 0.82), (0.1, 0.865), (0.1, 0.895), (0.1, 0.95), (0.1, 1.02)),
    ]
)
# In stated durations.
WIDTHS = np.geomspace(0.42, 2.0, 28)
_OFFSETS = np.linspace(-0.15, 0.15, 7)
_EDGES = np.linspace(-REACH, REACH, 176)
# No shape of the bank matches a real transit better than this share of its depth.
_LEAST_ERROR = 0.01
# The baseline, the depth, the width and the shape.
_PARAMETERS = 4
_OUTLIER_SIGMA = 4.0
# The variance of a template over the bins. One that hardly touches the data has no depth.
_LEAST_CONTRAST = 1e-4


class Match(NamedTuple):
    """``weight`` sums to 1. It and the central ``depth`` are by shape and by width.

    ``misfit`` is the best shape's reduced chi-square, and ``snr`` allows for it.
    """

    weight: Floats
    depth: Floats
    misfit: float
    snr: float


def match_bank(fold: Fold) -> Match:
    duration, dips, groups = fold.signal.duration, fold.dips, narrow_bins(fold)
    phase, flux, error, smear = (
        np.concatenate([getattr(group, name) for group in groups])
        for name in ("phase", "flux", "error", "smear")
    )
    # The share of each bin's exposure that falls into each cell of the templates.
    exposed = np.diff(np.clip((_EDGES[:, None] * duration - phase) / smear + 0.5, 0, 1), axis=0)
    models = _templates() @ exposed.astype(np.float32)

    # Noise on the time scale of the ingress lies between the white and the red.
    variance = error**2 * dips.red_noise / dips.noise + (_LEAST_ERROR * dips.depth) ** 2
    unit = np.sqrt(variance.min())
    weight = (unit**2 / variance).astype(np.float32)
    dimming = ((flux.mean() - flux) / unit).astype(np.float32)
    depth, explained, residual = _project(models, dimming, weight)
    limit = _OUTLIER_SIGMA * max(scatter(residual), 1)
    if (np.abs(residual) > limit).any():
        # One bad cadence would otherwise choose the shape.
        weight *= limit**2 / np.maximum(residual**2, limit**2)
        depth, explained, residual = _project(models, dimming, weight)
    misfit = float(residual @ residual) / max(len(flux) - _PARAMETERS, 1)
    explained /= max(misfit, 1)

    grid = (len(SHAPES), len(WIDTHS), len(_OFFSETS))
    best = explained.reshape(grid).argmax(2)[..., None]
    depth = np.take_along_axis((unit * depth).reshape(grid), best, 2)[..., 0]
    return Match(
        softmax(explained / 2).reshape(grid).sum(2),
        np.maximum(depth, LEAST_NOISE),
        misfit,
        float(np.sqrt(explained.max())),
    )


def _project(models: Floats, dimming: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Each model's depth and the chi-square that it explains; the best one's residual in sigma."""
    total = weight.sum()
    dimming, mean = dimming - dimming @ weight / total, models @ weight / total
    norm = (models**2 @ weight - mean**2 * total).clip(_LEAST_CONTRAST * total).astype(float)
    depth = (models @ (weight * dimming)).clip(0) / norm
    explained = depth**2 * norm
    best = explained.argmax()
    return depth, explained, (dimming - depth[best] * (models[best] - mean[best])) * np.sqrt(weight)


@cache
def _templates() -> Floats:
    """The mean dimming in each cell, for a central depth of 1. One row for each template."""
    shapes, widths = Shapes(*SHAPES.T[..., None, None]), WIDTHS[:, None, None]
    phase = (_EDGES[1:] + _EDGES[:-1]) / 2 - _OFFSETS[:, None]
    rows = shapes.dimming(phase / widths, np.diff(_EDGES) / widths) / shapes.depth[..., None]
    return rows.astype(np.float32).reshape(-1, len(_EDGES) - 1)
