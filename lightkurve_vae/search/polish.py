"""From a peak to a signal: its duration, its exact ephemeris, and its errors and aliases."""

from dataclasses import replace

import numpy as np

from ..inputs.curve import Curve
from ..inputs.signal import Signal
from ..transit.aliases import shortest_period
from ..transit.ephemeris_fit import fit_ephemeris
from .baseline import baseline
from .events import CELLS_PER_DURATION, Events
from .candidates import Candidate
from .duration import LONGEST_SHARE, best_shape
from .harmonics import deeper_of_two
from .limits import Limits
from .points import Points

# Above this S/N the scores level off, and may favour a box that is so many times too short or long.
_STRONG_SNR, _STRONG_RANGE = 8.0, (0.4, 6.0)
# Below it, the data cannot tell a duration much better than the box did.
_FAINT_RANGE = (0.6, 1.9)
# A transit lasts about this much longer than the box that fits it best.
_BOX_TO_TRANSIT = 1.15


def polished(
    found: Candidate, curve: Curve, points: Points, limits: Limits
) -> Signal | None:
    """None if the peak lacks the data that vetting needs, or lies outside the limits."""
    single, epoch = bool(np.isinf(found.period)), float(points.time[0] + found.epoch)
    period = 2 * points.span if single else found.period
    box = found.events.duration
    signal = Signal(curve, period, epoch, min(_BOX_TO_TRANSIT * box, LONGEST_SHARE * period))
    strong = found.snr > _STRONG_SNR
    signal = _with_duration(signal, points, _STRONG_RANGE if strong else _FAINT_RANGE)
    if single:
        period = shortest_period(curve.time, epoch, signal.duration)
        signal = replace(signal, period=max(period, limits.shortest), single=True)
    elif limits.allow(2 * period) and (primary := deeper_of_two(points, signal)) is not None:
        signal = replace(signal, period=2 * period, epoch=primary)
    try:
        signal = fit_ephemeris(_flattened(signal, points, found.events), None)
    except ValueError:
        return None
    if strong:
        signal = _with_duration(signal, points, _FAINT_RANGE)
    signal = replace(signal, curve=curve.without_spikes(signal.period))
    return signal if _can_be_folded(signal) else None


def _flattened(signal: Signal, points: Points, events: Events) -> Signal:
    """On the search's own points and baseline, which are fewer and have no pulsations."""
    bare = Curve(points.time, points.dimming, signal.curve.time_system, signal.curve.meta)
    outside = replace(points, weight=points.weight * ~replace(signal, curve=bare).near_transit())
    cell = min(events.cell, signal.duration / CELLS_PER_DURATION)
    flux = 1 - points.dimming + baseline(outside, cell, events.stiffness * events.cell / cell)
    return replace(signal, curve=replace(bare, flux=flux))


def _with_duration(signal: Signal, points: Points, shares: tuple[float, float]) -> Signal:
    longest = min(shares[1] * signal.duration, LONGEST_SHARE * signal.period)
    shortest = min(max(shares[0] * signal.duration, 2 * points.cadence), longest)
    ephemeris = signal.period, signal.epoch
    shape = best_shape(points.time, points.dimming, *ephemeris, (shortest, longest), points.cadence)
    return replace(signal, duration=shape.duration) if shape.snr else signal


def _can_be_folded(signal: Signal) -> bool:
    """Whether there are data in transit, and some outside."""
    distance = np.abs(signal.phase)
    return bool(distance.min() < signal.duration / 2 and (distance > signal.duration).sum() > 3)
