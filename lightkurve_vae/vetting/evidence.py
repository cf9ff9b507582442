"""What the page shows beyond the other results: the light curve, and the folds of two checks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..inputs.curves.curve import Curve
from ..inputs.ephemeris import Ephemeris
from ..noise.model import USUAL_DURATION
from ..numerics.arrays import Floats, run_starts, subsample
from ..result import time_label
from ..transit.measurement import Measurement
from ..views.fold import View

# More points than this only thicken the ink.
_MOST_POINTS = 100_000
# Means over a third of a duration show a transit that single points hide.
_MEANS_PER_DURATION, _LEAST_POINTS_PER_MEAN = 3, 3
_DURATIONS_EACH_SIDE = 2.5


class ShownCurve(NamedTuple):
    """A light curve in its own time format. There are no means if the cadence is long."""

    time: Floats
    flux: Floats
    mean_time: Floats
    mean_flux: Floats
    time_label: str

    @classmethod
    def of(cls, curve: Curve, duration: float = USUAL_DURATION) -> "ShownCurve":
        start, width = curve.time_system.time(curve.time[0]), duration / _MEANS_PER_DURATION
        time = curve.time + (start.value - curve.time[0])
        dense = width > _LEAST_POINTS_PER_MEAN * curve.cadence
        mean_time, mean_flux = _means(time, curve.flux, width) if dense else np.empty((2, 0))
        time, flux = (subsample(column, _MOST_POINTS) for column in (time, curve.flux))
        return cls(time, flux, mean_time, mean_flux, time_label(Ephemeris(1, start)))


@dataclass(frozen=True, eq=False)
class Evidence:
    curve: ShownCurve
    transit_times: Floats
    odd: View
    even: View
    secondary: View

    @classmethod
    def of(cls, measured: Measurement) -> "Evidence":
        fold, signal = measured.fold, measured.signal
        curve = ShownCurve.of(signal.curve, signal.duration)
        reach = min(_DURATIONS_EACH_SIDE * signal.duration, signal.period / 2)
        bins = max(fold.readable_bins(_DURATIONS_EACH_SIDE) // 2, 20)
        odd, even = (half.view(reach, bins) for half in fold.odd_and_even())
        spared, centre = measured.secondary_fold
        # A lone event's period is only a lower limit, and predicts nothing.
        transits = np.array([signal.epoch]) if signal.single else signal.transit_times()
        transits = transits + (curve.time[0] - signal.curve.time[0])
        return cls(curve, transits, odd, even, spared.view(reach, bins, centre))


def _means(time: Floats, flux: Floats, width: float) -> tuple[Floats, Floats]:
    starts = run_starts((time - time[0]) // width)
    count = np.diff(starts, append=len(time))
    full = count >= _LEAST_POINTS_PER_MEAN
    mean_time, mean_flux = (np.add.reduceat(column, starts) / count for column in (time, flux))
    return mean_time[full], mean_flux[full]
