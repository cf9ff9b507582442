"""The host star: its radius, surface gravity and temperature, checked at the door."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import hypot
from typing import Any, NamedTuple

import astropy.units as u
import numpy as np

from .quantities import unmasked
from .sky import SkyPosition, checked_position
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
SOLAR_DENSITY = u.Unit(u.M_sun / (4 / 3 * np.pi * u.R_sun**3))
# No header holds these two.
_ALL = _PARAMETERS | {
    "mass": _Parameter("", u.M_sun, "solar masses", 0.06, 150.0),
    "density": _Parameter("", SOLAR_DENSITY, "solar densities", 1e-9, 1e8),
}
# Catalogues are about this good. They stand in for errors that were not given.
_USUAL_SHARES = {"radius": 0.08, "teff": 0.03, "mass": 0.1, "density": 0.25}
_USUAL_LOGG_ERR = 0.12
# Values that fix a star's mass twice over must agree within this factor.
_MOST_DISAGREEMENT = 1.35
_BRIGHTEST, _FAINTEST = -2.0, 25.0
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
    mass, density : float or Quantity, optional
        A float is in units of the Sun's, whose density is 1.41 g/cm3. The mean density comes from
        the first that is known of ``density``, ``mass`` and ``logg``.
    radius_err, logg_err, teff_err, mass_err, density_err : float or Quantity, optional
        1 sigma. By default 8%, 0.12, 3%, 10% and 25%, as is usual in catalogues.
    magnitude : float, optional
        In the band of the light curve. Only validation uses it.
    position : SkyCoord or (float, float), optional
        It is stored as the right ascension and the declination in degrees.

    Attributes
    ----------
    assumed_errors : tuple of str
        The values whose errors were not given, and are the defaults.

    Raises
    ------
    ValueError
        If no star has such a value, or such values together.
    """

    radius: u.Quantity | float | None = None
    logg: u.Quantity | float | None = None
    teff: u.Quantity | float | None = None
    _: KW_ONLY
    mass: u.Quantity | float | None = None
    density: u.Quantity | float | None = None
    radius_err: u.Quantity | float | None = None
    logg_err: u.Quantity | float | None = None
    teff_err: u.Quantity | float | None = None
    mass_err: u.Quantity | float | None = None
    density_err: u.Quantity | float | None = None
    magnitude: float | None = None
    position: SkyPosition | None = None
    assumed_errors: tuple[str, ...] = field(default=(), init=False, compare=False)
    warnings_by_topic: Warnings = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        values = {name: _checked(name, getattr(self, name)) for name in _ALL}
        if problem := _contradiction(**values):
            raise ValueError(f"{problem} Check the values and their units, or leave one out.")
        if not (self.magnitude is None or _BRIGHTEST < _number(self.magnitude, u.mag) < _FAINTEST):
            raise ValueError(f"magnitude must be one number up to 25, not {self.magnitude!r}.")
        assumed = (name for name in _ALL if values[name] and getattr(self, f"{name}_err") is None)
        vars(self).update(
            assumed_errors=tuple(assumed),
            position=checked_position(self.position),
            magnitude=None if self.magnitude is None else _number(self.magnitude, u.mag),
        )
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
                assumed = tuple(other for other in star.assumed_errors if other != name)
                object.__setattr__(star, "assumed_errors", assumed)
        if problems:
            star.warnings_by_topic["star"] = " ".join(
                ["Stellar values that came with the data were ignored.", *problems]
            )
        return star

    def __repr__(self) -> str:
        known = {name: getattr(self, name) for name in _ALL}
        known["density"] = None if self.density is None else u.Quantity(self.density, "g / cm3")
        return f"Star({', '.join(f'{k}={v:.4g}' for k, v in known.items() if v is not None)})"

    @property
    def solar_radii(self) -> Measured | None:
        """The radius, for arithmetic. A mass gives it too, with a density or a gravity."""
        if self.radius is not None or (mass := _measured(self.mass, self.mass_err)) is None:
            return _measured(self.radius, self.radius_err)
        if density := _measured(self.density, self.density_err):
            return _product((mass, 1 / 3), (density, -1 / 3))
        return self._gravity and _product((mass, 1 / 2), (self._gravity, -1 / 2))

    @property
    def kelvin(self) -> Measured | None:
        """The temperature, for arithmetic."""
        return _measured(self.teff, self.teff_err)

    @property
    def solar_densities(self) -> Measured | None:
        """The mean density. A radius alone gives it by the usual mass of a star of this size."""
        if self.density is not None:
            return _measured(self.density, self.density_err)
        radius, mass = _measured(self.radius, self.radius_err), _measured(self.mass, self.mass_err)
        if radius is None:
            return mass and self._gravity and _product((mass, -1 / 2), (self._gravity, 3 / 2))
        if mass is None and self._gravity:
            return _product((self._gravity, 1), (radius, -1))
        mass = mass or _usual_mass(radius)
        return mass and _product((mass, 1), (radius, -3))

    @property
    def solar_masses(self) -> Measured | None:
        """The mass. Its error is not that of the density and the radius, which are correlated."""
        radius, density = self.solar_radii, _measured(self.density, self.density_err)
        if radius is None or (self.mass is not None and (self.radius is None or not density)):
            return _measured(self.mass, self.mass_err)
        if density:
            return _product((density, 1), (radius, 3))
        if self._gravity:
            return _product((self._gravity, 1), (radius, 2))
        # A dwarf's mass is about in proportion to its radius.
        usual = _usual_mass(radius)
        return usual and _product((usual, 1), (radius._replace(value=1), 1))

    @property
    def _gravity(self) -> Measured | None:
        """In the Sun's."""
        if self.logg is None:
            return None
        return Measured(10 ** (self.logg - SOLAR_LOGG), np.log(10) * float(self.logg_err or 0))


