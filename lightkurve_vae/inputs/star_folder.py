"""Which star a file belongs to, and finding a star's files in a folder."""

import re
import warnings
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from astropy.io import fits

from .files import FITS_SUFFIXES, TEXT_SUFFIXES

_NOT_LIGHT_CURVES = re.compile(r"[-_](tp|targ|dvt|astrocut)\.|^\.")
_PREFIXES = {"kic": "KIC", "kplr": "KIC", "tic": "TIC", "epic": "EPIC", "ktwo": "EPIC"}
_PREFIXED_ID = re.compile(rf"(?<![a-z])({'|'.join(_PREFIXES)})(?:[-_ ]?id)?[-_ ]?(\d+)")
_MISSION_WORDS = {"TIC": "tess", "EPIC": "k2", "KIC": "kepler"}
# Star IDs are long, unlike quarters, sectors and versions. Gaia's are longer still.
_LONG_NUMBER = re.compile(r"(?<![\d.])\d{6,16}(?!\d|\.\d)")
_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4,6})?|20\d{11}|24\d{5}")


class StarId(NamedTuple):
    """``catalogue`` is "KIC", "EPIC" or "TIC", or None if nothing says which."""

    catalogue: str | None
    number: int

    def __str__(self) -> str:
        return f"{self.catalogue} {self.number}"


def star_of_name(name: str) -> StarId | None:
    """The one star that a file's name, or a star's own, stands for."""
    name = name.lower()
    if prefixed := _PREFIXED_ID.search(name):
        return StarId(_PREFIXES[prefixed[1]], int(prefixed[2]))
    numbers = _LONG_NUMBER.findall(name)
    ids = [n for n in numbers if not _DATE.fullmatch(n) or name.startswith(n)]
    missions = (key for key, word in _MISSION_WORDS.items() if re.search(f"(?<![a-z]){word}", name))
    return StarId(next(missions, None), int(ids[0])) if ids else None


def star_of_file(path: Path) -> StarId | None:
    """By the file's name or, where that has no star and catalogue, by a FITS header."""
    star = star_of_name(path.name)
    if not (star and star.catalogue) and path.name.lower().endswith(FITS_SUFFIXES):
        # A damaged file is reported when it is read.
        with suppress(OSError, ValueError, TypeError), warnings.catch_warnings(action="ignore"):
            header = fits.getheader(path)
            if header.get("TICID"):
                return StarId("TIC", int(header["TICID"]))
            named = star_of_name(str(header.get("OBJECT")))
            return named if named and named.catalogue else star
    return star


def light_curve_files(folder: Path) -> list[Path]:
    """At any depth, leaving out pixel files and whatever is hidden."""
    return [
        path
        for path in sorted(folder.resolve().rglob("*"))
        if (name := path.name.lower()).endswith(FITS_SUFFIXES + TEXT_SUFFIXES)
        and not _NOT_LIGHT_CURVES.search(name)
        and not any(part[0] == "." for part in path.relative_to(folder.resolve()).parts)
        and not path.is_dir()
    ]


class StarFolder:
    def __init__(self, path: str | Path | None) -> None:
        self.path = Path(path or ".").expanduser()
        if not self.path.is_dir():
            raise ValueError(f"There is no folder {self.path}.")

    def resolve(self, name: str | PathLike[str]) -> Path:
        return (self.path / Path(name).expanduser()).resolve()

    def of_star(self, names: list[StarId]) -> tuple[Path, ...]:
        """The files of the first of a star's IDs that has any."""
        for star in names:
            if paths := self._index[star] + self._index[StarId(None, star.number)]:
                return tuple(sorted(paths))
        wanted = " or ".join(map(str, names))
        raise ValueError(f"No light curve file in {self.path} has {wanted} in its name.")

    @cached_property
    def _index(self) -> defaultdict[StarId | None, list[Path]]:
        index = defaultdict(list)
        for path in light_curve_files(self.path):
            index[star_of_file(path)].append(path)
        return index
