"""A detrended signal sorted by phase, from which every view is binned."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor

import numpy as np

from ..detrend.detrenders import checked_name, detrend_signal
from ..inputs.signal import Signal
from ..noise.model import fills_the_time
from ..noise.prefiltered import was_flattened
from ..numerics.arrays import MEDIAN_NOISE, Floats, Ints, median
from ..numerics.noise import red_noise
from .binning import binned_median, fill_empty
from .dips import FEW_EVENTS, Dips, light_lost, measure
from .sinusoid import Wave, measure_wave

# The auto-encoder paper's.
GLOBAL_BINS = 300
# A fold of exactly as many bins as a view must not be refused for its rounded phases.
_ROUNDING = 1.02
# A fold may lack this much of its period, as empty bins at its ends, and still count as whole.
_LEAST_COVERAGE = 0.9
# A filter that leaves all of the noise over one duration takes about this share of a depth, and one
# that leaves half its variance takes twice that. This is 1 sigma on the flattened planets of train.
_USUAL_LOSS, _LEAST_VARIANCE_LEFT = 0.3, 0.05
FLATTENING = "the earlier flattening of this light curve"
# With fewer transits, one on a ramp looks like depths that alternate. No ramp is this deep.
_EVENTS_TO_ALTERNATE, _ECLIPSE_DEPTH = 4, 0.05


@dataclass(frozen=True, eq=False)
class View:
    """Median flux in equal bins, at ``phase`` days from mid-transit. Empty bins are NaN."""

    phase: Floats
    flux: Floats
    count: Ints
    point_noise: float

    @property
    def width(self) -> float:
        return float(self.phase[1] - self.phase[0])

    @property
    def flux_err(self) -> Floats:
        factor = np.where(self.count > 2, MEDIAN_NOISE, np.where(self.count, 1.0, np.nan))
        return self.point_noise * factor / np.sqrt(np.maximum(self.count, 1))

    @property
    def baseline(self) -> float:
        return median(self.flux[self.count > 0])

    def filled(self) -> Floats:
        return fill_empty(self.phase, self.flux, 1.0)


@dataclass(frozen=True, eq=False)
class Fold:
    """``phase`` and ``flux`` are sorted by phase; ``order`` finds their points in the curve."""

    signal: Signal
    detrender: str | None
    phase: Floats
    flux: Floats
    order: Ints
    dips: Dips
    depth_noise: float
    bridged: bool
    spoiled_transits: int
    fast: bool

    @cached_property
    def wave(self) -> Wave | None:
        """The smooth wave through the flanks of the transits, where one can be traced."""
        if self.fast and not fills_the_time(self.signal):
            # The flanks show faster waves, whose troughs the autoregression has taken out.
            return None
        return measure_wave(self.signal, self.dips)

    @cached_property
    def was_flattened(self) -> bool:
        """Whether the light curve went through a filter that could harm these transits."""
        signal, nights = self.signal, self.signal.lone_nights
        if nights is not None:
            signal = replace(signal, curve=signal.curve.select(~nights))
        return not signal.curve.is_sparse and was_flattened(signal, self.dips.noise)

    @property
    def odd_even_doubt(self) -> str | None:
        """What else could have made odd and even depths differ, among so few transits."""
        if self.signal.curve.is_fold or self.dips.events > FEW_EVENTS:
            return None
        if self.was_flattened:
            return FLATTENING
        few = self.dips.events < _EVENTS_TO_ALTERNATE and self.dips.depth < _ECLIPSE_DEPTH
        return "a ramp under one of so few transits" if few else None

    @cached_property
    def flattening_loss(self) -> float:
        """What an earlier filter may have taken, as a share of the depth that is left: 1 sigma."""
        if not self.was_flattened:
            return 0.0
        curve, far = self.signal.curve, ~self.signal.near_transit(2)
        dimming = median(curve.flux[far]) - curve.flux[far]
        red = red_noise(curve.time[far], dimming, self.signal.duration)
        left = (red / self.dips.noise) ** 2 or 1.0
        return _USUAL_LOSS / float(np.clip(left, _LEAST_VARIANCE_LEFT, 1))

    def dimming(self, reach: float) -> tuple[Floats, Floats, Ints]:
        """The phase, the light lost and the curve's index of the points within ``reach`` days."""
        near = slice(*np.searchsorted(self.phase, [-reach, reach]))
        return self.phase[near], self.lost(self.flux[near]), self.order[near]

    def lost(self, flux: Floats) -> Floats:
        return light_lost(flux, self.dips.level, self.dips.scatter)

    def medians(self, lower: Floats, upper: Floats) -> tuple[Floats, Ints]:
        """Medians between phases in days, which may run past the ends of the period."""
        period, parts = self.signal.period, []
        lowest, highest = lower.min(), upper.max()
        for turn in range(floor(lowest / period + 0.5), ceil(highest / period + 0.5)):
            start, stop = np.searchsorted(self.phase, np.array([lowest, highest]) - turn * period)
            parts.append((self.phase[start:stop] + turn * period, self.flux[start:stop]))
        phase, flux = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return binned_median(phase, flux, lower, upper)

    def view(self, half_span: float, bins: int, centre: float = 0.0) -> View:
        edges = centre + np.linspace(-half_span, half_span, bins + 1)
        flux, count = self.medians(edges[:-1], edges[1:])
        return View((edges[:-1] + edges[1:]) / 2, flux, count, self.dips.noise)

    def global_view(self, bins: int = GLOBAL_BINS) -> View:
        return self.view(self.signal.period / 2, bins)

    def local_view(self, bins: int, durations: float) -> View:
        """This many durations on each side of the transit, or the whole period if that is less."""
        return self.view(min(durations * self.signal.duration, self.signal.period / 2), bins)

    def odd_and_even(self) -> tuple["Fold", "Fold"]:
        """The folds of alternate transits, counted from the first that has data."""
        signal = self.signal
        event = signal.cycle(signal.curve.time[self.order])
        odd = (event - self.dips.first_event) % 2 == 0
        first, second = (
            replace(self, phase=self.phase[keep], flux=self.flux[keep], order=self.order[keep])
            for keep in (odd, ~odd)
        )
        return first, second

    def readable_bins(self, durations: float) -> int:
        """As many bins for a local view as leave a few points in each."""
        points = np.sum(np.abs(self.phase) < durations * self.signal.duration)
        return int(np.clip(points / (1 if self.signal.curve.is_fold else 3), 25, 100))

    def require(self, method: str, *, resolution: float, whole_period: bool = True) -> None:
        """Refuse a binned fold coarser than ``resolution`` days, or one of part of a period."""
        curve, period = self.signal.curve, self.signal.period
        cure = "Pass the light curve itself."
        if curve.bin_width > _ROUNDING * resolution:
            raise ValueError(
                f"This binned fold is too coarse for {method}: its bins are "
                f"{curve.bin_width * 1440:.3g} min wide, and at most {resolution * 1440:.3g} min "
                f"will do. {cure}"
            )
        if whole_period and curve.coverage < _LEAST_COVERAGE:
            raise ValueError(
                f"This fold does not cover the period: it spans {curve.coverage:.0%} of "
                f"{period:g} d, and {method} needs all of it. {cure}"
            )


