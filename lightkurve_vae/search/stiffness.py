"""Choosing how flexible the baseline is: the one under which the faintest dips show."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import MAD_TO_SIGMA, Floats
from ..numerics.compiled import compiled, middle
from .baseline import Fit, Grid, fit_everywhere

# From nearly straight to a baseline that bends within a duration, in cells.
STIFFNESSES = (24.0, 10.0, 4.5, 2.2, 1.2)
# A score counts as noise up to this many sigma. Beyond, it may be a transit.
NOISE_CLIP = 3.0
# This many scores measure their scatter well enough.
_SAMPLES = 3000
# A cell with less than this share of the mean weight lies in a gap.
_LEAST_WEIGHT = 0.01


class Choice(NamedTuple):
    """``scatter`` is that of the scores, and ``red_noise`` that over white noise's."""

    stiffness: float
    fit: Fit
    scatter: float
    red_noise: float
    sensitivity: float


def best_baseline(grid: Grid, hint: float) -> Choice:
    """Looked for from the stiffness ``hint``, step by step, as long as the sensitivity grows."""
    start = place = STIFFNESSES.index(hint)
    best = _tried(grid, hint)
    for step in (1, -1):
        while 0 <= place + step < len(STIFFNESSES):
            other = _tried(grid, STIFFNESSES[place + step])
            if other.sensitivity <= best.sensitivity:
                break
            best, place = other, place + step
        if place != start:
            break
    return best


def _tried(grid: Grid, stiffness: float) -> Choice:
    fit, white = fit_everywhere(grid, stiffness), _white_scatter(stiffness)
    weight, scatter = _noise(fit.evidence, fit.weight, white, np.empty(_SAMPLES))
    return Choice(stiffness, fit, scatter, scatter / white, weight / scatter**2)


@cache
def _white_scatter(stiffness: float) -> float:
    """The scatter of the scores in white noise: below 1, as the fit allows for a varying star."""
    angle = np.linspace(0, np.pi, 2000)
    box, bending = (1 + 2 * np.cos(angle)) ** 2, (2 * stiffness * np.sin(angle / 2)) ** 4
    passed = bending / (1 + bending)
    return float(np.sqrt((box @ passed**2) / (box @ passed)))


@compiled
def _noise(evidence: Floats, weight: Floats, white: float, squares: Floats) -> tuple[float, float]:
    """The mean weight, and the scatter of the scores without the transits, at least ``white``."""
    stride = len(weight) // len(squares) + 1
    mean = 0.0
    for i in range(0, len(weight), stride):
        mean += weight[i] * stride / len(weight)
    count = 0
    for i in range(0, len(weight), stride):
        if weight[i] > _LEAST_WEIGHT * mean:
            squares[count] = evidence[i] ** 2 / weight[i]
            count += 1
    limit = NOISE_CLIP**2 * max(MAD_TO_SIGMA**2 * middle(squares, count), white**2)
    variance = 0.0
    for i in range(count):
        variance += min(squares[i], limit) / count
    return mean, max(np.sqrt(variance), white)
