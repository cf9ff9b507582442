"""Predicting pulsations and fast rotation across a hole, from the data on both of its sides.

Each cell of an even grid is a fixed combination of those before it, or after it, plus noise. Such a
model follows dozens of modes at once, whether they last for years or for a few cycles.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solve, solveh_banded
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
    def learn(cls, values: Floats, known: Bools, run: Ints) -> "Autoregression | None":
        """``run`` is the length of the run that each cell lies in, and 0 between runs.

        None if there are too few data.
        """
        typical = int(np.median(run[known])) if known.any() else 0
        order = min(LONGEST_MEMORY, int(known.sum()) // _CELLS_PER_TERM, typical // _RUN_PER_TERM)
        if order < _SHORTEST_MEMORY:
            return None
        unbroken = sliding_window_view(run, order + 1).min(1) > 1.5 * order
        cells, trusted = np.arange(len(values)), known
        series: Floats = np.interp(cells, cells[known], values[known])
        for _ in range(_ROUNDS):
            usable = unbroken & trusted[order:] & trusted[:-order]
            if usable.sum() < 2 * order:
                return None
            model = cls(_whitener(series, usable, order), series, unbroken)
            surprise = model.pull(np.where(known, values, series))
            limit = _OUTLIER_SIGMA * max(scatter(surprise[trusted & model.reached]), LEAST_NOISE)
            trusted = known & ~_is_peak(np.abs(surprise) * known, limit)
            series = model.filled(values, trusted)
        return replace(model, series=series)

    @cached_property
    def _windows(self) -> Floats:
        """By cell: which of the windows that hold it count, from the one that it opens."""
        order = len(self.whitener) - 1
        return sliding_window_view(np.pad(self.unbroken * 1.0, order), order + 1)[:, ::-1]

    @property
    def reached(self) -> Bools:
        """The cells of which the model knows anything."""
        return np.convolve(self.unbroken, np.ones(len(self.whitener))) > 0

    def _precision(self, cells: Ints | slice, lags: int) -> Floats:
        """The inverse covariance between each of these cells and the ``lags`` cells from it on."""
        products = np.zeros((len(self.whitener), lags))
        for terms in (self.whitener, self.whitener[::-1]):
            products += terms[:, None] * sliding_window_view(np.pad(terms, (0, lags - 1)), lags)
        bands = np.ascontiguousarray(self._windows[cells]) @ products
        bands[:, 0] += _RIDGE * products[:, 0].sum()
        return bands

    def pull(self, series: Floats) -> Floats:
        """The inverse covariance times a series. It is zero in the holes of a filled one."""
        forwards, backwards = (
            np.convolve(np.correlate(series, terms) * self.unbroken, terms)
            for terms in (self.whitener, self.whitener[::-1])
        )
        return forwards + backwards

    def filled(self, values: Floats, known: Bools) -> Floats:
        """With the likeliest value in each hole."""
        holes, series = np.flatnonzero(~known), np.where(known, values, 0.0)
        size = len(self.whitener)
        later = sliding_window_view(np.append(holes, np.full(size - 1, 2 * len(values))), size)
        lag = np.minimum(later - holes[:, None], size)
        bands = np.take_along_axis(self._precision(holes, size + 1), lag, 1).T[: len(holes)]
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
        bands = np.vstack(
            [self._precision(slice(None), length), np.eye(1, length).repeat(spare, 0)]
        )
        first, lag = np.minimum.outer(place, place), np.abs(place[:, None] - place)
        blocks = bands.reshape(-1, length, length)[:, first, lag]
        pull = np.pad(self.pull(self.series), (0, spare)).reshape(-1, length, 1)
        return np.linalg.solve(blocks, pull)[..., 0]


def _whitener(series: Floats, usable: Bools, order: int) -> Floats:
    """By least squares, forwards and backwards in time."""
    rows = sliding_window_view(series, order + 1)[usable]
    products = rows.T @ rows
    products = products + products[::-1, ::-1]
    products[np.diag_indices(order + 1)] += _RIDGE * products[0, 0] + LEAST_NOISE**2
    return np.append(1, -solve(products[1:, 1:], products[1:, 0], assume_a="pos"))


def _is_peak(size: Floats, limit: float) -> Bools:
    """One bad cell spoils its neighbours' predictions too, so only the worst of them counts."""
    around = np.maximum(np.roll(size, 1), np.roll(size, -1))
    return (size > limit) & (size > around / 2)
