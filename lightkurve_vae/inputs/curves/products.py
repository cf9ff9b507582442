"""Of two products that cover the same days, only the quieter one is used."""

from itertools import combinations

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, median, subsample
from ...numerics.noise import white_noise

# Products are compared on the time scale of a transit, where K2's roll and scattered light show.
_BIN_DAYS = 0.1
# Between products that are about equally quiet, this lets the faster cadence win.
_CADENCE_EXPONENT = 0.04
_NEAR_DAYS = 0.5
_LEAST_OVERLAP, _LEAST_ROWS = 0.2, 20
# What sticks out of the better product by less than this is what that product rejected.
_LEAST_REMAINDER, _LEAST_REMAINDER_DAYS = 0.3, 10.0


def stitched_members(time: Floats) -> list[Ints]:
    """The rows of each stretch that runs forward in time. Shuffled rows are one stretch."""
    starts = np.flatnonzero(np.diff(time) < -_NEAR_DAYS) + 1
    if np.diff(starts, prepend=0, append=len(time)).min() < _LEAST_ROWS:
        starts = starts[:0]
    return np.split(np.arange(len(time)), starts)


def rows_to_use(times: list[Floats], fluxes: list[Floats]) -> list[Bools]:
    """For each sorted member of a collection, the rows that no better member covers."""
    keep = [np.ones(len(time), bool) for time in times]
    for pair in combinations(range(len(times)), 2):
        if max(times[i][0] for i in pair) >= min(times[i][-1] for i in pair):
            continue
        shared = {i: keep[i] & _near(times[i], times[j][keep[j]]) for i, j in (pair, pair[::-1])}
        if min(rows.sum() for rows in shared.values()) < _LEAST_ROWS:
            continue
        time, flux = ([values[i][shared[i]] for i in pair] for values in (times, fluxes))
        if max(rows.mean() for rows in shared.values()) > _LEAST_OVERLAP and _rivals(time, flux):
            worse = pair[int(_noise(time[0], flux[0]) <= _noise(time[1], flux[1]))]
            keep[worse] &= ~shared[worse]
    for own, rows in zip(times, keep, strict=True):
        if rows.mean() < _LEAST_REMAINDER and rows.sum() * _cadence(own) < _LEAST_REMAINDER_DAYS:
            rows[:] = False
    return keep


def _near(time: Floats, others: Floats) -> Bools:
    return np.searchsorted(others, time + _NEAR_DAYS) > np.searchsorted(others, time - _NEAR_DAYS)


def _rivals(time: list[Floats], flux: list[Floats]) -> bool:
    """False for rows that are merely repeated, and for exposures that take turns."""
    if len(np.intersect1d(flux[0], flux[1])) > 0.9 * min(len(np.unique(values)) for values in flux):
        return False
    cadence = _cadence(time[0])
    following = time[1].take(np.searchsorted(time[1], time[0]), mode="clip")
    take_turns = abs(median(following - time[0]) / cadence - 0.5) < 0.05
    return not (take_turns and np.isclose(cadence, _cadence(time[1]), rtol=0.01))


def _cadence(time: Floats) -> float:
    return median(subsample(np.diff(time)))


def _noise(time: Floats, flux: Floats) -> float:
    _, index, count = np.unique(time // _BIN_DAYS, return_inverse=True, return_counts=True)
    means = np.bincount(index, flux) / count
    return white_noise(means) / abs(median(means) or 1) * _cadence(time) ** _CADENCE_EXPONENT
