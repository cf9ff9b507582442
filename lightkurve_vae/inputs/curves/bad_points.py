"""Points that are no measurement of the star: sentinels, stray times and lone spikes.

An eclipse can be as short as one cadence, so depth alone never condemns a point. A lone low point
goes only if nothing like it happens again.
"""

import numpy as np

from ...numerics.arrays import (
    MAD_TO_SIGMA,
    Bools,
    Floats,
    Ints,
    median,
    row_medians,
    scatter,
    subsample,
    wrap,
)
from ...numerics.noise import white_noise

# What catalogues write for a missing value. The first kind is no measurement in any unit.
_SENTINELS = (-999.0, -9999.0, -99999.0, -999999.0)
_SENTINELS_IF_FAR = (0, 1, 9.99, 9.999, 99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 9999, 99999)
_FAR_SIGMA = 20
# Such a value must lie this many times as far out as any other.
_SENTINEL_GAP = 1.2
# No star varies by this many times its scatter, however quiet it is.
_ABSURD_SIGMA = 1e12

_STRAY_GAP_DAYS, _STRAY_GAP_CADENCES, _MOST_STRAY_ROWS = 10.0, 1000, 3

# Gaussian noise never gets this far below both neighbours, even in the longest curve.
_SPIKE_SIGMA = 6.0
# A spike is this many times the range of its four neighbours; the bottom of an eclipse is not.
_SPIKE_OVER_NEIGHBOURS = 3.0
_NEIGHBOURS = np.array([-1, 1, -2, 2])
_NOISE_WINDOW = np.arange(-20, 20)
# A brief eclipse that straddles two cadences shows half its depth, and noise takes some more.
_LEAST_ECHO = 1 / 3
_ECHO_CADENCES = 2.0
# No flux is this large in any unit, and its square would overflow.
_LARGEST = 1e150


def sentinels(flux: Floats) -> Bools:
    """The finite values, in any unit, that stand for a missing measurement."""
    lowest, highest = flux.min(), flux.max()
    found = np.isin(flux, _SENTINELS) if lowest < 0 else np.zeros(len(flux), bool)
    if max(-lowest, highest) > _LARGEST:
        found |= np.abs(flux) > _LARGEST
        flux = flux.clip(-_LARGEST, _LARGEST)
    if found.all():
        return found
    sample = subsample(flux[~found] if found.any() else flux, 1024)
    level, spread = median(sample), scatter(sample)
    far = np.flatnonzero(
        (flux < level - _FAR_SIGMA * spread) | (flux > level + _FAR_SIGMA * spread)
    )
    if spread == 0 or not len(far):
        return found
    distance = np.abs(flux[far] - level)
    absurd = distance > _ABSURD_SIGMA * max(spread, abs(level))
    # Compared as float32, in which many files hold them.
    typical = np.isin(
        np.abs(flux[far]).clip(max=1e30).astype("f4"), np.array(_SENTINELS_IF_FAR, "f4")
    )
    # A real eclipse that reaches such a value passes through others on its way there.
    others = distance[~typical & ~absurd & ~found[far]].max(initial=0)
    found[far[absurd | (typical & (distance > _SENTINEL_GAP * others))]] = True
    return found


def stray_times(steps: Floats) -> Bools:
    """The few rows, such as one at time 0, that lie far before or after all others."""
    stray = np.zeros(len(steps) + 1, bool)
    if len(steps) and steps.max() > _STRAY_GAP_DAYS:
        gap = max(_STRAY_GAP_DAYS, _STRAY_GAP_CADENCES * median(subsample(steps, 1024)))
        edges = np.concatenate([[0], np.flatnonzero(steps > gap) + 1, [len(stray)]])
        sizes = np.diff(edges)
        if sizes.max() > _MOST_STRAY_ROWS:
            stray = np.repeat(sizes <= _MOST_STRAY_ROWS, sizes)
    return stray


def spikes(flux: Floats) -> tuple[Ints, Floats]:
    """Lone points far from their neighbours, and how far below them (negative: above) they lie."""
    steps, large = np.abs(np.diff(flux)), np.ones(len(flux) + 1, bool)
    np.greater(steps, _SPIKE_SIGMA * white_noise(flux), out=large[1:-1])
    rows = np.flatnonzero(large[:-1] & large[1:])
    around = rows[:, None] + _NEIGHBOURS
    # At the ends of the curve, neighbours come from the one side that has them.
    around = np.where((around < 0) | (around >= len(flux)), rows[:, None] - _NEIGHBOURS, around)
    neighbours = flux[around]
    depth = np.clip(flux[rows], neighbours[:, :2].min(1), neighbours[:, :2].max(1)) - flux[rows]
    lone = np.abs(depth) > _SPIKE_OVER_NEIGHBOURS * np.ptp(neighbours, axis=1)
    rows, depth = rows[lone], depth[lone]
    nearby = row_medians(steps.take(rows[:, None] + _NOISE_WINDOW, mode="wrap"))
    clear = np.abs(depth) > _SPIKE_SIGMA * MAD_TO_SIGMA / np.sqrt(2) * nearby
    return rows[clear], depth[clear]


def unrepeated(
    time: Floats, flux: Floats, rows: Ints, depth: Floats, period: float | None = None
) -> Ints:
    """Of the low spikes at ``rows``, those with no other step in the flux of a similar size.

    With a ``period``, only a step at the same phase counts.
    """
    if not len(rows):
        return rows
    steps = np.abs(np.diff(flux))
    sharp = np.flatnonzero(steps > _LEAST_ECHO * depth.min())
    size, start, length = steps[sharp], time[sharp], time[sharp + 1] - time[sharp]
    alone = []
    for row, own in zip(rows, depth, strict=True):
        cadence = np.diff(time[max(row - 2, 0) : row + 3]).min()
        reach = _ECHO_CADENCES * cadence
        offset = start + length / 2 - time[row]
        # A step across a gap is a change of level.
        echo = (size > _LEAST_ECHO * own) & (np.abs(offset) > reach) & (length < 2 * reach)
        if not (np.abs(wrap(offset[echo], period)) < reach if period else echo).any():
            alone.append(row)
    return np.array(alone, np.intp)
