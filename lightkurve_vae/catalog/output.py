"""The table of results, and writing it."""

import json
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from astropy.io.fits.verify import VerifyWarning
from astropy.table import Table

from ..output.atomic import replacing, require_folder_for

FORMATS = {".ecsv": "ascii.ecsv", ".csv": "ascii.csv", ".fits": "fits", ".parquet": "parquet"}
_FITS_NAME = 68  # the characters that a header card has room for
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def checked_output(path: str | Path) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"The output's name must end in one of {list(FORMATS)}, unlike {path}.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise ValueError("Parquet output needs pyarrow: pip install pyarrow.")
    return require_folder_for(path)


def write(table: Table, path: Path) -> None:
    suffix, table = path.suffix.lower(), table.copy(copy_data=False)
    for name in [name for name in table.colnames if table[name].dtype.kind == "U"]:
        cells = [" ".join(cell.splitlines()) for cell in table[name]]
        if suffix == ".csv":
            cells = list(map(_as_text, cells))
        elif suffix == ".fits":
            cells = list(map(_as_ascii, cells))
        table[name] = cells
    if suffix == ".csv":
        table.rename_columns(table.colnames, [_as_text(name) for name in table.colnames])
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
            table.colnames, [_as_ascii(name)[:_FITS_NAME] for name in table.colnames]
        )
        table.meta = {"LKVAE": json.dumps(table.meta["lightkurve_vae"])}
    # FITS recommends plainer column names than users have.
    with (
        replacing(path) as scratch,
        warnings.catch_warnings(action="ignore", category=VerifyWarning),
    ):
        table.write(scratch, format=FORMATS[suffix], overwrite=True)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * cell.lstrip(" ").startswith(_FORMULA_STARTS) + cell


def _as_ascii(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()
