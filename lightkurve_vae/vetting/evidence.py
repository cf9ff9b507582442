"""What the page shows beyond the other results: the light curve, and the folds of two checks."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, subsample
from ..views.fold import Fold, View

# More points than this only thicken the ink.
_MOST_POINTS = 100_000
# Means over a third of a duration show a transit that single points hide.
_BINS_PER_DURATION, _LEAST_POINTS_PER_BIN = 3, 3
_DURATIONS_EACH_SIDE = 2.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """Times are in the light curve's format. There are no means if the cadence is long."""

    time: Floats
    flux: Floats
    mean_time: Floats
    mean_flux: Floats
    transit_times: Floats
    odd: View
    even: View
    secondary: View

    @classmethod
    def of(cls, fold: Fold) -> "Evidence":
        signal, curve = fold.signal, fold.signal.curve
        reach = min(_DURATIONS_EACH_SIDE * signal.duration, signal.period / 2)
        bins = max(fold.readable_bins(_DURATIONS_EACH_SIDE) // 2, 20)
        odd, even = (half.view(reach, bins) for half in fold.odd_and_even())
        centre = fold.dips.second_phase if fold.dips.second_present else signal.period / 2
        shift = float(signal.ephemeris.epoch_time.value) - signal.epoch
        width = signal.duration / _BINS_PER_DURATION
        dense = width > _LEAST_POINTS_PER_BIN * signal.cadence
        mean_time, mean_flux = _means(curve.time, curve.flux, width) if dense else np.empty((2, 0))
        # A lone event's period is only a lower limit, and predicts nothing.
        transits = np.array([signal.epoch]) if signal.single else signal.transit_times()
        return cls(
            subsample(curve.time, _MOST_POINTS) + shift,
            subsample(curve.flux, _MOST_POINTS),
            mean_time + shift,
            mean_flux,
            transits + shift,
            odd,
            even,
            fold.view(reach, bins, centre),
        )


def _means(time: Floats, flux: Floats, width: float) -> tuple[Floats, Floats]:
    starts = np.unique(np.searchsorted(time, np.arange(time[0], time[-1], width)))
    count = np.diff(starts, append=len(time))
    full = count >= _LEAST_POINTS_PER_BIN
    return (np.add.reduceat(time, starts) / count)[full], (np.add.reduceat(flux, starts) / count)[
        full
    ]
