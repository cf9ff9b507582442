"""The one model of a star's variation: a smooth trend or an autoregression, whichever is better.

Both are learnt outside the transits and led across them. They are judged by how well they predict
trial holes of the same length, where there is no transit.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import map_coordinates

from ..inputs.signal import GUARD, Signal
from ..numerics.arrays import Bools, Floats, Ints, median, run_starts
from ..numerics.noise import noise_between_peaks
from .autoregression import LONGEST_MEMORY, Autoregression
from .bridge import bridged, defies_extrapolation
from .grid import STRETCHES, TimeGrid, choose_stretch, lay_out, without_spikes
from .prediction import Prediction, remembered
from .prefiltered import has_shoulders
from .segments import Segments, split

Smoother = Callable[[Floats, int], Floats]
# Transits at the edge of a gap are dropped only while they are the smaller part of all transits.
_MOST_AT_EDGES = 0.45
# In days. Cells this wide resolve all but the fastest pulsators, which average out in a transit.
_FINE_CELL = 10 / 1440
# In cells. One whose points lie further off its middle says too little on a steep slope.
_OFF_CENTRE = 0.06
# An autoregression is learnt anew after this many cells: about a quarter or a sector.
_CELLS_PER_MODEL = 6000
# It must leave less than this share of a smooth trend's variance, since ramps throw it further off.
_CLEARLY_BETTER = 0.3
# It is not tried if the smooth trend comes within this factor of the variance of white noise.
_WORTH_TRYING = 4.0
# Nor is it refined if a rough one expects to leave over this share.
_HOPELESS = 0.5
# In days, and as a share of the time: what a transit is taken to be before one has been found.
USUAL_DURATION, _MOST_IN_TRANSIT = 0.125, 0.12
# Dips are sought at these multiples of that duration, and hidden from the model, in a few rounds.
_DIP_WIDTHS, _DIP_ROUNDS = np.geomspace(0.35, 2.4, 8), 3


class Variation(NamedTuple):
    """The star's flux at each point as it would be without transits, and NaN where that is unknown.

    ``depth_noise`` is the factor by which its error inflates that of a depth, beyond what the
    residuals show. ``fast`` says that it comes from the autoregression.
    """

    flux: Floats
    depth_noise: float = 1.0
    fast: bool = False


def star_variation(
    signal: Signal, segments: Segments, hidden: Bools, smooth: Smoother
) -> Variation:
    """``hidden`` marks the points in transit."""
    grid = lay_out(signal, segments, hidden)
    return fast_variation(signal, segments, hidden, grid) or smooth_variation(
        signal, segments, hidden, grid, smooth
    )


def smooth_variation(
    signal: Signal,
    segments: Segments,
    hidden: Bools,
    coarse: TimeGrid,
    smooth: Smoother,
    stretches: tuple[int, ...] = STRETCHES,
) -> Variation:
    _, stretch, depth_noise = (
        coarse.trial if len(stretches) > 1 else choose_stretch(coarse, stretches)
    )
    grid = without_spikes(coarse.stretched(stretch))
    flux, extrapolated = bridged(grid)
    trend = grid.at_points(smooth(flux, grid.window), segments)
    if stretch > 1 and has_shoulders(signal, trend):
        # Trial holes cannot show them. A narrow trend follows them, and gives back much of the
        # depth that an earlier filter took.
        return smooth_variation(signal, segments, hidden, coarse, smooth, stretches=(1,))
    inside = np.flatnonzero(hidden)
    at_an_edge = inside[extrapolated[np.rint(grid.position[inside]).astype(np.intp)]]
    # A transit with no baseline on one side is left out, if it is doubtful and others remain.
    if 0 < len(at_an_edge) < _MOST_AT_EDGES * len(inside) and defies_extrapolation(grid, flux):
        trend[at_an_edge] = np.nan
    return Variation(trend, depth_noise)


def fast_variation(
    signal: Signal, segments: Segments, hidden: Bools, coarse: TimeGrid
) -> Variation | None:
    """None if a smooth trend does about as well."""
    if signal.curve.is_fold or signal.curve.is_sparse or not np.isfinite(coarse.trial.variance):
        return None
    white = noise_between_peaks(signal.curve.flux) ** 2 * signal.cadence / signal.duration
    if coarse.trial.variance < _WORTH_TRYING * white:
        return None
    grid, known, run = _fine_grid(signal, segments, hidden)
    length, inner = round(2 * GUARD * grid.per_duration) + 1, max(round(grid.per_duration), 1)
    prediction = remembered(Prediction(grid.flux - 1, known, run, _parts(grid), length, inner))
    if prediction.expected_variance > _HOPELESS * coarse.trial.variance:
        return None
    predicted, variance = prediction.refined
    if not variance < _CLEARLY_BETTER * coarse.trial.variance:
        return None
    return Variation((1 + _at_points(predicted, grid)) * segments.per_point(grid.level), fast=True)


def fills_the_time(signal: Signal) -> bool:
    """Whether the dips are so wide and so frequent that they may be the star's own troughs."""
    return bool(signal.near_transit().mean() > _MOST_IN_TRANSIT)


