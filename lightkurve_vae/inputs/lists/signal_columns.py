"""What the columns of a list of signals mean: ours, the NASA Exoplanet Archive's and ExoFOP's."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import astropy.units as u
import numpy as np
from astropy.coordinates import Angle
from astropy.time import Time

from ..curves.column_names import time_label, time_unit
from ..ephemeris import Ephemeris
from ..quantities import as_days, unmasked
from ..star import is_placeholder
from ..text import column_key
from ..time_system import LEAST_FULL_JD, ZEROS
from .star_folder import StarId, star_of_name

Row = dict[str, Any]

SOURCE = ("file", "lc", "light_curve", "lightcurve", "filename", "file_name", "path")
# In order of preference: a K2 row also has a TIC number.
STAR_IDS = {
    **dict.fromkeys(("kepid", "kic", "kic_id"), "KIC"),
    **dict.fromkeys(("epic_hostname", "epic", "epic_id", "epic_name"), "EPIC"),
    **dict.fromkeys(("tid", "tic_id", "ticid", "tic", "tess_id", "ctoi"), "TIC"),
}
# These hold a catalogue's name before the number.
HOSTS = ("hostname", "star")
NAMES = {
    **dict.fromkeys(("name", "target", "kepoi_name", "pl_name", "epic_candname"), ""),
    **{"toi": "TOI-", "ctoi": "CTOI-", "tceid": ""},
}
# For each part of an ephemeris, its columns, and the unit that each has if it states none.
_PARTS = {
    "period": dict.fromkeys(
        ("period", "orbital_period", "koi_period", "tce_period", "pl_orbper"), "d"
    ),
    "epoch_time": {
        **dict.fromkeys(("epoch_time", "epoch", "t0", "bjd0", "transit_epoch"), ""),
        **dict.fromkeys(("koi_time0bk", "tce_time0bk"), "bkjd"),
        "tce_time0bt": "btjd",
        **dict.fromkeys(
            ("koi_time0", "tce_time0", "pl_tranmid", "midpoint", "transit_midpoint"), ""
        ),
    },
    "duration": {
        **dict.fromkeys(("koi_duration", "tce_duration", "pl_trandurh", "pl_trandur"), "h"),
        **dict.fromkeys(("duration", "transit_duration"), ""),
    },
}
_TIME_UNIT = r"d|days?|h|hrs?|hours?|mins?|minutes?|s|secs?|seconds?"
_TIME_FORMAT = r"(d|days?|[bt]?[ktmb]?jd|tdb|utc|24\d{5}|2_4\d\d_\d{3}|[05])"
_UNITS = {
    "period": _TIME_UNIT,
    "duration": _TIME_UNIT,
    "epoch_time": rf"{_TIME_FORMAT}(_{_TIME_FORMAT})*",
}
# A column with such a name must not quietly be replaced by a search or an estimate.
_LOOKS_LIKE = {
    "period": r"^p(_?(d|days?|orb|\d))?$|(^|_)per(_|$)|period|orbper|^p_?orb|^orbit$",
    "epoch_time": r"epoch|ephem|^t_?([0co](_|$)|tr|ref|zero|cen)|mid|conj|time_?0|transit_time|jd",
    "duration": r"(^|_)t?_?dur|trandur|^t_?14|^(transit_)?width|^w(_|$)",
}
_NOT_THE_EPHEMERIS = r"err|unc|sigma|rot|lim|^n_|^num"
_OUR_NAMES = {"period": "period", "epoch_time": "epoch_time", "duration": "duration_hours"}
# The names of each stellar value, for the keys of a light curve's meta.
_STELLAR = {
    "RADIUS": r"(star|stellar)_radius(_r_?sun)?|koi_srad|tce_sradius|st_rad",
    "LOGG": r"(star|stellar)_log_?g(_cm_s_2)?|koi_slogg|tce_slogg|st_logg",
    "TEFF": r"(star|stellar)_(teff|eff_temp)(_k)?|koi_steff|tce_steff|st_teff",
}
_ERROR_ENDINGS = ("_err", "_error", "err", "_err1", "_err2", "err1", "err2")
_FROM_A_SEARCH = ("false_alarm_probability", "searched_span")
# Only our own result tables have both.
RESULT_COLUMNS = ("odd_even_sigma", "duration_hours")


class SignalColumns:
    """``units`` holds, by column key, the units that a table states apart from its names."""

    def __init__(
        self, keys: Iterable[str], units: Mapping[str, str], number: Callable[[str], float]
    ) -> None:
        keys, self._number = list(keys), number
        if not set(keys) & {*SOURCE, *STAR_IDS, *HOSTS}:
            raise ValueError(
                f"The signals need a 'file' column or an archive's star ID. They have: {keys}."
            )
        self._parts = {part: _columns_of(part, keys, units) for part in _PARTS}
        for part, found in self._parts.items():
            odd = [key for key in keys if re.search(_LOOKS_LIKE[part], key)]
            odd = [key for key in odd if not re.search(_NOT_THE_EPHEMERIS, key)]
            if odd and not found and not ("ephemeris" in keys and odd == ["ephemeris"]):
                raise ValueError(
                    f"The signals have the column {odd[0]!r}, which is not understood. "
                    f"Rename it to {_OUR_NAMES[part]!r}, or remove it."
                )
        self.are_results = set(RESULT_COLUMNS) <= set(keys)
        self._stellar = {
            keyword: key
            for keyword, names in _STELLAR.items()
            for key in keys
            if re.fullmatch(names, key)
        }

    def ephemeris(self, row: Row) -> Row:
        """The period, epoch_time and duration, each None if the row has none."""
        found: Row = dict.fromkeys(_PARTS)
        for part in _PARTS:
            if key := self._key_of(part, row):
                convert = _epoch if part == "epoch_time" else _length
                found[part] = convert(self.value(row, key), key, self._parts[part][key])
        zero = ZEROS.get(str(row.get("time_format")).lower()) if self.are_results else None
        # A bare number would follow the file's own clock, which the results have put right.
        if zero and isinstance(epoch := found["epoch_time"], float) and epoch < LEAST_FULL_JD:
            found["epoch_time"] = zero + epoch
        return found

    def details(self, row: Row) -> Row:
        """What else the row says of its ephemeris, as keywords of `Ephemeris`."""
        found = {name: self.value(row, name) for name in _FROM_A_SEARCH if name in row}
        for part in ("period", "epoch_time"):
            if (key := self._key_of(part, row)) and (error := self._error(row, key)) is not None:
                unit = self._parts[part][key] if part == "period" else ""
                found[f"{part}_err"] = _length(error, key, unit)
        aliases = str(row.get("alias_periods", "")).split()
        found["aliases"] = [self.value({"alias_periods": x}, "alias_periods") for x in aliases]
        # Tables of 0.2.0 have no such column. They fail the period and suggest no other.
        lone = row.get("check_period") == "fail" and "suggested_period" not in row
        found["single"] = str(row.get("single", lone)).lower() in ("true", "1", "1.0", "yes")
        return found

    def excluded(self, row: Row) -> tuple[Ephemeris, ...]:
        """The other signals that were left out when a result table's row was made."""
        cells = str(row.get("excluded", "") if self.are_results else "").split("|")
        try:
            numbers = [tuple(map(float, cell.split())) for cell in cells if cell.strip()]
            return tuple(Ephemeris(period, epoch, days * u.day) for period, epoch, days in numbers)
        except ValueError:
            raise ValueError(
                f"excluded must hold periods, epochs and durations, not {row['excluded']!r}."
            ) from None

    def stellar(self, row: Row) -> Row:
        """What the row says of its star, under the keys of a light curve's meta."""
        found = {}
        for keyword, key in self._stellar.items():
            if key in row:
                found[keyword] = self.value(row, key)
                if (error := self._error(row, key)) is not None:
                    found[f"{keyword}_ERR"] = error
        return ({} if is_placeholder(found) else found) | self.position(row)

    def position(self, row: Row) -> Row:
        return _position(row, self._number)

    def _key_of(self, part: str, row: Row) -> str | None:
        """A result table ends with the columns of its list, which its own have superseded."""
        if self.are_results and _OUR_NAMES[part] in row:
            return _OUR_NAMES[part]
        return first(row, self._parts[part])

    def _error(self, row: Row, key: str) -> Any:
        """The archives give an upper and a negative lower error, of which this is the mean size."""
        sizes = []
        for name in (key + ending for ending in _ERROR_ENDINGS):
            # They write 0, or words, where there is none.
            with suppress(KeyError, TypeError, ValueError):
                size = abs(self.value(row, name))
                sizes += [size] * bool(0 < unmasked(size) < np.inf)
        return sum(sizes[1:], sizes[0]) / len(sizes) if sizes else None

    def value(self, row: Row, key: str) -> Any:
        try:
            return self._number(row[key]) if isinstance(row[key], str) else row[key]
        except ValueError:
            raise ValueError(f"{key} must be a number, not {row[key]!r}.") from None


