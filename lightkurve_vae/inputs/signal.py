"""A clean curve and an ephemeris in floats: all that the arithmetic sees."""

from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property

import astropy.units as u
import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, wrap
from .curves.curve import Curve
from .ephemeris import Ephemeris
from .sky import position_in
from .warnings import Warnings

# A point that falls on a bin's edge stays on one side of it, however its time was rounded.
_TIE_BREAK = 1e-9
# How far from mid-transit, in durations, a point may still be dimmed if the ephemeris is rough.
GUARD = 0.65
# In periods. However long the transit, a fifth of the orbit is left for a baseline.
_WIDEST_REACH = 0.4
# In days: the exposure that a sparse survey is taken to have.
_SNAPSHOT = 2 / 1440
# A run of data is a night if it is shorter than this many durations, and this many days.
_NIGHT_DURATIONS, _LONGEST_NIGHT = 4, 0.6


@dataclass(frozen=True, eq=False)
class Signal:
    """One periodic dip in one light curve. All times and their errors are in days.

    Attributes
    ----------
    aliases : tuple of float
        The other periods that the data allow.
    single : bool
        True for a lone event. Its period is then the shortest that the data allow.
    alignment : (ndarray, ndarray) or None
        The numbers of transits and how late each came, if the fold is to follow their timing.
    false_alarm_probability : float or None
        That noise alone would give as strong a peak. None unless a search found the signal.
    timing_scatter : float
        The rms by which the transits stray from the ephemeris, where they clearly do.
    """

    curve: Curve
    period: float
    epoch: float
    duration: float
    _: KW_ONLY
    warnings: Warnings = field(default_factory=dict)
    period_err: float | None = None
    epoch_err: float | None = None
    aliases: tuple[float, ...] = ()
    single: bool = False
    duration_estimated: bool = False
    alignment: tuple[Ints, Floats] | None = None
    false_alarm_probability: float | None = None
    timing_scatter: float = 0.0

    @cached_property
    def phase(self) -> Floats:
        """Days from the nearest mid-transit, in the order of time."""
        return self.phase_at(self.curve.time)

    def phase_at(self, time: Floats) -> Floats:
        if self.alignment is not None:
            time = time - self.timing_offset(self.cycle(time))
        return wrap(time - (self.epoch - _TIE_BREAK), self.period)

    @cached_property
    def distance(self) -> Floats:
        """The size of `phase`."""
        return np.abs(self.phase)

    @cached_property
    def phase_order(self) -> Ints:
        # Sorting floats that carry their index in the low bits is several times np.argsort's speed.
        low_bits = (1 << len(self.phase).bit_length()) - 1
        keys = self.phase * (1 / self.period)
        keys += 1.5  # From 1 to 2, all floats are equally far apart.
        digits = keys.view(np.int64)
        digits &= ~low_bits
        digits |= np.arange(len(keys))
        keys.sort()
        return digits & low_bits

    @cached_property
    def cadence(self) -> float:
        """The time that one point stands for."""
        return _SNAPSHOT if self.curve.is_sparse else self.curve.bin_width or self.curve.cadence

    @cached_property
    def lone_nights(self) -> Bools | None:
        """The points in runs too short for a trend, where longer runs hold most of the data."""
        time, start, count = self.curve.time, self.curve.edges[:-1], np.diff(self.curve.edges)
        length = time[start + count - 1] - time[start]
        short = length < min(_NIGHT_DURATIONS * self.duration, _LONGEST_NIGHT)
        if self.curve.is_fold or not short.any() or length[short].sum() > length[~short].sum():
            return None
        nights = np.repeat(short, count)
        return nights if (self.distance[~nights] < self.duration / 2).any() else None

    @property
    def exposure(self) -> float:
        return self.curve.given_exposure or self.curve.exposure or self.cadence

    @cached_property
    def ephemeris(self) -> Ephemeris:
        return Ephemeris(
            self.period,
            self.curve.time_system.time(self.epoch),
            self.duration * u.day,
            period_err=self.period_err,
            epoch_time_err=self.epoch_err,
            aliases=self.aliases,
            single=self.single,
            false_alarm_probability=self.false_alarm_probability,
            searched_span=None if self.false_alarm_probability is None else self.curve.span,
            timing_scatter=self.timing_scatter or None,
            position=position_in(self.curve.meta),
        )

    def folds_like(self, other: "Signal") -> bool:
        """Whether the two have the same data and the same ephemeris."""
        mine, its = ((one.period, one.epoch, one.duration, one.epoch_err) for one in (self, other))
        same_data = self.curve.flux is other.curve.flux and self.curve.meta is other.curve.meta
        return same_data and mine == its and self.alignment is other.alignment

    def cycle(self, time: Floats) -> Ints:
        """The number of the nearest transit, counted from the epoch."""
        return np.rint((time - self.epoch) / self.period).astype(np.intp)

    def number_events(self, index: Ints) -> tuple[Ints, Ints]:
        """The cycles that these points belong to, in order, and each point's place among them."""
        cycle = self.cycle(self.curve.time[index])
        first = cycle.min()
        if cycle.max() - first > len(self.curve.time):
            return np.unique(cycle, return_inverse=True)
        # Counting is several times faster than the sort in np.unique.
        seen = np.bincount(cycle - first) > 0
        return first + np.flatnonzero(seen), (np.cumsum(seen) - 1)[cycle - first]

    def moved(self, offset: float, per_cycle: float) -> "Signal":
        """The signal whose transit number n comes ``offset + n * per_cycle`` days later."""
        return replace(self, epoch=self.epoch + offset, period=self.period + per_cycle)

    def transit_times(self) -> Floats:
        """The middle of every transit that is the nearest one to some point."""
        first, last = self.cycle(self.curve.time[[0, -1]])
        few = last - first < len(self.curve.time)
        cycles = np.arange(first, last + 1) if few else np.unique(self.cycle(self.curve.time))
        return self.epoch + self.period * cycles + self.timing_offset(cycles)

    def timing_offset(self, cycles: Ints) -> Floats | float:
        """How late each numbered transit is taken to be. Zero unless they were aligned."""
        return 0.0 if self.alignment is None else np.interp(cycles, *self.alignment)

    def near_transit(self, durations: float = GUARD, centre: float = 0.0) -> Bools:
        """The points whose cadence reaches within this many durations of the phase ``centre``."""
        distance = np.abs(wrap(self.phase - centre, self.period)) if centre else self.distance
        reach = durations * self.duration + self.cadence / 2
        return distance < min(reach, _WIDEST_REACH * self.period)

    def cut_from(self, curve: Curve, durations: float = GUARD) -> Curve:
        """The curve without the points within this many durations of these transits."""
        rest = curve.without(replace(self, curve=curve).near_transit(durations))
        cut = self.period, self.epoch, self.duration * durations / GUARD
        return replace(rest, excluded=(*curve.excluded, cut))
