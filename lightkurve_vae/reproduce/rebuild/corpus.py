"""All that the multi-view VAE and the classifiers learn from, for one split."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ...numerics.arrays import white_noise
from ...simulation.injection import log_uniform
from ...training.examples import Examples, read_example
from ...views.fold import Fold, fold
from ..data_folder import DataFolder
from .catalogues import described_folds
from .synthetic import hosts, perturbed, real_folds, synthetic_folds, with_flux

_MADE = {"train": 24_000, "validation": 3000}


def corpus(data: DataFolder, split: str, seed: int = 0) -> Examples:
    """The fact ``variant`` is true for a catalogued fold that was altered."""
    rng, raw = np.random.default_rng([seed, len(split)]), data.raw[data.raw.split == split]
    visible = (raw.kind == "transit") & (raw.rough_snr > 12) & (raw.events >= 2)
    junk = (raw.kind == "junk") & (raw.full_mission | raw.clear)
    rows = chain(
        _catalogued(data, split, rng),
        real_folds(data, raw[visible | junk], rng),
        synthetic_folds(hosts(data, (split,)), _MADE[split], rng),
    )
    return Examples.of(read_example(*pair) for pair in rows)


def _catalogued(
    data: DataFolder, split: str, rng: np.random.Generator
) -> Iterator[tuple[Fold, dict[str, Any]]]:
    for table in (data.kepler, data.qlp, data.spoc):
        rows: pd.DataFrame = table[table.split == split]
        for row, (folded, known) in zip(
            rows.itertuples(), described_folds(data, rows), strict=True
        ):
            yield folded, known | {"variant": False}
            if split != "train" or (
                known["kind"] == "unknown" and not isinstance(known.get("koi"), str)
            ):
                continue
            signal, dips = folded.signal, folded.dips
            coarse = known["source"] != "kepler" and rng.random() < 0.5
            variants = [data.folded_signal(row, local=False) if coarse else perturbed(signal, rng)]
            if known["source"] == "kepler" and known["kind"] != "junk" and dips.snr > 15:
                # As one quarter or one sector would show it.
                flux = signal.curve.flux
                extra = (
                    max(white_noise(flux), dips.red_noise)
                    * dips.snr
                    / log_uniform((12, dips.snr), rng)
                )
                variants.append(with_flux(signal, flux + extra * rng.standard_normal(len(flux))))
            for variant in variants:
                with suppress(ValueError):
                    yield fold(variant, None), known | {"variant": True}
