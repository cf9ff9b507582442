"""Training and calibrating the classifiers."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from lightkurve_vae.models.archive import Archive
from lightkurve_vae.networks.classifier import Classifiers
from lightkurve_vae.networks.export import arguments, build, export
from lightkurve_vae.training.examples import Examples
from lightkurve_vae.training.loop import Schedule, fit, in_batches
from lightkurve_vae.views.warnings import scale_ranges

from .labels import FOLD_SHARES, labelled, targets

# In the calibration for ready-made folds, the two missions weigh the same.
CATALOGUE_SHARES = {"kepler folds": 0.5, "qlp folds": 0.25, "spoc folds": 0.25}
SCHEDULES = {
    "transit": Schedule(epochs=16, batch_size=128, rate=3e-3, weight_decay=0.1),
    "planet": Schedule(epochs=8, batch_size=128, rate=3e-3, weight_decay=0.1),
}


def calibration(module: Classifiers, validation: Examples) -> dict[str, dict[str, list[float]]]:
    """Platt's slope and intercept for even prior odds, by the kind of input and the question.

    Light curves have too few real false positives to be calibrated alone, so all examples serve.
    """
    folds = validation[validation.metadata["product"].isin(CATALOGUE_SHARES)]
    lines: dict[str, dict[str, list[float]]] = {"light curve": {}, "fold": {}}
    for question in SCHEDULES:
        ensemble = getattr(module, question).eval()
        for kind, data in (
            ("light curve", labelled(validation, question)),
            ("fold", labelled(folds, question, CATALOGUE_SHARES)),
        ):
            odds = in_batches(ensemble, arguments(ensemble.forward, data))
            line = LogisticRegression(C=100).fit(odds, data["target"], data["weight"])
            lines[kind][question] = [float(line.coef_[0, 0]), float(line.intercept_[0])]
    return lines


def train_ensemble(
    ensemble: Any, question: str, training: Examples, validation: Examples, seed: int
) -> None:
    data, held_out = labelled(training, question), labelled(validation, question)
    ensemble.forest.grow(data["summary"], data["target"], data["weight"], seed)
    for number, member in enumerate(ensemble.members):
        member.standardise.adapt(data["summary"])
        fit(member, data, held_out, SCHEDULES[question], seed=seed * 100 + number)


def train_classifiers(
    training: Examples, validation: Examples, path: Path, record: dict[str, Any], seed: int = 0
) -> None:
    module = build({"kind": "classifiers"}, seed)
    for question in SCHEDULES:
        train_ensemble(getattr(module, question), question, training, validation, seed)
    save_classifiers(module, training, validation, path, record | {"seed": seed})


def save_classifiers(
    module: Classifiers,
    training: Examples,
    validation: Examples,
    path: Path,
    record: dict[str, Any],
) -> None:
    vetted = targets(training.metadata, "planet").notna()
    recipe = {
        "content": "classifier",
        "name": path.stem,
        "settings": module.settings,
        "schedule": {question: asdict(schedule) for question, schedule in SCHEDULES.items()},
        "shares": FOLD_SHARES,
        "calibration": calibration(module, validation),
        "ranges": scale_ranges(training.metadata.scales[vetted]),
    }
    Archive(recipe | record, blobs=export(module, training.inputs)).save(path)
