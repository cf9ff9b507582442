"""Where a star is on the sky."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import astropy.units as u
from astropy.coordinates import SkyCoord

# The right ascension and the declination in degrees. A SkyCoord takes a millisecond to make.
Degrees: TypeAlias = tuple[float, float]
SkyPosition: TypeAlias = SkyCoord | tuple[float | u.Quantity, float | u.Quantity]


def position_in(meta: Mapping[str, Any]) -> Degrees | None:
    """Some products write 0 where they have none."""
    for keys in (("RA_OBJ", "DEC_OBJ"), ("RA", "DEC")):
        ra, dec = (float(x) if isinstance(x := meta.get(key), Real) else 0.0 for key in keys)
        if (ra or dec) and 0 <= ra <= 360 and abs(dec) <= 90:
            return ra, dec
    return None


def checked_position(position: SkyPosition | None) -> Degrees | None:
    if position is None:
        return None
    try:
        if isinstance(position, SkyCoord):
            position = position.icrs.ra, position.icrs.dec
        ra, dec = (u.Quantity(angle, u.deg).value.item() for angle in position)
    except (TypeError, ValueError):
        ra = dec = float("nan")
    if not (0 <= ra <= 360 and abs(dec) <= 90):
        raise ValueError(
            "position must be one SkyCoord, or a right ascension and a declination in degrees, "
            f"not {position!r}."
        )
    return float(ra), float(dec)
