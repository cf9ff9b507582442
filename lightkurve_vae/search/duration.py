"""The duration of a transit whose period and epoch are known."""

from dataclasses import replace

import numpy as np

from ..detrend.detrenders import DETRENDERS
from ..inputs.curve import Curve
from ..inputs.signal import Signal
from ..numerics.arrays import Floats, median, scatter, subsample
from ..transit.model import Transit, typical_duration
from ..views.fold import fold

_LONGEST_SHARE = 0.3


def estimate_duration(curve: Curve, period: float, epoch: float, detrend: bool = True) -> float:
    """First to last contact, in days: a box finds the scale, then transit shapes the edges."""
    usual = float(typical_duration(period))
    signal = Signal(curve, period, epoch, usual)
    detrend = detrend and not curve.bin_width
    longest = min(_LONGEST_SHARE * period, 12 * usual)
    shortest = min(max(signal.cadence, usual / 12), longest / 2)
    box, strength = usual, 4.0
    for scale in np.geomspace(1.5 * shortest, longest, 5):
        flux = DETRENDERS["median" if detrend else None](replace(signal, duration=scale), None).flux
        widths = np.geomspace(max(shortest, scale / 3), scale, 12)
        for width, significance in zip(widths, _box_strengths(signal, flux, widths), strict=True):
            if significance > strength:
                box, strength = float(width), significance
    if strength == 4.0:
        return usual
    # The box may have been narrowed by the running median, so a second pass may look wider.
    for _ in range(2):
        box = refine(replace(signal, duration=min(1.25 * box, longest)), detrend)
    return box


def _box_strengths(signal: Signal, flux: Floats, widths: Floats) -> Floats:
    known = np.isfinite(flux)
    distance, dimming = np.abs(signal.phase[known]), median(subsample(flux[known])) - flux[known]
    noise = max(scatter(subsample(dimming)), 1e-7)
    ring = np.searchsorted(widths / 2, distance)
    count = np.cumsum(np.bincount(ring, minlength=len(widths) + 1))[:-1]
    total = np.cumsum(np.bincount(ring, np.maximum(dimming, -4 * noise), len(widths) + 1))[:-1]
    return total / np.sqrt(np.maximum(count, 1)) / noise


def refine(signal: Signal, detrend: bool = True) -> float:
    """The duration of the best of a bank of round and V-shaped transits near the signal's own."""
    folded = fold(signal, "lightkurve" if detrend else None)
    view = folded.local_view(120, 1.5)
    seen = view.count > 0
    phase, weight, flux = view.phase[seen], view.count[seen], view.flux[seen]
    flux = flux - np.average(flux, weights=weight)
    durations = signal.duration * np.geomspace(0.4, 1.6, 41)
    ratio = float(np.sqrt(np.clip(folded.dips.depth, 1e-4, 0.25)))
    best, best_strength = signal.duration, 0.0
    for impact, handicap in ((0.3, 0), (0.8, 1), (1.0, 4)):
        for duration in durations[durations < 1.5 * _LONGEST_SHARE * signal.period]:
            transit = Transit(signal.period, duration, ratio, impact)
            shape = transit.observed(phase, signal.exposure, view.width)
            shape -= np.average(shape, weights=weight)
            overlap = max(float((weight * shape) @ flux), 0) / folded.dips.noise
            # In a faint transit, noise alone must not tip the choice to a long V shape.
            strength = overlap**2 / max(float((weight * shape) @ shape), 1e-30) - 1.6 * handicap
            if strength > best_strength:
                best, best_strength = float(duration), strength
    return best
