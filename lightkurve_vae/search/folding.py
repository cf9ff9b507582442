"""Summing the events at every period and phase, by the fast-folding algorithm (Staelin 1969).

The sums are 16-bit integers, which is twice as fast as floats and ample for finding peaks.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..numerics.arrays import Floats, Ints
from ..numerics.compiled import compiled
from .single_events import SingleEvents

Shorts = NDArray[np.int16]

# No event adds more sigma to a fold than this, or one glitch would win at every period.
_CLIP = 5.0
# With this many events the sum of their weights hardly varies, and is not folded.
_MANY_EVENTS = 12
_LARGEST = 2**15 - 1
# The integers that stand for one sigma: fewer where there are many events to add.
_LEAST_SIGMA, _MOST_SIGMA = 2.5, 100.0
# Those for the weight of a usual event, and for an S/N of 1.
_UNIT_WEIGHT, _UNIT_SNR = 400.0, 200.0
_LANES, _BLOCK = 16, 1024
# Compiled code is deaf to Ctrl-C, so it returns after this many cells: a fraction of a second.
_CELLS_PER_CALL = 10**8
# The parts of the work array, each as long as a fold.
_EVIDENCE, _WEIGHT, _ZEROS, _FIRST, _SECOND, _THIRD, _PARTS = range(7)


class Peaks(NamedTuple):
    """The best fold between each whole number of cells and the next. Times are in days."""

    period: Floats
    epoch: Floats
    snr: Floats


def fold_events(events: SingleEvents, shortest: float, longest: float, observed: float) -> Peaks:
    """Periods from ``shortest`` to ``longest`` days, in data that cover ``observed`` days."""
    periods = np.arange(int(shortest / events.cell), int(longest / events.cell) + 1)
    size, filled = len(events.weight), events.running_totals[1]
    weight = events.weight * np.float32(filled[-1] / events.weight.sum())
    sigma = min(max(_LARGEST / _CLIP * shortest / observed, _LEAST_SIGMA), _MOST_SIGMA)
    work = np.zeros((_PARTS, size + 2 * periods[-1] + 2 * _LANES), np.int16)
    work[_EVIDENCE, :size] = np.rint(events.snr.clip(-_CLIP, _CLIP) * np.sqrt(weight) * sigma)
    work[_WEIGHT, :size] = np.minimum(weight * _UNIT_WEIGHT + 0.5, _LARGEST)
    place, top = np.zeros((2, len(periods)), np.intp)
    rows = np.maximum(-(-size // periods), 2)
    few = periods > observed / _MANY_EVENTS / events.cell
    to_snr = _UNIT_SNR * np.sqrt(_UNIT_WEIGHT) / sigma
    batch = _CELLS_PER_CALL // size + 1
    for part in (slice(start, start + batch) for start in range(0, len(periods), batch)):
        trials = periods[part], rows[part], few[part]
        _scan(work.ravel(), filled, *trials, to_snr, place[part], top[part])
    drift, phase = np.divmod(place, periods)
    snr = np.where(few, top / _UNIT_SNR, top * np.sqrt(periods / filled[-1]) / sigma)
    # A row's phases wrap after a whole number of cells, a little short of the trial period.
    period = periods**2 / (periods - drift / (rows - 1))
    return Peaks(period * events.cell, phase * events.cell, snr)


def _sixteen_sums(typing: Any, array: Any, target: Any, first: Any, second: Any) -> Any:
    """``array[target:][:16] = array[first:][:16] + array[second:][:16]``, without overflowing.

    Rows are short, and a plain loop would spend longer on starting and ending than on adding.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        lanes = ir.VectorType(ir.IntType(16), _LANES)
        add = builder.module.declare_intrinsic(
            f"llvm.sadd.sat.v{_LANES}i16", fnty=ir.FunctionType(lanes, [lanes, lanes])
        )
        to, *terms = (
            builder.bitcast(builder.gep(data, [at]), lanes.as_pointer()) for at in arguments[1:]
        )
        builder.store(builder.call(add, [builder.load(x, align=2) for x in terms]), to, align=2)

    return types.void(array, types.intp, types.intp, types.intp), emit


_add_lanes: Any = intrinsic(_sixteen_sums)


@compiled
def _fold(
    work: Shorts, filled: Floats, period: int, rows: int, source: int, target: int, spare: int
) -> int:
    """Return where in ``work`` the folds start: row ``s`` drifts by ``s`` cells in all.

    Neighbouring groups of rows are merged, level by level. Groups without data are skipped.
    """
    size, zeros = len(filled) - 1, len(work) // _PARTS * _ZEROS
    groups = 1
    while 2 * groups < rows:
        groups *= 2
    while groups:
        share = rows / groups
        for group in range(groups):
            low, middle = int(group * share), int((group + 0.5) * share)
            high = int((group + 1) * share)
            filled_by_middle = filled[min(middle * period, size)]
            has_head = filled_by_middle > filled[min(low * period, size)]
            has_tail = filled[min(high * period, size)] > filled_by_middle
            if not (has_head or has_tail):
                continue
            steps = 1 / max(high - low - 1, 1)
            head_rate, tail_rate = (middle - low - 1) * steps, (high - middle - 1) * steps
            turns = 0
            for drift in range(high - low):
                head_drift, tail_drift = int(drift * head_rate + 0.5), int(drift * tail_rate + 0.5)
                if drift - tail_drift - turns >= period:
                    turns += period
                shift = drift - tail_drift - turns
                head = source + (low + head_drift) * period if has_head else zeros
                tail = source + (middle + tail_drift) * period if has_tail else zeros
                row = target + (low + drift) * period
                # Each run may overshoot its end, into what is written next.
                for j in range(0, period - shift, _LANES):
                    _add_lanes(work, row + j, head + j, tail + shift + j)
                for j in range(period - shift, period, _LANES):
                    _add_lanes(work, row + j, head + j, tail + shift + j - period)
        source, target, spare, groups = target, spare, target, groups // 2
    return source


@compiled
def _scan(
    work: Shorts,
    filled: Floats,
    periods: Ints,
    rows: Ints,
    few: NDArray[np.bool_],
    to_snr: float,
    place: Ints,
    top: Ints,
) -> None:
    """Find each period's highest sum or, where the events are ``few``, its highest S/N."""
    room = len(work) // _PARTS
    first, second, third = _FIRST * room, _SECOND * room, _THIRD * room
    for trial in range(len(periods)):
        period, count = periods[trial], rows[trial]
        at = _fold(work, filled, period, count, _EVIDENCE * room, first, second)
        sums = work[at : at + count * period]
        if few[trial]:
            other = _fold(work, filled, period, count, _WEIGHT * room, first + second - at, third)
            weights = work[other : other + count * period]
            for i in range(len(sums)):
                noise = np.sqrt(np.float32(weights[i]) + np.float32(1))
                sums[i] = np.int32(np.float32(sums[i]) * np.float32(to_snr) / noise)
        for start in range(0, len(sums), _BLOCK):
            block, highest = sums[start : start + _BLOCK], np.int16(0)
            for i in range(len(block)):
                highest = max(highest, block[i])
            if highest > top[trial]:
                top[trial], place[trial] = highest, start
        while sums[place[trial]] < top[trial] and top[trial]:
            place[trial] += 1
