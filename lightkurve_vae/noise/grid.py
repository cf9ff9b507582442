"""The flux outside the transits, averaged onto an even grid on which a trend is cheap to find."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from ..inputs.signal import GUARD, Signal
from ..numerics.arrays import Bools, Floats, Ints, on_grid, scatter, subsample
from ..numerics.noise import white_noise
from .polynomial import polynomial_weights
from .segments import Segments, cadences_into_day

# Finer cells than this follow a trend no better, and cost more.
CELLS_PER_DURATION = 4
# A cell this many sigma from its neighbours is a flare.
_SPIKE_SIGMA = 7
# Fewer cells or trial holes than this say too little about their own scatter.
_LEAST_SAMPLE = 30
# In cells: how far rounding can move the mean position of a full cell.
_EVENLY_FILLED = 1e-6
# Trend windows are 3 durations times one of these.
STRETCHES = (1, 2, 4)
# A bridge is judged by this quantile of its errors, since spots spoil it only some of the time.
_QUANTILE = 0.8
_QUANTILE_IN_SIGMA = float(ndtri((1 + _QUANTILE) / 2))


@dataclass(frozen=True, eq=False)
class TimeGrid:
    """The segments of a curve laid end to end on one grid, with empty margins between them.

    Attributes
    ----------
    position : ndarray
        Where each point of the light curve lies, in cells.
    centre, flux, count : ndarray
        The mean position, the mean flux and the number of the points in each cell.
    segment : ndarray
        The segment to which each cell belongs.
    level : ndarray
        The mean flux of each segment, by which ``flux`` was divided. NaN if it is all transit.
    per_duration : float
        Cells in one transit duration, before stretching.
    """

    position: Floats
    centre: Floats
    flux: Floats
    count: Ints
    segment: Ints
    level: Floats
    per_duration: float

    @property
    def flank(self) -> int:
        """The cells on each side of a hole from which it is bridged, before stretching."""
        return max(2, round(self.per_duration))

    @property
    def window(self) -> int:
        """The odd number of cells in three durations, before stretching."""
        return 2 * max(3, round(1.5 * self.per_duration)) + 1

    @cached_property
    def trial(self) -> "Trial":
        """That of the best smooth trend."""
        return choose_stretch(self)

    def stretched(self, factor: int) -> "TimeGrid":
        """With cells ``factor`` times as wide, which lengthens every flank and window."""
        if factor == 1:
            return self

        def total(values: Floats | Ints) -> Any:
            return sum(values[start::factor] for start in range(factor))

        count = total(self.count)
        centre, flux = (
            total(x * self.count) / np.maximum(count, 1) for x in (self.centre, self.flux)
        )
        position, centre = ((x - (factor - 1) / 2) / factor for x in (self.position, centre))
        return TimeGrid(
            position, centre, flux, count, self.segment[::factor], self.level, self.per_duration
        )

    def even(self) -> Floats:
        """The flux at the exact middle of every cell, with straight lines across the holes."""
        known, cells = self.count > 0, np.arange(len(self.count))
        # Most cells of regular data are filled evenly, and need no search.
        off = np.flatnonzero(~known | (np.abs(self.centre - cells) > _EVENLY_FILLED))
        flux = self.flux.copy()
        flux[off] = np.interp(off, self.centre[known], self.flux[known])
        return flux

    def at_points(self, trend: Floats, segments: Segments) -> Floats:
        """A trend on the grid, at the curve's own points. NaN in a segment that is all transit."""
        return on_grid(trend, self.position) * segments.per_point(self.level)