def first(row: Row, keys: Iterable[str]) -> str | None:
    return next((key for key in keys if key in row), None)


def star_ids(row: Row) -> list[StarId]:
    """Every ID that a row gives for its star. A CTOI's number starts with its TIC number."""
    ids = [
        StarId(catalogue, int(digits[0]))
        for key, catalogue in STAR_IDS.items()
        if (digits := re.search(r"\d+", str(row.get(key))))
    ]
    host = star_of_name(str(row.get(first(row, HOSTS) or "")))
    return list(dict.fromkeys([host, *ids] if host and host.catalogue else ids))


def _position(row: Row, number: Callable[[str], float]) -> Row:
    """In degrees. ExoFOP gives hours and degrees with colons. What is no position is unknown."""

    def degrees(cell: Any, with_colons: u.UnitBase) -> float:
        if isinstance(cell, str) and ":" in cell:
            return float(Angle(cell, with_colons).deg)
        return float(u.Quantity(number(cell) if isinstance(cell, str) else cell, u.deg).value)

    try:
        ra, dec = (row[first(row, (name, f"{name}_deg")) or ""] for name in ("ra", "dec"))
        return {"RA": degrees(ra, u.hourangle), "DEC": degrees(dec, u.deg)}
    except (KeyError, TypeError, ValueError):
        return {}


