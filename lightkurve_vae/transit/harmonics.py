"""Whether the events repeat at the given period, at a multiple or a fraction of it, or never."""

from dataclasses import dataclass, replace

import numpy as np

from ..inputs.signal import Signal
from ..numerics.arrays import Bools, wrap
from ..thresholds import DEFAULT
from ..views.fold import Fold, fold
from .ephemeris_fit import rough_shape
from .events import Events, measure_events

# Faint signals are tried at multiples and fractions of the period up to this.
_HIGHEST = 8
# Events are missing if they are this many sigma short of the others, and either under this share of
# their depth within the noise or under the share that a hot planet's secondary eclipse reaches.
_MISSING_SIGMA, _MISSING_SHARE, _SECONDARY_SHARE = 5.0, 0.25, 0.05
_DIP_SIGMA = 3.0
# Dips at other phases are the same transit if their depths agree to this share, or within noise.
_SAME_SHARE, _SAME_SIGMA = 0.05, 3.0
# However noisy they are, depths that differ by this share are no evidence of one transit.
_NEVER_SAME_SHARE = 0.5
# Only phases with this share of the depth in the first fold are worth folding again.
_WORTH_TRYING = 0.25


@dataclass(frozen=True, kw_only=True)
class Repetition:
    """The true period is ``multiple / divisor`` times the given one.

    ``cycle`` numbers an event that does dip. ``single`` is True if no other does, although the
    data would have shown it.
    """

    cycle: int = 0
    multiple: int = 1
    divisor: int = 1
    single: bool = False

    @property
    def factor(self) -> float:
        return self.multiple / self.divisor

    def applied_to(self, signal: Signal) -> Signal:
        return replace(
            signal,
            epoch=signal.epoch + self.cycle * signal.period,
            period=self.factor * signal.period,
            period_err=None,
            epoch_err=None,
            aliases=(),
            alignment=None,
        )


def find_repetition(folded: Fold, events: Events) -> Repetition:
    signal = folded.signal
    if signal.single and events.whole.sum() <= 1:
        return Repetition(single=True)
    found = _dipping_events(events)
    if found.single:
        return found
    if found.multiple > 1:
        folded = fold(found.applied_to(signal), folded.detrender)
    return replace(found, divisor=_divisor(folded))


def _mean(events: Events, member: Bools) -> tuple[float, float]:
    weight = events.depth_err[member] ** -2
    return float(events.depth[member] @ weight / weight.sum()), float(weight.sum() ** -0.5)


def _are_missing(events: Events, dipping: Bools, glow: float = 0.0) -> bool:
    """Whether the other events, of those that can be judged, show nothing like these.

    They may show the share ``glow`` of the depth, as a hot planet's secondary eclipse does.
    """
    others = events.whole & ~dipping
    if not (others.any() and dipping.any()):
        return False
    (depth, error), (rest, rest_error) = _mean(events, dipping), _mean(events, others)
    flat = rest < min(_MISSING_SHARE * depth, max(_DIP_SIGMA * rest_error, glow * depth))
    short = depth - rest > _MISSING_SIGMA * np.hypot(error, rest_error)
    stray = (events.depth > depth / 2) & (events.snr > _MISSING_SIGMA) & ~dipping
    return bool(flat and short and depth > DEFAULT.snr * error and not stray.any())


def _dipping_events(events: Events) -> Repetition:
    if not events.whole.any():
        return Repetition()
    snr = np.where(events.coverage > 0.5, events.snr, 0)
    strongest = int(snr.argmax())
    if _are_missing(events, np.arange(len(snr)) == strongest):
        return Repetition(cycle=int(events.cycle[strongest]), single=True)

    clear = (snr > _MISSING_SIGMA) & (events.depth > events.depth[strongest] / 2)
    # Any two glitches have a spacing, so a long one needs a third.
    spacing = int(np.gcd.reduce(events.cycle[clear] - events.cycle[strongest])) * int(
        clear.sum() > 2
    )
    weight = np.where(events.coverage > 0.5, events.depth_err**-2, 0)
    trials = []
    for multiple in {*range(2, _HIGHEST + 1), spacing} - {0, 1}:
        turn = events.cycle % multiple
        total = np.bincount(turn, events.depth * weight)
        strength = total / np.sqrt(np.bincount(turn, weight) + 1e-300)
        # Of the multiples that pick out the same events, the shortest explains them.
        trials.append((-round(strength.max(), 6), multiple, int(strength.argmax())))
    _, multiple, cycle = min(trials)
    dipping = events.cycle % multiple == cycle
    glow = _SECONDARY_SHARE if multiple == 2 else 0.0
    if np.count_nonzero(weight[dipping]) < 2 or not _are_missing(events, dipping, glow):
        return Repetition()
    return Repetition(cycle=cycle, multiple=multiple)


def _divisor(folded: Fold) -> int:
    """The number of equal dips that are evenly spaced in one period."""
    signal, dips = folded.signal, folded.dips
    is_clear = dips.snr > DEFAULT.snr and dips.second_present
    if not is_clear or dips.second_depth < _WORTH_TRYING * dips.depth:
        return 1
    reach = signal.duration / 2
    candidates = range(2, int(min(_HIGHEST, signal.period / signal.duration / 2)) + 1)
    best, best_snr = 1, dips.snr
    for divisor in candidates:
        if abs(wrap(dips.second_phase, signal.period / divisor)) < reach:
            snr = _snr_if_alike(signal, folded.detrender, divisor)
            # The margin keeps the longer period where the extra transits all fall in gaps.
            if snr > best_snr * (1 + _SAME_SHARE):
                best, best_snr = divisor, snr
    return best


def _snr_if_alike(signal: Signal, detrend: str | None, divisor: int) -> float:
    """The S/N at a fraction of the period, or 0 unless its new events match the old ones."""
    shorter = fold(replace(signal, period=signal.period / divisor, alignment=None), detrend)
    if (shorter.wave and shorter.wave.explains_dip) or shorter.dips.odd_even_differ:
        return 0.0
    events = measure_events(shorter, rough_shape(shorter))
    # No ramp beside a gap gives the very depth of the others, so half a transit is evidence.
    turns = [(events.coverage > 0.5) & (events.cycle % divisor == turn) for turn in range(divisor)]
    if not turns[0].any() or not any(turn.any() for turn in turns[1:]):
        return 0.0
    depth, error = _mean(events, turns[0])
    for other, other_error in (_mean(events, turn) for turn in turns[1:] if turn.any()):
        noise = _SAME_SIGMA * np.hypot(error, other_error)
        if abs(other - depth) > np.clip(noise, _SAME_SHARE * depth, _NEVER_SAME_SHARE * depth):
            return 0.0
    return shorter.dips.snr
