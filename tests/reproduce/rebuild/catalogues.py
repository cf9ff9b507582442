"""The catalogued folds of a data folder as training examples."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

from lightkurve_vae.inputs.star import Star
from lightkurve_vae.training.examples import Examples, read_example
from lightkurve_vae.views.fold import Fold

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


def stars_of(data: DataFolder, rows: pd.DataFrame) -> list[Star]:
    """For rows of folds or of `DataFolder.raw`. The KOI table's values come before the others."""
    known = _stars_by_name(data)
    return [known.get(name, Star()) for name in rows.star]


@cache
def _stars_by_name(data: DataFolder) -> dict[str, Star]:
    table = pd.read_csv(data.path / "stars.csv").dropna(subset="radius")
    preference = table.source.map({"koi": 0, "dr24": 1, "qlp": 2, "spoc": 3})
    table = table.loc[preference.sort_values(kind="stable").index].drop_duplicates("star")
    rows = table.set_index("star").rename(columns=str.upper).to_dict("index")
    return {str(name): Star.from_meta(row) for name, row in rows.items()}


def described_folds(data: DataFolder, rows: pd.DataFrame) -> Iterator[tuple[Fold, dict[str, Any]]]:
    return zip(data.folds(rows), map(describe, rows.itertuples()), strict=True)


def koi_examples(data: DataFolder, split: str) -> Examples:
    """For the paper's models, with its data selection marked."""
    pairs = described_folds(data, data.kois[data.kois.split == split])
    return Examples.of(read_example(*pair, "s-vrae", select=True) for pair in pairs)
