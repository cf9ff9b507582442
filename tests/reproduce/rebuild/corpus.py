"""All that the multi-view VAE and the classifiers learn from, for one split."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from lightkurve_vae.classifier.inputs import classifier_inputs
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.inputs.star import Star
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.simulation.injection import log_uniform
from lightkurve_vae.training.examples import Examples, read_example, with_copies
from lightkurve_vae.views.fold import fold

from ..data_folder import DataFolder, ephemeris, survey_ephemeris
from .catalogues import described_folds, stars_of
from .injected import Labelled, injected_folds, searched_folds
from .products import hosts_by_product, product_of
from .synthetic import inverted, perturbed, with_flux

Generator = np.random.Generator
_INJECTIONS = {"train": 12_000, "validation": 1500}
_ROUGH_COPIES = 4
# The multi-view model gets this share as many injections.
_INJECTED_SHARE = 0.4
# Below this rough S/N, a catalogued signal may not be in its light curve at all.
_VISIBLE_SNR = 12
# Larger stars seldom host the signals that are vetted, in solar radii.
_LARGEST_HOST = 4.0
_SURVEY_DISPOSITIONS = {
    "planet": "CONFIRMED",
    "candidate": "CANDIDATE",
    "binary": "ECLIPSING BINARY",
    "false_positive": "FALSE POSITIVE",
}


def catalogued(data: DataFolder, split: str, rng: Generator) -> Iterator[Labelled]:
    """The ready-made folds and, for training, altered copies."""
    for table in (data.kepler, data.qlp, data.spoc):
        rows: pd.DataFrame = table[table.split == split]
        for row, star, (folded, known) in zip(
            rows.itertuples(), stars_of(data, rows), described_folds(data, rows), strict=True
        ):
            known["product"] = f"{row.source} folds"
            yield folded, star, known | {"variant": False}
            if split != "train" or (row.kind == "unknown" and pd.isna(known.get("koi"))):
                continue
            signal, dips = folded.signal, folded.dips
            coarse = row.source != "kepler" and rng.random() < 0.5
            variants = [data.folded_signal(row, local=False) if coarse else perturbed(signal, rng)]
            if row.source == "kepler" and row.kind != "junk" and dips.snr > 15:
                # As one quarter or one sector would show it.
                flux = signal.curve.flux
                noise = max(white_noise(flux), dips.red_noise)
                extra = noise * dips.snr / log_uniform((_VISIBLE_SNR, dips.snr), rng)
                variants.append(with_flux(signal, flux + extra * rng.standard_normal(len(flux))))
            for variant in variants:
                with suppress(ValueError):
                    yield fold(variant, None), _partly_known(star, rng), known | {"variant": True}


def observed(data: DataFolder, split: str, rng: Generator) -> Iterator[Labelled]:
    """Catalogued signals on unfolded light curves: as listed, perturbed, and upside down."""
    raw = data.raw[(data.raw.split == split) & ~data.raw.star.isin(data.survey.star)]
    visible = (raw.kind == "transit") & (raw.rough_snr > _VISIBLE_SNR) & (raw.events >= 2)
    raw = raw[visible | ((raw.kind == "junk") & (raw.full_mission | raw.clear))]
    for row, star in zip(raw.itertuples(), stars_of(data, raw), strict=True):
        refuted = "FALSE POSITIVE" if row.label in ("FP", "FALSE POSITIVE") else "CANDIDATE"
        disposition = "CONFIRMED" if row.planet else refuted
        signal = prepare(data.light_curve(row.star), ephemeris(row))
        yield from _copies(signal, star, row, row.kind, disposition, rng)
    survey = data.survey[(data.survey.split == split) & data.survey.dip_seen]
    for row in survey[survey.label != "junk"].itertuples():
        signal = prepare(data.survey_curve(row.star), survey_ephemeris(row, refined=True))
        star = Star.from_meta(signal.curve.meta)
        yield from _copies(signal, star, row, "transit", _SURVEY_DISPOSITIONS[row.label], rng)


def injected(data: DataFolder, split: str, rng: Generator, share: float = 1) -> Iterator[Labelled]:
    curves, stars = hosts_by_product(data, split), _usual_stars(data, split)
    for folded, star, known in injected_folds(curves, stars, int(share * _INJECTIONS[split]), rng):
        yield folded, _partly_known(star, rng), known


def searched(data: DataFolder, split: str, rng: Generator) -> Iterator[Labelled]:
    return searched_folds(hosts_by_product(data, split), rng)


# Each part has its own seed, so they can be made side by side. The injections take the longest.
PARTS = (catalogued, observed, injected, injected, searched)


def corpus(data: DataFolder, split: str, seed: int = 0) -> Examples:
    """For the classifiers. ``variant`` marks a catalogued signal that was altered."""
    parts = (delayed(corpus_part)(number, data, split, seed) for number in range(len(PARTS)))
    return Examples.joined(Parallel(n_jobs=min(len(PARTS), cpu_count()))(parts))


def corpus_part(number: int, data: DataFolder, split: str, seed: int) -> Examples:
    rows = []
    rng = np.random.default_rng([seed, len(split), number])
    for folded, star, known in PARTS[number](data, split, rng):
        rows.append((classifier_inputs(folded, star), read_example(folded, known)[1]))
    return Examples.of(rows)


def transits_with_copies(data: DataFolder, split: str, seed: int = 0) -> Examples:
    """For the multi-view model: the KOIs, and the other transits and eclipses."""
    rng, rows = np.random.default_rng([seed, len(split), len(PARTS)]), []
    for part in (catalogued, observed, partial(injected, share=_INJECTED_SHARE)):
        for folded, _, known in part(data, split, rng):
            is_kepler = known["source"] == "kepler"
            is_koi = is_kepler and pd.notna(known["koi"]) and pd.notna(known["scale_ppm"])
            # Light curves are few, so those with a rough ephemeris serve too.
            is_plain = known["source"] == "raw" or not known.get("variant")
            if is_plain and (is_koi if is_kepler else known["kind"] == "transit"):
                rows.append(with_copies(read_example(folded, known), folded, rng))
    return Examples.of(rows)


def _copies(
    signal: Signal, star: Star, row: Any, kind: str, disposition: str, rng: Generator
) -> Iterator[Labelled]:
    known = {"source": "raw", "product": product_of(row), "star": row.star, "name": row.star}
    known |= {"kind": kind, "disposition": disposition, "planet": disposition == "CONFIRMED"}
    altered = known | {"variant": True}
    copies = [
        (signal, star, known | {"variant": False}),
        *(
            (perturbed(signal, rng), _partly_known(star, rng), altered)
            for _ in range(_ROUGH_COPIES)
        ),
        (inverted(signal), star, altered | {"kind": "junk", "disposition": "", "planet": False}),
    ]
    for copy, host, metadata in copies:
        with suppress(ValueError):
            yield fold(copy, "lightkurve"), host, metadata


def _partly_known(star: Star, rng: Generator) -> Star:
    """Now and then without its gravity or its temperature, as users' stars are."""
    missing = [name for name in ("logg", "teff") if rng.random() < 0.1]
    blanks: dict[str, Any] = {key: None for name in missing for key in (name, f"{name}_err")}
    return replace(star, **blanks) if missing else star


def _usual_stars(data: DataFolder, split: str) -> Floats:
    """The radius, logg and teff of the stars that have a transit or an eclipse in a catalogue."""
    rows = pd.concat([data.kepler, data.qlp, data.spoc]).query("split == @split")
    values = [
        (star.solar_radii.value, star.logg, star.kelvin.value)
        for star in stars_of(data, rows[rows.kind == "transit"])
        if star.solar_radii and star.kelvin and star.logg and star.solar_radii.value < _LARGEST_HOST
    ]
    return np.array(values)
