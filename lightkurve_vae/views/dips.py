"""How deep and how significant the dips of a fold are: the transit, odd and even, and others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..detrend.detrenders import Detrended
from ..inputs.signal import Signal
from ..numerics.arrays import Floats, Ints, median, scatter, subsample, window_sums, wrap
from ..numerics.noise import red_noise, white_noise
from ..thresholds import DEFAULT

# Points further above the baseline than this are flares, and are drawn in.
_FLARE_SIGMA = 4.0
_LEAST_DIP_SIGMA = 3.0
# With a large duty cycle the star's own phase curve would pass for noise and hide a deep dip.
_MOST_RED_NOISE = 3.0
# Odd and even depths are taken over this share of the duration, where the transit is flat.
_CORE = 0.7
# They must also differ by a share of the depth. With few transits it is larger, because where the
# cadences happen to fall then moves a depth by several percent.
_ODD_EVEN_SHARE, _ODD_EVEN_SHARE_OF_FEW, FEW_EVENTS = 0.03, 0.15, 5
# At phase 0.5 there is one trial. Elsewhere a dip must top the highest of many by a margin.
_MARGIN_OVER_TRIALS = 2.0


class NoDataInTransit(ValueError):
    """Every transit of an ephemeris lies in a gap, or in data that were left out."""


class _OddEven(NamedTuple):
    odd: float
    even: float
    sigma: float | None = None
    least_sigma: float = 0.0


class _OtherDip(NamedTuple):
    phase: float
    depth: float = 0.0
    sigma: float = 0.0
    present: bool = False


@dataclass(frozen=True, kw_only=True)
class Dips:
    """Depths are fractions of the flux, averaged over one duration.

    Attributes
    ----------
    level : float
        The detrended flux outside the transit.
    noise, red_noise : float
        The white noise of one point, and that which would explain the scatter over a duration.
    scatter : float
        That of the detrended points about ``level``.
    snr : float
        The depth over the scatter of the flux on the time scale of a transit, for all events.
    present, odd_even_differ, second_present : bool
        The outcomes of the three tests.
    events, first_event : int
        How many transits have data, and the periods from the epoch to the first, which is "odd".
    odd_even_sigma : float or None
        None if only odd transits have data.
    odd_even_least_sigma : float
        The significance of the least difference that would matter.
    second_phase : float
        Days from mid-transit to the strongest other dip.
    """

    level: float
    noise: float
    scatter: float
    red_noise: float
    depth: float
    snr: float
    present: bool
    events: int
    first_event: int
    odd_depth: float
    even_depth: float
    odd_even_sigma: float | None
    odd_even_least_sigma: float
    second_phase: float
    second_depth: float
    second_sigma: float
    second_present: bool

    @property
    def odd_even_differ(self) -> bool:
        return (self.odd_even_sigma or 0) > max(DEFAULT.odd_even_sigma, self.odd_even_least_sigma)


def measure(signal: Signal, detrended: Detrended, order: Ints, phase: Floats) -> Dips:
    """``order`` sorts the finite points of the detrended flux by ``phase``."""
    flux, depth_noise = detrended.flux, detrended.depth_noise
    time = signal.curve.time
    reach = max(signal.duration, 1.01 * signal.cadence) / 2
    start, stop = np.searchsorted(phase, [-reach, reach])
    if start == stop:
        raise NoDataInTransit(
            f"There are no data in transit: none of the {len(order):,} points lies within half a "
            "duration of the ephemeris. Check the period, the epoch, its format and exclude=."
        )
    outside = ~signal.near_transit() & np.isfinite(flux)
    if outside.sum() < 3:
        raise ValueError("There are no data outside the transit. Check the duration and period.")
    quiet = flux[outside]
    level, noise = median(subsample(quiet)), white_noise(quiet)
    spread = max(scatter(subsample(quiet)), noise)
    dimming = light_lost(flux, level, spread)
    red = max(noise, red_noise(time[outside], dimming[outside], 2 * reach))

    dimming = dimming.take(order)
    inside = dimming[start:stop]
    depth, root = float(inside.mean()), np.sqrt(len(inside))
    event = signal.cycle(time[order[start:stop]])
    core = np.abs(phase[start:stop]) < max(_CORE * reach, signal.cadence / 2)
    odd_even = _odd_and_even(
        phase[start:stop][core] / reach, inside[core], event[core] - event.min(), red * depth_noise
    )
    lift = _lift(signal, detrended.transit_share, depth, noise)
    other = _second_dip(phase, dimming - lift, signal.period, 2 * reach, red)
    least = _LEAST_DIP_SIGMA * depth_noise * min(red, _MOST_RED_NOISE * noise)
    return Dips(
        level=level,
        noise=noise,
        scatter=spread,
        red_noise=red,
        depth=depth,
        snr=float(depth * root / red),
        present=bool(depth * root > least),
        events=len(np.unique(event)),
        first_event=int(event.min()),
        odd_depth=odd_even.odd,
        even_depth=odd_even.even,
        odd_even_sigma=odd_even.sigma,
        odd_even_least_sigma=odd_even.least_sigma,
        second_phase=other.phase,
        second_depth=other.depth,
        second_sigma=other.sigma,
        second_present=other.present,
    )


def light_lost(flux: Floats, level: float, spread: float) -> Floats:
    """Flares are drawn in, so that they cannot cancel a dip. Dips are never clipped."""
    return np.maximum(level - flux, -_FLARE_SIGMA * spread)


def _lift(signal: Signal, transit_share: float, depth: float, noise: float) -> float:
    """How far a running median lifts the typical flux above that of the phases far from transit.

    A transit drags down the median of every window that holds it, which raises the flux around it.
    At short periods that is most of the orbit, and the rest would pass for a secondary eclipse.
    """
    if not 0 < transit_share < 0.5 or depth <= 0:
        return 0.0
    raised = min(noise * ndtri(0.5 / (1 - transit_share)), depth * transit_share)
    around = signal.duration * (1 / transit_share - 1)
    return float(raised * min(around / (signal.period - signal.duration), 1))


def _odd_and_even(phase: Floats, dimming: Floats, event: Ints, noise: float) -> _OddEven:
    """``phase`` is in half durations."""
    # The floor of a transit is round, and alternate events may sample it in different places.
    terms = np.column_stack([event % 2, 1 - event % 2, phase**2, phase**4])
    if len(dimming) > 3 * terms.shape[1]:
        rounding = terms[:, 2:] @ np.linalg.lstsq(terms, dimming, rcond=1e-3)[0][2:]
        dimming = dimming - rounding + rounding.mean()
    numbers, index, count = np.unique(event, return_inverse=True, return_counts=True)
    depths = np.bincount(index, dimming) / np.maximum(count, 1)
    whole = count >= count.max(initial=0) / 2 if len(count) < 8 else count > 0
    odd = numbers % 2 == 0
    groups = [odd & whole, ~odd & whole]
    if not all(group.any() for group in groups):
        depth = float(dimming.mean()) if len(dimming) else 0.0
        return _OddEven(depth, depth)
    means = [float(np.average(depths[group], weights=count[group])) for group in groups]
    residual = ((depths - np.where(odd, *means)) * np.sqrt(count))[whole]
    freedom = len(residual) - 2
    # Few transits cannot show their own scatter, which on real stars exceeds the noise around them.
    noise *= np.sqrt(1 + 2 / max(freedom, 1) ** 2)
    if freedom > 0:
        noise = max(noise, float(np.sqrt(residual @ residual / freedom)))
    error = float(noise * np.sqrt(sum(1 / count[group].sum() for group in groups)))
    least_share = _ODD_EVEN_SHARE if len(residual) > FEW_EVENTS else _ODD_EVEN_SHARE_OF_FEW
    odd_depth, even_depth = means
    sigma = abs(odd_depth - even_depth) / error
    return _OddEven(odd_depth, even_depth, sigma, least_share * max(means) / error)


def _second_dip(
    phase: Floats, dimming: Floats, period: float, width: float, noise: float
) -> _OtherDip:
    """The strongest box of one duration away from the transit."""
    # Unrolled from one transit to the next, phase 0.5 is in the middle.
    turn = np.searchsorted(phase, 0.0)
    phase = np.concatenate([phase[turn:], phase[:turn] + period])
    dimming = np.roll(dimming, -turn)
    side = max(period / 2 - 1.5 * width, 0)
    centres = period / 2 + np.linspace(-side, side, 2 * min(int(4 * side / width), len(phase)) + 1)
    start, stop = (np.searchsorted(phase, centres + way * width / 2) for way in (-1, 1))
    seen = stop > start
    if period < 2.5 * width or not seen.any():
        return _OtherDip(period / 2)
    centres, start, stop = centres[seen], start[seen], stop[seen]
    strength = window_sums(dimming, start, stop) / np.sqrt(stop - start)
    highest_of_noise = np.sqrt(2 * np.log(len(seen) + 8))
    needed = np.where(
        np.abs(centres - period / 2) < width / 3,
        DEFAULT.secondary_sigma,
        _MARGIN_OVER_TRIALS + highest_of_noise,
    )
    best = int(np.argmax(strength / needed))
    others = strength[np.abs(centres - centres[best]) > 2 * width]
    if len(others) >= 12:
        noise = max(noise, scatter(subsample(others)))
    box = dimming[start[best] : stop[best]]
    # The median bounds the depth, so that one bad point or one bad event is no eclipse.
    depth = min(float(box.mean()), 2 * median(box))
    sigma = depth * np.sqrt(len(box)) / noise
    found = sigma > needed[best] and len(box) > 1
    return _OtherDip(float(wrap(centres[best], period)), depth, float(sigma), bool(found))
