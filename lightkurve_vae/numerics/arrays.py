"""Array types, and the robust statistics that every layer uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

MAD_TO_SIGMA = 1.4826
# A median is this much noisier than a mean.
MEDIAN_NOISE = float(np.sqrt(np.pi / 2))
# Stands in for the noise of noise-free data, so that significances stay finite.
LEAST_NOISE = 1e-9


def median(values: Floats) -> float:
    """``np.median`` of finite values, at a fraction of its cost."""
    middle = len(values) // 2
    split = np.partition(values, middle)
    return float(split[middle] if len(values) % 2 else (split[middle] + split[:middle].max()) / 2)


def row_medians(table: Floats) -> Floats:
    """``np.median`` along the short rows of a finite table, at a fraction of its cost."""
    ranked, length = np.sort(table), table.shape[1]
    return (ranked[:, (length - 1) // 2] + ranked[:, length // 2]) / 2


def scatter(values: Floats) -> float:
    """A standard deviation that ignores outliers."""
    return MAD_TO_SIGMA * median(np.abs(values - median(values))) if len(values) else 0.0


def subsample(values: NDArray[Any], most: int = 8192) -> NDArray[Any]:
    """Evenly spaced values: enough of them to measure a typical one."""
    return values[:: len(values) // most + 1]


def run_starts(values: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    is_new = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def wrap(offset: Any, period: float) -> Any:
    """The distance to the nearest multiple of the period, from -period/2 up to period/2."""
    return offset - period * np.floor(offset / period + 0.5)


def on_grid(values: Floats, position: Floats) -> Floats:
    """Interpolate at fractional indices, without the search that ``np.interp`` makes."""
    below = position.astype(np.intp)
    return values[below] + np.diff(values)[below] * (position - below)


def window_sums(values: Floats, start: Ints, stop: Ints) -> Floats:
    """The sum of each ``values[start:stop]``, none of which is empty. They may overlap."""
    # Several times faster than differences of a cumulative sum, whose additions cannot overlap.
    last = len(values) - 1
    edges = np.stack([start, np.minimum(stop, last)], axis=-1).ravel()
    sums = np.add.reduceat(values, edges)[::2].reshape(np.shape(start))
    return sums + np.where((stop > last) & (start < last), values[last], 0)
