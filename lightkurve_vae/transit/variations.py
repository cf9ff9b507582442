"""How the single transits differ from one another: in time, by parity, and in depth."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, ndtri

from ..inputs.signal import Signal
from ..numerics.arrays import Bools, Floats, median
from ..thresholds import DEFAULT
from .ephemeris_fit import LinearEphemeris
from .events import Events, best_shifts

# Smaller shifts than these shares of the duration, or of the cadence, come from spots that the
# planet crosses and from where the few points of an ingress happen to fall.
_LEAST_SCATTER, _LEAST_DELAY = (0.03, 0.2), (0.04, 0.4)
# Sectors differ in their dilution, and spots in their cover, by up to this share of a depth.
_LEAST_DEPTH_SCATTER = 0.4
# Spots and systematics move real transits by somewhat more than their errors.
_ERROR_MARGIN = 1.25
# One transit in this many, and at least one of four, may be spoiled by a ramp without counting.
_ONE_SPOILED_IN = 10
_LEAST_EVENTS = 4
_ABSENT_SIGMA, _DISPLACED_SIGMA = 1.5, 10.0
# Beyond this, a tail probability is too small for a float.
_MOST_SIGMA = 37.0


@dataclass(frozen=True, kw_only=True)
class Excess:
    """A difference among the transits beyond their errors, and the ``least`` that would matter."""

    size: float
    least: float
    sigma: float
    events: int

    def limit(self, sigma: float) -> float:
        """About the largest size that is either under this significance or too small to matter."""
        return max(self.least, self.size * sigma / max(self.sigma, min(sigma, 1), 1e-9))

    @property
    def is_clear(self) -> bool:
        return self.size > self.limit(DEFAULT.timing_sigma)


def _least_shift(signal: Signal, shares: tuple[float, float]) -> float:
    return max(shares[0] * signal.duration, shares[1] * signal.cadence)


def timing_scatter(signal: Signal, events: Events, line: LinearEphemeris | None) -> Excess | None:
    """The rms, in days, by which the times stray from a straight line."""
    if line is None or (events.timed.sum() < _LEAST_EVENTS and signal.alignment is None):
        return None
    if events.timed.sum() < max(_LEAST_EVENTS, events.whole.sum() / 2) and signal.alignment:
        return _along_path(signal, events, line)
    late, error = events.times
    residual = late - line.at(events.cycle[events.timed])
    # No ramp moves a whole transit by so much, and leaves its depth as it was.
    displaced = np.abs(residual) > np.maximum(signal.duration / 2, _DISPLACED_SIGMA * error)
    displaced &= np.abs(events.depth[events.timed] / median(events.depth[events.timed]) - 1) < 0.3
    return _excess(residual, error, 2, _least_shift(signal, _LEAST_SCATTER), displaced)


def period_wander(events: Events, line: LinearEphemeris) -> float:
    """The days by which the period changes from the middle of the data to their ends.

    Times that vary more slowly than the data last show as a bend, and the mean period over a
    longer time can differ from theirs by as much.
    """
    late, known = events.centre.copy(), events.timed | (np.ptp(events.centre) > 0)
    late[events.timed] = events.times[0]
    cycle = events.cycle[known] - line.pivot
    return float(abs(np.polyfit(cycle, late[known], 2)[0]) * np.ptp(cycle)) if len(cycle) > 3 else 0


def _along_path(signal: Signal, events: Events, line: LinearEphemeris) -> Excess:
    """For aligned transits that are too faint to time. Off the path, most of each is lost."""
    residual = events.centre - line.at(events.cycle)
    lost = np.minimum(np.abs(residual) / signal.duration, 1) * events.snr.clip(0)
    return Excess(
        size=float(residual.std()),
        least=_least_shift(signal, _LEAST_SCATTER),
        sigma=float(np.linalg.norm(lost)),
        events=len(residual),
    )


def depth_scatter(events: Events) -> Excess | None:
    """The rms by which the depths differ, as a share of their mean."""
    depth, error = events.depth[events.whole], events.depth_err[events.whole]
    if len(depth) < 2 or (mean := np.average(depth, weights=error**-2)) <= 0:
        return None
    usual = median(depth) if len(depth) > 2 else mean
    # A ramp spoils a depth at random. A transit that is cleanly absent is no such accident.
    absent = np.abs(depth) < _ABSENT_SIGMA * error
    found = _excess((depth - usual) / mean, error / mean, 1, _LEAST_DEPTH_SCATTER, absent)
    # The spoiled events that are forgiven above must not be what makes the signal.
    # They count as they do in the fold's S/N, however much they have raised their own errors.
    carried = (depth - max(usual, 0) - 3 * error).clip(0).mean() / max(depth.mean(), mean)
    if carried > max(found.size, 0.5):
        sigma = float(((depth - usual) / error).max() / _ERROR_MARGIN)
        return replace(found, size=float(carried), sigma=sigma)
    return found


def odd_even_delay(signal: Signal, events: Events, line: LinearEphemeris | None) -> Excess | None:
    """The days by which alternate transits come late, as an eccentric binary's eclipses do."""
    cycle = events.cycle[events.timed]
    if min(np.bincount(cycle % 2, minlength=2)) >= 2:
        late, error = events.times
        design = np.column_stack([cycle % 2, cycle - cycle.mean(), np.ones(len(cycle))])
        weighted = design / error[:, None]
        covariance = np.linalg.pinv(weighted.T @ weighted)
        solution = covariance @ weighted.T @ (late / error)
        chi2 = np.sum(((late - design @ solution) / error) ** 2)
        variance = covariance[0, 0] * max(chi2 / (len(cycle) - 3), _ERROR_MARGIN**2)
        delay, count = abs(solution[0]), len(cycle)
    else:
        groups = [events.whole & (events.cycle % 2 == parity) for parity in (0, 1)]
        if line is None or events.timed.sum() > 1 or min(group.sum() for group in groups) < 2:
            return None
        stacks = np.array([events.log_likelihood[group].sum(0) for group in groups])
        shift, error = best_shifts(stacks, events.shifts)
        shift -= [line.at(events.cycle[group].mean()) for group in groups]
        delay, variance = np.ptp(shift), error @ error * _ERROR_MARGIN**2
        count = int(events.whole.sum())
    return Excess(
        size=float(delay),
        least=_least_shift(signal, _LEAST_DELAY),
        sigma=float(delay / np.sqrt(variance)),
        events=count,
    )


def _excess(
    residual: Floats, error: Floats, fitted: int, least: float, trusted: Bools | bool = False
) -> Excess:
    """The worst few residuals are forgiven, unless they are ``trusted``."""
    count = len(residual)
    spoiled = max(count // _ONE_SPOILED_IN, 1) if count > fitted + 1 else 0
    kept = np.argsort(np.where(trusted, 0, np.abs(residual / error)))[: count - spoiled]
    residual, error = residual[kept], _ERROR_MARGIN * error[kept]
    chi2, freedom = float(np.sum((residual / error) ** 2)), max(len(kept) - fitted, 1)
    sigma = float(np.clip(-ndtri(chdtrc(freedom, chi2)), 0, _MOST_SIGMA))
    size = np.sqrt(max(chi2 - freedom, 0) / np.sum(error**-2))
    return Excess(size=float(size), least=least, sigma=sigma, events=count)
