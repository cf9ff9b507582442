"""Finding a transit that has drifted off its ephemeris, by up to a few durations.

The data are summed in a few spans of time, and every straight line through those sums is tried.
That is cheap enough for each call, and coarse: the transit times then give the exact ephemeris.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Ints
from .fold import Fold

# Kepler's detection limit, which a dip must reach wherever it is found by trying many places.
DETECTION_SNR = 7.1
_REACH_IN_DURATIONS = 5
_STEPS_PER_DURATION = 5
# A limb-darkened transit is best matched by a box a little narrower than its duration.
_BOX_STEPS = 4
_SPANS = 10
# In squared S/N: what a new line must gain, and what a new period must gain over a new epoch.
_LEAST_GAIN, _LEAST_GAIN_OF_PERIOD = 30.0, 9.0
# A box on a strong transit gains this share from its shape alone.
_LEAST_RELATIVE_GAIN = 0.15
_OVER_CRESTS = 2.5
# A dip this strong at the given ephemeris is the signal meant, however deep a neighbour is.
_MEANT_SNR = 6.0
# No span may count as deeper than this times the typical one, plus so many sigma.
_DEPTH_CAP, _CAP_SIGMA = 1.5, 2.0


@dataclass(frozen=True, kw_only=True)
class Drift:
    """Transit number n comes ``offset + n * per_cycle`` days late, and ``worst`` at the worst."""

    offset: float
    per_cycle: float
    worst: float
    snr: float


def find_drift(fold: Fold) -> Drift | None:
    """The ephemeris near the given one that is clearly better, if there is one."""
    signal = fold.signal
    step = signal.duration / _STEPS_PER_DURATION
    reach = min(
        _REACH_IN_DURATIONS * _STEPS_PER_DURATION, int(signal.period / 2 / step) - _BOX_STEPS
    )
    if signal.curve.is_fold or reach < 2:
        return None
    cycles, dimming, weight = _boxes(fold, step, reach)
    length = max(float(np.ptp(cycles)), 1.0)
    shifts = np.arange(-reach, reach + 1)
    early, late = (x.ravel() for x in np.meshgrid(shifts, shifts))
    if len(cycles) == 1:
        early = late = shifts
    lines = np.rint(early + np.outer((cycles - cycles[0]) / length, late - early)).astype(np.intp)
    at = lines + reach + len(shifts) * np.arange(len(cycles))[:, None]
    dimming, weight = dimming.ravel()[at], weight.ravel()[at]

    power = _power(dimming, weight)
    given = float(power[(early == 0) & (late == 0)][0])
    needed = max(DETECTION_SNR**2, given * (1 + _LEAST_RELATIVE_GAIN) + _LEAST_GAIN)
    # On a variable star some line always finds troughs, and another finds crests as high.
    needed = max(needed, _OVER_CRESTS * _power(-dimming, weight).max())
    # At the edge of the range, the true dip may lie further still.
    allowed = (power > needed) & (np.maximum(np.abs(early), np.abs(late)) < reach)
    if given > _MEANT_SNR**2:
        allowed &= np.abs(lines).min(0) < _BOX_STEPS
    if not allowed.any():
        return None
    early, late = early[allowed], late[allowed]
    power = _power(_capped(dimming[:, allowed], weight[:, allowed]), weight[:, allowed])
    best = int(np.argmax(power - _LEAST_GAIN_OF_PERIOD * (early != late)))
    if power[best] < needed:
        return None
    per_cycle = float(late[best] - early[best]) * step / length
    return Drift(
        offset=float(early[best] * step - per_cycle * cycles[0]),
        per_cycle=per_cycle,
        worst=float(max(early[best], late[best], key=abs) * step),
        snr=float(np.sqrt(power[best])),
    )


def spans_of(cycle: Ints, count: int) -> Ints:
    """Number sorted cycles by span. No span holds, or covers, more than 1/``count`` of them all."""
    by_time = count * (cycle - cycle[0]) // (cycle[-1] - cycle[0] + 1)
    by_rank = count * np.arange(len(cycle)) // len(cycle)
    return np.cumsum(np.diff(by_time + by_rank, prepend=0) > 0)


def _boxes(fold: Fold, step: float, reach: int) -> tuple[Floats, Floats, Floats]:
    """Each span's mean cycle, and its weighted dimming and weight in a box at each shift."""
    signal, columns = fold.signal, 2 * reach + _BOX_STEPS
    phase, lost, index = fold.dimming(columns / 2 * step)
    cycle, event = signal.number_events(index)
    span = spans_of(cycle, _SPANS)
    column = (phase / step + columns / 2).astype(np.intp).clip(0, columns - 1)
    place, size = span[event] * columns + column, (span[-1] + 1) * columns
    box = np.tri(columns, 2 * reach + 1) - np.tri(columns, 2 * reach + 1, -_BOX_STEPS)
    dimming, count = (
        np.bincount(place, values, size).reshape(-1, columns) @ box for values in (lost, None)
    )
    noise = fold.dips.red_noise
    return np.bincount(span, cycle) / np.bincount(span), dimming / noise, count


def _power(dimming: Floats, weight: Floats) -> Floats:
    return np.maximum(dimming.sum(0), 0) ** 2 / np.maximum(weight.sum(0), 1)


def _capped(dimming: Floats, weight: Floats) -> Floats:
    """One glitch, or one transit of another planet, must not draw the ephemeris to itself."""
    # A span that has lost its data to a gap has no say, but a line must not hide in the gaps.
    seen = weight > 0
    depth = np.sort(np.where(seen, dimming / np.maximum(weight, 1), np.inf), axis=0)
    typical = np.take_along_axis(depth, (seen.sum(0, keepdims=True) - 1) // 2, axis=0)
    capped = np.minimum(
        dimming, _DEPTH_CAP * typical.clip(0) * weight + _CAP_SIGMA * np.sqrt(weight)
    )
    return capped * (2 * seen.sum(0) >= seen.any(1).sum())
