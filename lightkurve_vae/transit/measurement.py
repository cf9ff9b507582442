"""All that is measured of a signal at one ephemeris. Each part is worked out on first use."""

from functools import cached_property

from ..inputs.signal import Signal
from ..inputs.star import Star
from ..views.fold import Fold, Folds
from .ephemeris_fit import Line, fit_line, on_line, rough_shape
from .events import Events, measure_events
from .fit import Solution, fit
from .harmonics import Repetition, find_repetition
from .model import Transit
from .variations import Excess, depth_scatter, odd_even_delay, timing_scatter


class Measurement:
    def __init__(self, signal: Signal, detrend: str | None, star: Star | None = None) -> None:
        self.signal, self.detrend, self.star = signal, detrend, star
        self.folds = Folds(signal)

    def at(self, signal: Signal) -> "Measurement":
        return Measurement(signal, self.detrend, self.star)

    @property
    def fold(self) -> Fold:
        return self.folds[self.detrend]

    @property
    def blind_fold(self) -> Fold:
        """By a running median, which does not care where the transits are meant to be."""
        return self.folds[None if self.detrend is None else "median"]

    @cached_property
    def solution(self) -> Solution:
        return fit(self.fold, self.star)

    @cached_property
    def shape(self) -> tuple[Transit, float]:
        """The transit that is matched to each event, and its days from the ephemeris."""
        if not self.fold.dips.present or self.solution.failure:
            return rough_shape(self.fold), 0.0
        return self.solution.transit, self.solution.offset

    @cached_property
    def events(self) -> Events:
        return measure_events(self.fold, *self.shape)

    @cached_property
    def line(self) -> Line | None:
        """None if there is no dip to time."""
        return fit_line(self.events) if self.fold.dips.present else None

    @cached_property
    def fitted(self) -> Signal:
        """The signal at the ephemeris that the transit times give."""
        return on_line(self.signal, self.events, self.line)

    @cached_property
    def repetition(self) -> Repetition:
        return find_repetition(self.fold, self.events)

    @cached_property
    def timing_scatter(self) -> Excess | None:
        return timing_scatter(self.signal, self.events, self.line)

    @cached_property
    def odd_even_delay(self) -> Excess | None:
        return odd_even_delay(self.signal, self.events, self.line)

    @cached_property
    def depth_scatter(self) -> Excess | None:
        return depth_scatter(self.events)
