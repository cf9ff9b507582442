"""A clean curve and three floats: all that the arithmetic sees."""

from dataclasses import dataclass
from functools import cached_property

import astropy.units as u
import numpy as np

from ..arrays import Bools, Floats, Ints, wrap
from .curve import Curve
from .ephemeris import Ephemeris

# A point that falls on a bin's edge stays on one side of it, however its time was rounded.
_TIE_BREAK = 1e-9
# How far from mid-transit, in durations, a point may still be dimmed if the ephemeris is rough.
GUARD = 0.65


@dataclass(frozen=True, eq=False)
class Signal:
    """One periodic dip in one light curve. The period, epoch and duration are in days."""

    curve: Curve
    period: float
    epoch: float
    duration: float
    warnings: tuple[str, ...] = ()

    @cached_property
    def phase(self) -> Floats:
        """Days from the nearest mid-transit, in the order of time."""
        return wrap(self.curve.time - (self.epoch - _TIE_BREAK), self.period)

    @cached_property
    def phase_order(self) -> Ints:
        # Sorting integers that carry their index in the low bits is three times np.argsort's speed.
        bits = len(self.phase).bit_length()
        keys = (self.phase * (2.0 ** (63 - bits) / self.period)).astype(np.int64) << bits
        keys += np.arange(len(keys))
        keys.sort()
        return keys & (1 << bits) - 1

    @cached_property
    def cadence(self) -> float:
        return self.curve.bin_width or self.curve.cadence

    @property
    def exposure(self) -> float:
        return self.curve.given_exposure or self.curve.exposure or self.cadence

    @property
    def is_one_period(self) -> bool:
        """True for a ready-made fold, whether or not it came as a ``FoldedLightCurve``."""
        return 0.9 < self.curve.span / self.period < 1 or self.curve.bin_width > 0

    @cached_property
    def ephemeris(self) -> Ephemeris:
        return Ephemeris(self.period, self.curve.clock.time(self.epoch), self.duration * u.day)

    def cycle(self, time: Floats) -> Ints:
        """The number of the nearest transit, counted from the epoch."""
        return np.rint((time - self.epoch) / self.period).astype(np.intp)

    def near_transit(self, durations: float = GUARD, centre: float = 0.0) -> Bools:
        """The points whose cadence reaches within so many durations of the phase ``centre``."""
        phase = wrap(self.phase - centre, self.period) if centre else self.phase
        return np.abs(phase) < min(durations * self.duration + self.cadence / 2, 0.4 * self.period)
