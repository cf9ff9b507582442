"""Planets and eclipsing binaries drawn with their stars, so that sizes, orbits and light agree."""

from dataclasses import dataclass, replace

import numpy as np

from lightkurve_vae.inputs.star import DWARF_MASS, DWARF_RADIUS, DWARF_TEFF, SOLAR_LOGG, Star
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.simulation.injection import log_uniform
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.transit.limb_darkening import limb_darkening
from lightkurve_vae.transit.model import ECCENTRICITY_SHAPE, Transit
from lightkurve_vae.transit.planet import (
    EARTH_RADII_PER_SOLAR,
    HOTTEST_DAY_SIDE,
    brightness_ratio,
    orbit_around,
)

Generator = np.random.Generator
_JUPITER_IN_SOLAR_MASSES = 9.5e-4
# Tides have made orbits of shorter periods circular, in days.
_CIRCULAR_BELOW = 5.0
# The tidal bulge's amplitude is about this times the mass ratio over (a/R*) cubed.
_TIDAL_GAIN = 1.2
# Catalogues hold few giants of small stars, grazing planets and ultra-hot Jupiters, so these
# shares are well above nature's.
_SMALL_STARS, _GIANT_PLANETS, _GRAZING_GIANTS, _ULTRA_HOT = 0.12, 0.4, 0.12, 0.2
# The Neptune desert (Mazeh et al. 2016) in days and Earth radii, and the share of planets it keeps.
_DESERT_PERIOD, _DESERT_RADII, _DESERT_SHARE = 3.0, (2.2, 10.0), 0.15
# The binaries that are a fainter star in the same aperture, and the twins that a search would
# list at half their period.
_IN_THE_BACKGROUND, _LISTED_AT_HALF, _ALIKE_ECLIPSES = 0.4, 0.8, 0.65


@dataclass(frozen=True)
class System:
    """A companion and the ``star`` on which it would be reported.

    ``secondary``, ``day_side`` and ``tide`` are fractions of the flux. ``dilution`` is the share
    of each variation that is left in the aperture.
    """

    star: Star
    transit: Transit
    secondary: float = 0.0
    secondary_phase: float = 0.5
    day_side: float = 0.0
    tide: float = 0.0
    dilution: float = 1.0
    listed_at_half: bool = False

    @property
    def listed_period(self) -> float:
        return self.transit.period / (2 if self.listed_at_half else 1)

    def flux(self, time: Floats, epoch: float, exposure: float) -> Floats:
        cosine = np.cos(2 * np.pi * (time - epoch) / self.transit.period)
        phase_curve = self.day_side * (1 - cosine) / 2 - self.tide * (2 * cosine**2 - 1)
        dimmed = eclipses(time, self.transit, epoch, exposure, self.secondary, self.secondary_phase)
        return 1 + self.dilution * (dimmed * (1 + phase_curve) - 1)


def planetary_system(stars: Floats, longest: float, rng: Generator) -> System:
    """``stars`` has a radius, logg and teff in each row. ``longest`` bounds the period."""
    star = _any_star(stars, rng)
    assert star.solar_radii and star.kelvin
    giant = rng.random() < _GIANT_PLANETS
    period = log_uniform((0.4, longest), rng)
    if giant and rng.random() < 0.7:
        period = log_uniform((0.7, 1.8) if rng.random() < _ULTRA_HOT else (1.8, 6), rng)
    orbit, teff = _orbit(star, period, closest=2.3), star.kelvin.value
    # In Earth radii. Starlight inflates a giant, by up to this much at 2500 K.
    inflation = 9 * np.clip((teff / np.sqrt(2 * orbit) - 900) / 1600, 0, 1) * rng.uniform(0.1, 1.1)
    radius = rng.uniform(8, 13) + inflation if giant else 1.1 * np.exp(rng.gamma(2.5, 0.32))
    in_desert = period < _DESERT_PERIOD and _DESERT_RADII[0] < radius < _DESERT_RADII[1]
    if in_desert and rng.random() > _DESERT_SHARE:
        raise ValueError("Few Neptunes survive so close to their star.")
    ratio = min(radius, 23 if giant else 9) / EARTH_RADII_PER_SOLAR / star.solar_radii.value
    grazing = giant and rng.random() < _GRAZING_GIANTS
    impact = rng.uniform(1 - ratio, 1 + ratio / 3) if grazing else rng.uniform(0, 1 - ratio / 2)
    system = _in_orbit(star, period, orbit, min(ratio, 0.45), impact, rng)
    day = teff * HOTTEST_DAY_SIDE / np.sqrt(orbit) * rng.uniform(0.75, 1)
    shine = brightness_ratio(day, teff) + log_uniform((0.02, 0.5), rng) / orbit**2
    mass = _JUPITER_IN_SOLAR_MASSES * log_uniform((0.3, 10), rng) if giant else 0.0
    return replace(
        system,
        secondary=shine * system.transit.depth,
        day_side=shine * ratio**2 * rng.uniform(0.5, 1),
        tide=_TIDAL_GAIN * mass / _mass(star) / orbit**3,
    )


