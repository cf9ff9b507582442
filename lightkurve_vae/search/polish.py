"""From a peak to a signal: its exact ephemeris, with errors and aliases."""

from dataclasses import replace

import numpy as np

from ..inputs.curve import Curve
from ..inputs.signal import Signal
from ..transit.aliases import shortest_period
from ..transit.ephemeris_fit import fit_ephemeris
from .baseline import baseline
from .confirm import Confirmed
from .duration import LONGEST_SHARE, best_shape
from .events import CELLS_PER_DURATION, Events
from .harmonics import deeper_of_two
from .limits import Limits
from .points import Points

# A fit that moves a transit by this share of its duration has sharpened the stack: fit it again.
_MOVED, _MOST_FITS = 0.05, 3
# Below this S/N, such moves are only noise.
_SHARP_SNR = 8.0


def polished(found: Confirmed, curve: Curve, points: Points, limits: Limits) -> Signal | None:
    """None if the peak lacks the data that vetting needs."""
    peak, duration = found.peak, found.duration
    epoch, single = float(points.time[0] + peak.epoch), bool(np.isinf(peak.period))
    period = shortest_period(curve.time, epoch, duration) if single else peak.period
    bare = Curve(points.time, points.dimming, curve.time_system, curve.meta)
    signal = Signal(bare, max(period, limits.shortest), epoch, duration, single=single)
    try:
        signal = _sharpened(signal, points, peak.events, _MOST_FITS if peak.snr > _SHARP_SNR else 1)
        doubling = not single and limits.allow(2 * signal.period)
        if doubling and (primary := deeper_of_two(points, signal)) is not None:
            signal = replace(signal, period=2 * signal.period, epoch=primary)
            signal = _sharpened(_with_duration(signal, points), points, peak.events, 1)
    except ValueError:  # The fold has no data in transit, or none outside.
        return None
    signal = replace(signal, curve=curve.without_spikes(signal.period))
    return signal if can_be_folded(signal) else None


def _sharpened(signal: Signal, points: Points, events: Events, most_fits: int) -> Signal:
    for fits in range(1, most_fits + 1):
        before, signal = signal, fit_ephemeris(_flattened(signal, points, events), None)
        moves = np.abs(signal.phase - before.phase)[np.abs(before.phase) < before.duration]
        if fits == most_fits or moves.max(initial=0) < _MOVED * before.duration:
            break
        signal = _with_duration(signal, points)
    return signal


def _flattened(signal: Signal, points: Points, events: Events) -> Signal:
    """On the search's own points and baseline, which are fewer and have no pulsations."""
    outside = replace(points, weight=points.weight * ~signal.near_transit())
    cell = min(events.cell, signal.duration / CELLS_PER_DURATION)
    flux = 1 - points.dimming + baseline(outside, cell, events.stiffness * events.cell / cell)
    return replace(signal, curve=replace(signal.curve, flux=flux))


def _with_duration(signal: Signal, points: Points) -> Signal:
    longest = min(1.5 * signal.duration, LONGEST_SHARE * signal.period)
    ephemeris, scales = (signal.period, signal.epoch), (longest / 4, longest)
    shape = best_shape(points.time, points.dimming, *ephemeris, scales, points.cadence)
    return replace(signal, duration=shape.duration) if shape.snr else signal


def can_be_folded(signal: Signal) -> bool:
    """Whether there are data in transit, and some outside."""
    distance = np.abs(signal.phase)
    return bool(distance.min() < signal.duration / 2 and (distance > signal.duration).sum() > 3)
