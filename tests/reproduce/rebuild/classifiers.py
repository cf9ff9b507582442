"""Training and calibrating the classifiers."""

from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from lightkurve_vae.models.archive import Archive
from lightkurve_vae.networks.classifier import Classifiers, Ensemble, ensemble_inputs
from lightkurve_vae.networks.export import build, export
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.training.examples import Examples
from lightkurve_vae.training.loop import Schedule, fit
from lightkurve_vae.views.warnings import scale_ranges

from .calibration import calibration, cross_validation, log_odds
from .labels import FOLD_SHARES, labelled, targets
from .vetted import parts_by_star

SCHEDULES = {
    "transit": Schedule(epochs=16, batch_size=128, rate=3e-3, weight_decay=0.1),
    "planet": Schedule(epochs=8, batch_size=128, rate=3e-3, weight_decay=0.1),
}


def train_member(
    member: Any, question: str, training: Examples, validation: Examples, seed: int
) -> None:
    data = labelled(training, question)
    member.standardise.adapt(data["summary"])
    fit(member, data, labelled(validation, question), SCHEDULES[question], seed=seed)


def grow_forest(ensemble: Ensemble, question: str, training: Examples, seed: int) -> None:
    data = labelled(training, question)
    ensemble.forest.grow(data["summary"], data["target"], data["weight"], seed)


def train_transit(ensemble: Any, training: Examples, validation: Examples, seed: int) -> None:
    grow_forest(ensemble, "transit", training, seed)
    for number, member in enumerate(ensemble.members):
        train_member(member, "transit", training, validation, seed * 100 + number)


def train_planet(
    ensemble: Any, training: Examples, validation: Examples, vetted: Examples, seed: int
) -> Floats:
    """Return the log odds of the ``vetted`` signals, by models that never saw their stars.

    Each network is kept from one part of those stars, and so is a forest that is grown for it.
    """
    grow_forest(ensemble, "planet", training, seed)
    stars, odds = vetted.metadata.star, np.empty(len(vetted))
    part = parts_by_star(stars, len(ensemble.members))
    for number, member in enumerate(ensemble.members):
        rest = training[~training.metadata.star.isin(stars[part == number])]
        train_member(member, "planet", rest, validation, seed * 100 + number)
        alone = deepcopy(ensemble)
        alone.members = nn.ModuleList([member])
        grow_forest(alone, "planet", rest, seed)
        unseen = ensemble_inputs(vetted[part == number].inputs, "planet")
        odds[part == number] = log_odds(alone, unseen)[:, 0].numpy()
    return odds


def train_classifiers(
    training: Examples,
    validation: Examples,
    vetted: Examples,
    path: Path,
    record: dict[str, Any],
    seed: int = 0,
) -> None:
    module = build({"kind": "classifiers"}, seed)
    train_transit(module.transit, training, validation, seed)
    odds = train_planet(module.planet, training, validation, vetted, seed)
    signals = vetted.metadata.assign(odds=odds)
    save_classifiers(module, training, validation, signals, path, record | {"seed": seed})


def save_classifiers(
    module: Classifiers,
    training: Examples,
    validation: Examples,
    signals: pd.DataFrame,
    path: Path,
    record: dict[str, Any],
) -> None:
    known = targets(training.metadata, "planet").notna()
    recipe = {
        "content": "classifier",
        "name": path.stem,
        "settings": module.settings,
        "schedule": {question: asdict(schedule) for question, schedule in SCHEDULES.items()},
        "shares": FOLD_SHARES,
        "calibration": calibration(module, validation, signals),
        "cross_validation": cross_validation(signals),
        "ranges": scale_ranges(training.metadata.scales[known]),
    }
    Archive(recipe | record, blobs=export(module, training.inputs)).save(path)
