"""The stars around a target, from a cone search of the TIC or of Gaia."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import astropy.units as u
import numpy as np
from astropy.coordinates import angular_separation, position_angle
from numpy.typing import NDArray

from ..inputs.lists.signal_rows import read_rows
from ..inputs.sky import Degrees
from ..inputs.text import column_key
from ..numerics.arrays import Floats
from .stars import TESS_BAND

_NAMES = {
    "name": ("id", "tic", "tic_id", "ticid", "source_id", "source", "designation"),
    "ra": ("ra", "ra_icrs", "raj2000", "ra_deg"),
    "dec": ("dec", "de_icrs", "dej2000", "dec_deg"),
    "mass": ("mass",),
    "radius": ("rad", "radius", "radius_gspphot", "radius_val"),
    "teff": ("teff", "teff_gspphot", "teff_val"),
    "parallax": ("plx", "parallax"),
}
# The columns that give a magnitude, best first, and what a usual star's is fainter in TESS's band.
_MAGNITUDES = {
    **{"tmag": 0.0, "tessmag": 0.0, "phot_rp_mean_mag": 0.05, "rpmag": 0.05},
    **{"phot_g_mean_mag": -0.5, "gaiamag": -0.5, "kepmag": -0.5, "gmag": -0.5},
}
_KEPLER_FAINTER = 0.5
# The TIC keeps rows that are no star, or a star twice.
_NO_STARS = ("artifact", "duplicate", "split")
# In arcseconds: how far a target may lie from its position, or further if it is as bright as
# stated, since a catalogue's epoch is years from the header's.
_AT_REST, _MOVING, _MAGNITUDE_SLACK = 2.0, 20.0, 0.75


@dataclass(frozen=True, eq=False)
class Cone:
    """The target comes first, and the others by their distance from it. NaN is unknown.

    ``east`` and ``north`` are in arcseconds, and ``magnitude`` is in the light curve's band.
    """

    name: NDArray[np.str_]
    ra: Floats
    dec: Floats
    mass: Floats
    radius: Floats
    teff: Floats
    parallax: Floats
    magnitude: Floats
    east: Floats
    north: Floats

    @property
    def separation(self) -> Floats:
        return np.hypot(self.east, self.north)


def read_cone(
    table: Any,
    meta: Mapping[str, Any],
    position: Degrees | None,
    magnitude: float | None,
    band: float,
) -> Cone:
    listed = read_rows(table)
    rows = [{column_key(name): cell for name, cell in row.items()} for row in listed.rows]
    rows = [row for row in rows if str(row.get("disposition")).lower() not in _NO_STARS]

    def number(row: dict[str, Any], name: str) -> float:
        with suppress(KeyError, TypeError, ValueError):
            cell = getattr(row[name], "value", row[name])
            return listed.number(cell) if isinstance(cell, str) else float(cell)
        return np.nan

    def first_known(shifts: Mapping[str, float]) -> Floats:
        values = [[number(row, name) + shift for name, shift in shifts.items()] for row in rows]
        return np.array([next(filter(np.isfinite, own), np.nan) for own in values])

    columns: dict[str, Any] = {
        key: first_known(dict.fromkeys(names, 0.0)) for key, names in _NAMES.items()
    }
    # Gaia's numbers have more digits than a float.
    names = (
        next((row[key] for key in _NAMES["name"] if key in row), n) for n, row in enumerate(rows)
    )
    columns["name"] = np.array([str(name).removesuffix(".0") for name in names])
    red_first = dict(
        sorted(_MAGNITUDES.items(), key=lambda item: (item[1] < 0) == (band == TESS_BAND))
    )
    columns["magnitude"] = first_known(red_first) + _KEPLER_FAINTER * (band != TESS_BAND)
    placed = np.isfinite(columns["ra"] + columns["dec"] + columns["magnitude"])
    if not placed.any():
        raise ValueError(
            "nearby_stars needs the columns ra and dec in degrees, and a magnitude such as Tmag or "
            f"phot_g_mean_mag. It has {len(rows)} rows and the columns {listed.titles}."
        )
    columns = {name: column[placed] for name, column in columns.items()}
    target = _target(columns, meta, position, magnitude)
    columns["east"], columns["north"] = _offsets(
        columns, columns["ra"][target], columns["dec"][target]
    )
    others = np.arange(placed.sum()) != target
    order = np.lexsort([np.hypot(columns["east"], columns["north"]), others])
    return Cone(**{field.name: columns[field.name][order] for field in fields(Cone)})


def _offsets(columns: dict[str, Any], ra: float, dec: float) -> tuple[Floats, Floats]:
    ends = [angle * u.deg for angle in (ra, dec, columns["ra"], columns["dec"])]
    apart, angle = angular_separation(*ends).to_value(u.arcsec), position_angle(*ends).rad
    return apart * np.sin(angle), apart * np.cos(angle)


def _target(
    columns: dict[str, Any],
    meta: Mapping[str, Any],
    position: Degrees | None,
    magnitude: float | None,
) -> int:
    """Its row: by its number, or else by its place and its brightness."""
    numbers = [re.search(r"\d{4,}", str(meta.get(key))) for key in ("TARGETID", "LABEL", "OBJECT")]
    named = np.isin(columns["name"], [str(int(number[0])) for number in numbers if number])
    if position is None:
        if named.any():
            return int(named.argmax())
        raise ValueError(
            "The target cannot be found in nearby_stars: the light curve has no position, and no "
            "number that is in the table. Vet it with star=Star(..., position=(ra, dec))."
        )
    apart = np.hypot(*_offsets(columns, *position))
    unlike = np.abs(columns["magnitude"] - (np.nan if magnitude is None else magnitude))
    fits = (unlike < _MAGNITUDE_SLACK) | named
    for possible in (named & (apart < _MOVING), fits & (apart < _MOVING)):
        if possible.any():
            return int(np.argmin(np.where(possible, apart, np.inf)))
    if (at_rest := (apart < _AT_REST) & ~(unlike > 2 * _MAGNITUDE_SLACK)).any():
        return int(np.argmin(np.where(at_rest, columns["magnitude"], np.inf)))
    raise ValueError(
        f"nearby_stars does not hold the target: its nearest star is {apart.min():.1f} arcseconds "
        f"away, at magnitude {columns['magnitude'][apart.argmin()]:.1f}. Search around the "
        "target, and keep its own row."
    )
