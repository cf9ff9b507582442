"""Finding every signal of a star: search, exclude, and search again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..inputs.curves.curve import MIN_POINTS, Curve
from ..inputs.signal import Signal
from ..search.limits import Limits
from ..search.periodogram import Periodogram
from ..transit.aliases import shortest_period
from ..transit.measurement import Measurement
from .blind import can_be_folded, strongest
from .matching import same_body

# This many durations are cut out on each side of a transit, as a faint one's duration is rough.
_CUT = 0.8
# Secondary eclipses and residues use up searches too: at most this many for each signal wanted.
_SEARCHES_PER_SIGNAL = 2
# With less than this share of the points left, gaps would shape whatever is found.
_LEAST_LEFT = 0.3
# A residue touches the cut, to within this share of its own duration.
_TOUCHING = 0.7


class Family(NamedTuple):
    """A signal as it was found, and all that is cut out for it: its transits and its echoes."""

    signal: Signal
    periodogram: Periodogram
    cut: list[Signal]
    measured: Measurement | None

    @property
    def foreseen(self) -> bool:
        """Whether the model of the star predicts these dips, so that they need not be cut."""
        return not self.cut


def find_signals(
    curve: Curve, limits: Limits, detrend: str | None, most: int, progress: bool
) -> tuple[list[Family], Periodogram | None]:
    """The signals with a false-alarm probability below the limit, and the search that ended it."""
    families: list[Family] = []
    remaining, fast = curve, None
    for _ in range(_SEARCHES_PER_SIGNAL * most):
        found = strongest(remaining, limits, detrend, progress, fast)
        signal, tried, fast, foreseen, measured = found
        chance = 1.0 if signal is None else signal.false_alarm_probability or 0.0
        peak = None if signal is None else signal.ephemeris
        periodogram = Periodogram.of(tried.period, tried.snr, chance, peak)
        if signal is None or chance > limits.false_alarm:
            return families, periodogram
        # That it comes from a search is no news here.
        signal = replace(signal, warnings={})
        if signal.single:
            # Its repeats cannot hide in what was cut out for another signal.
            period = shortest_period(curve.time, signal.epoch, signal.duration)
            signal = replace(signal, period=max(period, signal.period))
        parent = next((one for one in families if _is_echo(signal, one.signal)), None)
        if foreseen:
            # Cutting these dips out would only break the model's chain of predictions.
            own = [] if parent else [Family(signal, periodogram, [], measured)]
            return families + own, None
        if parent:
            parent.cut.append(signal)
        else:
            families.append(Family(signal, periodogram, [signal], measured))
        remaining = without(remaining, [signal])
        enough = max(_LEAST_LEFT * len(curve.time), MIN_POINTS)
        if len(families) == most or len(remaining.time) < enough:
            break
    return families, None


def _is_echo(new: Signal, old: Signal) -> bool:
    return same_body(new, old, _CUT * old.duration + _TOUCHING * new.duration)


def alone(family: Family, families: Sequence[Family], curve: Curve) -> Signal:
    """The signal without the transits of the others, unless they cover all of its own."""
    others = [signal for other in families if other is not family for signal in other.cut]
    rest = without(curve, others)
    if len(rest.time) < MIN_POINTS:
        return family.signal
    signal = replace(family.signal, curve=rest.without_spikes(family.signal.period))
    return signal if can_be_folded(signal) else family.signal


def without(curve: Curve, signals: Sequence[Signal]) -> Curve:
    for signal in signals:
        if len(curve.time) >= MIN_POINTS:
            curve = signal.cut_from(curve, _CUT)
    return curve
