"""The same signal as worse photometry would show it, from which a model learns what to ignore."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..inputs.curves.curve import MIN_POINTS, Curve
from ..simulation.injection import log_uniform
from ..views.features import features
from ..views.fold import Fold, fold

# Up to this many points become one, but never more than a transit has.
_MOST_MERGED = 5
# The largest share of the data that a gap takes, and the least of a dip that dilution leaves.
_LONGEST_GAP, _LEAST_DILUTION = 0.5, 0.6
# Added noise lowers the S/N by up to this factor, and no further than to this.
_MOST_NOISE, _LEAST_SNR = 8.0, 10.0
_ATTEMPTS = 3


def degraded(folded: Fold, rng: np.random.Generator) -> Fold:
    """With another cadence, a gap, dilution and more noise. As it is, if that leaves no dip."""
    signal = folded.signal
    for _ in range(_ATTEMPTS):
        most = np.clip(signal.duration / signal.cadence, 1, _MOST_MERGED)
        curve = _coarser(signal.curve, int(rng.integers(int(most))) + 1, rng)
        if not curve.is_fold and rng.random() < 0.5:
            length = int(rng.uniform(0, _LONGEST_GAP) * len(curve.time))
            curve = curve.without(rng.integers(len(curve.time) - length) + np.arange(length))
        left = folded.dips.snr * np.sqrt(len(curve.time) / len(signal.curve.time))
        factor = log_uniform((1, np.clip(left / _LEAST_SNR, 1.001, _MOST_NOISE)), rng)
        noise = folded.dips.noise * np.sqrt(factor**2 - 1) * (rng.random() < 0.7)
        flux = curve.flux + noise * rng.standard_normal(len(curve.flux))
        curve = replace(curve, flux=1 + rng.uniform(_LEAST_DILUTION, 1) * (flux - 1))
        with suppress(ValueError):
            if len(flux) >= MIN_POINTS:
                worse = fold(replace(signal, curve=curve), folded.detrender)
                if worse.dips.present and features(worse):
                    return worse
    return folded


def _coarser(curve: Curve, count: int, rng: np.random.Generator) -> Curve:
    """With one point in ``count``, or with their means."""
    rows = np.arange(rng.integers(count), len(curve.time) - count + 1, count)
    if curve.is_fold or rng.random() < 0.5:
        return replace(curve.select(rows), given_exposure=curve.exposure or curve.cadence)
    rows = rows[curve.time[rows + count - 1] - curve.time[rows] < count * curve.cadence]
    time, flux = (x[rows[:, None] + np.arange(count)].mean(1) for x in (curve.time, curve.flux))
    return Curve(time, flux, curve.time_system, curve.meta)