def _product(*factors: tuple[Measured, float]) -> Measured:
    """Of independent values, each to a power."""
    value = np.prod([factor.value**power for factor, power in factors])
    return Measured(float(value), hypot(*(factor.share * power for factor, power in factors)))


def _usual_mass(radius: Measured) -> Measured | None:
    if radius.value < _LARGEST_WHITE_DWARF:
        return None
    mass = min(float(np.interp(radius.value, DWARF_RADIUS, DWARF_MASS)), _SWOLLEN_MASS)
    return Measured(mass, np.log(10) * _GUESSED_MASS_ERR)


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
    return 1 if name == "logg" else _ALL[name].unit


def _stated_error(meta: Mapping[str, Any], name: str) -> float | None:
    """Catalogues write 0 or a negative number where they have none."""
    number = _error_number(name, meta.get(f"{name.upper()}_ERR"))
    return number if 0 < number < np.inf else None


def _error_number(name: str, error: Any) -> float:
    if name != "logg":
        return _number(error, _ALL[name].unit)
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
    _, unit, unit_name, least, most = _ALL[name]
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
        return _USUAL_LOGG_ERR if name == "logg" else _USUAL_SHARES[name] * value
    number = _error_number(name, error)
    if not 0 <= number < value:
        raise ValueError(
            f"{name}_err must be one number from 0 up to the {name} itself, not {error}."
        )
    return number


def _contradiction(
    radius: float | None,
    logg: float | None,
    teff: float | None,
    mass: float | None = None,
    density: float | None = None,
) -> str | None:
    """Why no star has these values together, if none does."""
    if radius is None:
        return None
    white_dwarf = radius < _LARGEST_WHITE_DWARF
    if (
        teff is not None
        and teff < _COOLEST_SUBDWARF
        and not (white_dwarf and (logg or mass or density))
    ):
        least = np.interp(teff, DWARF_TEFF, DWARF_RADIUS) / _CATALOGUE_SLACK
        if radius < least:
            return f"A star of {teff:.0f} K is larger than {radius:.3g} solar radii."
    masses = {
        "mass": mass,
        "density": density and density * radius**3,
        "logg": logg and 10 ** (logg - SOLAR_LOGG) * radius**2,
    }
    implied = {name: value for name, value in masses.items() if value}
    if not implied:
        return None
    if max(implied.values()) > _MOST_DISAGREEMENT * min(implied.values()):
        each = " and ".join(f"{value:.3g} by its {name}" for name, value in implied.items())
        return f"The star's mass, in the Sun's, is {each}. A bare density is in the Sun's too."
    # No star outweighs a dwarf of its size, or one of its luminosity.
    heaviest = float(np.interp(radius, DWARF_RADIUS, DWARF_MASS))
    if teff is not None:
        by_light = np.sqrt(radius) * teff / SOLAR_TEFF
        heaviest = by_light if teff >= _COOLEST_SUBDWARF else min(heaviest, by_light)
    heaviest = _HEAVIEST_WHITE_DWARF if white_dwarf else min(_CATALOGUE_SLACK * heaviest, _HEAVIEST)
    name, weight = implied.popitem()
    if not _LIGHTEST <= weight <= heaviest:
        return (
            f"A radius of {radius:.3g} solar radii and this {name} imply {weight:.3g} solar "
            "masses, which no such star has."
        )
    return None
