"""Host stars by the product that their flux comes from, and what such pipelines do to a signal."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from astropy.time import Time
from lightkurve import LightCurve

from lightkurve_vae.ephemeris.prepare import clean_curve
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.simulation.injection import log_uniform

from ..data_folder import DataFolder, survey_ephemeris
from .synthetic import hosts

FLATTENED, WHITE_NOISE = "pdcsap_flattened", "white noise"
_MAIN_TESS_PRODUCTS = ("ffi_aperture_sum", FLATTENED, "tglc_aperture")
# That product is `flatten(401)` of a curve at 2 minutes, averaged to 10. In days.
_SHORT_CADENCE, _FLATTENED_WINDOW, _FLATTENED_BIN = 2 / 1440, 401 * 2 / 1440, 10 / 1440
# How often a curve of any other product is flattened, and how often it gets scattered light.
_FLATTENED_SHARE, _SCATTERED_LIGHT_SHARE = 0.12, 0.12
_DOWNLINK_GAP = 0.5


def product_of(row: Any) -> str:
    """Of a row of `DataFolder.survey` or `DataFolder.raw`, as `hosts_by_product` names it."""
    if row.source == "raw":
        return "kepler, full mission" if row.full_mission else row.mission
    if row.mission != "tess":
        return row.mission
    return row.product if row.product in _MAIN_TESS_PRODUCTS else "tess"


def hosts_by_product(data: DataFolder, split: str) -> dict[str, list[Curve]]:
    """The stars of both sets of light curves, without their known signals."""
    curves = hosts(data, (split,))
    signals = data.survey[(data.survey.split == split) & (data.survey.mission == "tess")]
    for star, rows in signals.groupby("star"):
        # A binary's secondary eclipses and tides would stay behind.
        if (rows.label == "binary").any() or star in data.stars.star.to_numpy():
            continue
        known = [survey_ephemeris(row, refined=True) for row in rows.itertuples()]
        with suppress(ValueError):
            curve = clean_curve(data.survey_curve(str(star)), known, None, None, False)
            product = product_of(next(rows.itertuples()))
            curves.setdefault(product, []).append(replace(curve, centroid=None))
    curves[WHITE_NOISE] = [curve for group in curves.values() for curve in group]
    return curves


def any_host(curves: dict[str, list[Curve]], product: str, rng: np.random.Generator) -> Curve:
    """A white-noise host lends only its times, since users try simulated stars too."""
    choices = curves[product]
    if product == FLATTENED:
        # What the filter clips, and so what it leaves of a transit, depends on the cadence.
        choices = [curve for curve in curves["tess"] if curve.cadence < 1.1 * _SHORT_CADENCE]
    curve = choices[rng.integers(len(choices))]
    if product != WHITE_NOISE:
        return curve
    noise = log_uniform((2e-5, 2e-3), rng)
    return replace(curve, flux=1 + noise * rng.standard_normal(len(curve.time)))


def as_delivered(curve: Curve, product: str, rng: np.random.Generator) -> Curve:
    """After what a pipeline, or a user, may have done to it."""
    if product == FLATTENED:
        return _averaged(_flattened(curve, _FLATTENED_WINDOW), _FLATTENED_BIN)
    if rng.random() < _SCATTERED_LIGHT_SHARE:
        curve = _with_scattered_light(curve, rng)
    if rng.random() < _FLATTENED_SHARE:
        return _flattened(curve, log_uniform((0.3, 2), rng))
    return curve


def _flattened(curve: Curve, days: float) -> Curve:
    """By lightkurve's own filter, which does not spare the transits."""
    window = max(int(days / curve.cadence) // 2 * 2 + 1, 11)
    flat = LightCurve(time=Time(curve.time, format="jd"), flux=curve.flux).flatten(window)
    return replace(curve, flux=np.asarray(flat.flux.value))


def _averaged(curve: Curve, days: float) -> Curve:
    cell = np.floor((curve.time - curve.time[0]) / days + 0.1)
    first = np.flatnonzero(np.diff(cell, prepend=-1))
    count = np.diff(first, append=len(cell))
    time, flux = (np.add.reduceat(x, first) / count for x in (curve.time, curve.flux))
    return Curve(time, flux, curve.time_system, {}, days)


def _with_scattered_light(curve: Curve, rng: np.random.Generator) -> Curve:
    """A ramp of either sign at each end of each orbit."""
    flux, size = curve.flux.copy(), log_uniform((5e-4, 0.03), rng)
    gaps = np.flatnonzero(np.diff(curve.time) > _DOWNLINK_GAP) + 1
    for time, orbit in zip(np.split(curve.time, gaps), np.split(flux, gaps), strict=True):
        for since in (time - time[0], time[-1] - time):
            orbit *= 1 + size * rng.normal() * np.exp(-since / log_uniform((0.08, 0.8), rng))
    return replace(curve, flux=flux)
