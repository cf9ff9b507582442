"""Which star a file belongs to, and finding a star's files in a folder."""

import os
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from astropy.io import fits
from astropy.utils.exceptions import AstropyWarning

from ...output.text import spellings
from ..curves.files import FITS_SUFFIXES, TEXT_SUFFIXES

_NOT_LIGHT_CURVES = re.compile(r"[-_](tp|targ|dvt|astrocut)\.")
_PREFIXES = {"kic": "KIC", "kplr": "KIC", "tic": "TIC", "epic": "EPIC", "ktwo": "EPIC"}
_PREFIXED_ID = re.compile(rf"(?<![a-z])({'|'.join(_PREFIXES)})(?:[-_ ]?id)?[-_ ]?(\d+)")
_MISSION_WORDS = {"TIC": "tess", "EPIC": "k2", "KIC": "kepler"}
# Star IDs are long, unlike quarters, sectors and versions. Gaia's are longer still.
_LONG_NUMBER = re.compile(r"(?<![\d.])\d{6,16}(?!\d|\.\d)")
_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_CALENDAR_DATE = "|".join(
    f"{year}{_MONTH}{_DAY}|({_DAY}{_MONTH}|{_MONTH}{_DAY}){year}" for year in (_YEAR, r"\d\d")
)
_TIME_OF_DAY = r"([01]\d|2[0-3])[0-5]\d([0-5]\d)?"
# In any usual order, with or without the time; a month; a day of the year; a Julian date.
_DATE = re.compile(
    rf"(?<!\d)(({_CALENDAR_DATE})([-_t]?{_TIME_OF_DAY})?|{_YEAR}{_MONTH}"
    rf"|20[0-4]\d[0-3]\d\d({_TIME_OF_DAY})?|24\d{{5}})(?!\d)"
)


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
    if ids := _LONG_NUMBER.findall(_DATE.sub("", name)):
        named = (
            key for key, word in _MISSION_WORDS.items() if re.search(f"(?<![a-z]){word}", name)
        )
        return StarId(next(named, None), int(ids[0]))
    # An ID can look like a date. A list may ask for it, but it never joins files into one star.
    leading = _LONG_NUMBER.match(name)
    return StarId(None, int(leading[0])) if leading else None


def star_of_file(path: Path) -> StarId | None:
    """By the file's name or, where that has no star and catalogue, by a FITS header."""
    star = star_of_name(path.name)
    if not (star and star.catalogue) and path.name.lower().endswith(FITS_SUFFIXES):
        # A damaged file is reported when it is read.
        with suppress(Exception), warnings.catch_warnings(action="ignore", category=AstropyWarning):
            header = fits.getheader(path)
            if header.get("TICID"):
                return StarId("TIC", int(header["TICID"]))
            named = star_of_name(str(header.get("OBJECT")))
            return named if named and named.catalogue else star
    return star


class FolderContents(NamedTuple):
    files: list[Path]
    unreadable: list[Path]


def light_curve_files(folder: Path) -> FolderContents:
    """At any depth and through links, each once, leaving out pixel files and whatever is hidden."""
    files, visited = [], set()
    unreadable: list[Path] = []
    for root, folders, names in os.walk(
        os.path.realpath(folder),
        onerror=lambda error: unreadable.append(Path(error.filename)),
        followlinks=True,
    ):
        # A link may lead back to a folder above it.
        if (real := os.path.realpath(root)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name[0] != ".")
        for path in (Path(root, name) for name in names if name[0] != "."):
            if not (name := path.name.lower()).endswith(FITS_SUFFIXES + TEXT_SUFFIXES):
                # The link's folder may be on a disk that is not mounted.
                if not path.suffix and not os.path.exists(path):
                    unreadable.append(path)
            elif not _NOT_LIGHT_CURVES.search(name):
                files.append(path)
    return FolderContents(each_once(sorted(files)), sorted(unreadable))


def each_once(paths: list[Path]) -> list[Path]:
    """The first of the names by which links reach each file."""
    return sorted({os.path.realpath(path): path for path in reversed(paths)}.values())


def files_named(cell: str | PathLike[str], folder: Path) -> tuple[Path, ...]:
    """The file that a list's cell names. A result table has all of a star's files in one cell."""
    whole, parts, words = _existing(os.fspath(cell), folder), [], []
    # Spaces separate the names, and may also be part of one.
    for word in os.fspath(cell).split(" "):
        words.append(word)
        path = _existing(" ".join(words), folder)
        if word.lower().endswith(FITS_SUFFIXES + TEXT_SUFFIXES) or os.path.isfile(path):
            parts.append(path)
            words = []
    paths = [whole] if words or os.path.exists(whole) else parts
    return tuple(Path(os.path.realpath(path)) for path in paths)


def _existing(cell: str, folder: Path) -> Path:
    paths = [folder / os.path.expanduser(name) for name in spellings(cell)]
    return next(filter(os.path.exists, paths), paths[0])


class StarFolder:
    def __init__(self, path: str | Path | None) -> None:
        self.path = Path(os.path.realpath(Path(path or ".").expanduser()))
        if not os.path.isdir(self.path):
            raise ValueError(f"There is no folder {path}.")
        self.unreadable: list[Path] = []

    def subfolder(self, cell: str) -> Path:
        return Path(os.path.realpath(_existing(cell, self.path)))

    def of_star(self, names: list[StarId]) -> tuple[Path, ...]:
        """The files of the first of a star's IDs that has any."""
        for star in names:
            if paths := self._index[star] + self._index[StarId(None, star.number)]:
                return tuple(sorted(paths))
        wanted = " or ".join(map(str, names))
        raise ValueError(
            f"No light curve file in {self.path} has {wanted} in its name. {self.omission}".strip()
        )

    @property
    def omission(self) -> str:
        """A sentence on the folders in which a star's files may have been missed."""
        folders = ", ".join(str(path.relative_to(self.path)) for path in self.unreadable)
        return folders and f"These folders could not be read: {folders}."

    @cached_property
    def _index(self) -> defaultdict[StarId | None, list[Path]]:
        index = defaultdict(list)
        files, self.unreadable = light_curve_files(self.path)
        for path in files:
            index[star_of_file(path)].append(path)
        return index
