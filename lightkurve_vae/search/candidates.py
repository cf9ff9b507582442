"""Trying every duration: the best periodic signal, pair of dips and single dip at each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats
from .binned_flux import BinnedFlux
from .folding import fold_events
from .limits import Limits, period_of_solar_transit
from .scoring import scored
from .significance import log_odds, statistic
from .single_events import CELLS_PER_DURATION, SingleEvents, single_events
from .stiffness import STIFFNESSES

# This many peaks of each duration's periodogram are scored event by event.
_PEAKS = 6
# Pairs are made of this many of the strongest dips, each with at least this S/N.
_STRONGEST, _LEAST_EVENT_SNR = 6, 4.0
# With more transits than this, folding finds a signal and pairs are not needed.
_FEW_EVENTS = 8
# A dip shorter than this many days is a glitch, unless it repeats many times.
_SHORTEST_RARE = 1 / 24
# So is a single one of fewer cadences than this.
SINGLE_CADENCES = 4
# A duration is tried at least over the periods at which it is within these factors of the Sun's.
_LONGEST, _SHORTEST = 5.0, 0.48
# It is also tried at longer periods while their cells times the data's stay below this.
_CHEAP = 6e5
_LEAST_PERIOD_IN_DURATIONS = 3.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """``epoch`` counts days from the grid's origin, and ``seen`` the events that have data.

    A single dip has an infinite period.
    """

    log_odds: float
    period: float
    epoch: float
    snr: float
    seen: float
    events: SingleEvents
    points: BinnedFlux

    @cached_property
    def statistic(self) -> float:
        return statistic(self.log_odds, self.period, self.seen, self.events, self.points)

    def at_snr(self, snr: float) -> "Candidate":
        return replace(self, snr=snr, log_odds=self.log_odds + (snr**2 - self.snr**2) / 2)


class Scan(NamedTuple):
    """The events of each duration, the candidates from best to worst, and the periodogram."""

    series: list[SingleEvents]
    candidates: list[Candidate]
    period: Floats
    snr: Floats


def scan(points: BinnedFlux, limits: Limits, durations: Iterable[float]) -> Scan:
    series: list[SingleEvents] = []
    found: list[Candidate] = []
    periodogram = [np.empty((2, 0))]
    for duration in durations:
        shortest, longest = _periods_to_fold(duration, points, limits)
        if shortest >= longest and duration < _SHORTEST_RARE:
            continue
        events = single_events(points, duration, series[-1].stiffness if series else STIFFNESSES[1])
        series.append(events)
        if shortest < longest and events.weight.any():
            period, epoch, snr = fold_events(events, shortest, longest, points.observed)
            periodogram.append(np.array([period, snr]))
            top = np.argsort(-log_odds(snr, period, duration, points))[:_PEAKS]
            found += best_of(events, period[top], epoch[top], points, limits)
        if duration >= _SHORTEST_RARE:
            found += _rare(events, points, limits)
    found.sort(key=lambda candidate: -candidate.statistic)
    return Scan(series, found, *np.concatenate(periodogram, axis=1))


def best_of(
    events: SingleEvents,
    period: Floats,
    epoch: Floats,
    points: BinnedFlux,
    limits: Limits,
    climb: bool = True,
) -> list[Candidate]:
    """The best of some trial ephemerides, or nothing if none has two dips."""
    scores = scored(events, period, epoch, climb)
    odds = log_odds(scores.snr, scores.period, events.duration, points)
    odds[~limits.allow(scores.period) | (scores.snr <= 0)] = -np.inf
    best = np.argmax(odds)
    top, days, time, snr, seen = (float(column[best]) for column in (odds, *scores))
    return [Candidate(top, days, time, snr, seen, events, points)] if top > -np.inf else []


def _periods_to_fold(duration: float, points: BinnedFlux, limits: Limits) -> tuple[float, float]:
    cell = duration / CELLS_PER_DURATION
    shortest = max(
        _LEAST_PERIOD_IN_DURATIONS * duration, period_of_solar_transit(duration / _LONGEST)
    )
    longest = max(period_of_solar_transit(duration / _SHORTEST), _CHEAP * cell**2 / points.span)
    if duration == limits.durations[-1]:
        longest = np.inf
    shortest = max(limits.shortest, 2 * duration if duration == limits.durations[0] else shortest)
    # Beyond half the span there are two transits at most, and pairs find those that show.
    return shortest, min(longest, limits.longest, max(points.span / 2, 1.5 * limits.shortest))


def _rare(events: SingleEvents, points: BinnedFlux, limits: Limits) -> Iterator[Candidate]:
    """The strongest dip alone, and any two strong ones with whole periods between them."""
    time, snr = events.strongest(_STRONGEST, _LEAST_EVENT_SNR)
    if len(time) and limits.singles and events.duration > SINGLE_CADENCES * points.cadence:
        lone = float(log_odds(snr[0], np.inf, events.duration, points))
        yield Candidate(lone, np.inf, float(time[0]), float(snr[0]), 1.0, events, points)
    first, second = np.nonzero(time[:, None] < time)
    apart = time[second] - time[first]
    shortest = max(limits.shortest, points.observed / _FEW_EVENTS, 4 * events.duration)
    counts = (apart / shortest).astype(np.intp)
    if counts.any():
        pair = np.repeat(np.arange(len(counts)), counts)
        cycles = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair] + 1
        yield from best_of(events, apart[pair] / cycles, time[first[pair]], points, limits, False)
