"""A saved auto-encoder: from folds to latent vectors, and back to light curves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from astropy.table import Table
from astropy.time import Time
from lightkurve import FoldedLightCurve
from numpy.typing import ArrayLike

from ..inputs.ephemeris import Days
from ..inputs.quantities import positive_days, whole_number
from ..models.archive import Archive, cached, locate, raise_as_damaged
from ..models.runner import Inputs, Network
from ..networks.grids import COARSE_GRID, LOCAL_GRID, LOCAL_REACH
from ..numerics.arrays import Floats
from ..views.features import features
from ..views.fold import GLOBAL_BINS, Fold, View
from ..views.table import as_folded, bare_meta
from .reference import Reference

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("s-vrae", "vrae", "rae", "multiview")


def encoder_inputs(fold: Fold, kind: str, bins: int) -> tuple[Inputs, View]:
    """What a network of this kind reads, and the global view that it is to reconstruct."""
    if kind == "multiview":
        return features(fold), fold.global_view(bins)
    fold.require(f"a model of {bins} bins", resolution=fold.signal.period / bins)
    view = fold.global_view(bins)
    return {"flux": view.filled() / view.baseline - 1, "period": np.array(fold.signal.period)}, view


class Autoencoder(Network):
    """A bundled or user-trained auto-encoder, as `load_model` returns it.

    Attributes
    ----------
    kind : str
    bins, latent : int
        The length of the global view, and of an embedding.
    """

    def __init__(self, archive: Archive, path: Path) -> None:
        super().__init__(archive, path)
        with raise_as_damaged(path):
            settings = archive.recipe["settings"]
            self.kind, self.latent = settings["kind"], settings["latent"]
            self.bins = settings.get("bins", GLOBAL_BINS)
            self.reference = Reference(**archive.arrays)

    @classmethod
    def load(cls, source: Any) -> "Autoencoder":
        """Open a bundled model by name, or a file written by `train`."""
        if isinstance(source, Autoencoder):
            return source
        return cached(_open, locate(source, "autoencoder"))

    def decode(self, z: ArrayLike, period: Days | None = None) -> FoldedLightCurve:
        """The global view that a latent vector stands for.

        The period, if not given, is that of the nearest reference object. So is the flux scale
        for "rae" and "vrae", whose embeddings do not hold it.

        Parameters
        ----------
        z : array or Embedding
            As many numbers as the latent space has dimensions.
        period : float or Quantity, optional
            A float is in days.
        """
        vector = np.asarray(z, dtype=float)
        if vector.shape != (self.latent,) or not np.isfinite(vector).all():
            raise ValueError(f"z must be {self.latent} finite numbers, not shape {vector.shape}.")
        nearest = self.reference.nearest(vector, 1)[0][0]
        days = self.reference.period[nearest] if period is None else positive_days(period, "period")
        return self._as_fold(vector, float(days), nearest)

    def sample(self, n: int = 1, *, seed: int | None = None) -> list[FoldedLightCurve]:
        """Synthetic transits, decoded from latent vectors drawn among the reference objects.

        With a KL weight as small as the paper's, the unit normal prior is mostly empty space.

        Parameters
        ----------
        n : int
            How many to draw.
        seed : int, optional
            The same seed gives the same transits.
        """
        rng, reference = np.random.default_rng(seed), self.reference
        samples = []
        for index in rng.choice(reference.typical(), whole_number(n, "n")):
            around = reference.mu[reference.nearest(reference.mu[index], 5)[0]]
            vector = rng.dirichlet(np.ones(len(around))) @ around
            samples.append(self._as_fold(vector, float(reference.period[index]), index))
        return samples

    def describe_latents(self) -> Table:
        """Each latent dimension's spread and its rank correlation with physical quantities."""
        return self.reference.describe()

    def plot_latents(self) -> "Figure":
        """One panel per dimension: how a typical transit changes along it."""
        from .plots import plot_traversals

        return plot_traversals(self)

    def reconstruct(
        self, z: Floats, period: float, size: tuple[float, float] | None, scale: float
    ) -> Floats:
        """Relative flux on the global grid.

        ``scale`` is the view's standard deviation, for the kinds that do not decode it. ``size``
        is the duration and depth to use for "multiview" in place of the decoded ones.
        """
        outputs = [out[0] for out in self.run("decoder", [{"z": z, "period": np.array(period)}])]
        if self.kind != "multiview":
            shape, decoded_scale = outputs
            return 1 + shape * (decoded_scale if self.kind == "s-vrae" else scale)
        global_view, local_views, scales = outputs
        duration, depth = size or (period * 10 ** (scales[1] - scales[0]), 10 ** scales[2])
        return 1 + depth * _blend(global_view, local_views, duration / period, self.bins)

    def local_reconstruction(self, z: Floats) -> Floats:
        """For "multiview": the transit on ``LOCAL_GRID``, in units of its depth."""
        return self.run("decoder", [{"z": z}])[1][0, 0]

    def _as_fold(self, z: Floats, period: float, like: int) -> FoldedLightCurve:
        flux = self.reconstruct(z, period, None, float(self.reference.scale[like]))
        phase = ((np.arange(self.bins) + 0.5) / self.bins - 0.5) * period
        meta = bare_meta(period) | {"EPOCH_TIME": Time(0, format="btjd"), "TARGETID": None, "Z": z}
        return as_folded(View(phase, flux, np.ones(self.bins, int), 0.0), meta, (), flux)


def _blend(global_view: Floats, local_views: Floats, duty: float, bins: int) -> Floats:
    """One global view from the coarse one and the local views at phases 0 and 0.5."""
    fine = (np.arange(9 * bins) + 0.5) / (9 * bins) - 0.5
    # The coarse view is read only where the eclipses have not leaked into its bins.
    clear = (np.abs(COARSE_GRID) > duty + 0.005) & (0.5 - np.abs(COARSE_GRID) > duty + 0.005)
    flux = (
        np.interp(fine, COARSE_GRID[clear], global_view[clear])
        if clear.any()
        else np.zeros(len(fine))
    )
    for view, offset in ((local_views[1], fine % 1 - 0.5), (local_views[0], fine)):
        inside = np.abs(offset) < min(LOCAL_REACH * duty, 0.25)
        flux[inside] = np.interp(offset[inside] / duty, LOCAL_GRID, view)
    return np.median(flux.reshape(bins, 9), axis=1)


def _open(path: Path) -> Autoencoder:
    return Autoencoder(Archive.read(path, "autoencoder"), path)
