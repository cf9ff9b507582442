"""What a report keeps of its light curve, for the posterior and for validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..transit.ephemeris_fit import is_sharper
from ..transit.likelihood import BinnedTransit
from ..transit.measurement import Measurement

# The transits are binned in at least this many spans of time, which hold the period.
_SPANS = 4
# A transit is sought this many of the fit's errors beyond its own ends, and this far at least.
_ERRORS_OF_REACH, _LEAST_MARGIN = 6.0, 0.1


@dataclass(frozen=True, eq=False)
class Observed:
    """
    Attributes
    ----------
    bins, folded : BinnedTransit
        By span of time, and all together.
    reach : float
        The durations from the ephemeris within which the transit lies.
    has_period : bool
        Whether the data say anything of the period.
    known_period_err : float or None
        The error of a given period that is better than these data's.
    times_vary : bool
        Whether the transits stray from a fixed period by more than their errors.
    flattening_loss : float
        The error of the depth's logarithm that an earlier filter has left.
    """

    bins: BinnedTransit
    folded: BinnedTransit
    reach: float
    has_period: bool
    is_fold: bool
    known_period_err: float | None
    times_vary: bool
    flattening_loss: float
    meta: dict[str, Any]

    @classmethod
    def of(cls, measured: Measurement) -> "Observed":
        signal, solution, line = measured.signal, measured.solution, measured.line
        errors = solution.errors["duration"] / 2 + solution.errors["epoch"]
        reach = abs(solution.offset) + solution.transit.duration / 2 + _ERRORS_OF_REACH * errors
        own_err = (line.slope_err if line else None) or np.inf
        return cls(
            BinnedTransit.of(measured.fold, _SPANS),
            BinnedTransit.of(measured.fold),
            reach / signal.duration + _LEAST_MARGIN,
            has_period=own_err < np.inf,
            is_fold=signal.curve.is_fold,
            known_period_err=signal.period_err if is_sharper(signal.period_err, own_err) else None,
            times_vary=measured.times_vary,
            flattening_loss=float(np.log1p(measured.fold.flattening_loss)),
            meta=signal.curve.meta,
        )
