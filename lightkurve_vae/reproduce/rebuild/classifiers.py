"""Training and calibrating the classifiers."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression

from ...models.archive import Archive
from ...networks.export import build, export
from ...training.examples import Examples
from ...training.loop import Batch, Schedule, fit, in_batches
from ...views.warnings import scale_ranges

SCHEDULES = {
    "transit": Schedule(epochs=14, batch_size=128, rate=3e-3, weight_decay=0.1),
    "planet": Schedule(epochs=10, batch_size=128, rate=3e-3, weight_decay=0.1),
}
# Each source's share of the loss. Within a source, the two classes weigh the same.
SHARES = {
    "transit": {"kepler": 0.4, "qlp": 0.3, "spoc": 0.06, "made": 0.21, "raw": 0.03},
    "planet": {"kepler": 0.7, "qlp": 0.04, "spoc": 0.12, "made": 0.12, "raw": 0.02},
}


def targets(metadata: pd.DataFrame, question: str) -> pd.Series:
    """1 or 0 for the examples that can answer the question, and NaN for the rest."""
    if question == "transit":
        return metadata.kind.map({"transit": 1.0, "junk": 0.0})
    metadata = metadata.reindex(
        columns=["source", "kind", "planet", "disposition", "label", "scale_ppm"]
    )
    words = {"CONFIRMED": 1.0, "FALSE POSITIVE": 0.0, "ECLIPSING BINARY": 0.0}
    # A KOI with no flux scale is nearly always a false positive, which would leak the label.
    labels = metadata.disposition.map(words).mask(
        (metadata.source == "kepler") & metadata.scale_ppm.isna()
    )
    unfolded = metadata.source.isin(["made", "raw"]) & (metadata.kind == "transit")
    refuted = (metadata.source == "made") | metadata.label.isin(["FP", "FALSE POSITIVE"])
    return labels.mask(unfolded & refuted, 0.0).mask(unfolded & metadata.planet, 1.0)


def labelled(examples: Examples, question: str) -> Batch:
    metadata = examples.metadata.assign(target=targets(examples.metadata, question))
    known = metadata.target.notna()
    metadata = metadata[known]
    # Kepler's false positives include many that look like junk; its planets are the surer labels.
    trust = 1 + 2 * ((question == "transit") & (metadata.source == "kepler") & metadata.planet)
    weight = (
        metadata.source.map(SHARES[question])
        * trust
        / trust.groupby([metadata.source, metadata.target]).transform("sum")
    )
    extra = {"target": metadata.target, "weight": weight / weight.mean()}
    return examples[known].inputs | {
        name: torch.tensor(x.to_numpy(np.float32)) for name, x in extra.items()
    }


def calibrate(ensemble: Any, examples: Examples, question: str) -> None:
    """Platt scaling for even prior odds. Kepler has the most trustworthy labels."""
    data = labelled(examples[examples.metadata.source.isin(["kepler", "made"])], question)
    target, weight = data.pop("target"), data.pop("weight")
    line = LogisticRegression(C=100).fit(in_batches(ensemble, data)[:, None], target, weight)
    ensemble.calibration.copy_(torch.tensor([line.coef_[0, 0], line.intercept_[0]]))


def train_classifiers(
    training: Examples, validation: Examples, path: Path, record: dict[str, Any], seed: int = 0
) -> None:
    module = build({"kind": "classifiers"}, seed)
    for question, schedule in SCHEDULES.items():
        ensemble = getattr(module, question)
        data, held_out = (
            ensemble.member_inputs(labelled(x, question)) for x in (training, validation)
        )
        ensemble.forest.grow(data["summary"], data["target"], data["weight"], seed)
        for number, member in enumerate(ensemble.members):
            member.standardise.adapt(data["summary"])
            fit(member, data, held_out, schedule, seed=seed * 100 + number)
        calibrate(ensemble, validation, question)
    recipe = {
        "content": "classifier",
        "name": path.stem,
        "settings": module.settings,
        "schedule": {question: asdict(schedule) for question, schedule in SCHEDULES.items()},
        "shares": SHARES,
        "seed": seed,
        "ranges": scale_ranges(
            training.metadata.scales[targets(training.metadata, "planet").notna()]
        ),
    }
    Archive(recipe | record, blobs=export(module, validation.inputs)).save(path)
