"""The user's tables of known signals: TOIs, KOIs, planets or binaries, as they were downloaded."""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from astropy.time import Time

from ..quantities import as_days
from ..sky import Degrees, position_in
from ..text import column_key
from ..time_system import LEAST_FULL_JD, ZEROS
from .signal_columns import Row, SignalColumns, star_ids
from .signal_list import identified
from .signal_rows import read_rows
from .star_folder import StarId

_PLANET_NAMES = ("kepler_name", "planet_name")
# A bare epoch counts from its mission's day, unless it is as large as a reduced Julian date.
_FORMATS, _REDUCED_FROM, _REDUCED_ZERO = {"TIC": "btjd"}, 40_000, 2_400_000


class KnownSignal(NamedTuple):
    """Times are in days, and ``epoch`` is a full Julian date. NaN is unknown."""

    names: tuple[str, ...]
    disposition: str
    stars: tuple[StarId, ...]
    position: Degrees | None
    period: float
    period_err: float
    epoch: float
    epoch_err: float
    duration: float


def tables_of(known: Any) -> list[Any]:
    """One table, or a list of them. A list of rows is one table."""
    is_list = isinstance(known, list | tuple) and not any(isinstance(x, Mapping) for x in known)
    return [] if known is None else list(known) if is_list else [known]


def read_known(known: Any) -> list[KnownSignal]:
    signals = []
    for number, table in enumerate(tables_of(known), 1):
        name = str(table) if isinstance(table, str | PathLike) else f"table {number}"
        try:
            own = list(_signals_of(table))
            if not any(np.isfinite([(x.period, x.epoch) for x in own]).flat):
                raise ValueError("No row has a period or an epoch.")
        except ValueError as error:
            raise ValueError(f"The known signals in {name} cannot be read. {error}") from None
        signals += own
    return signals


def _signals_of(table: Any) -> Iterator[KnownSignal]:
    listed = read_rows(table)
    keys = {title: column_key(title) for title in listed.titles}
    columns = SignalColumns(keys.values(), listed.units, listed.number)
    for index, cells in enumerate(listed.rows):
        # A known signal that went unread would pass for a discovery.
        if index in listed.faults:
            raise ValueError(listed.faults[index])
        try:
            yield _signal(index, {keys[title]: x for title, x in cells.items() if title}, columns)
        except ValueError as error:
            raise ValueError(f"Row {index + 1}: {error}") from None


def _signal(index: int, row: Row, columns: SignalColumns) -> KnownSignal:
    entry, stars = identified(index, row), star_ids(row)
    given = columns.ephemeris(row) | columns.details(row)

    def days(name: str) -> float:
        # The archives write 0 where they have none.
        value = 0.0 if given.get(name) is None else as_days(given[name], name)
        return value if value > 0 else np.nan

    if isinstance(time := given["epoch_time"], Time):
        epoch = float(time.jd)
    elif (epoch := days("epoch_time")) < _REDUCED_FROM:
        epoch += ZEROS[_FORMATS.get(str(stars[0].catalogue), "bkjd")] if stars else np.nan
    elif epoch < LEAST_FULL_JD:
        epoch += _REDUCED_ZERO
    return KnownSignal(
        (entry.name or f"row {index + 1}", *(str(row[key]) for key in _PLANET_NAMES if key in row)),
        entry.labels.get("disposition", ""),
        tuple(stars),
        position_in(columns.position(row)),
        np.nan if given["single"] else days("period"),
        days("period_err"),
        epoch,
        days("epoch_time_err"),
        days("duration"),
    )
