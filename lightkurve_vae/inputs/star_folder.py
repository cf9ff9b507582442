"""Finding a star's light curve files in a folder."""

import re
from collections import defaultdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from .files import FITS_SUFFIXES, TEXT_SUFFIXES

_NOT_LIGHT_CURVES = re.compile(r"[-_](tp|targ|dvt)\.|^\.")
# Star IDs are long or follow their catalogue's name, unlike quarters, sectors and versions.
_ID = re.compile(r"(?:kic|kplr|tic|epic|ktwo)[-_ ]?(\d+)|(?<![\d.])(\d{6,})")
_CATALOGUES = {"TIC": "tess|tic", "EPIC": "ktwo|epic|k2", "KIC": "kplr|kic|kepler"}


class StarFolder:
    def __init__(self, path: str | Path | None) -> None:
        self.path = Path(path or ".").expanduser()
        if not self.path.is_dir():
            raise ValueError(f"There is no folder {self.path}.")

    def resolve(self, name: str | PathLike[str]) -> Path:
        return (self.path / Path(name).expanduser()).resolve()

    def of_star(self, catalogue: str, star: Any) -> tuple[Path, ...]:
        """Every file, at any depth, that has the star's ID in its name."""
        digits = re.search(r"\d+", str(star))
        found = self._index.get(int(digits[0]), []) if digits else []
        paths = tuple(path for path, named in found if named in (catalogue, None))
        if not paths:
            raise ValueError(
                f"No light curve file in {self.path} has {catalogue} {star} in its name."
            )
        return paths

    @cached_property
    def _index(self) -> dict[int, list[tuple[Path, str | None]]]:
        index = defaultdict(list)
        for path in sorted(self.path.resolve().rglob("*")):
            name = path.name.lower()
            if name.endswith(FITS_SUFFIXES + TEXT_SUFFIXES) and not _NOT_LIGHT_CURVES.search(name):
                named = next(
                    (key for key, words in _CATALOGUES.items() if re.search(words, name)), None
                )
                for number in {int("".join(groups)) for groups in _ID.findall(name)}:
                    index[number].append((path, named))
        return index
