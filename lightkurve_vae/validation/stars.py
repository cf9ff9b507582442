"""The sizes and the light of stars, in any band from the visual to the infrared."""

from typing import NamedTuple

import numpy as np

from ..inputs.star import DWARF_MASS, DWARF_RADIUS, DWARF_TEFF
from ..numerics.arrays import Floats

# The middles of the missions' bands, in microns.
TESS_BAND, KEPLER_BAND, VISUAL = 0.79, 0.62, 0.55
# The absolute V, R, I, J and K of the dwarfs of `DWARF_TEFF`, from Pecaut & Mamajek (2013).
# Hotter stars keep the colours of the last.
_BANDS = (VISUAL, 0.64, 0.79, 1.24, 2.16)
_ABSOLUTE = np.array(
    [
        (19.3, 17.4, 14.7, 11.5, 10.35),
        (14.15, 12.7, 10.87, 9.09, 8.2),
        (11.15, 10.07, 8.73, 7.38, 6.55),
        (8.8, 7.91, 7.03, 5.97, 5.15),
        (7.28, 6.59, 6.01, 5.1, 4.4),
        (5.78, 5.34, 4.93, 4.31, 3.83),
        (4.8, 4.44, 4.09, 3.6, 3.24),
        (3.37, 3.12, 2.86, 2.52, 2.29),
        (2.57, 2.4, 2.23, 1.98, 1.84),
        (1.0, 1.0, 1.0, 0.95, 0.95),
    ]
)
_KNOWN = len(_ABSOLUTE)
# A companion shares its primary's swelling by this power of their mass ratio: only twins do.
_SWELLS_TOO = 8


class Stars(NamedTuple):
    """Masses and radii are in the Sun's, and temperatures in kelvin."""

    mass: Floats
    radius: Floats
    teff: Floats

    @classmethod
    def dwarfs(cls, mass: Floats) -> "Stars":
        radius, teff = (np.interp(mass, DWARF_MASS, x) for x in (DWARF_RADIUS, DWARF_TEFF))
        return cls(mass, radius, teff)

    @property
    def density(self) -> Floats:
        return self.mass / self.radius**3

    def companions(self, mass_ratio: Floats) -> "Stars":
        young, primary = Stars.dwarfs(mass_ratio * self.mass), Stars.dwarfs(self.mass)
        alike = mass_ratio**_SWELLS_TOO
        radius = young.radius * (self.radius / primary.radius) ** alike
        return Stars(young.mass, radius, young.teff * (self.teff / primary.teff) ** alike)

    def absolute_magnitude(self, band: float) -> Floats:
        own = [np.interp(np.log(band), np.log(_BANDS), row) for row in _ABSOLUTE]
        surface = own + 5 * np.log10(DWARF_RADIUS[:_KNOWN])
        return np.interp(self.teff, DWARF_TEFF[:_KNOWN], surface) - 5 * np.log10(self.radius)

    def colour(self, band: float, other: float) -> Floats:
        return self.absolute_magnitude(band) - self.absolute_magnitude(other)

    def light_over(self, other: "Stars", band: float) -> Floats:
        """At the same distance."""
        return 10 ** (0.4 * (other.absolute_magnitude(band) - self.absolute_magnitude(band)))
