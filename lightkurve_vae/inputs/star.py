"""The host star: its radius, surface gravity and temperature, checked at the door."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import astropy.units as u
import numpy as np

from .quantities import unmasked
from .warnings import Warnings

SOLAR_LOGG, SOLAR_TEFF = 4.438, 5772.0
# The archives label the logarithm with the unit of what it is the logarithm of.
_LOGG_LABEL = u.cm / u.s**2
_LOGG_UNIT = u.dex(_LOGG_LABEL)


class _Parameter(NamedTuple):
    keyword: str
    unit: Any
    unit_name: str
    least: float
    most: float


# From white dwarfs to supergiants, and from the coolest dwarfs to the hottest subdwarfs.
_PARAMETERS = {
    "radius": _Parameter("RADIUS", u.R_sun, "solar radii", 0.005, 1000.0),
    "logg": _Parameter("LOGG", _LOGG_UNIT, "log10 of cm/s2", 0.01, 9.0),
    "teff": _Parameter("TEFF", u.K, "kelvin", 2000.0, 100_000.0),
}
# Catalogues are about this good. They stand in for errors that were not given.
_USUAL_RADIUS_SHARE, _USUAL_LOGG_ERR, _USUAL_TEFF_SHARE = 0.08, 0.12, 0.03
# The main sequence in round numbers: kelvin, solar radii and solar masses.
DWARF_TEFF = (2400, 3050, 3400, 3850, 4400, 5300, 5772, 6500, 7200, 9700, 15_000, 40_000)
DWARF_RADIUS = (0.1, 0.2, 0.36, 0.58, 0.7, 0.83, 1.0, 1.4, 1.7, 2.2, 3.3, 10.0)
DWARF_MASS = (0.08, 0.17, 0.36, 0.57, 0.7, 0.88, 1.0, 1.3, 1.6, 2.2, 4.6, 30.0)
# A catalogue's errors can move a star this many times off the main sequence, and no further.
_CATALOGUE_SLACK = 3.0
_LIGHTEST, _HEAVIEST = 0.06, 150.0
# Below this radius a star is a white dwarf, and above this temperature it may be a subdwarf.
_LARGEST_WHITE_DWARF, _HEAVIEST_WHITE_DWARF, _COOLEST_SUBDWARF = 0.05, 2.0, 20_000.0
# Most stars larger than a dwarf of this mass have swollen, and weigh about as much. In dex,
# such a guess at a mass is good to:
_SWOLLEN_MASS, _GUESSED_MASS_ERR = 1.4, 0.15
# What the Kepler catalogues and headers hold, with no errors, for a star that nobody has measured.
_PLACEHOLDER = {"radius": 1.0, "logg": 4.438, "teff": 5780.0}
# The keys of a light curve's meta. A radius and a logg come from one model, and are never mixed.
SIZE_KEYS = ("RADIUS", "LOGG", "RADIUS_ERR", "LOGG_ERR")
TEMPERATURE_KEYS = ("TEFF", "TEFF_ERR")


class Measured(NamedTuple):
    """A positive number, and its 1 sigma error as a share of it."""

    value: float
    share: float


@dataclass(frozen=True, repr=False)
class Star:
    """The star that a signal is taken to be on. Leave out what is not known.

    Parameters
    ----------
    radius : float or Quantity, optional
        A float is in solar radii.
    logg : float or Quantity, optional
        The surface gravity. A float is its base-10 logarithm in cm/s2: 4.44 for the Sun.
    teff : float or Quantity, optional
        The effective temperature. A float is in kelvin.
    radius_err, logg_err, teff_err : float or Quantity, optional
        1 sigma. By default 8%, 0.12 and 3%, as is usual in catalogues.

    Raises
    ------
    ValueError
        If no star has such a value, or such values together.
    """

    radius: u.Quantity | float | None = None
    logg: u.Quantity | float | None = None
    teff: u.Quantity | float | None = None
    _: KW_ONLY
    radius_err: u.Quantity | float | None = None
    logg_err: u.Quantity | float | None = None
    teff_err: u.Quantity | float | None = None
    warnings_by_topic: Warnings = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        values = {name: _checked(name, getattr(self, name)) for name in _PARAMETERS}
        if problem := _contradiction(**values):
            raise ValueError(f"{problem} Check the values and their units, or leave one out.")
        for name, value in values.items():
            error = _checked_error(name, value, getattr(self, f"{name}_err"))
            unit = _unit_of(name)
            object.__setattr__(self, name, None if value is None else value * unit)
            object.__setattr__(self, f"{name}_err", None if error is None else error * unit)

    @classmethod
    def from_meta(cls, meta: Mapping[str, Any]) -> "Star":
        """From ``RADIUS``, ``LOGG`` and ``TEFF``. An impossible value counts as unknown.

        Parameters
        ----------
        meta : mapping
            A light curve's ``meta``. It may also hold ``RADIUS_ERR`` and the like.
        """
        values: dict[str, float | None] = dict.fromkeys(_PARAMETERS)
        problems = []
        if is_placeholder(meta):
            meta, problems = {}, ["They are the Sun's, with no errors: a catalogue's placeholder."]
        for name, parameter in _PARAMETERS.items():
            if not _is_blank(stated := meta.get(parameter.keyword)):
                try:
                    values[name] = _checked(name, stated)
                except ValueError as refusal:
                    problems.append(str(refusal))
        if problem := _contradiction(**values):
            # Any of the three may be the wrong one.
            values, problems = dict.fromkeys(_PARAMETERS), [*problems, problem]
        star = cls(**values)
        for name, value in values.items():
            # A user's error that is as large as its value is a slip. A catalogue means it.
            if value is not None and (error := _stated_error(meta, name)):
                object.__setattr__(star, f"{name}_err", error * _unit_of(name))
        if problems:
            star.warnings_by_topic["star"] = " ".join(
                ["Stellar values that came with the data were ignored.", *problems]
            )
        return star

    def __repr__(self) -> str:
        known = {name: getattr(self, name) for name in _PARAMETERS}
        return f"Star({', '.join(f'{k}={v:.4g}' for k, v in known.items() if v is not None)})"

    @property
    def solar_radii(self) -> Measured | None:
        """The radius, for arithmetic."""
        return _measured(self.radius, self.radius_err)

    @property
    def kelvin(self) -> Measured | None:
        """The temperature, for arithmetic."""
        return _measured(self.teff, self.teff_err)

    @property
    def solar_densities(self) -> Measured | None:
        """The mean density. Without ``logg`` it rests on the usual mass of a star of this size."""
        if (radius := self.solar_radii) is None:
            return None
        if self.logg is not None:
            share = np.hypot(np.log(10) * float(self.logg_err or 0), radius.share)
            return Measured(10 ** (self.logg - SOLAR_LOGG) / radius.value, float(share))
        if radius.value < _LARGEST_WHITE_DWARF:
            return None
        mass = min(float(np.interp(radius.value, DWARF_RADIUS, DWARF_MASS)), _SWOLLEN_MASS)
        share = np.hypot(np.log(10) * _GUESSED_MASS_ERR, 3 * radius.share)
        return Measured(mass / radius.value**3, float(share))

    @property
    def solar_masses(self) -> Measured | None:
        """The mass. Its error is not that of the density and the radius, which are correlated."""
        if (radius := self.solar_radii) is None or (density := self.solar_densities) is None:
            return None
        if self.logg is None:
            # A dwarf's mass is about in proportion to its radius.
            share = np.hypot(np.log(10) * _GUESSED_MASS_ERR, radius.share)
        else:
            share = np.hypot(np.log(10) * float(self.logg_err or 0), 2 * radius.share)
        return Measured(density.value * radius.value**3, float(share))


def chosen_star(star: Star | None, meta: Mapping[str, Any]) -> Star:
    """The user's star if there is one, else that of the light curve."""
    if star is None:
        return Star.from_meta(meta)
    if not isinstance(star, Star):
        raise ValueError(
            f"star must be a Star, as in Star(radius=0.9, logg=4.5, teff=5400), not {star!r}."
        )
    return star


