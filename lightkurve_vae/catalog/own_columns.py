"""The user's own columns, carried from a list of signals into the table of results."""

from collections.abc import Collection
from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import MaskedColumn
from astropy.time import Time

from ..inputs.lists.signal_columns import SOURCE
from ..inputs.lists.signal_rows import SignalRows
from ..inputs.text import column_key

# The results repeat these.
_NOT_CARRIED = {*SOURCE, "name", "ephemeris", "time_format"}
_PREFIX = "input_"


def own_columns(listed: SignalRows, taken: Collection[str]) -> dict[str, MaskedColumn]:
    """A column whose name the results use too, in any case, gets the prefix "input_"."""
    used, columns = {name.lower() for name in taken}, {}
    for title in listed.titles:
        cells = [row.get(title) for row in listed.rows]
        if column_key(title) in _NOT_CARRIED or not all(map(_is_plain, cells)):
            continue
        name = title
        while name.lower() in used:
            name = _PREFIX + name
        used.add(name.lower())
        columns[name] = _column(cells, listed)
    return columns


def _is_plain(cell: Any) -> bool:
    return not hasattr(cell, "period") and np.ndim(cell) == 0


def _column(cells: list[Any], listed: SignalRows) -> MaskedColumn:
    given = [cell for cell in cells if cell is not None]
    unit = given[0].unit if given and isinstance(given[0], u.Quantity) else None
    try:
        values = np.array([_number(cell, unit, listed) for cell in given])
    except (ValueError, TypeError):
        values = np.array([], object)
    if values.dtype.kind not in "bif" or not given:
        return MaskedColumn(["" if cell is None else str(cell) for cell in cells])
    missing = np.array([cell is None for cell in cells])
    column = MaskedColumn(np.zeros(len(cells), values.dtype), mask=missing, unit=unit)
    column[~missing] = values
    return column


def _number(cell: Any, unit: Any, listed: SignalRows) -> Any:
    if unit is not None:
        return u.Quantity(cell).to_value(unit)
    if isinstance(cell, Time):
        return cell.value
    if not isinstance(cell, str):
        return str(cell) if isinstance(cell, u.Quantity) else cell
    # Such text as "007" or "1_2" is a label, although Python would make a number of it.
    if "_" in cell or (cell[0] == "0" and cell[1:2].isdigit()):
        raise ValueError(cell)
    if cell.lstrip("+-").isdigit():
        return int(cell) if len(cell) < 19 or abs(int(cell)) < 2**63 else cell
    return listed.number(cell)
