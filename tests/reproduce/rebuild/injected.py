"""Labelled signals put into real stars of every product, and passed through the users' code."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lightkurve_vae.ephemeris.blind import search
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.inputs.star import Star
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.simulation.injection import log_uniform
from lightkurve_vae.transit.model import Transit
from lightkurve_vae.views.fold import Fold, fold

from .population import System, as_catalogued, binary_system, planetary_system
from .products import FLATTENED, WHITE_NOISE, any_host, as_delivered
from .synthetic import (
    Maker,
    flipped,
    nothing,
    perturbed,
    scrambled,
    sinusoid,
    upside_down,
    variable,
    with_flux,
)

Labelled = tuple[Fold, Star, dict[str, Any]]
Population = Callable[[Floats, float, np.random.Generator], System]

# Every product gets the same mixture, so that the product says nothing about the label.
PRODUCT_SHARES = {
    "ffi_aperture_sum": 0.2,
    FLATTENED: 0.15,
    "tglc_aperture": 0.12,
    "tess": 0.18,
    "kepler": 0.12,
    "kepler, full mission": 0.06,
    "k2": 0.08,
    WHITE_NOISE: 0.09,
}
POPULATION_SHARES: dict[Population, float] = {planetary_system: 0.37, binary_system: 0.26}
JUNK_SHARES: dict[Maker, float] = {
    nothing: 0.06,
    upside_down: 0.07,
    scrambled: 0.06,
    variable: 0.09,
    sinusoid: 0.09,
}
# A dip must stand this far above the white noise to be injected, and above all of the noise
# once it has been detrended.
_LEAST_WHITE_SNR, _LEAST_SNR = 9.0, 6.0
# Stronger signals are thinned out, since there is less to learn from them.
_USUAL_SNR = 25.0
_ATTEMPTS = 60
# The first holds no junk worth the search, and the second takes too long.
_NOT_SEARCHED = {WHITE_NOISE, "kepler, full mission"}
# The share of signals whose neighbours' light or sky was not subtracted, and the most left of them.
_DILUTED_SHARE, _LEAST_DILUTION = 0.25, 0.55
# Binaries get a sibling planet as often as planets do, so that it says nothing of the label.
_SIBLING_SHARE, _DEEPEST_SIBLING, _SHORTEST_SIBLING = 0.18, 0.01, 0.5


def injected_folds(
    curves: dict[str, list[Curve]], stars: Floats, count: int, rng: np.random.Generator
) -> Iterator[Labelled]:
    """Up to ``count`` folds. ``stars`` has a radius, logg and teff in each row."""
    for _ in range(count):
        product, maker = _drawn(PRODUCT_SHARES, rng), _drawn(POPULATION_SHARES | JUNK_SHARES, rng)
        is_transit, star = maker in POPULATION_SHARES, Star()
        try:
            curve = any_host(curves, product, rng)
            if is_transit:
                signal, star = _visible(maker, curve, stars, rng)
                if rng.random() < _SIBLING_SHARE:
                    signal = _with_sibling(
                        signal, float((1 - signal.curve.flux / curve.flux).max()), rng
                    )
            else:
                signal = maker(curve, rng)
            signal = replace(signal, curve=as_delivered(signal.curve, product, rng))
            folded = fold(perturbed(signal, rng) if rng.random() < 0.5 else signal, "lightkurve")
        except ValueError:
            continue
        if not is_transit or folded.dips.snr > _LEAST_SNR:
            known = {"source": "synthetic", "product": product, "maker": maker.__name__}
            kind = "transit" if is_transit else "junk"
            yield folded, star, known | {"kind": kind, "planet": maker is planetary_system}


def searched_folds(curves: dict[str, list[Curve]], rng: np.random.Generator) -> Iterator[Labelled]:
    """What the search finds on each star turned upside down, where no transit can be."""
    for product in sorted(PRODUCT_SHARES.keys() - _NOT_SEARCHED):
        known = {"source": "synthetic", "product": product, "maker": "search", "kind": "junk"}
        for curve in curves[product]:
            with suppress(ValueError):
                signal = search(flipped(curve), flat=False, progress=False)
                for copy in (signal, perturbed(signal, rng)):
                    yield fold(copy, "lightkurve"), Star(), known | {"planet": False}


def _with_sibling(signal: Signal, depth: float, rng: np.random.Generator) -> Signal:
    """With the transits of another planet, which the user did not know to exclude."""
    curve, factor = signal.curve, log_uniform((1.4, 5), rng) ** rng.choice([-1, 1])
    depth = min(depth * log_uniform((0.3, 2), rng), _DEEPEST_SIBLING)
    period = max(signal.period * factor, _SHORTEST_SIBLING)
    duration = min(signal.duration * factor ** (1 / 3), 0.1 * period)
    sibling = System(Star(), Transit(period, duration, np.sqrt(depth)))
    flux = sibling.flux(curve.time, float(rng.choice(curve.time)), signal.exposure)
    return with_flux(signal, curve.flux * flux)


def _drawn(shares: dict[Any, float], rng: np.random.Generator) -> Any:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


def _visible(
    population: Population, curve: Curve, stars: Floats, rng: np.random.Generator
) -> tuple[Signal, Star]:
    """A system that a search would find in this curve, with its star as a catalogue has it."""
    noise, cadence = white_noise(curve.flux), curve.cadence
    observed_days = len(curve.time) * cadence
    for _ in range(_ATTEMPTS):
        with suppress(ValueError):
            system = population(stars, max(0.7 * observed_days, 2), rng)
            if rng.random() < _DILUTED_SHARE:
                system = replace(system, dilution=system.dilution * rng.uniform(_LEAST_DILUTION, 1))
            period, duration = system.listed_period, system.transit.duration
            in_transit = len(curve.time) * duration / period
            snr = system.dilution * system.transit.depth * np.sqrt(in_transit) / noise
            wanted = snr > _LEAST_WHITE_SNR and rng.random() < np.sqrt(_USUAL_SNR / snr)
            if wanted and duration < 0.3 * period:
                signal = Signal(curve, period, float(rng.choice(curve.time)), duration)
                signal = replace(signal, epoch=signal.epoch + rng.uniform(-0.5, 0.5) * cadence)
                flux = curve.flux * system.flux(curve.time, signal.epoch, signal.exposure)
                signal = replace(signal, curve=replace(curve, flux=flux))
                return signal, as_catalogued(system.star, rng)
    raise ValueError("Nothing would show on this star.")
