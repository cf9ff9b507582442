"""Sharpening the period, epoch and duration that a box found."""

from dataclasses import replace

import numpy as np

from ..inputs.signal import Signal
from ..transit.fit import fit
from ..views.fold import fold


def polish(signal: Signal, detrend: bool) -> Signal:
    """Alternate between fitting the transit's shape and fitting a line to its times."""
    for _ in range(3):
        folded = fold(signal, "lightkurve" if detrend else None)
        solution = fit(folded)
        if solution.failure or folded.dips.snr < 10 or folded.dips.events < 2:
            break
        near = np.abs(folded.phase) < signal.duration
        phase, time = folded.phase[near] - solution.offset, signal.curve.time[folded.order[near]]
        step = signal.duration / 20
        early, model, late = (
            solution.transit.observed(phase + x, signal.exposure) for x in (-step, 0, step)
        )
        cycle = signal.cycle(time)
        slope = (early - late) / (2 * step)
        limit = 3 * folded.dips.noise + solution.transit.depth / 2
        residual = np.clip(folded.flux[near] - model, -limit, limit)
        middle = round(float(cycle.mean()))
        design = np.column_stack([slope, slope * (cycle - middle), np.ones(len(slope))])
        shift, drift, _ = np.linalg.lstsq(design, residual, rcond=None)[0]
        if abs(shift) + abs(drift) * np.ptp(cycle) / 2 > signal.duration / 2:
            break
        signal = replace(
            signal,
            period=float(signal.period + drift),
            epoch=float(signal.epoch + solution.offset + shift - drift * middle),
            duration=float(min(solution.transit.duration, 1.3 * signal.duration)),
        )
    return signal
