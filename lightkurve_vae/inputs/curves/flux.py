"""Flux in any unit becomes relative flux around 1."""

from typing import Any

import astropy.units as u
import numpy as np

from ...numerics.arrays import Floats, median, scatter, subsample

_UNIT_WORDS = {
    "ppm": u.Unit(1e-6),
    "ppt": u.Unit(1e-3),
    "percent": u.percent,
    "fraction": u.dimensionless_unscaled,
    "relative": u.dimensionless_unscaled,
    "e-/s": u.electron / u.s,
}
_LARGEST_FRACTIONAL_SCATTER = 0.05
# In units of the median. Too much sky taken off can push an eclipse below zero, but not this far;
# and neither flares nor unnormalised quarters reach the upper limit.
_LOWEST_FLUX, _HIGHEST_FLUX = -1.0, 1e6


def relative_flux(flux: Floats, unit: Any, stated_unit: Any = None) -> Floats:
    """Finite values over their median. Those that no star could give become NaN."""
    if stated_unit is not None:
        unit = parse_unit(stated_unit)
    elif isinstance(unit, u.UnrecognizedUnit):
        unit = _UNIT_WORDS.get(str(unit).lower()) or u.Unit(str(unit), parse_strict="silent")
        unit = None if isinstance(unit, u.UnrecognizedUnit) else unit
    bare = stated_unit is None and (unit is None or unit == u.dimensionless_unscaled)
    if isinstance(unit, u.MagUnit) or (not bare and unit.is_equivalent(u.mag)):
        to_mag = 1.0 if isinstance(unit, u.MagUnit) else unit.to(u.mag)
        return _possible(10 ** (-0.4 * np.clip((flux - median(flux)) * to_mag, -100, 100)), 0.0)

    if flux.min() == 0 and _has_zero_filler(flux):
        flux = np.where(flux == 0, np.nan, flux)
        return flux / np.nanmedian(flux)
    level, spread = median(flux), scatter(subsample(flux, 1024))
    if bare or unit.is_equivalent(u.dimensionless_unscaled):
        to_fraction = 1.0 if bare else unit.to(u.dimensionless_unscaled)
        if _is_zero_centred(flux, level, spread):
            too_deep = np.count_nonzero(flux < -1.5) > 1  # one such point is a bad one
            if bare and (spread >= _LARGEST_FRACTIONAL_SCATTER or too_deep):
                raise ValueError(
                    f"The flux has no unit and is centred on zero, from {flux.min():.3g} to "
                    f"{flux.max():.3g}: ppm and ppt look alike. Pass flux_unit='ppm', 'ppt', "
                    "'percent' or 'mag'."
                )
            flux, level = 1 + flux * to_fraction, 1 + level * to_fraction
        elif to_fraction < 1 and abs(level * to_fraction) < 0.1:
            flux, level = 1 + flux * to_fraction, 1 + level * to_fraction
    elif level < spread:
        raise ValueError(
            f"The flux is in {unit}, but its median ({level:.3g}) is not clearly above zero "
            f"(scatter {spread:.3g}), so depths are undefined. Add the star's mean flux back."
        )
    if level <= 0:
        raise ValueError(
            f"The median flux is negative ({level:.3g}). For magnitudes, pass flux_unit='mag'."
        )
    return _possible(flux / level, spread / level)


def _possible(flux: Floats, spread: float) -> Floats:
    lowest = _LOWEST_FLUX - 10 * spread
    if flux.min() < lowest or flux.max() > _HIGHEST_FLUX:
        flux[(flux < lowest) | (flux > _HIGHEST_FLUX)] = np.nan
    return flux


def _is_zero_centred(flux: Floats, level: float, spread: float) -> bool:
    if abs(level) > 3 * spread:
        return -_LARGEST_FRACTIONAL_SCATTER < level <= 0
    # A very noisy star that was normalised to 1 also has points below zero.
    return bool(flux.min() <= 0) and not (0.9 < level < 1.1 and spread < 1)


def _has_zero_filler(flux: Floats) -> bool:
    real = flux[flux != 0]
    return len(real) > 0 and real.min() > 0.2 * median(real)


def parse_unit(unit: Any) -> Any:
    try:
        return _UNIT_WORDS.get(str(unit).lower()) or u.Unit(unit)
    except (TypeError, ValueError):
        raise ValueError(
            f"flux_unit={unit!r} is not a unit. Use 'mag', {', '.join(map(repr, _UNIT_WORDS))} "
            "or an astropy unit."
        ) from None
