"""A view as the ``FoldedLightCurve`` that users get."""

from typing import Any

import astropy.units as u
import numpy as np
from astropy.time import TimeDelta
from lightkurve import FoldedLightCurve

from ..numerics.arrays import Floats
from .fold import Fold, View


def fold_meta(fold: Fold) -> dict[str, Any]:
    signal = fold.signal
    ephemeris = signal.ephemeris
    return (
        {"TARGETID": None}
        | signal.curve.meta
        | bare_meta(signal.period)
        | {
            "EPOCH_TIME": ephemeris.epoch_time,
            "DURATION": ephemeris.duration,
            "TIMEDEL": signal.exposure,
            "DETREND": fold.detrender,
            "EPHEMERIS": ephemeris,
        }
    )


def bare_meta(period: float) -> dict[str, Any]:
    return {
        "PERIOD": period * u.day,
        "EPOCH_PHASE": 0 * u.day,
        "WRAP_PHASE": period / 2 * u.day,
        "NORMALIZE_PHASE": False,
        "NORMALIZED": True,
    }


def as_folded(
    view: View, meta: dict[str, Any], warnings: tuple[str, ...], model: Floats | None = None
) -> FoldedLightCurve:
    """The view's data or, if given, a ``model`` of them on the same grid."""
    flux, error = (view.flux, view.flux_err) if model is None else (model, np.zeros(len(model)))
    table = FoldedLightCurve(
        time=TimeDelta(view.phase, format="jd"), flux=flux * u.one, flux_err=error * u.one
    )
    table.add_column(view.count, name="count")
    table.meta.update(meta, WARNINGS=warnings)
    return table