def _columns_of(part: str, keys: list[str], units: Mapping[str, str]) -> dict[str, str]:
    """The keys that hold a part of the ephemeris, in order of preference, with their units."""
    found = {}
    for stem, usual in _PARTS[part].items():
        for key in keys:
            if named := re.fullmatch(f"{stem}(?:_({_UNITS[part]}))?", key):
                stated = column_key(units.get(key, ""))
                if stated and not re.fullmatch(_UNITS[part], stated):
                    raise ValueError(f"The unit of {key}, {units[key]!r}, is not understood.")
                if part == "epoch_time":  # "days" does not say from when
                    found[key] = f"{named[1] or ''} {stated} {usual}"
                else:
                    found[key] = stated or named[1] or usual
    return found


def _length(value: Any, key: str, unit: str) -> Any:
    if not unit or hasattr(value, "unit") or not isinstance(value, int | float):
        return value
    return as_days(value, key) * time_unit(unit)


def _epoch(value: Any, key: str, unit: str) -> Any:
    label = time_label(unit)
    if isinstance(value, Time) or not label.format:
        return value
    days = as_days(value, key)
    if days > LEAST_FULL_JD:
        return days * u.day
    if label.offset:
        return Time(label.offset, days, format="jd", scale=label.scale)
    return Time(days, format=label.format, scale=label.scale)
