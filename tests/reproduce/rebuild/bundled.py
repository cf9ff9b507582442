"""Every bundled model from a data folder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lightkurve_vae.networks.export import build
from lightkurve_vae.training.autoencoders import (
    default_settings,
    save_autoencoder,
    train_autoencoder,
)
from lightkurve_vae.training.examples import Examples
from lightkurve_vae.vae.autoencoder import KINDS

from ..data_folder import DataFolder
from .catalogues import koi_examples
from .classifiers import train_classifiers
from .corpus import corpus
from .maps import kepler_map, tess_map
from .provenance import current_commit, stamp

MAPS = {"kepler": kepler_map, "tess": tess_map}
NAMES = (*MAPS, *KINDS, "vetter")
_CORPUS = "Kepler, QLP and SPOC folds, and real and synthetic signals on light curves; train split"
# So that the KOIs, which are the cleanest examples, stay half of the multi-view model's diet.
_SAMPLED_SHARE = 0.3
# The default model is worth half as many steps again as `lkv.train` takes.
_EPOCHS = {"s-vrae": 24}


def rebuild(data: Path, output: Path, only: Sequence[str] = NAMES, seed: int = 0) -> None:
    if unknown := set(only) - set(NAMES):
        raise ValueError(f"There is no model {sorted(unknown)}. The models are {list(NAMES)}.")
    folder, commit = DataFolder(data), current_commit()
    output.mkdir(parents=True, exist_ok=True)
    examples = cache(lambda split: corpus(folder, split, seed))
    for name in only:
        print(f"Building {name}", flush=True)
        if name in MAPS:
            MAPS[name](folder, seed).save(path := output / f"{name}.lpp")
        elif name == "vetter":
            path = output / "vetter.net"
            train_classifiers(
                examples("train"), examples("validation"), path, {"data": _CORPUS}, seed
            )
        elif name == "multiview":
            path = output / "multiview.vae"
            build_multiview(examples("train"), examples("validation"), path, seed)
        else:
            build_recurrent(folder, path := output / f"{name}.vae", seed, kind=name)
        stamp(path, commit, seed, folder)


def build_recurrent(data: DataFolder, path: Path, seed: int, **settings: Any) -> None:
    training, validation = (koi_examples(data, split) for split in ("train", "validation"))
    source = (
        "Kepler DR24 KOIs of the train split, by the paper's selection, which uses vetting flags"
    )
    settings = default_settings(settings["kind"]) | settings
    _build(settings, training, validation, training, path, seed, source)


def build_multiview(training: Examples, validation: Examples, path: Path, seed: int) -> None:
    reference = landmarks(training)
    training, validation = mixture(training, seed), mixture(validation, seed)
    _build(default_settings("multiview"), training, validation, reference, path, seed, _CORPUS)


def landmarks(examples: Examples) -> Examples:
    """The KOIs and TOIs that can be named as neighbours."""
    metadata = examples.metadata
    on_curves = (metadata.source == "raw") & metadata.name.str.startswith("TIC")
    catalogued = _is_koi(examples) | metadata.toi_disposition.notna() | on_curves
    return examples[catalogued & metadata.variant.eq(False)]


def mixture(examples: Examples, seed: int) -> Examples:
    """Every KOI twice, and a sample of the other transits: altered, from TESS, or injected."""
    metadata, koi = examples.metadata, _is_koi(examples)
    others = (metadata.kind == "transit") & (koi | (metadata.source != "kepler"))
    sampled = np.random.default_rng(seed).random(len(metadata)) < _SAMPLED_SHARE
    return Examples.joined(
        [*[examples[koi & metadata.variant.eq(False)]] * 2, examples[others & sampled]]
    )


def _is_koi(examples: Examples) -> Any:
    return examples.metadata.koi.notna() & examples.metadata.scale_ppm.notna()


def _build(
    settings: dict[str, Any],
    training: Examples,
    validation: Examples,
    reference: Examples,
    path: Path,
    seed: int,
    source: str,
) -> None:
    module = build(settings, seed)
    checkpoint = path.with_name(path.name + ".checkpoint")
    epochs = _EPOCHS.get(settings["kind"])
    record = train_autoencoder(
        module, training, validation, epochs=epochs, seed=seed, checkpoint=checkpoint
    )
    save_autoencoder(
        module, path, training[training.metadata.selected], reference, record | {"data": source}
    )
    checkpoint.unlink()
