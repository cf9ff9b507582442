"""Neighbours and anomalies within the user's own sample, from the embeddings in a result table."""

import re
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from astropy.table import Table
from scipy.stats import rankdata

from ..inputs.lists.star_folder import star_of_name
from ..inputs.quantities import whole_number
from ..numerics.arrays import Floats, Ints
from ..numerics.neighbours import mean_neighbour_distance
from ..vae.embedding import Embedding
from ..vae.reference import ANOMALY_NEIGHBOURS
from ..vetting.report import Report
from ..vetting.verdict import NO_SIGNAL
from .output import FORMATS, TEXT_FORMATS

if TYPE_CHECKING:
    from pandas import DataFrame

Results: TypeAlias = "Table | DataFrame | str | Path"


def sample_neighbors(results: Results, signal: int | str | Report | Embedding, k: int = 5) -> Table:
    """The signals of your own sample that are most like one signal.

    Parameters
    ----------
    results : Table, DataFrame or path
        What `vet_catalog` or `search_catalog` gave, or the file that it wrote. Rows that failed
        or have no signal are left out.
    signal : int, str, Report or Embedding
        A row's number or its name, or the result for any signal by the same auto-encoder.
    k : int
        How many neighbours to give, at most.

    Returns
    -------
    astropy.table.Table
        Those rows, nearest first, with their number (``row``) and their ``distance`` in the
        latent space. No star comes twice, and the signal's own is left out.
    """
    k, sample = whole_number(k, "k"), _Sample(results)
    place, own_star = sample.locate(signal)
    distance = np.linalg.norm(sample.mu[sample.usable] - place, axis=1)
    nearest: dict[object, int] = {}
    for index in np.argsort(distance, kind="stable"):
        if len(nearest) == k:
            break
        if (star := sample.star(sample.usable[index])) != own_star:
            nearest.setdefault(star, index)
    chosen = np.array(list(nearest.values()), int)
    return sample.rows(chosen, distance=distance[chosen])


def sample_anomalies(results: Results, k: int = ANOMALY_NEIGHBOURS) -> Table:
    """The signals of your own sample, from the one least like the others to the most ordinary.

    Parameters
    ----------
    results : Table, DataFrame or path
        As for `sample_neighbors`.
    k : int
        How many of each signal's nearest neighbours it is compared with. A class with more
        members than this does not stand out.

    Returns
    -------
    astropy.table.Table
        The rows with their number (``row``), their mean distance to those neighbours
        (``isolation``), and the share of the sample that is less isolated, from 0 to 100
        (``sample_anomaly``).
    """
    k, sample = whole_number(k, "k"), _Sample(results)
    mu = sample.mu[sample.usable]
    if len(mu) <= k:
        raise ValueError(
            f"The table has {len(mu)} signals, too few to compare each with {k} others. "
            "Give more signals, or a smaller k."
        )
    isolation = mean_neighbour_distance(mu, mu, k, among_them=True)
    share = 100 * (rankdata(isolation, "min") - 1) / len(mu)
    order = np.argsort(-isolation, kind="stable")
    return sample.rows(order, sample_anomaly=share[order], isolation=isolation[order])


class _Sample:
    """``usable`` numbers the rows that have a signal and its embedding."""

    def __init__(self, results: Results) -> None:
        self.table = table = _as_table(results)
        names = [name for name in table.colnames if re.fullmatch(r"mu_\d+", name)]
        if not names:
            raise ValueError(
                'The table has no embeddings (mu_0, mu_1...). Run it with "embedding" in results.'
            )
        columns = [np.ma.filled(table[name].astype(float), np.nan) for name in names]
        self.mu, self.names, self.files = (
            np.array(columns).T,
            self._text("name"),
            self._text("file"),
        )
        has_signal = np.array(self._text("verdict"), str) != NO_SIGNAL
        self.usable = np.flatnonzero(np.isfinite(self.mu).all(1) & has_signal)
        self.models = set(self._text("embedding_model")) - {""}
        self._require_one_model()

    def star(self, row: int) -> object:
        """Equal for the rows of one star."""
        return _star_named(self.names[row]) or self.files[row] or self.names[row] or row

    def locate(self, signal: int | str | Report | Embedding) -> tuple[Floats, object]:
        """Its place in the latent space, and its star."""
        if isinstance(signal, Report | Embedding):
            embedding = signal.embedding if isinstance(signal, Report) else signal
            self._require_one_model(embedding.model)
            # Its own row, if it has one, is at the same place but for rounding.
            same = np.flatnonzero(np.isclose(self.mu, embedding.mu, atol=1e-4).all(1))
            return embedding.mu, self.star(same[0]) if len(same) else _star_named(signal.target)
        row = self._row_of(signal)
        if row not in self.usable:
            raise ValueError(f"Row {row} failed or has no signal, so it has no neighbours.")
        return self.mu[row], self.star(row)

    def rows(self, chosen: Ints, **measures: Floats) -> Table:
        """These of the usable rows, behind their numbers and the measures."""
        table = self.table[self.usable[chosen]]
        for index, (name, values) in enumerate({"row": self.usable[chosen], **measures}.items()):
            if name in table.colnames:
                table.add_column(
                    table.columns.pop(name), name=f"input_{name}", rename_duplicate=True
                )
            table.add_column(values, index, name)
        return table

    def _row_of(self, signal: object) -> int:
        if isinstance(signal, Integral):
            return whole_number(signal, "The row's number", least=0, most=len(self.table) - 1)
        if not isinstance(signal, str):
            raise ValueError(
                f"signal must be a row's number or name, a Report or an Embedding, not {signal!r}."
            )
        rows = [row for row, name in enumerate(self.names) if name == signal]
        if len(rows) != 1:
            found = f"Rows {rows} are" if rows else "No row is"
            raise ValueError(f"{found} named {signal!r}. Give the number of one row instead.")
        return rows[0]

    def _text(self, name: str) -> list[str]:
        if name not in self.table.colnames:
            return [""] * len(self.table)
        return np.ma.filled(self.table[name].astype(str), "").tolist()

    def _require_one_model(self, *more: str) -> None:
        if len(models := self.models.union(more)) > 1:
            raise ValueError(
                f"Embeddings by different models cannot be compared ({', '.join(sorted(models))}). "
                "Make them all with one model=."
            )


def _star_named(name: str) -> object:
    star = star_of_name(name)
    return star if star and star.catalogue else None


def _as_table(results: Results) -> Table:
    if isinstance(results, str | Path):
        path = Path(results).expanduser()
        if path.suffix.lower() not in FORMATS or not path.is_file():
            raise ValueError(
                f"{path} must be a file of results that ends in one of {list(FORMATS)}."
            )
        if (suffix := path.suffix.lower()) in TEXT_FORMATS:
            lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            return Table.read(lines, format=FORMATS[suffix])
        return Table.read(path, format=FORMATS[suffix])
    if hasattr(results, "to_records"):
        return Table.from_pandas(results)
    if not isinstance(results, Table):
        raise ValueError(f"results must be a table of results or its file, not {type(results)}.")
    return Table(results, copy=False)
