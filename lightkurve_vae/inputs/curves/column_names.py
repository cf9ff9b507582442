"""What the names of a light curve's columns say: which is which, and in what unit."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import astropy.units as u

from ..text import column_key
from ..time_system import ZEROS
from .flux import parse_unit
from .quality import PRODUCT_FLAGS

_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")
_NOT_A_TIME = r"fold|phase|corr(?!ected)|err|bin_s|exp"
_NOT_A_FLUX = r"err|unc|sig(?!nal)|snr|bkg|background|sky|model|centr|(?<!de)trend$|^e_"
BARYCENTRIC_TIME = r"(.*_)?(b[ktm]?jd|tbjd|tjd)(_.*)?"
PLAIN_TIME = r"time|t|t_raw"
# For each role, the names to look for in order of preference, and words that rule one out.
_ROLES = {
    "time": (
        (
            r"(.*_)?bjd_?tdb(_.*)?",
            BARYCENTRIC_TIME,
            PLAIN_TIME,
            r"(.*_)?hjd(_.*)?",
            r"(.*_)?([mr]?jd|j_d|julian_date|time)(_.*)?",
        ),
        _NOT_A_TIME,
    ),
    "flux": (
        (
            r"flux|f",
            r".*(pdc|kspsap|det|cor).*flux.*|flux_?(cor|pdc|det).*|fcor|pdcsap",
            r".*flux.*|counts|brightness",
            r"(.*_)?[a-z]?mag(nitude)?s?(_.*)?",
        ),
        _NOT_A_FLUX,
    ),
    "sap_flux": ((r"sap_flux",), r"^$"),
    "pdcsap_flux": ((r"pdcsap_flux",), r"^$"),
    **{name: ((name,), r"^$") for name in PRODUCT_FLAGS},
    "quality": ((r"quality", r"(.*_)?d?qual(ity)?(_flags?)?|tess_flags"), r"^$"),
    "centroid_col": ((r"centroid_(col|x)", r"mom_centr1", r"x_?centroid|sap_x"), r"^$"),
    "centroid_row": ((r"centroid_(row|y)", r"mom_centr2", r"y_?centroid|sap_y"), r"^$"),
    "pos_corr1": ((r"pos_corr1",), r"^$"),
    "pos_corr2": ((r"pos_corr2",), r"^$"),
}
_TIME_FORMATS = {"bkjd": "bkjd", "btjd": "b?tjd|tbjd", "mjd": "b?mjd"}
_REDUCED_JD = 2400000.0
_TIME_UNITS = {
    "d|days?": u.day,
    "h|hrs?|hours?": u.hour,
    "min|mins|minutes?": u.minute,
    "s|secs?|seconds?": u.second,
}
_FLUX_UNITS = {
    "mmags?|millimag(nitude)?s?": "mmag",
    "[a-z]?mag(nitude)?s?": "mag",
    "ppm": "ppm",
    "ppth?|parts_per_thousand": "ppt",
    "percent|pct": "percent",
}


class TimeLabel(NamedTuple):
    """``offset`` is the Julian date of 0, for a count from a day that no format starts on."""

    format: str | None
    offset: float = 0.0
    scale: str = "tdb"


def find_columns(titles: Sequence[str]) -> dict[str, int]:
    """The index of the column for each role that some title fits."""
    # "Flux (ppm)" is the flux by its stem, and "Time (BJD)" is barycentric by its unit.
    spellings = [(column_key(title), column_key(_BRACKETS.sub("", title))) for title in titles]
    found: dict[str, int] = {}
    for role, (wanted, unwanted) in _ROLES.items():
        for pattern in wanted:
            for index, keys in enumerate(spellings):
                fits = any(re.fullmatch(pattern, key) for key in keys)
                if fits and not re.search(unwanted, keys[0]):
                    found.setdefault(role, index)
    return found


def time_label(title: str) -> TimeLabel:
    """From a title such as "time_btjd", "BJD - 2450000" or "JD_UTC"."""
    key = column_key(title)
    scale = "utc" if _has_word(key, "utc") else "tdb"
    if stated := re.search(r"(?<!\d)(24\d{5})(_5)?(?!\d)", key.replace("_000", "000")):
        offset = int(stated[1]) + 0.5 * bool(stated[2])
        name = next((name for name, zero in ZEROS.items() if zero == offset), None)
        return TimeLabel(name, 0.0, scale) if name else TimeLabel("jd", offset, scale)
    if _has_word(key, "rjd"):
        return TimeLabel("jd", _REDUCED_JD, scale)
    named = (name for name, words in _TIME_FORMATS.items() if _has_word(key, words))
    return TimeLabel(next(named, None), 0.0, scale)


def time_unit(title: str) -> Any:
    """The unit of time that ends a title, as in "Duration (hrs)", or None."""
    last = column_key(title).rpartition("_")[2]
    return next((unit for words, unit in _TIME_UNITS.items() if re.fullmatch(words, last)), None)


def flux_unit_of(title: str) -> Any:
    """The unit that a flux column's title states, or None."""
    key = column_key(title.replace("%", " percent "))
    for words, name in _FLUX_UNITS.items():
        if _has_word(key, words):
            return parse_unit(name)
    for text in _BRACKETS.findall(title):
        # Brackets also hold words such as "normalised", which are no units.
        try:
            return parse_unit(text.strip())
        except ValueError:
            continue
    return None


def _has_word(key: str, words: str) -> bool:
    return bool(re.search(rf"(^|_)({words})(_|$)", key))