def is_placeholder(meta: Mapping[str, Any]) -> bool:
    return all(
        np.isclose(_number(meta.get(name.upper()), _PARAMETERS[name].unit), value, rtol=1e-5)
        and not _stated_error(meta, name)
        for name, value in _PLACEHOLDER.items()
    )


def best_stellar(metas: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The stellar keys of the first header among those that know the most about the star."""

    def known(meta: Mapping[str, Any]) -> tuple[bool, ...]:
        star = Star.from_meta(meta)
        return star.radius is not None, star.logg is not None, star.teff is not None

    sized, heated = max(metas, key=known), max(metas, key=lambda meta: known(meta)[2])
    found = {key: sized.get(key) for key in SIZE_KEYS}
    found |= {key: (sized if known(sized)[2] else heated).get(key) for key in TEMPERATURE_KEYS}
    return {key: value for key, value in found.items() if value is not None}


def _unit_of(name: str) -> Any:
    return 1 if name == "logg" else _PARAMETERS[name].unit


def _stated_error(meta: Mapping[str, Any], name: str) -> float | None:
    """Catalogues write 0 or a negative number where they have none."""
    number = _error_number(name, meta.get(f"{name.upper()}_ERR"))
    return number if 0 < number < np.inf else None


def _error_number(name: str, error: Any) -> float:
    if name != "logg":
        return _number(error, _PARAMETERS[name].unit)
    own = getattr(error, "unit", None)
    return _number(unmasked(error) if own in (_LOGG_UNIT, _LOGG_LABEL) else error, u.dex)


def _measured(value: Any, error: Any) -> Measured | None:
    return None if value is None else Measured(float(value.value), float(error / value))


def _number(value: Any, unit: Any) -> float:
    """NaN for whatever is not one number that can be had in this unit."""
    try:
        number = unmasked(value).item()
        if own := getattr(value, "unit", None):
            is_logarithm = own == u.dex or (
                own == _LOGG_LABEL and number <= _PARAMETERS["logg"].most
            )
            with np.errstate(all="ignore"):
                number = number if is_logarithm and unit == _LOGG_UNIT else own.to(unit, number)
    except (TypeError, ValueError, OverflowError):
        return np.nan
    return np.nan if isinstance(value, bool) else float(number)


def _is_blank(value: Any) -> bool:
    """How headers and tables say that they have no value."""
    return not hasattr(value, "unit") and np.isnan(_number(value, None))


def _checked(name: str, value: Any) -> float | None:
    if value is None:
        return None
    _, unit, unit_name, least, most = _PARAMETERS[name]
    if not least <= (number := _number(value, unit)) <= most:
        raise ValueError(
            f"The star's {name} must be one number from {least:g} to {most:g} ({unit_name}) or "
            f"such a Quantity, not {value}. Give its unit, or leave it out if it is not known."
        )
    return number


def _checked_error(name: str, value: float | None, error: Any) -> float | None:
    if value is None:
        if error is not None:
            raise ValueError(f"{name}_err was given without {name}.")
        return None
    if error is None:
        shares = {"radius": _USUAL_RADIUS_SHARE, "teff": _USUAL_TEFF_SHARE}
        return shares[name] * value if name in shares else _USUAL_LOGG_ERR
    number = _error_number(name, error)
    if not 0 <= number < value:
        raise ValueError(
            f"{name}_err must be one number from 0 up to the {name} itself, not {error}."
        )
    return number


def _contradiction(radius: float | None, logg: float | None, teff: float | None) -> str | None:
    """Why no star has these values together, if none does."""
    if radius is None:
        return None
    white_dwarf = radius < _LARGEST_WHITE_DWARF
    if teff is not None and teff < _COOLEST_SUBDWARF and not (white_dwarf and logg is not None):
        least = np.interp(teff, DWARF_TEFF, DWARF_RADIUS) / _CATALOGUE_SLACK
        if radius < least:
            return f"A star of {teff:.0f} K is larger than {radius:.3g} solar radii."
    if logg is None:
        return None
    # No star outweighs a dwarf of its size, or one of its luminosity.
    heaviest = float(np.interp(radius, DWARF_RADIUS, DWARF_MASS))
    if teff is not None:
        by_light = np.sqrt(radius) * teff / SOLAR_TEFF
        heaviest = by_light if teff >= _COOLEST_SUBDWARF else min(heaviest, by_light)
    heaviest = _HEAVIEST_WHITE_DWARF if white_dwarf else min(_CATALOGUE_SLACK * heaviest, _HEAVIEST)
    mass = 10 ** (logg - SOLAR_LOGG) * radius**2
    if not _LIGHTEST <= mass <= heaviest:
        return (
            f"A radius of {radius:.3g} solar radii and a logg of {logg:.3g} imply {mass:.3g} solar "
            "masses, which no such star has."
        )
    return None
