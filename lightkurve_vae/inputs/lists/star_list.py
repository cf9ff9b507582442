"""Files, folders and light curves as one `Entry` per star."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from astropy.table import Table
from lightkurve import LightCurveCollection

from .protect import is_result_table
from .signal_list import Entry
from .star_folder import StarId, each_once, light_curve_files, star_of_file, star_of_name


def star_entries(sources: Any) -> list[Entry]:
    """Files with one KIC, EPIC or TIC number are one star. Anything else is a star of its own."""
    if isinstance(sources, str | os.PathLike | Table) or not isinstance(sources, Iterable):
        sources = [sources]
    stars: dict[Any, list[Any]] = defaultdict(list)
    for source in sources:
        if isinstance(source, str | os.PathLike):
            for path in _files(Path(source).expanduser()):
                if _named(star := star_of_file(path)):
                    stars[star].append(path)
                elif not is_result_table(path):
                    stars[os.path.realpath(path)].append(path)
        elif isinstance(source, Table):
            star = star_of_name(str(source.meta.get("LABEL")))
            stars[star if _named(star) else id(source)].append(source)
        elif isinstance(source, LightCurveCollection):
            stars[id(source)] += source
        else:
            raise ValueError(
                f"Expected files, folders or light curves, not a {type(source).__name__}."
            )
    if not stars:
        raise ValueError("There are no light curves to search: no FITS or text file was found.")
    paths = [member for members in stars.values() for member in members if isinstance(member, Path)]
    root = Path(os.path.commonpath([path.parent for path in paths])) if paths else Path()
    return [_entry(row, *item, root) for row, item in enumerate(stars.items())]


def _named(star: StarId | None) -> bool:
    return bool(star and star.catalogue)


def _files(path: Path) -> list[Path]:
    """A folder that cannot be read stands for itself, and gets a row that says so."""
    if os.path.isdir(path):
        files, unreadable = light_curve_files(path)
        return files + unreadable
    if os.path.lexists(path):
        return [Path(os.path.realpath(path))]
    # Neither Python nor the shell on Windows expands a pattern such as "sector1/*.fits".
    if not (matches := sorted(glob.glob(str(path)))):
        raise ValueError(f"There is no file or folder {path}.")
    return [file for match in matches for file in _files(Path(match))]


def _entry(row: int, star: Any, members: list[Any], root: Path) -> Entry:
    name = str(star) if isinstance(star, StarId) else ""
    paths = tuple(each_once(sorted(member for member in members if isinstance(member, Path))))
    if not paths:
        return Entry(row, name, source=LightCurveCollection(members))
    entry = Entry(row, name, source=paths).with_files_in(root)
    if not all(isinstance(member, Path) for member in members):
        return replace(entry, error="Give a star as files or as light curves, not both.")
    return entry
