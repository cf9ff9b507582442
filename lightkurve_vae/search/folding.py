"""Summing the events at every period and phase, by the fast-folding algorithm (Staelin 1969)."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..numerics.arrays import Floats
from .compiled import compiled
from .events import Events

# No event adds more sigma to a fold than this, or one glitch would win at every period.
_CLIP = 5.0
# With so many events the sum of their weights hardly varies, and is not folded.
_MANY_EVENTS = 16
_LANES = 8
_BLOCK = 256


class Peaks(NamedTuple):
    """The best fold between each whole number of cells and the next. Times are in days."""

    period: Floats
    epoch: Floats
    snr: Floats


def fold_events(events: Events, shortest: float, longest: float, observed: float) -> Peaks:
    """Periods from ``shortest`` to ``longest`` days, in data that cover ``observed`` days."""
    limit = _CLIP * np.sqrt(events.weight)
    evidence = np.clip(events.evidence, -limit, limit)
    periods = np.arange(int(shortest / events.cell), int(longest / events.cell) + 1)
    room = len(evidence) + periods[-1] + 2 * _LANES
    work = np.zeros(4 * room, np.float32)
    filled = events.running_totals[1]
    peaks = Peaks(*np.zeros((3, len(periods))))
    few = observed / _MANY_EVENTS / events.cell
    total = float(events.weight.sum())
    _scan(evidence, events.weight, total, filled, periods, few, work, work.view(np.int32), *peaks)
    return Peaks(peaks.period * events.cell, peaks.epoch * events.cell, peaks.snr)


@intrinsic
def _add_lanes(typing: Any, array: Any, target: Any, first: Any, second: Any) -> Any:
    """``array[target:][:8] = array[first:][:8] + array[second:][:8]``, as one instruction.

    Rows are short, and a plain loop spends three times as long on starting and ending as on adding.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = ir.VectorType(ir.FloatType(), _LANES).as_pointer()
        to, *terms = (builder.bitcast(builder.gep(data, [at]), vector) for at in arguments[1:])
        builder.store(builder.fadd(*(builder.load(term, align=4) for term in terms)), to, align=4)

    return types.void(array, types.intp, types.intp, types.intp), emit


@compiled
def _fold(series, filled, period, rows, work, source, target, zeros):
    """Return where in ``work`` the folds start: row ``s`` is at ``period + s / (rows - 1)``."""
    size = len(series)
    start = work[source:]
    for i in range(size):
        start[i] = series[i]
    for i in range(size, rows * period):
        start[i] = 0
    groups = 1
    while 2 * groups < rows:
        groups *= 2
    while groups:
        share = rows / groups
        for group in range(groups):
            low, middle = int(group * share), int((group + 0.5) * share)
            high = int((group + 1) * share)
            has_head = filled[middle * period] > filled[low * period]
            has_tail = filled[min(high * period, size)] > filled[middle * period]
            if not (has_head or has_tail):
                continue
            steps = 1 / max(high - low - 1, 1)
            head_rate, tail_rate = (middle - low - 1) * steps, (high - middle - 1) * steps
            turns = 0
            for drift in range(high - low):
                tail_drift = int(drift * tail_rate + 0.5)
                if drift - tail_drift - turns >= period:
                    turns += period
                shift = drift - tail_drift - turns
                head = source + (low + int(drift * head_rate + 0.5)) * period if has_head else zeros
                tail = source + (middle + tail_drift) * period if has_tail else zeros
                row = target + (low + drift) * period
                # Each run may overshoot its end, into what is written next.
                for j in range(0, period - shift, _LANES):
                    _add_lanes(work, row + j, head + j, tail + shift + j)
                for j in range(period - shift, period, _LANES):
                    _add_lanes(work, row + j, head + j, tail + shift + j - period)
        source, target, groups = target, source, groups // 2
    return source


@compiled
def _scan(evidence, weight, total, filled, periods, few, work, bits, best_period, epoch, snr):
    room = len(work) // 4
    for trial in range(len(periods)):
        period = periods[trial]
        rows = max((len(evidence) + period - 1) // period, 2)
        size = rows * period
        at = _fold(evidence, filled, period, rows, work, room - room, room, 3 * room)
        if period > few:
            other = _fold(weight, filled, period, rows, work, room - at, 2 * room, 3 * room)
            sums, weights = work[at : at + size], work[other : other + size]
            for i in range(size):
                sums[i] *= abs(sums[i]) / (weights[i] + np.float32(1e-6))
        # Positive floats rank as their bits do, and integers compare eight at a time.
        highest, where = 0, at
        for start in range(at, at + size, _BLOCK):
            block = bits[start : min(start + _BLOCK, at + size)]
            top = np.int32(0)
            for i in range(len(block)):
                top = max(top, block[i])
            if top > highest:
                highest, where = top, start
        while highest and bits[where] != highest:
            where += 1
        best_period[trial] = period + (where - at) // period / (rows - 1)
        epoch[trial] = (where - at) % period
        peak = max(work[where], 0.0)
        snr[trial] = np.sqrt(peak) if period > few else peak * np.sqrt(period / total)
