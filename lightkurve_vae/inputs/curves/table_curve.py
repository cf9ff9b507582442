"""A light curve from the named columns of a text file or of a FITS table."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import astropy.units as u
import lightkurve as lk
import numpy as np
from astropy.table import Table
from astropy.time import Time

from ...numerics.arrays import Floats, median
from ..quantities import unmasked
from ..text import column_key
from ..time_system import LEAST_FULL_JD, ZEROS, TimeSystem
from .column_names import PLAIN_TIME, TimeLabel, find_columns, flux_unit_of, time_label, time_unit
from .curve import GEOCENTRIC
from .given_units import GivenUnits
from .quality import FLAGGED_ROWS, PRODUCT_FLAGS, flagged_in

_SAME_INSTANT_DAYS = 1e-5


def from_table(path: Path, table: Table, units: GivenUnits) -> lk.LightCurve:
    """For the formats that state units apart from names: ECSV, IPAC and FITS."""
    titles, columns = [], []
    for name, column in table.columns.items():
        if isinstance(column, Time):
            column = column.copy(column.format if column.format in ZEROS else "jd")
            titles.append(f"{name} ({column.format} {column.scale.replace('utc', 'UTC')})")
            columns.append(column.value)
        elif column.ndim == 1 and column.dtype.kind in "fiub":
            unit = getattr(column, "unit", None)
            titles.append(f"{name} [{unit}]" if unit is not None else name)
            columns.append(column)
    meta = {key: value for key, value in table.meta.items() if str(key).isupper()}
    return from_columns(
        path,
        titles,
        lambda chosen: [unmasked(columns[i]) for i in chosen],
        units,
        meta,
    )


def from_columns(
    path: Path,
    titles: Sequence[str],
    numbers: Callable[[list[int]], Sequence[Floats]],
    units: GivenUnits,
    meta: dict[str, Any],
) -> lk.LightCurve:
    """``numbers`` gives the values of the columns with these indices."""
    roles = find_columns(titles)
    if not {"time", "flux"} <= set(roles):
        raise ValueError(f"{path} needs a time column and a flux or mag column. It has: {titles}.")
    for index, title in enumerate(titles):
        if re.fullmatch(PLAIN_TIME, column_key(title)) and index != roles["time"]:
            roles["plain time"] = index
    values = dict(zip(roles, numbers(list(roles.values())), strict=True))
    known = np.isfinite(values["time"]) & np.isfinite(values["flux"])
    if not known.any():
        raise ValueError(f"{path} has no row with both a time and a flux.")
    values = {role: column[known] for role, column in values.items()}

    time_title = titles[roles["time"]]
    time = _time(values.pop("time"), values.pop("plain time", None), time_title, units)
    unit = units.flux(flux_unit_of(titles[roles["flux"]]))
    values["flux"] = values["flux"] << (unit or u.one)
    meta = meta | {"LABEL": meta.get("LABEL") or meta.get("OBJECT") or path.stem}
    if time.scale == "utc" and re.match(r"(time_)?m?jd_utc", column_key(time_title.split("(")[0])):
        meta[GEOCENTRIC] = True
    if flags := [name for name in ("quality", *PRODUCT_FLAGS) if name in values]:
        bad = flagged_in(values, TimeSystem.read(time, meta)[1], meta)
        values |= {k: np.nan_to_num(values[k]).clip(0, 2**62).astype(np.int64) for k in flags}
        time, values = time[~bad], {role: column[~bad] for role, column in values.items()}
        meta = {"QUALITY_BITMASK": "default"} | meta | {FLAGGED_ROWS: int(bad.sum())}
        if bad.all():
            raise ValueError(f"Every row of {path} is flagged by its quality column.")
    return lk.LightCurve(time=time, data=values, meta=meta)


def _time(values: Floats, plain: Floats | None, title: str, units: GivenUnits) -> Time:
    label = time_label(title)
    if units.time_format:
        label = TimeLabel(units.time_format, 0.0, label.scale)
    if median(values) > LEAST_FULL_JD:
        label = TimeLabel("jd", 0.0, label.scale)
        # Beside a full BJD, a column called "time" may be the same in the mission's own count.
        for name in ("bkjd", "btjd"):
            if (
                plain is not None
                and np.abs(values - plain - ZEROS[name]).max() < _SAME_INSTANT_DAYS
            ):
                return Time(plain, format=name, scale=label.scale)
    elif unit := time_unit(title):
        values = values * unit.to(u.day)
    if label.offset:
        return Time(label.offset, values, format="jd", scale=label.scale)
    return Time(values, format=label.format or units.assumed_time_format or "jd", scale=label.scale)
