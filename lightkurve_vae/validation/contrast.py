"""A contrast curve: how faint a companion a sharp image would have shown, by separation."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import astropy.units as u
import numpy as np
from astropy.table import Table

from ..inputs.text import column_key, read_sheet
from ..numerics.arrays import Floats

# A file, a table, or the separations and the contrasts.
ContrastSource: TypeAlias = str | PathLike[str] | Table | tuple[Iterable[float], Iterable[float]]
# In microns, by how a filter's name starts.
_FILTERS = {
    **{"br": 2.17, "fe": 1.64, "pa": 1.28, "lp600": 0.75, "tess": 0.79, "kepler": 0.62},
    **{"k": 2.16, "h": 1.65, "j": 1.24, "y": 1.02, "z": 0.9, "i": 0.79, "r": 0.64, "v": 0.55},
}
_FILTER_NAME = r"(br|fe|pa|lp600|tess|kepler|[khjyzirv](?=(cont|short|prime|[csp])?\b))"
_IN_A_FILE_NAME = re.compile(
    r"(?<![a-z0-9])(brg(?:amma)?|[jhk](?:cont|s|p)?|ic?|(?:562|692|716|832|880)(?:nm)?)(?![a-z0-9])"
)
# In arcseconds and magnitudes. Larger numbers are in other units.
_WIDEST, _DEEPEST = 60.0, 20.0
# A contrast rises fast and levels off. Swapped, its mean is under this share of its top.
_LEAST_MEAN = 0.45


class ContrastCurve(NamedTuple):
    """Arcseconds, magnitudes below the target, and the band in microns if it is known."""

    separation: Floats
    contrast: Floats
    band: float | None

    def shows(self, separation: Floats, fainter: Floats) -> Floats:
        """By star and separation: 1 where a star that is this much fainter would have shown."""
        limit = np.interp(separation, self.separation, self.contrast, left=-np.inf, right=-np.inf)
        return 1.0 * (fainter[:, None] < limit)


def read_contrast(source: Any, band: str | float | u.Quantity | None) -> ContrastCurve:
    titles: list[str] = []
    named = None
    if isinstance(source, str | PathLike):
        columns, titles, named = _of_file(Path(source).expanduser())
    elif isinstance(source, Table) or hasattr(source, "to_records"):
        names = list(source.columns)[:2]
        columns, titles = [source[name] for name in names], [str(name) for name in names]
    else:
        columns = source.T if getattr(source, "shape", (0,))[1:] == (2,) else source
    try:
        separation, contrast = columns
        separation = u.Quantity(separation, u.arcsec, dtype=float).value
        contrast = np.asarray(contrast, dtype=float)
        separation, contrast = np.array([separation, contrast])[
            :, np.isfinite(separation + contrast)
        ]
    except (TypeError, ValueError, IndexError):
        raise ValueError(
            "contrast_curve must be a file, a table, or two arrays: the separations in arcseconds, "
            "and the contrasts in magnitudes."
        ) from None
    keys = [set(column_key(title).split("_")) for title in titles[:1]]
    if keys and "mas" in keys[0] and not getattr(columns[0], "unit", None):
        separation = separation / 1000
    stated = None if band is None else _microns(band)
    if band is not None and stated is None:
        raise ValueError(
            f"contrast_band must be a filter such as 'K', or a wavelength, not {band!r}."
        )
    return ContrastCurve(*_checked(separation, np.abs(contrast), titles), stated or named)


def _of_file(path: Path) -> tuple[list[Floats], list[str], float | None]:
    """ExoFOP's files have lines such as "Filter = Kcont" above the numbers."""
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    sheet, rows = read_sheet(path), []
    titles: list[str] = []
    for line in sheet.lines():
        try:
            separation, contrast = map(sheet.number, line.cells[:2])
            rows += [] if line.is_comment else [(separation, contrast)]
        except ValueError:
            titles = titles if rows or len(line.cells) < 2 else sheet.titles(line)
    stated = re.search(r"(?im)^\W*(?:filter|band)\w*\s*[=:]\s*(.+)", "\n".join(sheet.texts))
    named = stated or _IN_A_FILE_NAME.search(path.stem.lower())
    return list(np.reshape(rows, (-1, 2)).T), titles, _microns(named[1]) if named else None


def _microns(band: str | float | u.Quantity) -> float | None:
    """A bare number is in microns, or in nanometres if it is large."""
    if isinstance(band, u.Quantity):
        band = float(band.to_value(u.micron))
    text = str(band).strip().lower()
    if number := re.match(r"\d+\.?\d*", text):
        value = float(number[0]) / (1000 if float(number[0]) > 100 else 1)
        return value if 0.3 < value < 5.5 else None
    known = re.match(_FILTER_NAME, text)
    return _FILTERS[known[1]] if known else None


def _checked(separation: Floats, contrast: Floats, titles: list[str]) -> tuple[Floats, Floats]:
    if len(separation) < 2 or separation.min() < 0 or not np.ptp(separation):
        raise ValueError("A contrast curve needs two separations or more, none of them negative.")
    order = np.argsort(separation)
    separation, contrast = separation[order], contrast[order]
    mean = np.trapezoid(contrast, separation) / np.ptp(separation)
    by_name = titles and re.search(r"mag|contrast", titles[0].lower())
    if by_name or mean < _LEAST_MEAN * contrast.max() or contrast[-1] < contrast[0]:
        raise ValueError(
            "The contrast curve does not rise and level off, so its columns may be swapped. The "
            "first must be the separation in arcseconds, and the second the contrast in magnitudes."
        )
    if separation.max() > _WIDEST or contrast.max() > _DEEPEST:
        raise ValueError(
            f"The contrast curve reaches {separation.max():g} arcseconds and {contrast.max():g} "
            "magnitudes. Check that its columns are in these units, and not swapped."
        )
    return separation, contrast
