"""Telling a transit from the trough of a smooth wave, in the flux as it was before detrending.

Every detrender can carve a dip out of a sinusoid. So the flux on both sides of each event is
continued through it as a wave of the signal's period, and the dip is measured against that.
"""

from dataclasses import dataclass

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import MEDIAN_NOISE, Floats, median, scatter, window_sums
from ..thresholds import DEFAULT
from .dips import Dips

_SIGMAS = 3.0
# The flanks lie one and two durations from mid-transit, or at these phases if those are nearer.
_FURTHEST_FLANKS = np.array([0.3, 0.5])
# Fewer events than this say too little about their own scatter.
_EVENTS_FOR_SCATTER = 5


@dataclass(frozen=True, kw_only=True)
class Wave:
    """Depths at mid-transit, as fractions of the flux.

    Attributes
    ----------
    trough : float
        How far the wave falls from the inner flanks.
    below, below_err : float
        How far the flux lies below the wave.
    detrended : float
        The depth that the detrended fold shows.
    """

    trough: float
    trough_err: float
    below: float
    below_err: float
    detrended: float

    @property
    def share_below(self) -> float:
        """The share of the dip that the wave does not explain."""
        return self.below / max(self.detrended, self.below_err, 1e-12)

    def least_share(self, share: float) -> float | None:
        """What must lie below the wave for a transit. None if there is no wave to speak of."""
        if self.trough <= _SIGMAS * self.trough_err:
            return None
        return max(share, _SIGMAS * self.below_err / max(self.detrended, self.below_err, 1e-12))

    @property
    def explains_dip(self) -> bool:
        least = self.least_share(DEFAULT.sinusoid_share)
        return least is not None and self.share_below < least


def measure_wave(signal: Signal, dips: Dips) -> Wave | None:
    """None if no event has data on both sides."""
    time, flux = signal.curve.time, signal.curve.flux
    flanks = np.minimum(np.array([1, 2]) * signal.duration, _FURTHEST_FLANKS * signal.period)
    reach = max(min(signal.duration, flanks[0]) / 4, 0.51 * signal.cadence)
    centres = signal.transit_times()[:, None] + np.concatenate([[0], flanks, -flanks])
    start, stop = np.searchsorted(time, centres - reach), np.searchsorted(time, centres + reach)
    whole = (stop > start).all(1)
    if not whole.any() or flanks[0] < 2 * reach:
        return None
    start, stop, count = start[whole], stop[whole], (stop - start)[whole]
    level, when = (window_sums(x, start, stop) / count for x in (flux, time))
    # A constant, a slope and a wave are fitted to the four flanks, where their points really lie.
    angle = 2 * np.pi * (when - centres[whole, :1]) / signal.period
    scale = 2 * np.pi * flanks[0] / signal.period
    terms = np.stack(
        [
            angle**0,
            angle / scale,
            (1 - np.cos(angle)) / scale**2,
            (angle - np.sin(angle)) / scale**3,
        ],
        axis=1,
    )
    weights = np.linalg.solve(terms[..., 1:] + 1e-12 * np.eye(4), terms[..., :1])[..., 0]
    level = level / np.maximum(level[:, 1:].mean(1, keepdims=True), 1e-12)
    below = np.column_stack([-np.ones(len(count)), weights])
    trough = np.column_stack([np.zeros(len(count)), [0.5, 0, 0.5, 0] - weights])
    (trough_depth, trough_err), (depth, error) = (
        _typical((x * level).sum(1), dips.noise * np.sqrt((x**2 / count).sum(1)))
        for x in (trough, below)
    )
    return Wave(
        trough=trough_depth,
        trough_err=trough_err,
        below=depth,
        below_err=error,
        detrended=dips.depth,
    )


def _typical(values: Floats, white_errors: Floats) -> tuple[float, float]:
    """The median over the events, and its error."""
    spread = scatter(values) if len(values) >= _EVENTS_FOR_SCATTER else float(values.std())
    return median(values), MEDIAN_NOISE * max(spread, median(white_errors)) / np.sqrt(len(values))
