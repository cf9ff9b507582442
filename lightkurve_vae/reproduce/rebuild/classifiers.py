"""Training and calibrating the classifiers."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from sklearn.linear_model import LogisticRegression

from ...models.archive import Archive
from ...networks.classifier import Classifiers, Ensemble
from ...networks.export import arguments, build, export
from ...training.examples import Examples
from ...training.loop import Batch, Schedule, fit, in_batches
from ...views.warnings import scale_ranges
from .labels import FOLD_SHARES, labelled, targets

SCHEDULES = {
    "transit": Schedule(epochs=16, batch_size=128, rate=3e-3, weight_decay=0.1),
    "planet": Schedule(epochs=8, batch_size=128, rate=3e-3, weight_decay=0.1),
}


def calibrate(ensemble: Ensemble, data: Batch) -> None:
    """Platt scaling for even prior odds."""
    odds = in_batches(ensemble.eval(), arguments(ensemble.forward, data))
    line = LogisticRegression(C=100).fit(odds, data["target"], data["weight"])
    ensemble.calibration.copy_(torch.tensor([line.coef_[0, 0], line.intercept_[0]]))


def train_ensemble(
    ensemble: Any, question: str, training: Examples, validation: Examples, seed: int
) -> None:
    data, held_out = labelled(training, question), labelled(validation, question)
    ensemble.forest.grow(data["summary"], data["target"], data["weight"], seed)
    for number, member in enumerate(ensemble.members):
        member.standardise.adapt(data["summary"])
        fit(member, data, held_out, SCHEDULES[question], seed=seed * 100 + number)
    calibrate(ensemble, held_out)


def train_classifiers(
    training: Examples, validation: Examples, path: Path, record: dict[str, Any], seed: int = 0
) -> None:
    module = build({"kind": "classifiers"}, seed)
    for question in SCHEDULES:
        train_ensemble(getattr(module, question), question, training, validation, seed)
    save_classifiers(module, training, path, record | {"seed": seed})


def save_classifiers(
    module: Classifiers, training: Examples, path: Path, record: dict[str, Any]
) -> None:
    vetted = targets(training.metadata, "planet").notna()
    recipe = {
        "content": "classifier",
        "name": path.stem,
        "settings": module.settings,
        "schedule": {question: asdict(schedule) for question, schedule in SCHEDULES.items()},
        "shares": FOLD_SHARES,
        "ranges": scale_ranges(training.metadata.scales[vetted]),
    }
    Archive(recipe | record, blobs=export(module, training.inputs)).save(path)