def could_be_foreseen(signal: Signal) -> bool:
    """Whether the dips are of a kind that the autoregression learns as the star's own."""
    return fills_the_time(signal) or signal.period < LONGEST_MEMORY * max(
        _FINE_CELL, signal.cadence
    )


def varies_fast(signal: Signal) -> bool:
    """Whether the star needs the autoregression, to bridge a transit of the usual length."""
    hidden = signal.near_transit() & (not fills_the_time(signal))
    signal = replace(signal, duration=USUAL_DURATION)
    segments = split(signal)
    return fast_variation(signal, segments, hidden, lay_out(signal, segments, hidden)) is not None


def without_variation(signal: Signal) -> tuple[Floats, Floats]:
    """Times, and the flux less what the autoregression predicts, where no ephemeris is known."""
    signal = replace(signal, duration=USUAL_DURATION)
    grid, known, run = _fine_grid(signal, split(signal), np.zeros(len(signal.curve.time), bool))
    flux, widths = np.full(len(known), np.nan), np.rint(grid.per_duration * _DIP_WIDTHS)
    for part in _parts(grid):
        values, quiet = grid.flux[part] - 1, known[part]
        for _ in range(_DIP_ROUNDS):
            rough = Autoregression.rough(values, quiet, run[part])
            if (model := rough and rough.refined(values, quiet)) is None:
                break
            surprises = model.surprises(round(2 * GUARD * grid.per_duration) + 1).ravel()
            flux[part] = (1 + values) / (1 + model.series - surprises[: len(values)] * quiet)
            flux[part][~model.reached] = np.nan
            # A dip that the model learns from blunts it, and spills over into its neighbours.
            dips = model.dips(values, known[part], np.unique(widths.clip(1).astype(np.intp)))
            if (quiet == known[part] & ~dips).all():
                break
            quiet = known[part] & ~dips
    cells = np.flatnonzero(known & np.isfinite(flux))
    return np.interp(cells, grid.position, signal.curve.time), flux[cells]


def _fine_grid(signal: Signal, segments: Segments, hidden: Bools) -> tuple[TimeGrid, Bools, Ints]:
    """With the cells from which to learn, and the length of the run that each lies in."""
    grid = lay_out(signal, segments, hidden, _FINE_CELL)
    known = (grid.count > 0) & (np.abs(grid.centre - np.arange(len(grid.count))) < _OFF_CENTRE)
    cell, cells = np.rint(grid.position).astype(np.intp), np.arange(len(known))
    known[cell[hidden]] = False
    first, last = cell[segments.first][grid.segment], cell[segments.edges[1:] - 1][grid.segment]
    return grid, known, (last - first + 1) * ((first <= cells) & (cells <= last))


def _parts(grid: TimeGrid) -> list[slice]:
    """Runs of whole segments, of about equal length."""
    starts = run_starts(grid.segment)
    size = len(grid.segment) / max(round(len(grid.segment) / _CELLS_PER_MODEL), 1)
    middles = (starts + np.append(starts[1:], len(grid.segment))) / 2
    edges = [*starts[np.diff(middles // size, prepend=-1) > 0].tolist(), len(grid.segment)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _at_points(means: Floats, grid: TimeGrid) -> Floats:
    """From the cells' means, which have smoothed the fastest waves a little."""
    known = np.isfinite(means)
    values, per_cell = np.where(known, means, 0.0), median(grid.count[grid.count > 0] * 1.0)
    # Beyond the end of a run, its last value keeps the spline from swinging.
    values = np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])
    values[1:-1] -= (1 - per_cell**-2) / 24 * np.diff(values, 2)
    flux = map_coordinates(values, [grid.position], order=3, mode="nearest")
    return np.where(known[np.rint(grid.position).astype(np.intp)], flux, np.nan)
