"""Tables 1 to 4 of Mena et al. (2021)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch

from lightkurve_vae.models.runner import run_together
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.training.examples import passes_flags
from lightkurve_vae.training.loop import Schedule
from lightkurve_vae.transit.result import TransitFit
from lightkurve_vae.vae.autoencoder import Autoencoder
from lightkurve_vae.vae.embedding import Embedding
from lightkurve_vae.vae.reference import ACTIVE_VARIANCE
from lightkurve_vae.views.fold import GLOBAL_BINS, Fold

from . import baselines, supervised
from .data_folder import DataFolder
from .metrics import disentanglement, reconstruction_metrics, smoothness, spectral_entropy
from .output import Output
from .rebuild.bundled import build_recurrent

TITLES = {"rae": "RAE_t", "vrae": "VRAE_t", "s-vrae": "S-VRAE_t", "multiview": "Multi-view"}
# The paper's own rows, in the order of each table's columns.
PAPER_RECONSTRUCTION = {
    "Light curve": "-, -, 0.273, 0.784, 0.840",
    "Passband 1-500": "1.081, 0.624, 0.968, 0.047, 0.824",
    "Passband 50-1500": "1.041, 0.655, 0.831, 0.200, 0.842",
    "Passband 50-2500": "0.959, 0.640, 0.670, 0.363, 0.846",
    "Moving average 3": "0.719, 0.461, 0.704, 0.274, 0.876",
    "Moving average 5": "0.841, 0.513, 0.784, 0.170, 0.860",
    "Moving average 10": "0.937, 0.553, 0.843, 0.089, 0.843",
    "Mandel-Agol fit": "0.799, 0.514, 0.693, 0.028, 0.873",
    "RAE_t": "0.680, 0.475, 0.502, 0.125, 0.895",
    "VRAE_t": "0.688, 0.484, 0.594, 0.068, 0.901",
    "S-VRAE_t": "0.724, 0.489, 0.611, 0.064, 0.898",
    "RAE_t, no time": "0.630, 0.448, 0.429, 0.206, 0.889",
    "VRAE_t, no time": "0.689, 0.480, 0.559, 0.074, 0.900",
}
PAPER_DISENTANGLEMENT = {
    "Metadata": "0.064, 0.162, 0.275, 0.044",
    "Raw F-PCA": "0.000, 0.000, 0.210, 0.027",
    "Fold F-PCA": "0.000, 0.000, 0.061, 0.008",
    "RAE_t": "0.057, 0.277, 0.255, 0.033",
    "VRAE_t": "0.012, 0.168, 0.122, 0.016",
    "S-VRAE_t": "-0.003, 0.138, 0.072, 0.009",
}
PAPER_F1 = {
    "Metadata": 87.00,
    "Global view": 76.45,
    "Raw F-PCA": 68.32,
    "Fold F-PCA": 77.45,
    "RAE_t": 78.64,
    "VRAE_t": 81.91,
    "S-VRAE_t": 83.76,
    "RNN_t, supervised": 83.87,
    "1D CNN, supervised": 85.33,
}


def embed(folds: list[Fold], model: Any) -> list[Embedding]:
    network = Autoencoder.load(model)
    return run_together([Embedding.of(fold, network) for fold in folds])


def _views(folds: list[Fold]) -> Floats:
    return np.array([fold.global_view().filled() for fold in folds]) - 1


def reconstruction(data: DataFolder, output: Output) -> None:
    """Tables 1 and 2, on the ``test`` KOIs whose flags and score would pass the selection."""
    folds = list(data.folds(data.kois[(data.kois.split == "test") & passes_flags(data.kois)]))
    views = _views(folds)

    def row(name: str, smoothed: Floats) -> dict[str, Any]:
        measured = reconstruction_metrics(views, smoothed)
        return {"Method": name, **measured, "The paper": PAPER_RECONSTRUCTION.get(name, "")}

    def of_model(name: str, model: Any) -> dict[str, Any]:
        return row(name, np.array([z.reconstruct().flux.value for z in embed(folds, model)]) - 1)

    scaled = views / views.std(1, keepdims=True)
    plain = {"Method": "Light curve", "RMSE": np.nan, "MAE": np.nan, **smoothness(scaled)}
    plain |= {
        "Spectral-H": spectral_entropy(scaled),
        "The paper": PAPER_RECONSTRUCTION["Light curve"],
    }
    networks = {kind: of_model(title, kind) for kind, title in TITLES.items()}
    bands = ((1, 500), (50, 1500), (50, 2500))
    output.table(
        "table2",
        [
            plain,
            *(
                row(f"Passband {low}-{high}", baselines.passband(views, low, high))
                for low, high in bands
            ),
            *(row(f"Moving average {n}", baselines.moving_average(views, n)) for n in (3, 5, 10)),
            row(
                "Mandel-Agol fit", np.array([TransitFit.of(f).model.flux.value for f in folds]) - 1
            ),
            *networks.values(),
        ],
    )
    rows = []
    for kind in ("rae", "vrae"):
        if not (path := output.path / f"{kind}-no-time.vae").exists():
            build_recurrent(data, path, seed=0, kind=kind, time_channel=False)
        rows += [of_model(f"{TITLES[kind]}, no time", path), networks[kind]]
    output.table("table1", rows)


def representation(data: DataFolder, output: Output) -> None:
    """Tables 3 and 4, on the KOIs for which the authors published embeddings."""
    kois = data.kois[data.kois.koi.isin(data.published.index)]
    folds = list(data.folds(kois))
    views, train = _views(folds), (kois.split == "train").to_numpy()
    archive = np.load(data.path / "published" / "embeddings.npz")
    order = pd.Index(archive["koi"]).get_indexer(kois.koi)
    scales = kois[["period_days", "duration_hours", "depth_ppm"]].clip(lower=0.01)
    features = {
        "Metadata": baselines.metadata(
            data.published.loc[kois.koi].assign(split=kois.split.to_numpy())
        ),
        "Period, duration, depth": np.log10(scales.fillna(scales[train].median())).to_numpy(),
        "Fold F-PCA": baselines.fourier_pca(views, train),
        **{
            f"{TITLES[kind]}, published": archive[f"{kind.replace('-', '_')}_t"][order]
            for kind in list(TITLES)[:3]
        },
        **{title: np.array([z.mu for z in embed(folds, kind)]) for kind, title in TITLES.items()},
    }
    raw = data.raw[
        (data.raw.mission == "kepler") & data.raw.label.isin(["CONFIRMED", "FALSE POSITIVE"])
    ]
    raw = raw[raw.points > 300]
    curves = np.array([baselines.unfolded(data, star) for star in raw.star])
    raw_features = baselines.fourier_pca(curves, (raw.split == "train").to_numpy())

    test = (kois.split == "test").to_numpy()
    on_test = {name: values[test] for name, values in features.items()}
    on_test["Raw F-PCA"] = raw_features[raw.split == "test"]
    on_test["S-VRAE_t, selected KOIs only"] = features["S-VRAE_t"][test & passes_flags(kois)]
    output.table("table3", [_independence(name, values) for name, values in on_test.items()])
    for kind in ("s-vrae", "multiview"):
        output.table(
            f"latents-{kind}",
            Autoencoder.load(kind).describe_latents().to_pandas().to_dict("records"),
            2,
        )

    known = kois.koi_disposition.isin(["CONFIRMED", "FALSE POSITIVE"]).to_numpy()
    labels = {
        "is_planet": (kois.koi_disposition == "CONFIRMED").to_numpy()[known],
        "split": kois.split[known],
    }
    features["Global view"] = views / views.std(1, keepdims=True)
    jobs: dict[str, Callable[[], dict[str, float]]] = {
        name: partial(supervised.classify_features, values[known], **labels)
        for name, values in features.items()
    }
    jobs["Raw F-PCA"] = partial(
        supervised.classify_features, raw_features, raw.planet.to_numpy(), raw.split
    )
    inputs = {"flux": views[known], "period": kois.period_days.to_numpy()[known]}
    tensors = {name: torch.tensor(values, dtype=torch.float32) for name, values in inputs.items()}
    for name, make, seeds in (
        ("RNN_t", supervised.rnn_classifier, 1),
        ("1D CNN", supervised.cnn_classifier, 3),
    ):
        jobs[f"{name}, supervised"] = partial(
            supervised.classify,
            partial(make, GLOBAL_BINS),
            tensors,
            schedule=Schedule(15, 32, 2e-3),
            seeds=seeds,
            **labels,
        )
    rows = [
        {"Features": name, **job(), "The paper": PAPER_F1.get(name, np.nan)}
        for name, job in jobs.items()
    ]
    output.table("table4", rows, digits=1)


def _independence(name: str, values: Floats) -> dict[str, Any]:
    is_latent = "AE_t" in name or name == "Multi-view"
    return {
        "Features": name,
        **disentanglement(values),
        "Active": str(np.sum(values.var(0) > ACTIVE_VARIANCE)) if is_latent else "",
        "The paper": PAPER_DISENTANGLEMENT.get(name, ""),
    }
