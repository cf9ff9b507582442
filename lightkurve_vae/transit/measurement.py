"""All that is measured of a signal at one ephemeris. Each part is worked out on first use."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..inputs.curves.clock import CLOCK_ERR, DAYS_PER_RADIAN
from ..inputs.signal import Signal
from ..inputs.star import Star
from ..views.fold import Fold, Folds
from .ephemeris_fit import LinearEphemeris, fit_line, on_line, rough_shape
from .events import Events, measure_events
from .fit import Solution, fit
from .harmonics import Repetition, find_repetition
from .model import Transit
from .secondary import Secondary, fold_for_secondary, measure_secondary
from .variations import Excess, depth_scatter, odd_even_delay, period_wander, timing_scatter

# With this many, the scatter among the eclipses shows what the star's variation does to their mean.
_MANY_ORBITS = 20


class Measurement:
    """With ``fits`` off, an ordinary transit of the fold's depth stands in for a fitted one."""

    def __init__(
        self, signal: Signal, detrend: str | None, star: Star | None = None, fits: bool = True
    ) -> None:
        self.signal, self.detrend, self.star, self.fits = signal, detrend, star, fits
        self.folds = Folds(signal)

    def at(self, signal: Signal) -> "Measurement":
        """It keeps the folds and the fit, if they would come out the same."""
        other = Measurement(signal, self.detrend, self.star, self.fits)
        if signal.folds_like(self.signal):
            other.folds = self.folds.relabelled(signal)
            vars(other).update({k: v for k, v in vars(self).items() if k in ("solution", "events")})
        return other

    @property
    def fold(self) -> Fold:
        return self.folds[self.detrend]

    @property
    def blind_fold(self) -> Fold:
        """By a running median, which does not care where the transits are meant to be."""
        return self.folds[None if self.detrend is None else "adaptive-median"]

    @cached_property
    def solution(self) -> Solution:
        """A duration that was measured before is kept if this fit agrees with it."""
        found = fit(self.fold, self.star)
        change = abs(found.transit.duration - self.signal.duration)
        if self.signal.epoch_err is None or change > found.duration_tolerance:
            return found
        return replace(found, transit=replace(found.transit, duration=self.signal.duration))

    @cached_property
    def shape(self) -> tuple[Transit, float]:
        """The transit that is matched to each event, and its days from the ephemeris."""
        if not (self.fits and self.fold.dips.present) or self.solution.failure:
            return rough_shape(self.fold), 0.0
        return self.solution.transit, self.solution.offset

    @property
    def duration(self) -> float:
        """As fitted, or the signal's own if there is no fit."""
        return self.shape[0].duration

    @cached_property
    def events(self) -> Events:
        return measure_events(self.fold, *self.shape)

    @cached_property
    def line(self) -> LinearEphemeris | None:
        """None if there is no dip to time."""
        return fit_line(self.events) if self.fold.dips.present else None

    @cached_property
    def fitted(self) -> Signal:
        """The signal at the ephemeris that the transit times give."""
        return on_line(self.signal, self.events, self.line)

    @cached_property
    def secondary(self) -> Secondary | None:
        """A bridged trend adds noise, so a quiet star's eclipse is measured better without one."""
        spared, centre = self.secondary_fold
        folds = [spared, self.folds[None]] if spared.dips.events >= _MANY_ORBITS else [spared]
        found = filter(None, (measure_secondary(one, centre, self.shape[0]) for one in folds))
        return min(found, key=lambda one: one.depth_err, default=None)

    @cached_property
    def secondary_fold(self) -> tuple[Fold, float]:
        return fold_for_secondary(self.fold)

    @cached_property
    def repetition(self) -> Repetition:
        return find_repetition(self.fold, self.events)

    @property
    def alternates(self) -> bool:
        """Whether odd and even dips are the two eclipses of a binary."""
        return self.fold.odd_even_doubt is None and self.fold.dips.odd_even_differ

    @cached_property
    def timing_scatter(self) -> Excess | None:
        return timing_scatter(self.signal, self.events, self.line)

    @property
    def times_vary(self) -> bool:
        """Whether the transits stray from a fixed period by more than their errors."""
        scatter = None if self.signal.curve.is_fold else self.timing_scatter
        return scatter is not None and scatter.is_clear

    def stated(self, signal: Signal) -> Signal:
        """With the errors that a line through the times cannot know: the clock's, and wandering."""
        if signal.epoch_err is None:
            return signal
        period_err, curve = signal.period_err, signal.curve
        clock = curve.meta.get(CLOCK_ERR, 0.0)
        least = signal.period * clock / max(curve.span / np.sqrt(12), DAYS_PER_RADIAN)
        scatter = self.timing_scatter.size if self.timing_scatter and self.times_vary else 0.0
        if scatter and self.line:
            least = max(least, period_wander(self.events, self.line))
        return replace(
            signal,
            epoch_err=max(signal.epoch_err, clock),
            period_err=period_err and max(period_err, least),
            timing_scatter=scatter,
        )

    @cached_property
    def odd_even_delay(self) -> Excess | None:
        return odd_even_delay(self.signal, self.events, self.line)

    @cached_property
    def depth_scatter(self) -> Excess | None:
        return depth_scatter(self.events)
