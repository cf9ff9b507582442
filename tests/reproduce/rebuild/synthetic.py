"""Synthetic signals on real stars: plain planets, and the kinds of junk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lightkurve_vae.ephemeris.prepare import clean_curve
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.simulation.injection import inject, log_uniform, random_ephemeris
from lightkurve_vae.simulation.simulate import spots
from lightkurve_vae.views.fold import fold

from ..data_folder import FULL_MISSION_POINTS, DataFolder

Generator = np.random.Generator
Maker = Callable[[Curve, Generator], Signal]
_DEEPEST_PLANET = 0.03


def hosts(data: DataFolder, splits: tuple[str, ...]) -> dict[str, list[Curve]]:
    """Each mission's stars without their known signals. Four-year Kepler stars count apart."""
    curves: dict[str, list[Curve]] = {}
    for row in data.stars[data.stars.split.isin(splits)].itertuples():
        group = (
            "kepler, full mission"
            if row.mission == "kepler" and row.points > FULL_MISSION_POINTS
            else row.mission
        )
        # A few stars have next to nothing left once their eclipses are cut out.
        with suppress(ValueError):
            known = data.known_signals(row.star)
            curves.setdefault(group, []).append(
                clean_curve(data.light_curve(row.star), known, None, None, False)
            )
    return dict(sorted(curves.items()))


def perturbed(signal: Signal, rng: Generator) -> Signal:
    """With the errors in epoch and duration that a box search leaves."""
    epoch = signal.epoch + rng.uniform(-0.1, 0.1) * signal.duration
    duration = min(signal.duration * log_uniform((0.7, 1.3), rng), 0.45 * signal.period)
    return replace(signal, epoch=epoch, duration=duration)


def with_flux(signal: Signal, flux: np.ndarray) -> Signal:
    return replace(signal, curve=replace(signal.curve, flux=flux))


def flipped(curve: Curve) -> Curve:
    return replace(curve, flux=np.maximum(2 * np.median(curve.flux) - curve.flux, 0.01))


def inverted(signal: Signal) -> Signal:
    return replace(signal, curve=flipped(signal.curve))


def anywhere(curve: Curve, rng: Generator) -> tuple[Signal, float]:
    return random_ephemeris(curve, (0.5, curve.span / 2), rng, least_events=2)


def planet(curve: Curve, rng: Generator) -> Signal:
    control, impact = anywhere(curve, rng)
    if rng.random() < 0.2:
        injection = inject(control, impact, depth=log_uniform((3e-3, 0.025), rng))
    else:
        injection = inject(control, impact, snr=log_uniform((9, 100), rng))
    if injection.depth > _DEEPEST_PLANET or injection.snr < 9:
        raise ValueError("No planet would show on this star.")
    return injection.signal


def nothing(curve: Curve, rng: Generator) -> Signal:
    return anywhere(curve, rng)[0]


def _deepest(signal: Signal) -> Signal:
    """At the phase that a search would pick for this period."""
    return replace(signal, epoch=signal.epoch + fold(signal, "median").dips.second_phase)


def upside_down(curve: Curve, rng: Generator) -> Signal:
    return _deepest(inverted(nothing(curve, rng)))


def scrambled(curve: Curve, rng: Generator) -> Signal:
    """Stretches between gaps in another order: the same noise, with no periodicity left."""
    stretches = np.split(curve.flux, np.flatnonzero(np.diff(curve.time) > 0.3) + 1)
    flux = np.concatenate([stretches[i] for i in rng.permutation(len(stretches))])[::-1]
    return _deepest(with_flux(nothing(curve, rng), flux))


def variable(curve: Curve, rng: Generator) -> Signal:
    """A pulsator or a spotted star, folded on a multiple of its period at its minimum."""
    rotation = log_uniform((0.15, 8), rng)
    wave = (
        spots(curve.time, rotation, rng)
        if rng.random() < 0.5
        else np.sin(2 * np.pi * curve.time / rotation)
    )
    flux = curve.flux * (1 + log_uniform((1e-4, 0.05), rng) * wave)
    period = rotation * rng.choice([1, 1, 1, 2, 3])
    epoch = curve.time[np.argmin(np.where(curve.time < curve.time[0] + 3 * period, wave, np.inf))]
    return Signal(
        replace(curve, flux=flux), period, epoch, rotation * log_uniform((0.03, 0.4), rng)
    )


def sinusoid(curve: Curve, rng: Generator) -> Signal:
    """From barely seen to far above the noise, with any duration claimed for its trough."""
    period = log_uniform((0.15, min(15, curve.span / 2)), rng)
    epoch = curve.time[0] + rng.uniform(0, period)
    wave = np.cos(2 * np.pi * (curve.time - epoch) / period)
    flux = curve.flux * (1 - log_uniform((1e-4, 0.1), rng) * wave)
    return Signal(replace(curve, flux=flux), period, epoch, period * log_uniform((0.02, 0.45), rng))
