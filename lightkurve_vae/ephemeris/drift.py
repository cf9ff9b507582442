"""Finding a transit that has drifted off its ephemeris, by up to a few durations.

The data are summed in a few spans of time, and every straight line through those sums is tried.
That is cheap enough for each call, and coarse: the transit times then give the exact ephemeris.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats
from ..thresholds import DEFAULT
from ..views.events import BOX_STEPS, OVER_CRESTS, box_sums
from ..views.fold import Fold

_REACH_IN_DURATIONS = 5
_SPANS = 10
# In squared S/N: what a new line must gain, and what a new period must gain over a new epoch.
_LEAST_GAIN, _LEAST_GAIN_OF_PERIOD = 30.0, 9.0
# A box on a strong transit gains this share from its shape alone.
_LEAST_RELATIVE_GAIN = 0.15
# A dip this strong at the given ephemeris is the signal meant, however deep a neighbour is.
_MEANT_SNR = 6.0
# No span may count as deeper than this times the typical one, plus this many sigma.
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
    if (boxes := box_sums(fold, _REACH_IN_DURATIONS, _SPANS)) is None:
        return None
    cycles, dimming, weight, step, reach = boxes
    given = float(_power(dimming[:, reach].sum(), weight[:, reach].sum()))
    needed = max(DEFAULT.snr**2, given * (1 + _LEAST_RELATIVE_GAIN) + _LEAST_GAIN)
    # No line can do better than the best shift of each span.
    if _power(dimming, weight).max(1).sum() <= needed:
        return None
    length = max(float(np.ptp(cycles)), 1.0)
    shifts = np.arange(-reach, reach + 1)
    early, late = np.tile(shifts, len(shifts)), np.repeat(shifts, len(shifts))
    if len(cycles) == 1:
        early = late = shifts
    # A line's shape depends only on its tilt.
    tilts = np.outer((cycles - cycles[0]) / length, np.arange(-2 * reach, 2 * reach + 1))
    lines = np.rint(tilts).astype(np.intp).take(late - early + 2 * reach, 1) + early
    at = lines + (reach + len(shifts) * np.arange(len(cycles)))[:, None]
    dimming, weight = dimming.take(at), weight.take(at)

    summed, count = dimming.sum(0), weight.sum(0)
    power = _power(summed, count)
    needed = max(needed, OVER_CRESTS * _power(-summed, count).max())
    # At the edge of the range, the true dip may lie further still.
    allowed = (power > needed) & (np.maximum(np.abs(early), np.abs(late)) < reach)
    if allowed.any() and given > _MEANT_SNR**2:
        allowed &= np.abs(lines).min(0) < BOX_STEPS
    if not allowed.any():
        return None
    early, late = early[allowed], late[allowed]
    power = _power(_capped(dimming[:, allowed], weight[:, allowed]).sum(0), count[allowed])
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


def _power(dimming: Floats, weight: Floats) -> Floats:
    return np.maximum(dimming, 0) ** 2 / np.maximum(weight, 1)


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