def binary_system(stars: Floats, longest: float, rng: Generator) -> System:
    """As `planetary_system`, with a dwarf for a companion."""
    star = _any_star(stars, rng)
    assert star.solar_radii and star.kelvin
    mass_ratio = rng.uniform(0.9, 1) if rng.random() < 0.2 else rng.uniform(0.1, 1)
    size, teff = (
        np.interp(np.array([1, mass_ratio]) * _mass(star), DWARF_MASS, along)
        for along in (DWARF_RADIUS, DWARF_TEFF)
    )
    twin = mass_ratio > 0.9
    ratio = float(min(size[1] / (size[0] if twin else star.solar_radii.value), 1))
    period = log_uniform((0.4, longest if rng.random() < 0.5 else min(longest, 6)), rng)
    orbit = _orbit(star, period, closest=1.6 * (1 + ratio), mass_ratio=mass_ratio)
    system = _in_orbit(star, period, orbit, ratio, rng.uniform(0, 1 + 0.95 * ratio), rng)
    shine = min(brightness_ratio(teff[1], teff[0] if twin else star.kelvin.value), 1)
    covered = replace(system.transit, limb_darkening=(0.0, 0.0)).depth
    system = replace(
        system,
        secondary=shine * (system.transit.depth if twin else covered),
        day_side=rng.uniform(0, 0.5) * (ratio / orbit) ** 2,
        tide=min(_TIDAL_GAIN * mass_ratio / orbit**3, 0.1),
        dilution=1 / (1 + shine * ratio**2),
        listed_at_half=shine > _ALIKE_ECLIPSES
        and system.secondary_phase == 0.5
        and rng.random() < _LISTED_AT_HALF,
    )
    if rng.random() > _IN_THE_BACKGROUND:
        return system
    dilution = system.dilution * log_uniform((0.003, 0.4), rng)
    return replace(system, star=_any_star(stars, rng), dilution=dilution)


def as_catalogued(star: Star, rng: Generator) -> Star:
    """With a catalogue's errors, which are now and then large."""
    assert star.solar_radii and star.kelvin
    radius, logg, teff = rng.standard_normal(3) * (3 if rng.random() < 0.1 else 1)
    return Star.from_meta(
        {
            "RADIUS": star.solar_radii.value * np.exp(0.06 * radius),
            "LOGG": star.logg - 0.05 * radius + 0.06 * logg,
            "TEFF": star.kelvin.value * np.exp(0.02 * teff),
        }
    )


def _any_star(stars: Floats, rng: Generator) -> Star:
    if rng.random() > _SMALL_STARS:
        return Star(*stars[rng.integers(len(stars))])
    mass = rng.uniform(0.12, 0.65)
    radius, teff = (np.interp(mass, DWARF_MASS, along) for along in (DWARF_RADIUS, DWARF_TEFF))
    return Star(radius, SOLAR_LOGG + np.log10(mass / radius**2), teff)


def _mass(star: Star) -> float:
    assert star.solar_radii and star.solar_densities
    return star.solar_densities.value * star.solar_radii.value**3


def _orbit(star: Star, period: float, closest: float, mass_ratio: float = 0.0) -> float:
    light = orbit_around(star, period)
    assert light
    if (orbit := light.value * (1 + mass_ratio) ** (1 / 3)) < closest:
        raise ValueError("Tides would tear this companion apart.")
    return orbit


def _in_orbit(
    star: Star, period: float, orbit: float, ratio: float, impact: float, rng: Generator
) -> System:
    eccentricity = min(rng.beta(*ECCENTRICITY_SHAPE), 0.7) if period > _CIRCULAR_BELOW else 0.0
    angle = rng.uniform(0, 2 * np.pi)
    speed = (1 + eccentricity * np.sin(angle)) / np.sqrt(1 - eccentricity**2)
    impact = min(impact, 1 + 0.95 * ratio)
    chord = np.sqrt(((1 + ratio) ** 2 - impact**2) / (orbit**2 - impact**2))
    duration = period / np.pi * np.arcsin(chord) / speed
    darkening = limb_darkening(star, rng.choice(["Kepler", "TESS"]))
    return System(
        star,
        Transit(period, duration, ratio, impact, darkening),
        secondary_phase=0.5 + 2 / np.pi * eccentricity * np.cos(angle),
    )
