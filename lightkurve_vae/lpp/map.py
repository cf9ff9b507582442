"""An LPP map: a projection, the reference transits in it, a threshold and their recipe."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ..detrend.detrenders import checked_name
from ..inputs.lists.signal_rows import SignalList
from ..models.archive import Archive, cached, locate, raise_as_damaged
from ..numerics.arrays import Bools, Floats
from ..numerics.neighbours import mean_neighbour_distance
from ..views.fold import Fold, fold
from ..views.warnings import scale_ranges, scales
from .recipe import NASA_DR24, LPPRecipe
from .view import lpp_view

# The DR25 normalisation divides by this percentile of the scores of this many similar transits.
_PEERS, _PEER_PERCENTILE = 50, 75
_ARRAYS = ("mean", "components", "reference", "reference_scores", "reference_places", "junk")


@dataclass(frozen=True, eq=False, repr=False)
class LPPMap:
    """Everything that turns a fold into an LPP score. Make one by `load` or `from_signals`.

    Attributes
    ----------
    name : str
    recipe : LPPRecipe
    mean, components : ndarray
        The projection is ``(view - mean) @ components.T``.
    reference, reference_scores : ndarray
        The known transits in the projected space, and their own scores.
    threshold : float
        The largest transit-like score.
    detrend_thresholds : dict
        Thresholds for the detrenders that were calibrated apart.
    reference_places : ndarray
        The log period and log S/N of each reference transit. Empty for NASA's map.
    junk : ndarray
        Known non-transits in the projected space. Empty unless ``recipe.contrast`` is set.
    """

    name: str
    recipe: LPPRecipe
    mean: Floats
    components: Floats
    reference: Floats
    reference_scores: Floats = field(default_factory=lambda: np.empty(0))
    threshold: float = np.inf
    detrend_thresholds: dict[str, float] = field(default_factory=dict)
    reference_places: Floats = field(default_factory=lambda: np.empty((0, 2)))
    junk: Floats = field(default_factory=lambda: np.empty((0, 0)))
    ranges: dict[str, list[float]] = field(default_factory=dict)
    data: str = ""

    def __repr__(self) -> str:
        return (
            f"<LPPMap {self.label}: {len(self.mean)} bins to {len(self.components)} dimensions, "
            f"{len(self.reference)} reference transits, threshold {self.threshold:.4g}>"
        )

    @property
    def label(self) -> str:
        """The map's name and a hash of its content."""
        return self._archive.label

    @classmethod
    def load(cls, source: "str | Path | LPPMap") -> "LPPMap":
        """Open a bundled map by name, a file written by `save`, or NASA's DR24 ``.mat`` file.

        Parameters
        ----------
        source : {"kepler", "tess"}, path or LPPMap
            The name or the file. A map is returned as it is.
        """
        return source if isinstance(source, LPPMap) else cached(_open, locate(source, "map"))

    def save(self, path: str | Path) -> None:
        """Write the map as one file, by convention with the suffix ``.lpp``.

        Parameters
        ----------
        path : str or Path
            The file to write. It then works as ``lpp_map=path``.
        """
        self._archive.save(path)

    @classmethod
    def from_signals(
        cls,
        signals: SignalList,
        transit_like: ArrayLike | None = None,
        *,
        folder: str | Path | None = None,
        detrend: str | None = "median",
        name: str = "custom",
        **recipe: Any,
    ) -> "LPPMap":
        """Make a map from your own signals.

        Parameters
        ----------
        signals, folder
            As for `vet_catalog`. A list of folds will do too.
        transit_like : array of bool, optional
            Which signals are known transits or eclipses. By default, all of them.
        detrend : str or None
            The detrender, as for `transit_likeness`. Score with the same one.
        name : str
            What results will call the map.
        **recipe
            Any attribute of `LPPRecipe`.
        """
        from ..ephemeris.listed_signals import each_signal
        from ..inputs.lists.signal_list import read_entries

        settings, detrender = LPPRecipe(**recipe), checked_name(detrend)
        folds = each_signal(
            read_entries(signals, folder), detrender, lambda _, signal: fold(signal, detrender)
        )
        return cls.from_folds(folds, transit_like, settings, name, f"user's, detrend={detrender}")

    @classmethod
    def from_folds(
        cls, folds: Iterable[Fold], transit_like: Any, recipe: LPPRecipe, name: str, data: str
    ) -> "LPPMap":
        """As `from_signals`, for signals that are already detrended and folded."""
        from .projection import LocalityPreservingProjection

        rows = [
            (lpp_view(one, recipe).flux, place(one), scales(one.signal, one.dips), one.dips.snr)
            for one in folds
        ]
        known = _labels(transit_like, len(rows), recipe)
        views, places, snr = (np.array([row[i] for row in rows]) for i in (0, 1, 3))
        projection = LocalityPreservingProjection(
            recipe.n_components, recipe.n_neighbors, recipe.weights
        ).fit(views[known if recipe.fit_on == "reference" else snr > recipe.min_snr])
        points = projection.transform(views).astype(np.float32)
        return cls(
            name,
            recipe,
            projection.mean_,
            np.ascontiguousarray(projection.components_),
            points[known],
            reference_places=places[known],
            junk=points[~known] if recipe.contrast else np.empty((0, 0)),
            ranges=scale_ranges(row[2] for row, kept in zip(rows, known, strict=True) if kept),
            data=data,
        ).calibrated()

    def calibrated(self) -> "LPPMap":
        """A copy whose threshold follows from its own reference."""
        scores = self._scores(self.reference, among_them=not self.recipe.count_self)
        threshold = np.median(scores) + self.recipe.sigmas * scores.std(ddof=1)
        return replace(self, reference_scores=scores, threshold=float(threshold))

    def score(self, views: Floats) -> Floats:
        """The metric of each row of binned views."""
        return self._scores((views - self.mean) @ self.components.T)

    def threshold_for(self, detrend: str | None) -> float:
        """The threshold that goes with a detrender."""
        return self.detrend_thresholds.get(str(detrend), self.threshold)

    def normalize(self, score: float, where: Floats) -> float | None:
        """A score over that of the reference transits of like period and S/N."""
        if not len(self.reference_places):
            return None
        distance = cdist(where[None], self.reference_places, "sqeuclidean")[0]
        peers = np.argpartition(distance, min(_PEERS, len(distance)) - 1)[:_PEERS]
        usual = np.sort(self.reference_scores[peers])[len(peers) * _PEER_PERCENTILE // 100]
        return float(score / max(usual, 1e-300))

    def _scores(self, points: Floats, among_them: bool = False) -> Floats:
        distance = partial(
            mean_neighbour_distance, points, count=self.recipe.k, order=self.recipe.minkowski
        )
        scores = distance(self.reference, among_them=among_them)
        if self.recipe.contrast:
            scores /= distance(self.junk) ** self.recipe.contrast
        return scores

    @cached_property
    def _archive(self) -> Archive:
        recipe = {
            "content": "map",
            "name": self.name,
            "settings": asdict(self.recipe),
            "threshold": self.threshold,
            "detrend_thresholds": self.detrend_thresholds,
            "ranges": self.ranges,
            "data": self.data,
        }
        return Archive(recipe, {name: getattr(self, name) for name in _ARRAYS})


def place(fold: Fold) -> Floats:
    return np.log10([fold.signal.period, max(fold.dips.snr, 1.0)])


def _labels(transit_like: Any, count: int, recipe: LPPRecipe) -> Bools:
    known = np.ones(count, bool) if transit_like is None else np.asarray(transit_like)
    if known.shape != (count,) or not np.isin(known, [0, 1]).all():
        raise ValueError(f"transit_like must hold one True or False for each of {count} signals.")
    known = known.astype(bool)
    if known.sum() < recipe.k + 2:
        raise ValueError(
            f"A map with k={recipe.k} needs at least {recipe.k + 2} known transits, not "
            f"{known.sum()}. Hundreds are better."
        )
    if recipe.contrast and (~known).sum() < recipe.k:
        raise ValueError(f"contrast needs at least {recipe.k} signals that are not transits.")
    return known


def _open(path: Path) -> LPPMap:
    if path.suffix.lower() == ".mat":
        return _open_nasa(path)
    archive = Archive.read(path, "map")
    with raise_as_damaged(path):
        recipe = archive.recipe
        return LPPMap(
            recipe=LPPRecipe(**recipe["settings"]),
            **{
                key: recipe[key]
                for key in ("name", "threshold", "detrend_thresholds", "ranges", "data")
            },
            **{name: archive.arrays[name] for name in _ARRAYS},
        )


def _open_nasa(path: Path) -> LPPMap:
    from scipy.io.matlab import MatReadError, loadmat

    with raise_as_damaged(path, MatReadError):
        stored = loadmat(path, simplify_cells=True)["map"]
        matrix, mean = stored["mapping"]["M"], stored["mapping"]["mean"]
        if len(mean) != NASA_DR24.inner_bins + NASA_DR24.outer_bins:
            raise ValueError(f"it has {len(mean)} bins, where a DR24 map has 141")
        recipe = replace(NASA_DR24, k=int(stored["knn"]), n_components=matrix.shape[1])
        reference = stored["mapped"][stored["knnGood"] > 0]
        return LPPMap("nasa-dr24", recipe, mean, matrix.T, reference, data=path.name).calibrated()
