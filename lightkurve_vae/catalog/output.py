"""The table of results, and writing it."""

import json
import os
import warnings
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from astropy.io.fits.verify import VerifyWarning
from astropy.table import Table

from ..output.atomic import replacing, require_folder_for
from ..output.text import escaped, no_comment, no_formula

FORMATS = {".ecsv": "ascii.ecsv", ".csv": "ascii.csv", ".fits": "fits", ".parquet": "parquet"}
TEXT_FORMATS = (".ecsv", ".csv")
_FITS_NAME = 68  # the characters that a header card has room for


def checked_output(path: str | Path) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"The output's name must end in one of {list(FORMATS)}, unlike {path}.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise ValueError("Parquet output needs pyarrow: pip install pyarrow.")
    return require_folder_for(path)


def with_relative_folders(table: Table, start: Path) -> Table:
    """So that a table still finds its light curves after both have been moved or sent on."""

    def relative(folder: str) -> str:
        try:
            return folder and Path(os.path.relpath(folder, start.resolve())).as_posix()
        except ValueError:  # No relative path leads to another of Windows' drives.
            return folder

    table = table.copy(copy_data=False)
    table["folder"] = list(map(cache(relative), table["folder"]))
    return table


def write(table: Table, path: Path) -> None:
    suffix, table = path.suffix.lower(), table.copy(copy_data=False)
    for name in [name for name in table.colnames if table[name].dtype.kind == "U"]:
        cells = [" ".join(cell.splitlines()) for cell in table[name]]
        if suffix == ".csv":
            cells = list(map(no_formula, cells))
        elif suffix == ".fits":
            cells = list(map(escaped, cells))
        if suffix in TEXT_FORMATS and name == table.colnames[0]:
            cells = list(map(no_comment, cells))
        table[name] = cells
    if suffix == ".csv":
        table.rename_columns(table.colnames, [no_formula(name) for name in table.colnames])
    if suffix == ".fits":
        # FITS would read a masked flag back as true, and has no nested headers.
        for name in [name for name in table.colnames if table[name].dtype == bool]:
            table[name] = np.array(np.ma.filled(table[name], False))
        for column in (column for column in table.itercols() if column.unit):
            try:
                column.unit.to_string("fits")
            except ValueError:
                column.unit = None  # FITS has no Earth radius
        table.rename_columns(
            table.colnames, [escaped(name)[:_FITS_NAME] for name in table.colnames]
        )
        table.meta = {"LKVAE": json.dumps(table.meta["lightkurve_vae"])}
    # FITS recommends plainer column names than users have.
    with (
        replacing(path) as scratch,
        warnings.catch_warnings(action="ignore", category=VerifyWarning),
    ):
        if suffix in TEXT_FORMATS:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                table.write(file, format=FORMATS[suffix])
        else:
            table.write(scratch, format=FORMATS[suffix], overwrite=True)
