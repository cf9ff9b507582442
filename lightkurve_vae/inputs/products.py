"""Of two products that cover the same days, only the quieter one is used."""

from itertools import combinations

import numpy as np

from ..numerics.arrays import Bools, Floats, median, scatter, subsample

# Products are compared on the time scale of a transit, where K2's roll and scattered light show.
_BIN_DAYS = 0.1
# Between products that are about equally quiet, this lets the faster cadence win.
_CADENCE_EXPONENT = 0.04
# What sticks out of the better product by less than this share is what that product rejected.
_LEAST_REMAINDER = 0.3
_SAME_DAYS = 0.5


def rows_to_use(times: list[Floats], fluxes: list[Floats]) -> list[Bools]:
    """For each member of a collection, the rows that no better member covers."""
    keep = [np.ones(len(time), bool) for time in times]
    spans = [(time[0], time[-1]) for time in times]
    pairs = [
        (a, b)
        for a, b in combinations(range(len(times)), 2)
        if max(spans[a][0], spans[b][0]) < min(spans[a][1], spans[b][1])
        and max(_covered(times[a], times[b]).mean(), _covered(times[b], times[a]).mean()) > 0.5
    ]
    noise = {i: _noise(times[i], fluxes[i]) for pair in pairs for i in pair}
    for better, worse in (sorted(pair, key=noise.__getitem__) for pair in pairs):
        keep[worse] &= ~_covered(times[worse], times[better])
    return [rows & (rows.mean() > _LEAST_REMAINDER) for rows in keep]


def _covered(time: Floats, by: Floats) -> Bools:
    return np.searchsorted(by, time + _SAME_DAYS) > np.searchsorted(by, time - _SAME_DAYS)


def _noise(time: Floats, flux: Floats) -> float:
    _, index, count = np.unique(time // _BIN_DAYS, return_inverse=True, return_counts=True)
    if len(count) < 3:
        return np.inf
    means = np.bincount(index, flux) / count
    return scatter(np.diff(means)) * median(subsample(np.diff(time))) ** _CADENCE_EXPONENT
