"""What a search saw at each period, kept small enough for a page."""

from dataclasses import dataclass

import numpy as np

from ..inputs.ephemeris import Ephemeris
from ..numerics.arrays import Floats

_BINS = 500


@dataclass(frozen=True, eq=False)
class Periodogram:
    """The highest S/N in each narrow range of periods, at any duration and phase.

    Attributes
    ----------
    period : ndarray
        In days, rising.
    snr : ndarray
        No single dip counts for more than a few sigma, so strong signals level off.
    false_alarm_probability : float
        Of the best peak.
    best_peak : Ephemeris or None
        None if the data hold no dip that could be vetted.
    """

    period: Floats
    snr: Floats
    false_alarm_probability: float
    best_peak: Ephemeris | None

    @classmethod
    def of(
        cls,
        period: Floats,
        snr: Floats,
        false_alarm_probability: float,
        best_peak: Ephemeris | None,
    ) -> "Periodogram":
        if len(period):
            place = np.log(period / period.min())
            highest_first = np.argsort(-snr)
            bins = (place[highest_first] * _BINS / (place.max() or 1)).astype(np.intp)
            kept = highest_first[np.unique(bins, return_index=True)[1]]
            period, snr = period[kept], snr[kept]
        return cls(period, snr, false_alarm_probability, best_peak)
