"""Every transit that fits the data, for each share of the light that its star may have.

All scenarios make their dips from one family of shapes. So the data are fitted once, by a ridge of
shapes at each of a ladder of shares, and a scenario is then only a prior on that table.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..numerics.arrays import Floats
from ..transit.likelihood import Likelihood
from ..transit.ridge import SHARE, SIZE, WIDTH, Prior, Ridge, trace_ridge

_SHAPES, _CELLS = 128, 300
# The shapes are spread by this power of the likelihood, and this share of them evenly, since a
# scenario's prior may favour the tails.
_FLATTER, _EVENLY = 0.5, 0.3
# The ladder's steps in the log of the share: at least and at most, and the S/N at which one is 1.
_STEPS, _SNR_OF_UNIT_STEP = (0.12, 1.5), 30.0
# It ends where the evidence has fallen by this much in its logarithm.
_HOPELESS = 25.0
# Changes of the log evidence over a step, and the factors by which the next one then grows.
_GROWTH = (1.5, 5.0), (1.6, 0.6)
# Spots, smearing and the law of limb darkening keep a shape from being known beyond this S/N.
_SUREST_SNR = 300.0


class Fits(NamedTuple):
    """By system and shape: the logs of the radius ratio and the implied density; the evidence."""

    log_ratio: Floats
    log_density: Floats
    evidence: Floats


@dataclass(frozen=True, eq=False)
class Blends:
    """
    Attributes
    ----------
    log_share, log_evidence : ndarray
        The ladder, and at each step the likelihood summed over the impact parameter and the logs
        of the radius ratio and the duration.
    table : ndarray
        By step, shape and field of `Fits`. The last field is the log of a shape's relative weight.
    ratio_err, density_err : float
        The errors of those logs at one shape.
    """

    log_share: Floats
    log_evidence: Floats
    table: Floats
    ratio_err: float
    density_err: float

    @classmethod
    def of(cls, data: Likelihood, prior: Prior, most_share: float, snr: float) -> "Blends":
        """The ladder runs down from ``most_share``, until a total eclipse is too shallow."""

        def ridge_at(share: float, like: Ridge | None = None, excess: float | None = None) -> Ridge:
            mean = np.where(np.arange(len(prior.mean)) == SHARE, share, prior.mean)
            return trace_ridge(data, prior._replace(mean=mean), like, excess)

        steps, least = [float(np.log(most_share))], np.log(1.1 * data.depth)
        first = ridge_at(steps[0])
        excess = first.excess + (snr / _SUREST_SNR) ** 2
        first = ridge = ridge_at(steps[0], first, excess) if snr > _SUREST_SNR / 5 else first
        row, total = _row(first)
        rows, totals = [row], [total]
        step = np.clip(_SNR_OF_UNIT_STEP / snr, *_STEPS)
        while len(steps) < 3 or (steps[-1] > least and max(totals[-2:]) > max(totals) - _HOPELESS):
            steps.append(max(steps[-1] - step, min(least, steps[-1] - _STEPS[0])))
            ridge = ridge_at(steps[-1], ridge, first.excess)
            row, total = _row(ridge)
            change = abs(total - totals[-1])
            step = np.clip(step * np.interp(change, *_GROWTH), *_STEPS)
            rows, totals = [*rows, row], [*totals, total]
        errors = np.sqrt(np.diagonal(first.covariance[first.log_evidence.argmax()]))
        return cls(
            np.array(steps[::-1]),
            np.array(totals[::-1]) - max(totals),
            np.array(rows[::-1]),
            float(errors[SIZE]),
            float(3 * errors[WIDTH]),
        )

    def evidence(self, log_share: Floats) -> Floats:
        """Summed over all shapes. It is zero below the ladder."""
        smooth = PchipInterpolator(self.log_share, self.log_evidence)
        within = log_share.clip(*self.log_share[[0, -1]])
        return np.exp(smooth(within)) * (log_share >= self.log_share[0])

    def fits(self, log_share: Floats, turn: Floats, count: int) -> Fits:
        """``count`` evenly spaced shapes for each system, which start ``turn`` of a space late."""
        place = np.interp(log_share, self.log_share, np.arange(len(self.log_share)))
        below = place.astype(np.intp).clip(max=len(self.log_share) - 2)
        shape = ((np.arange(count) + turn[:, None]) * (_SHAPES / count)).astype(np.intp)
        cell, table = below[:, None] * _SHAPES + shape, self.table.reshape(-1, 3).T
        low, high = table.take(cell, axis=1), table.take(cell + _SHAPES, axis=1)
        log_ratio, log_density, log_weight = low + (place - below)[:, None] * (high - low)
        total = self.evidence(log_share)[:, None] / count
        return Fits(log_ratio, log_density, total * np.exp(log_weight))


def _row(ridge: Ridge) -> tuple[Floats, float]:
    edges = np.linspace(ridge.best.shape[0], ridge.best.shape[-1], _CELLS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    log_density = ridge.height(middles) + ridge.at(middles).log_volume
    top = log_density.max()
    density, spread = np.exp(log_density - top), np.exp(_FLATTER * (log_density - top))
    spread = (1 - _EVENLY) * spread / spread.sum() + _EVENLY / _CELLS
    shapes = np.interp((np.arange(_SHAPES) + 0.5) / _SHAPES, np.append(0, np.cumsum(spread)), edges)
    log_weight = np.interp(shapes, middles, log_density - top - np.log(spread * density.sum()))
    trials = ridge.at(shapes)
    row = np.column_stack([np.log(trials.radius_ratio), np.log(trials.orbit[1]), log_weight])
    return row, float(top + np.log(density.sum() * (edges[1] - edges[0])))
