"""Each transit on its own, under the fitted shape: its depth, its coverage and its time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..inputs.signal import GUARD, Signal
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, Ints, median
from ..numerics.noise import local_noise, white_noise
from ..views.events import EventSums
from ..views.fold import Fold
from .model import Transit

# In durations: how far a transit may lie from its predicted time, and the data that are read.
_LARGEST_SHIFT, _REACH = 1.0, 1.6
# The step between trial times resolves the ingress, which an exposure smears.
_STEPS_PER_DURATION, _LEAST_STEPS_PER_DURATION, _STEPS_PER_EXPOSURE = 48, 12, 5
# The noise is measured anew every this many points, which knows it to a tenth.
_NOISE_BLOCK = 128
# A whole transit has this share of its own span covered, and some baseline on each side.
_WHOLE, _FLANKED = 0.7, 0.25
_LONGEST_CADENCE = 0.021
# With fewer points than this, a night shows neither its noise nor its baseline.
_LEAST_NIGHT_POINTS = 10
# Below this S/N, the likelihood of a time has rival peaks that no error bar describes.
TIMING_SNR = 4.0
# An event dips if it is this many sigma deep, and has this share of the common depth.
_DIP_SIGMA, _DIP_SHARE = 3.0, 0.3
# While it is timed, an event's depth is held to within about a fifth of the common one.
_DEPTH_PRIOR = 1 / 0.2**2
# No time is trusted beyond this share of a step, to which the likelihood is interpolated.
_FINEST_SHARE_OF_STEP = 0.01
_USUAL_DEPTH_SPREAD, _NIGHT_DEPTH_SPREAD = 1.3, 0.6
_ONE_SIGMA = np.array([0.1587, 0.5, 0.8413])


class TransitData(NamedTuple):
    """The data around the transits, in the order of time. ``phase`` is in days."""

    cycle: Ints
    phase: Floats
    dimming: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Events:
    """One entry for each predicted transit that has data. Times are in days.

    Attributes
    ----------
    cycle : ndarray
        The number of each, counted from the signal's epoch.
    depth, depth_err : ndarray
        The fraction of the light lost at mid-transit, at the predicted time.
    coverage : ndarray
        The share of the transit that has data.
    whole : ndarray
        Whether it is covered well enough, with a baseline on both sides, to be judged.
    at_night : ndarray
        Whether it lies in a run too short for a trend, and was fitted with a line of its own.
    centre, shifts : ndarray
        How late each event is assumed to be, and the trial shifts from there.
    match, weight : ndarray
        By event and shift: the data times the model, and the model squared, over the variance.
    points : TransitData
    """

    cycle: Ints
    depth: Floats
    depth_err: Floats
    coverage: Floats
    whole: Bools
    at_night: Bools
    centre: Floats
    shifts: Floats
    match: Floats
    weight: Floats
    points: TransitData

    @property
    def snr(self) -> Floats:
        return self.depth / self.depth_err

    @cached_property
    def timed(self) -> Bools:
        """The events that dip clearly enough to have a time of their own."""
        expected = self.weight[:, len(self.shifts) // 2]
        needed = np.maximum(_DIP_SIGMA * np.sqrt(expected), _DIP_SHARE * expected)
        best = self.match.argmax(1)
        inside = (best > 0) & (best < len(self.shifts) - 1)
        strong = np.maximum(expected, self.snr.clip(0) ** 2 / 4) > TIMING_SNR**2
        # A night's depth may come from another telescope, but its edges must be the transit's.
        share = self.match.max(1) / self.weight[np.arange(len(best)), best].clip(LEAST_NOISE)
        alike = self.at_night & (np.abs(share - 1) < _NIGHT_DEPTH_SPREAD)
        return (self.whole | alike) & inside & strong & (self.match.max(1) > needed)

    @property
    def usable(self) -> Bools:
        """The events that say when the transits come. A period needs two, even if one is cut."""
        usable = self.whole | self.timed
        cut = (self.coverage > 0.5) & (self.snr > TIMING_SNR) & ~self.at_night
        return usable if usable.sum() > 1 else usable | cut

    @cached_property
    def times(self) -> tuple[Floats, Floats]:
        """How late each of the `timed` events is, and the error of that."""
        match, weight = self.match[self.timed], self.weight[self.timed]
        log_likelihood = (match + _DEPTH_PRIOR).clip(0) ** 2 / (weight + _DEPTH_PRIOR) / 2
        shift, error = best_shifts(log_likelihood, self.shifts)
        # An event that is far too deep is a glitch, and its time no better for that.
        depth = self.depth[self.timed].clip(self.depth_err[self.timed])
        if len(depth):
            error = error * np.maximum(depth / median(depth) / _USUAL_DEPTH_SPREAD, 1)
        return self.centre[self.timed] + shift, error

    @property
    def log_likelihood(self) -> Floats:
        """By event and shift, at the common depth. It adds up over events however faint."""
        return self.match - self.weight / 2


def best_shifts(log_likelihood: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """The likeliest shift of each row, and its error."""
    step, rows = shifts[1] - shifts[0], np.arange(len(log_likelihood))
    peak = log_likelihood.argmax(1).clip(1, len(shifts) - 2)
    before, top, after = (log_likelihood[rows, peak + way] for way in (-1, 0, 1))
    curvature = np.maximum(2 * top - before - after, 1e-12)
    vertex = peak + ((after - before) / 2 / curvature).clip(-1, 1)
    # A peak narrower than a step is a parabola. A wider one is ragged, so its percentiles serve.
    density = np.exp(log_likelihood - log_likelihood.max(1, keepdims=True))
    density /= density.sum(1, keepdims=True)
    total = np.cumsum(density, axis=1)
    percentiles = []
    for share in _ONE_SIGMA:
        at = (total < share).sum(1)
        percentiles.append(at + 0.5 - (total[rows, at] - share) / density[rows, at])
    low, middle, high = percentiles
    sharp = high - low < 2
    error = np.where(sharp, np.minimum(curvature**-0.5, 1), (high - low) / 2)
    place = np.where(sharp, vertex, middle)
    return shifts[0] + step * place, step * np.hypot(error, _FINEST_SHARE_OF_STEP)


def measure_events(fold: Fold, transit: Transit, offset: float = 0.0) -> Events:
    """``transit`` is the common shape, which lies ``offset`` days from the ephemeris."""
    signal, duration = fold.signal, transit.duration
    step = np.clip(
        signal.exposure / _STEPS_PER_EXPOSURE,
        duration / _STEPS_PER_DURATION,
        duration / _LEAST_STEPS_PER_DURATION,
    )
    reach = max(_REACH * max(duration, signal.duration), 2 * signal.cadence)
    _, lost, index = fold.dimming(reach + abs(offset))
    nights = np.zeros(0, np.intp)
    if signal.lone_nights is not None and fold.detrender not in (None, "mena2021"):
        nights = np.flatnonzero(signal.lone_nights & (signal.distance < reach + abs(offset)))
    index = np.append(index, nights)
    in_time = np.argsort(index, kind="stable")
    lost, index = np.append(lost, np.zeros(len(nights)))[in_time], index[in_time]
    phase = signal.phase[index] - offset
    cycle, event = signal.number_events(index)
    at_night = np.bincount(event, in_time >= len(index) - len(nights)) > 0
    span = _spans(signal, index)
    coverage, whole = _coverage(phase, span, event, duration)

    half = int(np.abs(phase).max() / step) + 2
    most = max(int(min(_LARGEST_SHIFT * duration, signal.period / 4) / step), 2)
    grid = step * np.arange(-half - most, half + most + 1)
    exposures, family = _exposures(signal, span, event)
    shapes = 1 - np.array([transit.observed(grid, exposure) for exposure in exposures])
    place = phase / step + half
    column = place.astype(np.intp)
    residual, by_day = lost - shapes[family[event], column + most], ~at_night[event]
    precision = np.empty(len(index))
    if by_day.any():
        # A noisy orbit, or a short cadence, counts for less. A few points cannot vouch for more.
        least = fold.dips.noise * (by_day.sum() < _NOISE_BLOCK)
        precision[by_day] = local_noise(residual[by_day], _NOISE_BLOCK).clip(least) ** -2
    for night in np.flatnonzero(at_night):
        flux = signal.curve.flux[index[own := event == night]]
        lost[own] = 1 - flux / median(flux)
        precision[own] = white_noise(lost[own]) ** -2 * (own.sum() > _LEAST_NIGHT_POINTS)

    data, weights = sums = EventSums.of(event, place, lost, precision, 2 * half + 1)
    match, weight = np.empty((2, len(cycle), 2 * most + 1))
    for number, shape in enumerate(shapes):
        member = family == number
        match[member], weight[member] = EventSums(data[member], weights[member]).matched(shape)
        for night in np.flatnonzero(member & at_night & weights.any(1)):
            bank = sums.bank(shape)
            line = np.vander(np.linspace(-1, 1, len(bank)), 2)
            # What a line of the night's own could explain is no evidence.
            shared, normal = bank.T @ (weights[night] * line.T).T, weights[night] * line.T @ line
            explained = shared @ np.linalg.pinv(normal)
            match[night] -= explained @ (data[night] @ line)
            weight[night] -= (explained * shared).sum(1)
            own = event == night
            # For the plots, the line under the transit at its predicted time.
            left = data[night] - weights[night] * bank[:, most]
            lost[own] -= line[column[own]] @ np.linalg.pinv(normal) @ (left @ line)
    seen = (coverage > 0) & (weight[:, most] > 0)
    match, weight, depth = match[seen], weight[seen], transit.depth
    red = fold.dips.red_noise / fold.dips.noise
    timing_variance = _timing_noise(red, fold.depth_noise) ** 2
    return Events(
        cycle=cycle[seen],
        depth=depth * match[:, most] / weight[:, most],
        depth_err=depth * red * fold.depth_noise / np.sqrt(weight[:, most]),
        coverage=coverage[seen],
        whole=(whole & ~at_night)[seen],
        at_night=at_night[seen],
        centre=np.full(seen.sum(), offset) + signal.timing_offset(cycle[seen]),
        shifts=step * np.arange(-most, most + 1),
        match=match / timing_variance,
        weight=weight / timing_variance,
        points=TransitData(cycle[event], phase, lost),
    )


def _timing_noise(red: float, depth_noise: float) -> float:
    """The factor on the scatter that gives a time's error.

    A time rests on the ingress and egress, so it feels less of the red noise and of the trend's
    error than a depth does. These numbers make injections into real stars land within their errors.
    """
    return float(0.9 * red**0.5 * depth_noise**0.2)


def _spans(signal: Signal, index: Ints) -> Floats:
    """The stretch of time that each point stands for."""
    time = signal.curve.time
    if signal.curve.is_sparse:
        return np.full(len(index), signal.cadence)
    inner = index.clip(1, len(time) - 2)
    nearest = np.minimum(time[inner] - time[inner - 1], time[inner + 1] - time[inner])
    return np.minimum(nearest, max(_LONGEST_CADENCE, signal.cadence))


def _coverage(phase: Floats, span: Floats, event: Ints, duration: float) -> tuple[Floats, Bools]:
    early, late = (phase - span / 2) / duration, (phase + span / 2) / duration

    def covered(start: float, stop: float) -> Floats:
        return np.bincount(event, late.clip(start, stop) - early.clip(start, stop)) / (stop - start)

    coverage = np.minimum(covered(-0.5, 0.5), 1)
    whole = coverage > _WHOLE
    flanked = np.minimum(covered(-_REACH, -GUARD), covered(GUARD, _REACH)) > _FLANKED
    # Data that were cut down to the transits, or a very short period, leave no event flanked.
    return coverage, whole & flanked if (whole & flanked).any() else whole


def _exposures(signal: Signal, span: Floats, event: Ints) -> tuple[list[float], Ints]:
    """The exposure times, and which of them each event has."""
    cadence = np.bincount(event, span) / np.bincount(event)
    if cadence.max() < 2 * cadence.min():
        return [signal.exposure], np.zeros(len(cadence), np.intp)
    _, first, family = np.unique(np.rint(np.log(cadence)), return_index=True, return_inverse=True)
    return np.minimum(cadence[first], signal.curve.given_exposure or np.inf).tolist(), family
