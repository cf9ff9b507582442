"""Predicted transits as an observatory sees them: on its clock, and in its sky."""

from typing import NamedTuple

import astropy.units as u
import erfa
import numpy as np
from astropy.coordinates import EarthLocation
from astropy.table import QTable
from astropy.time import Time

from ..numerics.arrays import Floats
from .sky import Degrees
from .time_system import LEAST_FULL_JD, offline

# The sky is looked at this many times from ingress to egress. An odd number holds the middle.
_LOOKS = 21
_MOST_TRANSITS = 20_000


class SkyLimits(NamedTuple):
    """The angles are in degrees."""

    airmass: float
    sun_altitude: float
    moon_separation: float

    @classmethod
    def checked(
        cls, airmass: float, sun: float | u.Quantity, moon: float | u.Quantity
    ) -> "SkyLimits":
        limits = cls(float(airmass), *(float(u.Quantity(x, u.deg).value) for x in (sun, moon)))
        if not (limits.airmass >= 1 and abs(limits.sun_altitude) <= 90 and limits[2] >= 0):
            raise ValueError(
                "max_airmass must be at least 1, max_sun_altitude from -90 to 90 degrees, "
                f"and min_moon_separation at least 0, not {airmass}, {sun} and {moon}."
            )
        return limits


def add_sky(
    table: QTable, location: EarthLocation, position: Degrees | None, limits: SkyLimits
) -> QTable:
    _check(table, location, position)
    assert position
    star = erfa.s2c(*np.radians(position))
    with offline():
        # The light reaches the barycentre up to 8.3 minutes before or after the Earth.
        earth = erfa.epv00(table["time"].jd1, table["time"].jd2)
        for name in ("time", "ingress", "egress", "start", "stop"):
            since = table[name].jd - table["time"].jd
            place = earth[1]["p"] + since[:, None] * earth[1]["v"]
            clock = (table[name] - place @ star / erfa.DC * u.day).utc
            table[f"{name}_utc"] = Time(clock, format="iso", precision=0)
        # Erfa's Moon and Sun are good to an arcminute, and need no table of the Earth's rotation.
        middle = table["time_utc"].jd[:, None]
        length = (table["egress"].jd - table["ingress"].jd)[:, None]
        days = middle + length * np.linspace(-0.5, 0.5, _LOOKS)
        zenith = _zenith(days, location)
        sun = _unit(-earth[0]["p"][:, None] - (days - middle)[..., None] * earth[0]["v"][:, None])
        moon = erfa.moon98(middle, 0.0)
        moon = moon["p"] + (days - middle)[..., None] * moon["v"]
    moon = _unit(moon - zenith * float(u.R_earth.to(u.au)))
    height, sun_altitude = zenith @ star, np.degrees(np.arcsin((zenith * sun).sum(2)))
    airmass = np.divide(1, height, out=np.full_like(height, np.inf), where=height > 0)
    separation = np.degrees(np.arccos(moon @ star))
    clear_of_moon = (separation >= limits.moon_separation) | ((zenith * moon).sum(2) < 0)
    good = (airmass <= limits.airmass) & (sun_altitude <= limits.sun_altitude) & clear_of_moon
    at = _LOOKS // 2
    table["airmass"], table["sun_altitude"] = airmass[:, at], sun_altitude[:, at] * u.deg
    table["moon_separation"] = separation[:, at] * u.deg
    table["moon_illumination"] = (1 - (moon * sun).sum(2)[:, at]) / 2
    table["observable_share"], table["observable"] = good.mean(1), good.all(1)
    return table


def _check(table: QTable, location: EarthLocation, position: Degrees | None) -> None:
    if not (isinstance(location, EarthLocation) and location.isscalar):
        raise ValueError(
            "location must be one EarthLocation, as in EarthLocation(lon=-70.73, lat=-29.26, "
            f"height=2400), not {location!r}. A site's name would need a download."
        )
    if position is None:
        raise ValueError(
            "The ephemeris does not know where its star is. Give position=, as a SkyCoord or as "
            "the right ascension and the declination in degrees."
        )
    if (table["time"].jd < LEAST_FULL_JD).any():
        raise ValueError(
            "The epoch is a bare number with no date. Give it as a Time or a full BJD."
        )
    if len(table) > _MOST_TRANSITS:
        raise ValueError(
            f"A location takes at most {_MOST_TRANSITS:,} transits. Ask for fewer days."
        )


def _zenith(days: Floats, location: EarthLocation) -> Floats:
    """In the frame of the catalogues. UTC stands for the Earth's own time, to within a second."""
    longitude, latitude, _ = location.geodetic
    of_date = erfa.s2c(erfa.gmst06(days, 0.0, days, 0.0) + longitude.rad, latitude.rad)
    return erfa.trxp(erfa.pmat06(days[:, :1], 0.0), of_date)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
