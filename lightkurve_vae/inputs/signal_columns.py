"""What the columns of a list of signals mean: ours, the NASA Exoplanet Archive's and ExoFOP's."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import astropy.units as u
from astropy.time import Time

from .column_names import time_label, time_unit
from .quantities import as_days
from .star_folder import StarId, star_of_name
from .text import column_key
from .time_system import LEAST_FULL_JD

Row = dict[str, Any]

SOURCE = ("file", "lc", "light_curve", "lightcurve", "filename", "file_name", "path")
# In order of preference: a K2 row also has a TIC number.
STAR_IDS = {
    **dict.fromkeys(("kepid", "kic", "kic_id"), "KIC"),
    **dict.fromkeys(("epic_hostname", "epic", "epic_id", "epic_name"), "EPIC"),
    **dict.fromkeys(("tid", "tic_id", "ticid", "tic", "ctoi"), "TIC"),
}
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
        **dict.fromkeys(("epoch_time", "epoch", "t0", "transit_epoch"), ""),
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


class SignalColumns:
    """``units`` holds, by column key, the units that a table states apart from its names."""

    def __init__(
        self, keys: Iterable[str], units: Mapping[str, str], number: Callable[[str], float]
    ) -> None:
        keys, self._number = list(keys), number
        if not set(keys) & {*SOURCE, *STAR_IDS}:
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
        self._stellar = {
            keyword + suffix: key
            for keyword, names in _STELLAR.items()
            for suffix, ending in (("", ""), ("_ERR", "_?(err1?|error)"))
            for key in keys
            if re.fullmatch(f"({names}){ending}", key)
        }

    def ephemeris(self, row: Row) -> Row:
        """The period, epoch_time and duration, each None if the row has none."""
        found: Row = dict.fromkeys(_PARTS)
        for part, columns in self._parts.items():
            if key := first(row, columns):
                convert = _epoch if part == "epoch_time" else _length
                found[part] = convert(self._value(row, key), key, columns[key])
        return found

    def stellar(self, row: Row) -> Row:
        """What the row says of its star, under the keys of a light curve's meta."""
        found = {name: self._value(row, key) for name, key in self._stellar.items() if key in row}
        return {name: value for name, value in found.items() if name.removesuffix("_ERR") in found}

    def _value(self, row: Row, key: str) -> Any:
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
    host = star_of_name(str(row.get("hostname")))
    return list(dict.fromkeys([host, *ids] if host and host.catalogue else ids))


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
