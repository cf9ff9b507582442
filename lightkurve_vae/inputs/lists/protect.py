"""The guard that keeps an output from replacing a user's data."""

import os
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from ...output.atomic import require_folder_for
from ..curves.files import read
from .signal_columns import RESULT_COLUMNS


def checked_target(output: str | Path, inputs: Iterable[Any]) -> Path:
    """A path that can be written, and that is none of the ``inputs`` and no light curve."""
    target = require_folder_for(output)
    if not target.exists():
        return target
    for source in inputs:
        path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
        # Unlike a comparison of names, this sees through links and a disk that ignores case.
        if path and os.path.exists(path) and path.samefile(target):
            raise ValueError(f"The output {target} is one of the inputs. Choose another name.")
    # A row with a typo in its file's name does not name the file that it means.
    if not is_result_table(target) and _is_light_curve(target):
        raise ValueError(f"The output {target} would replace a light curve. Choose another name.")
    return target


def is_result_table(path: Path) -> bool:
    """Whether a file's header has the columns that only our own tables have."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        start = file.read(2**16)
        return all(name.encode() in start for name in RESULT_COLUMNS)
    return False


def _is_light_curve(path: Path) -> bool:
    try:
        read(path, flux_unit="relative")
    except ValueError:
        return False
    return True
