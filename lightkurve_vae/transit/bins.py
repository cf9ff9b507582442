"""The data around a folded transit in narrow bins, to which its models are matched."""

from dataclasses import dataclass

import numpy as np

from ..noise.segments import split
from ..numerics.arrays import Floats, scatter, white_noise
from ..views.binning import binned_median
from ..views.fold import Fold

_BINS_PER_DURATION = 30
# In durations, to each side.
REACH = 1.75


@dataclass(frozen=True, eq=False)
class Bins:
    """Bins of one ``exposure``, whose ``width`` smears the flux further. Times are in days."""

    phase: Floats
    flux: Floats
    error: Floats
    exposure: float
    width: float


def narrow_bins(fold: Fold) -> list[Bins]:
    """One group of bins for each exposure time."""
    signal = fold.signal
    reach = max(REACH * signal.duration, (4 if signal.curve.is_fold else 1) * signal.cadence)
    near = np.abs(fold.phase) < reach
    phase, flux, index = fold.phase[near], fold.flux[near], fold.order[near]
    exposure = np.full(len(phase), signal.exposure)
    segments = None if signal.curve.is_fold or signal.curve.is_sparse else split(signal)
    # One header cannot speak for a curve of mixed cadences.
    if segments and np.ptp(np.log(segments.cadence)) > 1:
        cadence = segments.per_point(segments.cadence)[index]
        exposure = np.minimum(cadence, signal.curve.given_exposure or np.inf)
    width = signal.duration / _BINS_PER_DURATION
    groups = []
    family = np.rint(2 * np.log(exposure))
    for member in (family == value for value in np.unique(family)):
        x, y = phase[member], flux[member]
        first = np.flatnonzero(np.diff(np.floor(x / width), prepend=-np.inf))
        count = np.diff(first, append=len(x))
        typical, _ = binned_median(x, y, x[first], np.append(x[first][1:], np.inf))
        spread = y - np.repeat(typical, count)
        noise = fold.dips.noise if member.all() else max(white_noise(y), fold.dips.noise / 30)
        # Means, with outliers drawn in, are a quarter less noisy than medians.
        limit = 4 * max(noise, scatter(spread))
        mean = typical + np.add.reduceat(spread.clip(-limit, limit), first) / count
        # The points of a ready-made fold are themselves bins.
        smear = signal.cadence if signal.curve.is_fold else 0.0
        groups.append(
            Bins(
                np.add.reduceat(x, first) / count,
                mean,
                np.maximum(noise / np.sqrt(count), 1e-4 * abs(fold.dips.depth)),
                float(np.median(exposure[member])),
                max(smear, width if np.median(count) > 2 else 0.0),
            )
        )
    return groups
