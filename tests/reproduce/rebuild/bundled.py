"""Every bundled model from a data folder."""

from collections.abc import Sequence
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
from .corpus import corpus, transits_with_copies
from .maps import kepler_map, tess_map
from .provenance import current_commit, stamp
from .vetted import vetted_examples

MAPS = {"kepler": kepler_map, "tess": tess_map}
NAMES = (*MAPS, *KINDS, "vetter")
_CORPUS = "Kepler, QLP and SPOC folds, and real and synthetic signals on light curves; train split"
# Of each source's examples, the share that the multi-view model learns from. The KOIs are the
# cleanest, and TESS's folds are mostly of binaries.
_MULTIVIEW_SHARES = {"kepler": 1.0, "qlp": 0.3, "spoc": 0.3, "raw": 0.7, "synthetic": 0.7}
# The default model is worth half as many steps again as `lkv.train` takes.
_EPOCHS = {"s-vrae": 24}


def rebuild(data: Path, output: Path, only: Sequence[str] = NAMES, seed: int = 0) -> None:
    if unknown := set(only) - set(NAMES):
        raise ValueError(f"There is no model {sorted(unknown)}. The models are {list(NAMES)}.")
    folder, commit = DataFolder(data), current_commit()
    output.mkdir(parents=True, exist_ok=True)
    for name in only:
        print(f"Building {name}", flush=True)
        if name in MAPS:
            MAPS[name](folder, seed).save(path := output / f"{name}.lpp")
        elif name == "vetter":
            examples = (corpus(folder, split, seed) for split in ("train", "validation"))
            path, record = output / "vetter.net", {"data": _CORPUS}
            train_classifiers(*examples, vetted_examples(folder), path, record, seed)
        elif name == "multiview":
            build_multiview(folder, path := output / "multiview.vae", seed)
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


def build_multiview(data: DataFolder, path: Path, seed: int) -> None:
    training, validation = (
        transits_with_copies(data, split, seed) for split in ("train", "validation")
    )
    diet = (mixture(examples, seed) for examples in (training, validation))
    _build(default_settings("multiview"), *diet, landmarks(training), path, seed, _CORPUS)


def landmarks(examples: Examples) -> Examples:
    """The KOIs, TOIs and TESS binaries that can be named as neighbours."""
    metadata = examples.metadata
    on_curves = (metadata.source == "raw") & metadata.name.str.startswith("TIC")
    on_folds = metadata.toi_disposition.notna() | (metadata.disposition == "ECLIPSING BINARY")
    catalogued = (metadata.source == "kepler") | on_curves | (on_folds & (metadata.source != "raw"))
    return examples[catalogued & metadata.variant.eq(False)]


def mixture(examples: Examples, seed: int) -> Examples:
    share = examples.metadata.source.map(_MULTIVIEW_SHARES).to_numpy()
    return examples[np.random.default_rng(seed).random(len(share)) < share]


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
