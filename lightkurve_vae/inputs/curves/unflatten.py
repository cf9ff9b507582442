"""The flux as it was before ``flatten()``, which leaves the original in another column.

A filter takes part of every transit, so the original is better. But a user may also have corrected
the flux, or injected a transit into it, and those changes must stay.
"""

from typing import NamedTuple

import numpy as np
from astropy.table import Table

from ...numerics.arrays import Floats, median, subsample
from ...numerics.noise import white_noise
from ..quantities import unmasked

# A trend is seen by its change over this many points, which rounding to float32 keeps below this.
_LAG, _ROUNDING = 10, 1e-6
# A filter's trend has less than this share of the flux's white noise.
_SMOOTH = 0.3


class Original(NamedTuple):
    column: str
    flux: Floats

    @property
    def warning(self) -> str:
        return (
            "The flux was flattened, which takes part of each transit, so that was undone from "
            f"the column '{self.column}'. To use it as it is, remove that column or pass "
            "detrend=None."
        )


def before_flattening(table: Table, time: Floats, flux: Floats) -> Original | None:
    """None unless the flux was divided by a trend. It is NaN in the rows where ``flux`` is."""
    name = str(table.meta.get("FLUX_ORIGIN", "pdcsap_flux")).lower()
    if name == "flux" or getattr(table["flux"], "unit", None) not in (None, ""):
        return None
    if name not in table.colnames or table[name].dtype.kind != "f":
        return None
    trend = _ratio(table, name, "flux")
    rows = np.flatnonzero(np.isfinite(time + trend))
    if not (np.diff(time[rows]) >= 0).all():
        rows = rows[np.argsort(time[rows], kind="stable")]
    if len(rows) <= _LAG or (change := _slow_change(trend[rows])) < _ROUNDING:
        return None
    # flatten() divides the errors too, and so records its own trend apart from any other change.
    if {f"{name}_err", "flux_err"} <= set(table.colnames) and "time_bin_size" not in table.colnames:
        own = _ratio(table, f"{name}_err", "flux_err")
        if np.isfinite(own[rows]).all():
            is_filtered = _slow_change(trend[rows] / own[rows]) < change / 2
            return Original(name, flux * own) if is_filtered else None
    before, after, slow = (x[rows] / median(x[rows]) for x in (flux * trend, flux, trend))
    is_filtered = white_noise(slow) < _SMOOTH * white_noise(after) and after.std() < before.std()
    return Original(name, flux * trend) if is_filtered else None


def _ratio(table: Table, above: str, below: str) -> Floats:
    """NaN where it is not positive and finite."""
    with np.errstate(all="ignore"):
        ratio = unmasked(table[above]) / unmasked(table[below])
    return np.where((ratio > 0) & (ratio < np.inf), ratio, np.nan)


def _slow_change(values: Floats) -> float:
    return median(np.abs(subsample(values[_LAG:]) / subsample(values[:-_LAG]) - 1))
