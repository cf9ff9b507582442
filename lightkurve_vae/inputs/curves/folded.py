"""A light curve that comes already folded gets its times back, or one period of them."""

from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import Table
from astropy.time import Time, TimeDelta

from ...numerics.arrays import Floats, median, wrap
from ..quantities import as_days, positive_days, unmasked
from ..time_system import TimeSystem


def unfold(fold: Table) -> tuple[TimeSystem, Floats, dict[str, Any]]:
    """The time_system, each row's time, and the fields of `Curve` that describe the fold."""
    meta = fold.meta
    if meta.get("PERIOD") is None:
        raise ValueError(
            "The 'time' column holds phases or bare numbers, and meta has no PERIOD. "
            "Pass the light curve itself, as a lightkurve.LightCurve."
        )
    period = positive_days(meta["PERIOD"], "The fold's period")
    to_days = period if meta.get("NORMALIZE_PHASE") else 1.0
    column = fold["time"]
    if isinstance(column, Time | TimeDelta):
        phase: Floats = unmasked(column.jd1) + unmasked(column.jd2)
    else:
        phase = unmasked(column) * to_days
    steps = np.diff(np.unique(phase[np.isfinite(phase)]))
    width = median(steps) if len(steps) else period
    fields: dict[str, Any] = {"coverage": (steps.sum() + width) / period}
    if meta.get("DURATION") is not None:
        fields["stated_duration"] = positive_days(meta["DURATION"], "The fold's duration")
    # A fold that was saved without an epoch comes back with an empty one.
    epoch_time = None if isinstance(meta.get("EPOCH_TIME"), str) else meta.get("EPOCH_TIME")

    if "time_original" in fold.colnames and not _binned_in_phase(fold):
        time_system, time = TimeSystem.read(fold["time_original"], meta)
        epoch = None if epoch_time is None else time_system.days(epoch_time, from_curve=True)
        # Short data leave phases bare too; only a fold that was cut down lacks them all along.
        if np.sum(np.isfinite(time)) < 2 or np.nanmax(time) - np.nanmin(time) < 2 * period:
            del fields["coverage"]
        return time_system, time, fields | {"folded_at": (period, epoch)}
    if epoch_time is None:
        raise ValueError(
            "This binned fold has no epoch, so the transit could be at any phase. "
            "Pass the light curve itself, or fold it with epoch_time=."
        )
    if not isinstance(epoch_time, Time):
        epoch_time = Time(as_days(epoch_time, "The fold's epoch"), format="jd", scale="tdb")
    time_system, (epoch,) = TimeSystem.read(epoch_time.reshape(1), meta)
    shift = u.Quantity(meta.get("EPOCH_PHASE", 0.0))
    shift_days = shift.value * to_days if shift.unit == u.one else as_days(shift, "EPOCH_PHASE")
    fields |= {"bin_width": width, "is_fold": True, "folded_at": (period, float(epoch))}
    return time_system, epoch + wrap(phase - shift_days, period), fields


def _binned_in_phase(fold: Table) -> bool:
    """The bins of a light curve that was binned before it was folded start at real times."""
    return "time_bin_size" in fold.colnames and not isinstance(
        fold.columns.get("time_bin_start"), Time
    )