def fold(signal: Signal, detrend: str | None) -> Fold:
    """Detrend and fold. A binned fold is never detrended again."""
    name = checked_name(detrend)
    if signal.curve.bin_width:
        name = None
    first = fold_sparing(signal, name, None)
    if first.dips.second_present and first.bridged:
        # A trend that bridged the transit has eaten part of the other dip: bridge both.
        return fold_sparing(signal, name, first.dips.second_phase)
    return first


class Folds:
    """The folds of one signal by detrender, each made once."""

    def __init__(self, signal: Signal) -> None:
        self.signal = signal
        self._made: dict[str | None, Fold] = {}

    def relabelled(self, signal: Signal) -> "Folds":
        """For a signal that `folds_like` this one."""
        folds = Folds(signal)
        folds._made = {name: replace(made, signal=signal) for name, made in self._made.items()}
        return folds

    def __getitem__(self, detrend: str | None) -> Fold:
        if detrend not in self._made:
            self._made[detrend] = fold(self.signal, detrend)
        return self._made[detrend]


def fold_sparing(signal: Signal, name: str | None, secondary: float | None) -> Fold:
    """With a trend that also spares the phase ``secondary``, in days."""
    detrended = detrend_signal(signal, name, secondary)
    order, finite = signal.phase_order, np.isfinite(detrended.flux)
    if not finite.all():
        order = order[finite[order]]
    phase = signal.phase.take(order)
    return Fold(
        signal=signal,
        detrender=name,
        phase=phase,
        flux=detrended.flux.take(order),
        order=order,
        dips=measure(signal, detrended, order, phase),
        depth_noise=detrended.depth_noise,
        bridged=detrended.bridged,
        spoiled_transits=detrended.spoiled_transits,
        fast=detrended.fast,
    )