def lay_out(signal: Signal, segments: Segments, hidden: Bools, cell: float = 0.0) -> TimeGrid:
    """``cell`` is the wanted width in days, by default a share of the duration."""
    cell = cell or signal.duration / CELLS_PER_DURATION
    coarsest = segments.cadence[
        np.diff(segments.edges) >= min(16, np.diff(segments.edges).max())
    ].max()
    width = coarsest * max(1, round(cell / coarsest + 1e-4))
    per_duration = round(signal.duration / width, 3)
    widest = max(STRETCHES)
    margin = widest * (max(3, round(1.5 * per_duration)) + 1)
    per_cell = np.maximum(np.rint(width / segments.cadence + 1e-4), 1)

    slots = segments.slots(segments.odd_steps)
    # Regular data fill their cells evenly. Trimming a segment moves no cell, however stretched.
    skipped = cadences_into_day(signal.curve.time[segments.first], segments.cadence)
    skipped %= widest * per_cell
    occupied = (skipped + slots[segments.edges[1:] - 1] - slots[segments.first]) / per_cell
    length = widest * (occupied // widest + 2) + 2 * margin
    start = np.cumsum(length) - length + margin
    shift = start - 0.5 + (0.5 + skipped - slots[segments.first]) / per_cell
    position = slots / segments.per_point(per_cell) + segments.per_point(shift)

    size, index = int(length.sum()), (position + 0.5).astype(np.intp)
    index[hidden] = size  # one cell more, which is then left off
    count, total, centre = (
        np.bincount(index, values, size + 1)[:size]
        for values in (None, signal.curve.flux, position)
    )
    lengths = length.astype(np.intp)
    in_segment, counted = (np.add.reduceat(x, np.cumsum(lengths) - lengths) for x in (total, count))
    level = in_segment / np.where(in_segment > 0, counted, np.nan)
    segment, divisor = np.repeat(np.arange(len(length)), lengths), np.maximum(count, 1.0)
    flux = total / divisor * np.repeat(np.nan_to_num(1 / level, nan=1.0), lengths)
    return TimeGrid(position, centre / divisor, flux, count, segment, level, per_duration)


def without_spikes(grid: TimeGrid) -> TimeGrid:
    """Empty the cells that stand far from their neighbours, so that flares do not lift a trend."""
    known = np.flatnonzero(grid.count)
    if len(known) < _LEAST_SAMPLE:
        return grid
    flux, centre = grid.flux[known], grid.centre[known]
    share = (centre[1:-1] - centre[:-2]) / (centre[2:] - centre[:-2])
    bend = scatter(subsample(flux[1:-1] - flux[:-2] - share * (flux[2:] - flux[:-2])))
    limit = _SPIKE_SIGMA * max(bend, 1e-7)
    suspect = 3 + np.flatnonzero(np.abs(2 * flux[3:-3] - flux[:-6] - flux[6:]) > limit)
    offset = flux[suspect] - np.sort(flux[suspect[:, None] + np.arange(-3, 4)])[:, 3]
    # Beside a hole the neighbours are further off in time, and rightly differ more.
    reach = np.maximum((centre[suspect + 3] - centre[suspect - 3]) / 6, 1) ** 2
    count = grid.count.copy()
    count[known[suspect[np.abs(offset) > limit * reach]]] = 0
    return replace(grid, count=count)


@lru_cache
def _bridge_error(hole: int, flank: int, inner: int) -> Floats:
    """The weights that give a quadratic bridge's error, averaged over the ``inner`` cells."""
    x = np.arange(hole + 2 * flank) - (hole + 2 * flank - 1) / 2
    outside, inside = np.abs(x) > hole / 2, np.abs(x) < (inner + 1) / 2
    weights = np.where(inside & ~outside, -1 / np.sum(inside & ~outside), 0.0)
    x /= flank
    (quadratic,) = polynomial_weights(x[None], 1.0 * outside[None], (1, 2, 3))
    return weights - weights @ np.vander(x, 3, increasing=True) @ quadratic


class Trial(NamedTuple):
    """How well a trend crosses trial holes.

    Attributes
    ----------
    variance : float
        Of its error over one duration.
    stretch : int
        The factor on its window.
    depth_noise : float
        The factor by which it inflates the error of a depth in white noise.
    """

    variance: float
    stretch: int
    depth_noise: float


def variance_of(errors: Floats) -> float:
    """Of a trend's errors in trial holes. It is infinite if they are too few to tell."""
    sizes = np.sort(np.abs(errors[np.isfinite(errors)]))
    if len(sizes) < _LEAST_SAMPLE:
        return np.inf
    return float((sizes[int(_QUANTILE * len(sizes))] / _QUANTILE_IN_SIGMA) ** 2)


def choose_stretch(grid: TimeGrid, choices: tuple[int, ...] = STRETCHES) -> Trial:
    """The widest window that the star allows.

    A narrow window follows spots, but nearly doubles the noise of a depth. So each window bridges
    trial holes where there is no transit, and the one that predicts their flux best wins.
    """
    flux, empty = grid.even(), grid.count == 0
    flux[1:-1][empty[1:-1] & (empty[:-2] | empty[2:])] = np.nan
    flux[[0, -1]] = np.nan
    white = white_noise(flux, order=2)
    hole, inner = round(2 * GUARD * grid.per_duration) + 1, max(1, round(grid.per_duration))
    trials = []
    for stretch in choices:
        weights = _bridge_error(hole, stretch * grid.flank, inner)
        gain = float(weights @ weights)
        errors = subsample(sliding_window_view(flux, len(weights)), 2000) @ weights
        variance = variance_of(errors)
        # What exceeds the white noise may add up over the transits instead of averaging out.
        cost = variance + 2 * np.fmax(variance - gain * white**2, 0) + 1e-16 * stretch
        trials.append((cost, stretch, Trial(variance, stretch, float(np.sqrt(gain * inner)))))
    return min(trials)[-1]
