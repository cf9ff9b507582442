"""The catalogued folds of a data folder as training examples."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...training.examples import Examples, read_example
from ...views.fold import Fold
from ..data_folder import DataFolder

_TOI_WORDS = {
    "CP": "CONFIRMED",
    "KP": "CONFIRMED",
    "FP": "FALSE POSITIVE",
    "PC": "CANDIDATE",
    "APC": "CANDIDATE",
}


def describe(row: Any) -> dict[str, Any]:
    """A catalogue row, with the name and disposition under which users will meet it."""
    known = row._asdict()
    if row.source == "kepler":
        name = row.kepler_name if isinstance(row.kepler_name, str) else row.koi
        return known | {"name": name, "disposition": row.koi_disposition}
    unvetted = "ECLIPSING BINARY" if row.label == "EB" else "CANDIDATE"
    return known | {"name": row.star, "disposition": _TOI_WORDS.get(row.toi_disposition, unvetted)}


def described_folds(data: DataFolder, rows: pd.DataFrame) -> Iterator[tuple[Fold, dict[str, Any]]]:
    return zip(data.folds(rows), map(describe, rows.itertuples()), strict=True)


def koi_examples(data: DataFolder, split: str) -> Examples:
    """For the paper's models, with its data selection marked."""
    pairs = described_folds(data, data.kois[data.kois.split == split])
    return Examples.of(read_example(*pair, "s-vrae", select=True) for pair in pairs)
