"""Training an auto-encoder on examples, and packing it with its reference objects."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..models.archive import Archive
from ..networks.export import arguments, export
from ..vae.reference import isolation
from ..views.warnings import scale_ranges
from .examples import Examples
from .loop import Batch, Schedule, fit, in_batches

# The paper's 300 epochs run over a set that mirroring has doubled.
PAPER_SCHEDULE = Schedule(epochs=600, batch_size=64, rate=1e-3, one_cycle=False, clip=None)


def default_settings(kind: str, paper: bool = False) -> dict[str, Any]:
    """The bundled architecture of each kind or, with ``paper``, the paper's to the letter."""
    if kind == "multiview":
        return {"kind": kind, "decorrelation": 0.02}
    decorrelation = 0.008 if kind == "s-vrae" and not paper else 0.0
    return {"kind": kind, "decorrelation": decorrelation, "landmarks": not paper}


def fast_schedule(module: Any, examples: Examples) -> Schedule:
    """A fixed number of steps, so that the time hardly depends on the size of the training set."""
    if module.settings["kind"] == "multiview":
        steps, batch_size, rate, decay = 10_000, 128, 3e-3, 0.05
    else:
        # At torch's speed on a CPU, this keeps S-VRAE_t under half an hour on one core.
        steps, rate, decay = (2000 if module.decorrelation else 1600), 4e-3, 0.0
        batch_size = min(round(16 * len(examples) / examples.metadata.selected.sum()), 64)
    epochs = min(math.ceil(steps / math.ceil(len(examples) / batch_size)), 300)
    return Schedule(epochs, batch_size, rate, weight_decay=decay)


def train_autoencoder(
    module: Any,
    training: Examples,
    validation: Examples,
    schedule: Schedule | None = None,
    *,
    epochs: int | None = None,
    fresh: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Train in place, and return the record for the recipe. ``options`` go to `fit`."""
    if not module.decorrelation:
        training = training[training.metadata.selected]
    schedule = schedule or fast_schedule(module, training)
    if fresh:
        module.adapt(training.inputs)
    elif schedule.one_cycle:
        schedule = replace(schedule, epochs=math.ceil(schedule.epochs / 5), rate=schedule.rate / 4)
    schedule = replace(schedule, epochs=epochs or schedule.epochs)
    held_out = validation[validation.metadata.selected]
    history = fit(
        module, _for_loss(module, training), _for_loss(module, held_out), schedule, **options
    )
    return {
        "schedule": asdict(schedule),
        "seed": options.get("seed", 0),
        "examples": int(training.metadata.selected.sum()),
        "history": [{name: round(value, 5) for name, value in row.items()} for row in history],
    }


def _for_loss(module: Any, examples: Examples) -> Batch:
    selected = torch.tensor(examples.metadata.selected.to_numpy(np.float32))
    return arguments(module.loss, examples.inputs | {"selected": selected})


def embed(module: Any, examples: Examples) -> np.ndarray:
    inputs = arguments(module.encode, examples.inputs)
    return in_batches(lambda **batch: module.eval().encode(**batch)[0], inputs).numpy()


def save_autoencoder(
    module: Any, path: Path, training: Examples, reference: Examples, record: dict[str, Any]
) -> None:
    """``record`` joins the recipe. ``reference`` holds the objects that `neighbors` can name."""
    mu, metadata = embed(module, reference), reference.metadata
    arrays = {name: metadata[name].to_numpy(str) for name in ("name", "star", "disposition")}
    arrays |= {
        name: metadata[name].to_numpy(np.float32)
        for name in ("period", "duration", "depth", "snr", "scale")
    }
    arrays |= {"mu": mu, "isolation": isolation(mu, mu, among_them=True).astype(np.float32)}
    recipe = {
        "content": "autoencoder",
        "name": path.stem,
        "settings": module.settings,
        "ranges": scale_ranges(training.metadata.scales),
    }
    blobs = export(module, reference.inputs | {"z": torch.from_numpy(mu)})
    Archive(recipe | record, arrays, blobs).save(path)
