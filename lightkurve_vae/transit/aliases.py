"""The periods that gaps in the data leave open."""

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import Floats, median, subsample, wrap
from .events import Events

# An alias is kept unless the transits are expected to disfavour it by this much in chi-square.
_MISFIT = 25.0
# With more transits than this, only the count of cycles across a long gap can be in doubt.
_FEW_EVENTS, _LONG_GAP, _MISCOUNT = 10, 0.2, 20
# A transit would have been seen if its middle lay within this many durations of data.
_SEEN_WITHIN = 0.1
_PART_SEEN_WITHIN, _PART_SEEN_SNR = 0.3, (8.0, 20.0)
# A lone transit is strong, so even a part of its repeat would have been seen.
_WHOLLY_CLEAR = 0.5
_MOST_TRIALS = 20_000


def shortest_period(time: Floats, epoch: float, duration: float) -> float:
    """The shortest period at which a lone transit's repeats would all have been missed."""
    start, stop = (edge - epoch for edge in _covered(time, duration, _WHOLLY_CLEAR))
    near = np.where(start * stop <= 0, 0, np.minimum(np.abs(start), np.abs(stop)))
    far = np.maximum(np.abs(start), np.abs(stop))
    period = max(far[near == 0].max(initial=0), 2 * duration)
    # Each stretch of data rules out the periods of which a multiple falls in it.
    for _ in range(_MOST_TRIALS):
        multiple = np.floor(far / period)
        hit = (multiple > 0) & (multiple * period >= near)
        if not hit.any():
            break
        period = (far[hit] / multiple[hit]).max() * (1 + 1e-9)
    return float(period)


def find_aliases(signal: Signal, events: Events, epoch_err: float) -> tuple[float, ...]:
    """The other periods that fit every transit, and put none where the data show no dip."""
    cycle, snr = events.cycle[events.usable], events.snr[events.usable]
    if len(cycle) < 2:
        return ()
    weight = events.depth_err[events.usable] ** -2
    share = weight / weight.sum()
    since, count = (cycle - cycle[0]) * signal.period, int(np.ptp(cycle))
    # The stronger the transits, the less of one it takes to see it.
    within = np.interp(median(snr), _PART_SEEN_SNR, (_SEEN_WITHIN, _PART_SEEN_WITHIN))
    start, stop = _covered(signal.curve.time, signal.duration, float(within))
    first = signal.epoch + cycle[0] * signal.period
    most = min(
        since[-1] / _shortest_between(first + since, start, stop, signal.duration), _MOST_TRIALS
    )
    if len(cycle) <= _FEW_EVENTS:
        counts = np.arange(1, int(most) + 2)
    else:
        # Data that were cut around the transits leave multiples and fractions of the period open.
        fewest = count // int(np.gcd.reduce(cycle - cycle[0]))
        counts = np.arange(fewest, max(most, count) + 1, fewest).astype(np.intp)
        if np.diff(cycle).max() >= _LONG_GAP * count:
            counts = np.union1d(counts, np.arange(max(count - _MISCOUNT, 1), count + _MISCOUNT + 1))
    periods = since[-1] / counts[counts != count, None]
    # Each alias is free to shift and tilt, and a faint event can lose no more than its own S/N.
    miss = wrap(since, periods)
    lever = since - share @ since
    tilt = (miss @ (share * lever) / (share @ lever**2))[:, None]
    miss -= (miss @ share)[:, None] + tilt * lever
    total_power = max(float(np.sqrt(share) @ snr), 0) ** 2
    misfit = np.minimum((miss / epoch_err) ** 2, 2 * total_power) @ share
    fitting = (periods * (1 + tilt))[misfit < _MISFIT, 0]

    known = signal.epoch + events.cycle * signal.period
    anchor = first + since[np.abs(lever).argmin()]
    return tuple(
        float(period)
        for period in np.sort(fitting)
        if period > 2 * signal.duration
        and not _predicts_a_missing_transit(anchor, period, known, start, stop, signal.duration)
    )


def _covered(time: Floats, duration: float, within: float) -> tuple[Floats, Floats]:
    """The start and stop of each stretch in which a transit's middle could not hide."""
    step = np.diff(time)
    gaps = np.flatnonzero(step > max(duration / 2, 1.5 * median(subsample(step))))
    margin = within * duration
    return time[np.append(0, gaps + 1)] - margin, time[np.append(gaps, -1)] + margin


def _shortest_between(times: Floats, start: Floats, stop: Floats, duration: float) -> float:
    """No period is shorter than the unbroken data beside a transit that hold no other."""
    stretch = (np.searchsorted(start, times) - 1).clip(0)
    beside = np.maximum(times - start[stretch], stop[stretch] - times).max()
    return max(min(beside, np.diff(times).min()), 2 * duration)


def _predicts_a_missing_transit(
    epoch: float, period: float, known: Floats, start: Floats, stop: Floats, duration: float
) -> bool:
    predicted = np.floor((stop - epoch) / period) - np.ceil((start - epoch) / period) + 1
    stretch = (np.searchsorted(start, known) - 1).clip(0)
    near_data = (known > start[0] - duration) & (known < stop[-1] + duration)
    matched = near_data & (np.abs(wrap(known - epoch, period)) < duration)
    # An event at the very edge of a stretch may be counted on either side of it.
    following = np.minimum(stretch + 1, len(start) - 1)
    stretch = np.where(start[following] - known < known - stop[stretch], following, stretch)
    return bool((predicted > np.bincount(stretch[matched], minlength=len(start))).any())
