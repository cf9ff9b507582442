"""Stretches of a light curve with one cadence and no break. No trend crosses between them."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import bottleneck
import numpy as np

from ..inputs.curves.gaps import long_gap
from ..inputs.signal import Signal
from ..numerics.arrays import Floats, Ints, median, scatter, subsample
from ..numerics.noise import white_noise

# A step of more cadences than this is a gap.
_SHORT_GAP_CADENCES = 2.5
# The missions' cadences differ by at least this factor, which holds over blocks of this length.
_CADENCE_RATIO, _BLOCK = 1.4, 16
# Barycentric times stretch a step by less than this share.
_STEP_DRIFT = 0.02
# A jump exceeds this many sigma, plus the slope beside it carried over at most this many cadences.
_JUMP_SIGMA, _LONGEST_SLOPE = 8, 20
# Quarters were joined unnormalised if their levels differ by this many sigma, and by this much.
_LEVEL_SIGMA, _LEAST_LEVEL_STEP = 5, 1e-3
# Keeps times that are whole numbers of cadences off the edge, where rounding would decide.
_OFF_THE_GRID = 0.38


@dataclass(frozen=True, eq=False)
class Segments:
    """Segment ``i`` holds the points from ``edges[i]`` up to ``edges[i + 1]``.

    Each point comes one cadence after the one before it, but for the points ``odd``, which come
    ``odd_steps`` cadences after it. The first of each segment is among those, with a step of 0.
    """

    edges: Ints
    cadence: Floats
    odd: Ints
    odd_steps: Floats

    @property
    def first(self) -> Ints:
        return self.edges[:-1]

    def slots(self, odd_steps: Any) -> Any:
        """Each point's cadences from the first point, with these steps at the odd ones."""
        size = self.edges[-1]
        extra = np.repeat(np.cumsum(odd_steps - 1), np.diff(self.odd, append=size))
        return extra + np.arange(1, size + 1)

    def per_point(self, values: Any) -> Any:
        """One value per segment as one per point, or as one number if they are all the same."""
        return values[0] if (values == values[0]).all() else np.repeat(values, np.diff(self.edges))


# Each fold of a signal, and each fit to one, needs them.
_known: WeakKeyDictionary[Signal, Segments] = WeakKeyDictionary()


def split(signal: Signal) -> Segments:
    if signal not in _known:
        _known[signal] = split_at(signal, None)
    return _known[signal]


def split_at(signal: Signal, gap_in_cadences: float | None) -> Segments:
    """Split at long gaps, at jumps across short ones, and where the cadence changes."""
    time, flux = signal.curve.time, signal.curve.flux
    step = signal.curve.steps
    cadence = _local_cadence(step, signal.cadence)
    breaks = step > (gap_in_cadences * cadence if gap_in_cadences else long_gap(cadence))
    if isinstance(cadence, np.ndarray):
        breaks[1:] |= np.abs(np.diff(np.log(cadence))) > np.log(_CADENCE_RATIO)
    gaps = np.flatnonzero((step > _SHORT_GAP_CADENCES * cadence) & ~breaks)
    breaks[_jumps(signal, flux, gaps)] = True
    edges = np.concatenate([[0], np.flatnonzero(breaks) + 1, [len(time)]])
    middle = np.minimum((edges[:-1] + edges[1:] - 1) // 2, len(step) - 1)
    cadence = np.broadcast_to(cadence, step.shape)[middle]
    steps = np.append(0, step)
    steps /= cadence[0] if len(set(cadence)) == 1 else np.repeat(cadence, np.diff(edges))
    steps[edges[:-1]] = 0
    # Nearly whole steps are made whole, which absorbs the drift of barycentric times.
    odd = np.flatnonzero((steps <= 1 - _STEP_DRIFT) | (steps >= 1 + _STEP_DRIFT))
    exact, whole = steps[odd], np.rint(steps[odd])
    taken = np.where(np.abs(exact - whole) < _STEP_DRIFT * whole.clip(max=10), whole, exact)
    return Segments(edges, cadence, odd, taken)


def cadences_into_day(time: Floats | float, cadence: Floats | float) -> Any:
    """Blocks that are counted from the start of a day stay in place when a curve is trimmed."""
    return np.floor(time % 1 / cadence + _OFF_THE_GRID)


def _local_cadence(step: Floats, typical: float) -> Floats | float:
    """One number for a curve with one cadence, else the cadence at every step."""
    if len(step) < 4 * _BLOCK:
        return typical
    shortest = np.minimum.reduceat(step, np.arange(0, len(step) - _BLOCK, _BLOCK))
    if shortest.max() < _CADENCE_RATIO * shortest.min():
        return typical
    padded = np.pad(step, _BLOCK, mode="reflect")
    return bottleneck.move_median(padded, 2 * _BLOCK + 1)[2 * _BLOCK :]


def _jumps(signal: Signal, flux: Floats, gaps: Ints) -> Ints:
    """The gaps across which the flux steps by far more than its noise and its slope explain."""
    gaps = gaps[(gaps >= 2) & (gaps < len(flux) - 3)]
    reach = signal.duration + signal.cadence
    gaps = gaps[(signal.distance[gaps] > reach) & (signal.distance[gaps + 1] > reach)]
    if not len(gaps):
        return gaps
    around = flux[gaps[:, None] + np.arange(-2, 4)]
    before, after = np.sort(around[:, :3]), np.sort(around[:, 3:])
    time = signal.curve.time
    cadences = (time[gaps + 1] - time[gaps]) / (time[gaps] - time[gaps - 1])
    slope = np.maximum(np.ptp(before, axis=1), np.ptp(after, axis=1)) / 2
    expected = _JUMP_SIGMA * white_noise(flux) + slope * np.minimum(cadences + 3, _LONGEST_SLOPE)
    return gaps[np.abs(after[:, 1] - before[:, 1]) > expected]


def levels(signal: Signal) -> Floats | float:
    """The flux level under each point if quarters were joined unnormalised, else 1."""
    time, flux = signal.curve.time, signal.curve.flux
    edges = signal.curve.edges[1:-1]
    if not len(edges) or signal.curve.span < 1.01 * signal.period:
        return 1.0
    stretches = np.split(flux, edges)
    spans = time[np.append(edges, len(time)) - 1] - time[np.append(0, edges)]
    own = np.array([median(stretch) for stretch in stretches])
    trusted = np.flatnonzero(spans > 3 * signal.duration)
    if len(trusted) < 2:
        return 1.0
    spread = max(scatter(subsample(stretches[i])) / abs(own[i] or 1) for i in trusted)
    if np.ptp(own[trusted]) < max(_LEVEL_SIGMA * spread, _LEAST_LEVEL_STEP):
        return 1.0
    # A stretch too short to show its own baseline takes the most similar one.
    known = np.sort(own[trusted])
    nearest = known[np.searchsorted((known[1:] + known[:-1]) / 2, own)]
    return np.repeat(nearest, [len(stretch) for stretch in stretches])
