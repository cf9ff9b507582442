"""The data around a folded transit in narrow bins, to which its models are matched."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..noise.segments import split
from ..numerics.arrays import Floats, Ints, run_starts, scatter
from ..numerics.noise import white_noise
from ..views.binning import binned_median
from ..views.events import spans_of
from ..views.fold import Fold

_BINS_PER_DURATION = 30
# In durations, to each side.
REACH = 1.75
# Fewer points than this do not show their own noise.
_LEAST_POINTS = 60
_OUTLIER_SIGMA = 4.0
# No model matches a real transit to better than this share of its depth.
_LEAST_ERROR = 2e-4


@dataclass(frozen=True, eq=False)
class Bins:
    """Means over ``count`` points of one ``exposure`` and ``noise``. Times are in days.

    ``smear`` is the width of a box that blurs as much as the exposure and the bin together, and
    ``cycle`` is the mean number of the transits that a bin's points come from.
    """

    phase: Floats
    flux: Floats
    error: Floats
    smear: Floats
    count: Ints
    cycle: Floats
    exposure: float
    noise: float


# The fit, the classifiers and the posterior all read them.
_known: WeakKeyDictionary[Fold, dict[int, list[Bins]]] = WeakKeyDictionary()


def narrow_bins(fold: Fold, spans: int = 1) -> list[Bins]:
    """One group of bins for each exposure time, in each of at least this many spans of time."""
    known = _known.setdefault(fold, {})
    if spans not in known:
        known[spans] = _narrow_bins(fold, spans)
    return known[spans]


def _narrow_bins(fold: Fold, spans: int) -> list[Bins]:
    signal, curve = fold.signal, fold.signal.curve
    reach = max(REACH * signal.duration, (4 if curve.is_fold else 1) * signal.cadence)
    near = np.abs(fold.phase) < reach
    phase, flux, index = fold.phase[near], fold.flux[near], fold.order[near]
    exposure = np.full(len(phase), signal.exposure)
    segments = None if curve.is_fold or curve.is_sparse else split(signal)
    # One header cannot speak for a curve of mixed cadences.
    if segments and np.ptp(np.log(segments.cadence)) > 1:
        cadence = segments.per_point(segments.cadence)[index]
        exposure = np.minimum(cadence, curve.given_exposure or np.inf)
    cycles, event = signal.number_events(index)
    span, place = (
        spans_of(cycles, spans)[event],
        phase * (_BINS_PER_DURATION / signal.duration) // 1,
    )
    groups, family = [], np.rint(2 * np.log(exposure))
    for member in (np.flatnonzero(family == value) for value in np.unique(family)):
        usual = fold.dips.noise if len(member) == len(phase) else white_noise(flux[member])
        flux[member] = _without_outliers(place[member], flux[member], usual)
        for rows in (member[span[member] == number] for number in np.unique(span[member])):
            noise = usual if spans == 1 or len(rows) < _LEAST_POINTS else white_noise(flux[rows])
            noise, time = max(noise, fold.dips.noise / 30), float(np.median(exposure[rows]))
            first = run_starts(place[rows])
            count = np.diff(first, append=len(rows))
            x, square, y, cycle = (
                np.add.reduceat(column, first) / count
                for column in (phase[rows], phase[rows] ** 2, flux[rows], cycles[event[rows]])
            )
            # The points of a ready-made fold are themselves bins.
            own = np.median(np.diff(phase)) if curve.is_fold and len(phase) > 1 else 0.0
            smear = np.sqrt(time**2 + own**2 + 12 * (square - x**2).clip(0))
            error = np.maximum(noise / np.sqrt(count), _LEAST_ERROR * abs(fold.dips.depth))
            groups.append(Bins(x, y, error, smear, count, cycle, time, noise))
    return groups


def _without_outliers(place: Floats, flux: Floats, noise: float) -> Floats:
    """Means, with outliers drawn in, are a quarter less noisy than medians."""
    places = np.unique(place)
    typical = np.repeat(*binned_median(place, flux, places, places + 1))
    limit = _OUTLIER_SIGMA * max(noise, scatter(flux - typical))
    return flux.clip(typical - limit, typical + limit)
