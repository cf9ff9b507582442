"""The one binning routine behind every view."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.arrays import Floats, Ints


def binned_median(x: Floats, y: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Ints]:
    """The median of ``y`` where ``lower <= x < upper``, and the count, for sorted ``x``.

    Bins may overlap. An empty one is NaN.
    """
    start = np.searchsorted(x, lower)
    count = np.searchsorted(x, upper) - start
    medians = np.full(len(start), np.nan)
    longest = int(count.max(initial=0))
    padded = np.concatenate([y, np.zeros(longest)])
    # Bins of like size are sorted together, so that a crowded one cannot inflate the rest.
    while longest:
        rows = np.flatnonzero((count <= longest) & (count > longest // 3))
        size = count[rows]
        table = sliding_window_view(padded, longest)[start[rows]]
        # Padded evenly below and above, every row has its median at the same place.
        middle, tail = longest // 2, table[:, size.min() :]
        spare = np.arange(size.min(), longest) - size[:, None]
        padding = np.where(spare < middle - size[:, None] // 2, -np.inf, np.inf)
        np.copyto(tail, padding, where=spare >= 0)
        table.partition(middle, axis=1)
        upper_middle = table[:, middle]
        lower_middle = np.where(size % 2, upper_middle, table[:, :middle].max(1, initial=-np.inf))
        medians[rows] = (lower_middle + upper_middle) / 2
        longest = int(count[count <= longest // 3].max(initial=0))
    return medians, count


def fill_empty(centres: Floats, values: Floats, default: float) -> Floats:
    """Interpolate across empty bins."""
    known = np.isfinite(values)
    if not known.any():
        return np.full(len(values), default)
    return values if known.all() else np.interp(centres, centres[known], values[known])
