"""Labelled signals made from real stars, and passed through the code that users run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...inputs.curve import Curve
from ...inputs.signal import Signal
from ...search.prepare import clean_curve, prepare
from ...simulation.injection import inject, log_uniform, random_ephemeris
from ...simulation.simulate import spots
from ...views.fold import Fold, fold
from ..data_folder import FULL_MISSION_POINTS, DataFolder, ephemeris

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


def inverted(signal: Signal) -> Signal:
    flux = signal.curve.flux
    return with_flux(signal, np.maximum(2 * np.median(flux) - flux, 0.01))


def anywhere(curve: Curve, rng: Generator) -> tuple[Signal, float]:
    return random_ephemeris(curve, (0.5, curve.span / 2), rng, least_events=2)


def planet(curve: Curve, rng: Generator) -> Signal:
    control, impact = anywhere(curve, rng)
    if rng.random() < 0.2:
        made = inject(control, impact, depth=log_uniform((3e-3, 0.025), rng))
    else:
        made = inject(control, impact, snr=log_uniform((9, 100), rng))
    if made.depth > _DEEPEST_PLANET or made.snr < 9:
        raise ValueError("No planet would show on this star.")
    return made.signal


def binary(curve: Curve, rng: Generator) -> Signal:
    control, _ = anywhere(curve, rng)
    control = replace(
        control, duration=min(control.duration * rng.uniform(1, 2), control.period / 5)
    )
    twins = rng.random() < 0.3
    if twins:
        control = replace(control, period=2 * control.period)
    share = rng.uniform(0.5, 1) if twins else log_uniform((0.01, 0.8), rng)
    impact = rng.uniform(0.9, 1.2) if twins or rng.random() < 0.6 else rng.uniform(0, 0.9)
    made = inject(control, impact, depth=log_uniform((0.02, 0.4), rng), secondary_share=share)
    # Most are diluted, as a background binary is.
    dilution = min(1, log_uniform((15, 3000), rng) / made.snr)
    if made.snr * dilution < 12:
        raise ValueError("No binary would show on this star.")
    signal = with_flux(control, curve.flux + dilution * (made.signal.curve.flux - curve.flux))
    return replace(signal, period=signal.period / 2) if twins else signal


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


# Each maker with its share of the examples, and its kind as the catalogues name it.
MAKERS: dict[Maker, tuple[float, str]] = {
    planet: (0.36, "transit"),
    binary: (0.16, "transit"),
    nothing: (0.12, "junk"),
    upside_down: (0.10, "junk"),
    scrambled: (0.10, "junk"),
    variable: (0.16, "junk"),
}


def synthetic_folds(
    stars: dict[str, list[Curve]], count: int, rng: Generator
) -> Iterator[tuple[Fold, dict[str, Any]]]:
    """Up to ``count`` folds, on each group of stars in turn."""
    makers, groups = list(MAKERS), list(stars.values())
    for trial in range(count):
        group = groups[trial % len(groups)]
        maker = makers[rng.choice(len(makers), p=[share for share, _ in MAKERS.values()])]
        try:
            signal = maker(group[rng.integers(len(group))], rng)
            folded = fold(perturbed(signal, rng) if rng.random() < 0.5 else signal, "lightkurve")
        except ValueError:
            continue
        yield (
            folded,
            {
                "source": "made",
                "maker": maker.__name__,
                "kind": MAKERS[maker][1],
                "planet": maker is planet,
            },
        )


def real_folds(
    data: DataFolder, rows: pd.DataFrame, rng: Generator
) -> Iterator[tuple[Fold, dict[str, Any]]]:
    """Catalogued signals on unfolded light curves: as listed, perturbed, and upside down."""
    for row in rows.itertuples():
        signal = prepare(data.light_curve(row.star), ephemeris(row))
        known = {"source": "raw", "kind": row.kind, "planet": row.planet, "label": row.label}
        junk = known | {"kind": "junk", "planet": False}
        variants = [
            (signal, known),
            *((perturbed(signal, rng), known) for _ in range(4)),
            (inverted(signal), junk),
        ]
        for variant, metadata in variants:
            with suppress(ValueError):
                yield fold(variant, "lightkurve"), metadata
