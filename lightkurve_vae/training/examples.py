"""Training examples: what a network reads of each fold, with the metadata about its object."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch

from ..models.runner import Inputs
from ..numerics.arrays import Bools
from ..transit.fit import fit
from ..vae.autoencoder import encoder_inputs
from ..views.features import features
from ..views.fold import GLOBAL_BINS, Fold
from ..views.warnings import scales
from .degrade import degraded
from .loop import Batch

Example = tuple[Inputs, dict[str, Any]]
LEAST_SCORE = 0.55
_COPIES = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """Row ``i`` of every tensor of ``inputs`` belongs to row ``i`` of ``metadata``."""

    inputs: Batch
    metadata: pd.DataFrame

    def __len__(self) -> int:
        return len(self.metadata)

    def __getitem__(self, keep: Any) -> "Examples":
        rows = np.flatnonzero(np.asarray(keep))
        return Examples({k: v[rows] for k, v in self.inputs.items()}, self.metadata.iloc[rows])

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        inputs = {
            name: torch.cat([part.inputs[name] for part in parts]) for name in parts[0].inputs
        }
        return cls(inputs, pd.concat([part.metadata for part in parts], ignore_index=True))

    @classmethod
    def of(cls, rows: Iterable[Example]) -> "Examples":
        inputs, metadata = zip(*rows, strict=True)
        tensors = {
            name: torch.from_numpy(np.array([row[name] for row in inputs], np.float32))
            for name in inputs[0]
        }
        return cls(tensors, pd.DataFrame(metadata))


def read_example(
    fold: Fold,
    known: dict[str, Any],
    kind: str = "multiview",
    bins: int = GLOBAL_BINS,
    select: bool = False,
) -> Example:
    """With ``select``, ``selected`` says whether the paper would train on the signal."""
    inputs, view = encoder_inputs(fold, kind, bins)
    signal = fold.signal
    selected = not select or (passes_flags(known) and fit(fold).smse(view) <= 1)
    return inputs, known | {
        "period": signal.period,
        "duration": signal.duration,
        "depth": fold.dips.depth,
        "snr": fold.dips.snr,
        "scale": float(view.filled().std()),
        "scales": scales(signal, fold.dips),
        "selected": bool(selected),
    }


def with_copies(example: Example, fold: Fold, rng: np.random.Generator) -> Example:
    """With the multi-view inputs of a few `degraded` copies, each named "copy_" and more."""
    copies = [features(degraded(fold, rng)) for _ in range(_COPIES)]
    names = ("global_view", "local_views", "noise", "scales")
    stacked = {f"copy_{name}": np.array([copy[name] for copy in copies]) for name in names}
    return example[0] | stacked, example[1]


def passes_flags(known: Any) -> Bools:
    """The first two steps of the paper's data selection. A flag that is absent passes."""
    flagged = (known.get("koi_fpflag_nt", 0) == 1) | (known.get("koi_fpflag_ss", 0) == 1)
    return np.logical_not(flagged) & (known.get("koi_score", 1) >= LEAST_SCORE)
