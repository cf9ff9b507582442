"""How the single transits differ from one another: in time, by parity, and in depth."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri

from ..numerics.arrays import Floats, median
from .ephemeris_fit import Line
from .events import Events, best_shifts

CLEAR_SIGMA = 4.0
# In durations. Smaller shifts come from spots that the planet crosses, and smear nothing.
LEAST_TIMING_SCATTER, LEAST_DELAY = 0.03, 0.04
# Spots and systematics move real transits by somewhat more than their errors.
_ERROR_MARGIN = 1.25
# One transit in so many, and at least one of four, may be spoiled by a ramp without counting.
_ONE_SPOILED_IN = 10
_LEAST_EVENTS = 4
_MOST_SIGMA = 37.0


@dataclass(frozen=True, kw_only=True)
class Excess:
    """A difference among the transits beyond their errors: its ``size`` and its significance."""

    size: float
    sigma: float
    events: int

    def exceeds(self, size: float) -> bool:
        """Whether it is both beyond doubt and large enough to matter."""
        return self.sigma > CLEAR_SIGMA and self.size > size


def timing_scatter(events: Events, line: Line | None) -> Excess | None:
    """The rms, in days, by which the times stray from a straight line."""
    if line is None or events.timed.sum() < _LEAST_EVENTS:
        return None
    late, error = events.times
    return _excess(late - line.at(events.cycle[events.timed]), error, fitted=2)


def depth_scatter(events: Events) -> Excess | None:
    """The rms by which the depths differ, as a share of their mean."""
    depth, error = events.depth[events.whole], events.depth_err[events.whole]
    if len(depth) < 2 or (mean := np.average(depth, weights=error**-2)) <= 0:
        return None
    usual = median(depth) if len(depth) > 2 else mean
    found = _excess((depth - usual) / mean, error / mean, fitted=1)
    # The spoiled events that are forgiven above must not be what makes the signal.
    weight = error**-2
    carried = 1 - np.minimum(depth, max(usual, 0) + 3 * error) @ weight / weight.sum() / mean
    if carried > max(found.size, 0.5):
        sigma = float(((depth - usual) / error).max() / _ERROR_MARGIN)
        return Excess(size=float(carried), sigma=sigma, events=len(depth))
    return found


def odd_even_delay(events: Events, line: Line | None) -> Excess | None:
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
    return Excess(size=float(delay), sigma=float(delay / np.sqrt(variance)), events=count)


def _excess(residual: Floats, error: Floats, fitted: int) -> Excess:
    count = len(residual)
    spoiled = max(count // _ONE_SPOILED_IN, 1) if count > fitted + 1 else 0
    kept = np.argsort(np.abs(residual / error))[: count - spoiled]
    residual, error = residual[kept], _ERROR_MARGIN * error[kept]
    chi2, freedom = float(np.sum((residual / error) ** 2)), max(len(kept) - fitted, 1)
    sigma = float(np.clip(-ndtri(chdtrc(freedom, chi2)), 0, _MOST_SIGMA))
    size = np.sqrt(max(chi2 - freedom, 0) / np.sum(error**-2))
    return Excess(size=float(size), sigma=sigma, events=count)
