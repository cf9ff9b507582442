"""The result of ``to_vae_embedding``."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from astropy.table import Table
from lightkurve import FoldedLightCurve

from ..inputs.quantities import whole_number
from ..models.runner import Deferred
from ..numerics.arrays import Floats
from ..result import Result
from ..views.fold import Fold, View
from ..views.table import as_folded, fold_meta
from ..views.warnings import range_warnings, view_warnings
from .autoencoder import Autoencoder, encoder_inputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_CATALOGUES = {"KEPLER": "KIC", "K2": "EPIC", "TESS": "TIC"}


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Result):
    """A signal's place in an auto-encoder's latent space. ``np.asarray`` gives ``mu``.

    Attributes
    ----------
    mu : ndarray
        The posterior mean.
    sigma : ndarray
        The posterior's width, which is not an error bar. Zero for "rae".
    model : str
        The network's name and hash.
    """

    mu: Floats
    sigma: Floats
    model: str
    _network: Autoencoder
    global_view: View
    _meta: dict[str, Any]
    # The duration and depth in whose units a multi-view network saw the signal.
    _size: tuple[float, float] | None

    @classmethod
    def of(cls, fold: Fold, network: Autoencoder) -> "Deferred[Embedding]":
        signal = fold.signal
        inputs, view = encoder_inputs(fold, network.kind, network.bins)
        size = (signal.duration, 10 ** inputs["scales"][2]) if "scales" in inputs else None
        warnings = range_warnings(network.recipe["name"], network.recipe["ranges"], fold)
        warnings |= view_warnings(signal, view.count, 0.0 if size else view.width)
        finish = partial(
            cls,
            signal.ephemeris,
            warnings,
            signal.curve.name,
            model=network.label,
            _network=network,
            global_view=view,
            _meta=fold_meta(fold),
            _size=size,
        )
        return Deferred(network, "encoder", inputs, finish)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.mu, dtype=dtype)

    def __len__(self) -> int:
        return len(self.mu)

    def __iter__(self) -> Iterator[float]:
        return iter(self.mu)

    def __getitem__(self, index: Any) -> Any:
        return self.mu[index]

    @property
    def network(self) -> Autoencoder:
        """The auto-encoder that made this embedding."""
        if self._network.label != self.model:
            raise ValueError(
                f"This embedding was made by {self.model}, and this release bundles "
                f"{self._network.label}. Embed the light curve again."
            )
        return self._network

    @property
    def view(self) -> FoldedLightCurve:
        """The global view of the data."""
        return as_folded(self.global_view, self._meta, self.warnings)

    @property
    def anomaly(self) -> float:
        """The share of catalogued objects that have closer neighbours, from 0 to 100."""
        return self.network.reference.anomaly(self.mu)

    def reconstruct(self) -> FoldedLightCurve:
        """The denoised global view."""
        baseline, period = self.global_view.baseline, float(self.ephemeris.period.value)
        scale = float(self.global_view.filled().std()) / baseline
        flux = baseline * self.network.reconstruct(self.mu, period, self._size, scale)
        return as_folded(self.global_view, self._meta, self.warnings, flux)

    def neighbors(self, k: int = 5) -> Table:
        """The ``k`` most alike catalogued objects, nearest first, each of another star.

        Parameters
        ----------
        k : int
            How many to give.
        """
        reference, period = self.network.reference, float(self.ephemeris.period.value)
        count = whole_number(k, "k", most=len(reference.mu))
        return reference.neighbors(self.mu, count, _names_of_star(self._meta), period)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The global view and its reconstruction.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .plots import embedding_chart

        return draw(embedding_chart(self), ax)

    def plot_latent(self, ax: "Axes | None" = None) -> "Axes":
        """The signal among the catalogued objects, along two directions in the latent space.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .plots import latent_chart

        return draw(latent_chart(self), ax)

    def _numbers(self) -> str:
        return " ".join(f"{value:.2f}" for value in self.mu)

    def one_line(self) -> str:
        return f"mu=[{self._numbers()}], {self.model}"

    def rows(self) -> dict[str, str]:
        return {"mu": self._numbers(), "Model": self.model}


def _names_of_star(meta: dict[str, Any]) -> list[str]:
    catalogue = _CATALOGUES.get(str(meta.get("MISSION")).upper())
    labels = [str(meta[key]) for key in ("LABEL", "OBJECT") if meta.get(key)]
    return [*labels, f"{catalogue} {meta.get('TARGETID')}"] if catalogue else labels
