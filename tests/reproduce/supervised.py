"""The paper's classifier, on features or on top of its two supervised networks."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from lightkurve_vae.networks.losses import flux_std
from lightkurve_vae.networks.recurrent import WIDTH, RecurrentEncoder
from lightkurve_vae.numerics.arrays import Bools, Floats
from lightkurve_vae.training.loop import Batch, Schedule, fit, in_batches, seeded

from .metrics import f1_scores

SEEDS = 5
PAPER_CLASSIFIER = Schedule(epochs=200, batch_size=128, rate=1e-3, one_cycle=False, clip=None)


class PaperClassifier(nn.Module):
    """128 ReLU units with dropout, over whatever ``body`` makes of the inputs."""

    def __init__(self, body: nn.Module, features: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Sequential(
            nn.Linear(features, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 1)
        )

    def forward(self, **inputs: Tensor) -> Tensor:
        return self.head(self.body(*inputs.values()))[:, 0]

    def loss(self, target: Tensor, **inputs: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(self(**inputs), target)


class Convolutions(nn.Module):
    """Three blocks of two convolutions and a max-pool, on a view scaled to unit variance."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in ((1, 16), (16, 32), (32, 64)):
            for channels in (inputs, outputs):
                layers += [nn.Conv1d(channels, outputs, 5, padding=2), nn.ReLU()]
            layers.append(nn.MaxPool1d(5, 2))
        self.layers = nn.Sequential(*layers, nn.Flatten())

    def forward(self, flux: Tensor, period: Tensor | None = None) -> Tensor:
        return self.layers((flux / flux_std(flux)[:, None])[:, None])


def rnn_classifier(bins: int) -> PaperClassifier:
    return PaperClassifier(RecurrentEncoder(bins), 2 * WIDTH)


def cnn_classifier(bins: int) -> PaperClassifier:
    body = Convolutions()
    return PaperClassifier(body, body(torch.randn(1, bins)).shape[1])


def classify(
    make: Callable[[], PaperClassifier],
    inputs: Batch,
    is_planet: Bools,
    split: pd.Series,
    schedule: Schedule = PAPER_CLASSIFIER,
    seeds: int = SEEDS,
) -> dict[str, float]:
    """Fit on ``train``, keep the best epoch on ``validation``, and average over seeds."""
    data = inputs | {"target": torch.tensor(is_planet, dtype=torch.float32)}
    rows = {name: np.flatnonzero(split == name) for name in ("train", "validation", "test")}
    parts = {
        name: {key: value[index] for key, value in data.items()} for name, index in rows.items()
    }
    scores = []
    for seed in range(seeds):
        with seeded(seed):
            network = make()
        fit(
            network,
            parts["train"],
            parts["validation"],
            schedule,
            seed=seed,
            progress=False,
            keep_best=True,
        )
        odds = in_batches(network, {key: parts["test"][key] for key in inputs})
        scores.append(f1_scores(is_planet[rows["test"]], odds.numpy() > 0))
    table = pd.DataFrame(scores)
    return table.mean().to_dict() | {"Spread": table["F1-Ma"].std(), "KOIs": len(rows["test"])}


def classify_features(
    features: Floats, is_planet: Bools, split: pd.Series, **options: Any
) -> dict[str, float]:
    """As `classify`, on features standardised by the ``train`` rows."""
    train = features[np.asarray(split == "train")]
    scaled = torch.tensor((features - train.mean(0)) / (train.std(0) + 1e-12), dtype=torch.float32)
    return classify(
        lambda: PaperClassifier(nn.Identity(), features.shape[1]),
        {"x": scaled},
        is_planet,
        split,
        **options,
    )
