"""The user's table of stars, which gives a folder's light curves their stellar values."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from ..quantities import unmasked
from ..star import SOLAR_LOGG
from ..text import column_key
from .signal_columns import HOSTS, SOURCE, Row, SignalColumns, star_ids
from .signal_list import Entry
from .signal_rows import SignalRows, read_rows
from .star_folder import star_of_name

# In a table of stars these can only be the star's, as in the TIC and the KIC.
_SHORT_NAMES = {
    **dict.fromkeys(("radius", "rad"), "star_radius"),
    **dict.fromkeys(("logg", "log_g"), "star_logg"),
    **{"teff": "star_teff", "mass": "star_mass"},
}
_MAGNITUDES = {"tmag": "TESSMAG", "tess_mag": "TESSMAG", "kepmag": "KEPMAG"}
_STELLAR = re.compile(r"(star|stellar|st)_.*|(koi|tce)_s(rad|logg|teff).*|(ra|dec)(_deg)?")


def with_stars(entries: list[Entry], table: Any) -> list[Entry]:
    """A star is found by its catalogue number, its name or its file's name."""
    if table is None:
        return entries
    by_name = _stars_by_name(read_rows(table))
    found = [next(filter(None, map(by_name.get, _names_of(entry))), None) for entry in entries]
    if not any(found):
        raise ValueError(
            "stars= has values for none of the light curves. It needs a column such as star, "
            "tic_id or file, and some of radius, mass, logg and teff."
        )
    return [
        replace(entry, stellar=own or entry.stellar)
        for entry, own in zip(entries, found, strict=True)
    ]


def _names_of(entry: Entry) -> list[str]:
    """Light curves in memory go by their labels."""
    labels = [] if entry.paths else [str(lc.meta.get("LABEL")) for lc in entry.source]
    return [entry.name, entry.file, *(path.name for path in entry.paths), *labels]


def _key(title: str, is_tic: bool) -> str:
    key = re.sub(r"^e_(.*)", r"\1_err", column_key(title))
    stem, ending = re.split(r"(?=_err|$)", key, maxsplit=1)
    return "tic_id" if key == "id" and is_tic else _SHORT_NAMES.get(stem, stem) + ending


def _stars_by_name(listed: SignalRows) -> dict[str, Row]:
    is_tic = "tmag" in map(column_key, listed.titles)
    keys = {title: _key(title, is_tic) for title in listed.titles}
    columns = SignalColumns(["file", *filter(_STELLAR.fullmatch, keys.values())], {}, listed.number)
    stars: dict[str, Row] = {}
    for index, cells in enumerate(listed.rows):
        row = {keys[title]: cell for title, cell in cells.items() if title}
        try:
            if index in listed.faults:
                raise ValueError(listed.faults[index])
            values = _values(row, columns)
        except ValueError as error:
            raise ValueError(f"Row {index + 1} of stars= cannot be read: {error}") from None
        words = [str(row[key]) for key in (*SOURCE, *HOSTS, "name", "target") if key in row]
        ids = [*star_ids(row), *filter(None, map(star_of_name, words))]
        for name in (*map(str, ids), *words, *(PurePath(word).name for word in words)):
            # A table of planets lists a star several times.
            if "RADIUS" not in stars.get(name, {}):
                stars[name] = values
    return stars


def _values(row: Row, columns: SignalColumns) -> Row:
    values = columns.stellar(row)
    if "RADIUS" in values and "LOGG" not in values and "star_mass" in row:
        mass, radius = float(unmasked(columns.value(row, "star_mass"))), unmasked(values["RADIUS"])
        if mass > 0 and radius > 0:
            values["LOGG"] = SOLAR_LOGG + float(np.log10(mass / radius**2))
    magnitudes = {name: key for key, name in _MAGNITUDES.items() if key in row}
    return values | {
        name: float(unmasked(columns.value(row, key))) for name, key in magnitudes.items()
    }
