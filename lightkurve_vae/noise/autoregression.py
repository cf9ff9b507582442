"""Predicting pulsations and fast rotation across a hole, from the data on both of its sides.

Each cell of an even grid is a fixed combination of those before it, or after it, plus noise. Such a
model follows dozens of modes at once, whether they last for years or for a few cycles.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solve, solveh_banded, toeplitz
from scipy.ndimage import maximum_filter1d

from ..numerics.arrays import LEAST_NOISE, Bools, Floats, Ints, scatter

# The model's memory in cells: at most and at least, and the least data and run for each cell of it.
LONGEST_MEMORY, _SHORTEST_MEMORY, _CELLS_PER_TERM, _RUN_PER_TERM = 96, 16, 10, 3
# The holes and the model are each found from the other, in this many rounds.
_ROUNDS = 5
# A cell this many sigma from its prediction is a flare or a glitch, and counts as a hole.
_OUTLIER_SIGMA = 6.0
# A dip is clear from this significance, and is hidden to this share of its width on each side.
_DIP_SIGMA, _DIP_REACH = 4.0, 0.8
# Keeps the equations solvable for data without noise, as a share of their diagonal.
_RIDGE = 1e-10


@dataclass(frozen=True, eq=False)
class Autoregression:
    """``whitener`` turns the series into white noise. ``series`` has its holes filled.

    The whitener is applied only to the windows that are ``unbroken``: nothing is assumed of the
    star beyond the ends of a run.
    """

    whitener: Floats
    series: Floats
    unbroken: Bools

    @classmethod
    def rough(cls, values: Floats, known: Bools, run: Ints) -> "Autoregression | None":
        """With straight lines across the holes. None if there are too few data.

        ``run`` is the length of the run that each cell lies in, and 0 between runs.
        """
        typical = int(np.median(run[known])) if known.any() else 0
        order = min(LONGEST_MEMORY, int(known.sum()) // _CELLS_PER_TERM, typical // _RUN_PER_TERM)
        if order < _SHORTEST_MEMORY:
            return None
        too_short, cells = np.append(0, np.cumsum(run <= 1.5 * order)), np.arange(len(values))
        unbroken = too_short[order + 1 :] == too_short[: -order - 1]
        return cls._fitted(np.interp(cells, cells[known], values[known]), unbroken, known)

    @classmethod
    def _fitted(cls, series: Floats, unbroken: Bools, trusted: Bools) -> "Autoregression | None":
        order = len(series) - len(unbroken)
        usable = unbroken & trusted[order:] & trusted[:-order]
        if usable.sum() < 2 * order:
            return None
        return cls(_whitener(series, usable, order), series, unbroken)

    def refined(self, values: Floats, known: Bools) -> "Autoregression | None":
        """With the holes and the outliers filled by the model itself."""
        model, trusted = self, known
        for left in reversed(range(_ROUNDS)):
            surprise = model.pull(np.where(known, values, model.series))
            limit = _OUTLIER_SIGMA * max(scatter(surprise[trusted & model.reached]), LEAST_NOISE)
            trusted = known & ~_is_peak(np.abs(surprise) * known, limit)
            series = model.filled(values, trusted)
            if not left:
                break
            if (better := self._fitted(series, self.unbroken, trusted)) is None:
                return None
            model = better
        return replace(model, series=series)

    def hole_variance(self, known: Bools, length: int, inner: int) -> float:
        """What the model expects of its error over the ``inner`` cells of a hole this long."""
        order = len(self.whitener) - 1
        noise = scatter(np.correlate(self.series, self.whitener)[self.unbroken & known[order:]])
        lags = np.correlate(np.append(self.whitener, np.zeros(length - 1)), self.whitener)
        middle = np.zeros(length)
        middle[(length - inner) // 2 :][:inner] = 1 / inner
        return float(noise**2 * middle @ np.linalg.solve(toeplitz(lags), middle))

    @cached_property
    def _terms_at(self) -> tuple[Ints, Ints]:
        """By cell: from which of the whitener's terms, and up to which, the windows hold it."""
        order = len(self.whitener) - 1
        opens, cells = np.pad(self.unbroken, (0, order)), np.arange(len(self.series))
        opened = np.cumsum(opens)
        count: Ints = opened - np.pad(opened, (order + 1, 0))[: len(cells)]
        first = np.minimum(cells - np.maximum.accumulate(cells * opens), order + 1 - count)
        return first, first + count

    @property
    def reached(self) -> Bools:
        """The cells of which the model knows anything."""
        return np.less(*self._terms_at)

    def _precision(self, cells: Ints, lag: Ints) -> Floats:
        """The inverse covariance between each of these cells and those that come ``lag`` later."""
        lags = lag.max(initial=0) + 1
        sums = np.zeros((len(self.whitener) + 1, lags))
        for terms in (self.whitener, self.whitener[::-1]):
            later = sliding_window_view(np.append(terms, np.zeros(lags - 1)), lags)
            sums[1:] += terms[:, None] * later
        sums = sums.cumsum(0)
        first, stop = (terms[cells] * lags + lag for terms in self._terms_at)
        return sums.take(stop) - sums.take(first) + _RIDGE * sums[-1, 0] * (lag == 0)

    def pull(self, series: Floats) -> Floats:
        """The inverse covariance times a series. It is zero in the holes of a filled one."""
        forwards, backwards = (
            np.convolve(np.correlate(series, terms) * self.unbroken, terms)
            for terms in (self.whitener, self.whitener[::-1])
        )
        return forwards + backwards

    def filled(self, values: Floats, known: Bools) -> Floats:
        """With the likeliest value in each hole."""
        holes, series = np.flatnonzero(~known & self.reached), np.where(known, values, 0.0)
        size = len(self.whitener)
        # The equations couple only the holes that share a window.
        width = (np.searchsorted(holes, holes + size) - np.arange(len(holes))).max(initial=1)
        later = sliding_window_view(np.append(holes, np.full(width, 2 * len(values))), width)[:-1]
        bands = self._precision(holes, np.minimum(later.T - holes, size))
        pull = self.pull(series)[holes]
        series[holes] = -solveh_banded(bands, pull, lower=True, check_finite=False)
        return series

    def dips(self, values: Floats, known: Bools, widths: Ints) -> Bools:
        """The cells of the clear dips, found by the matched filter for each width in cells."""
        pull, scores = self.pull(self.filled(values, known)), np.empty((len(widths), len(values)))
        for row, width in enumerate(widths):
            # Rounded like a transit, since the model gives sharp edges much weight.
            shape = np.sqrt(1 - np.linspace(-1, 1, width + 2)[1:-1] ** 4)
            evidence = -np.convolve(pull, shape, "same")
            scores[row] = evidence / max(scatter(evidence[known & self.reached]), LEAST_NOISE)
        best, width = scores.max(0), widths[scores.argmax(0)]
        is_top = best == maximum_filter1d(best, 3 * widths[-1])
        found = np.zeros(len(values), bool)
        for at in np.flatnonzero(is_top & (best > _DIP_SIGMA)):
            reach = round(_DIP_REACH * width[at]) + 2
            found[max(at - reach, 0) : at + reach + 1] = True
        return found

    def surprises(self, length: int) -> Floats:
        """By stretch of ``length`` cells: how far each lies from what the other stretches predict.

        A transit is predicted in the same way, so these show the true noise of its depth.
        """
        spare, place = -len(self.series) % length, np.arange(length)
        bands = self._precision(np.arange(len(self.series))[:, None], place)
        bands = np.vstack([bands, np.eye(1, length).repeat(spare, 0)])
        first, lag = np.minimum.outer(place, place), np.abs(place[:, None] - place)
        blocks = bands.reshape(-1, length**2).take(first * length + lag, 1)
        pull = np.pad(self.pull(self.series), (0, spare)).reshape(-1, length, 1)
        return np.linalg.solve(blocks, pull)[..., 0]


def _whitener(series: Floats, usable: Bools, order: int) -> Floats:
    """By least squares, forwards and backwards in time."""
    # From one diagonal element of the products to the next, only the ends of each run change.
    change = np.diff(usable * 1.0, prepend=0, append=0)
    ends = np.flatnonzero(change != 0)
    rows = sliding_window_view(series, order)[ends]
    gained = rows.T @ (rows * -change[ends, None])
    products = np.empty((order + 1, order + 1))
    products[0] = products[:, 0] = np.correlate(series, series[:-order] * usable)
    for term in range(order):
        products[term + 1, 1:] = products[term, :-1] + gained[term]
    products = products + products[::-1, ::-1]
    products[np.diag_indices(order + 1)] += _RIDGE * products[0, 0] + LEAST_NOISE**2
    return np.append(1, -solve(products[1:, 1:], products[1:, 0], assume_a="pos"))


def _is_peak(size: Floats, limit: float) -> Bools:
    """One bad cell spoils its neighbours' predictions too, so only the worst of them counts."""
    around = np.maximum(np.roll(size, 1), np.roll(size, -1))
    return (size > limit) & (size > around / 2)
