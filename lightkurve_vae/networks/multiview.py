"""A VAE over the whole fold, the transit, phase 0.5 and the signal's scales."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from .grids import COARSE_BINS, LOCAL_BINS
from .layers import Standardise, compress, mirrored, perceptron
from .losses import LatentCorrelation, kl_divergence

_SIZES = [COARSE_BINS, 2 * LOCAL_BINS, 4]
# The likelihood's floors: for a bin, in depths, and for a scale, in its standard deviations.
_BIN_ERROR, _SCALE_ERROR = 0.003, 0.1
_FREEDOM = 10.0
# The global view mostly repeats what the local ones show better.
_GLOBAL_WEIGHT = 0.4


class MultiViewAutoencoder(nn.Module):
    """Its inputs are those of ``lightkurve_vae.views.features.features``, batched.

    The likelihood is a Student-t scaled by each view's noise, so that the latent space is spent
    on real structure, however faint, and not on the noise of faint signals.
    """

    GRAPHS: ClassVar = {"encoder": "encode", "decoder": "decode"}

    def __init__(
        self,
        kind: str = "multiview",
        latent: int = 16,
        width: int = 192,
        decorrelation: float = 0.0,
    ) -> None:
        super().__init__()
        self.settings = {
            "kind": kind,
            "latent": latent,
            "width": width,
            "decorrelation": decorrelation,
        }
        self.decorrelation = decorrelation
        self.standardise = Standardise(4)
        self.encoder = perceptron(sum(_SIZES) + 2 * LOCAL_BINS, width, 2 * latent)
        self.decoder = perceptron(latent, width, sum(_SIZES))
        self.correlation = LatentCorrelation(latent)

    def adapt(self, data: dict[str, Tensor]) -> None:
        """Take the normalisation constants from a training set."""
        self.standardise.adapt(data["scales"])

    def encode(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, scales: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The posterior's mean and width."""
        views = local_views[:, :2].flatten(1)
        # A second copy in units of the noise brings out eclipses far shallower than the transit.
        faint = compress(views / (3 * noise[:, 1:] + 0.01)) / 2
        inputs = torch.cat(
            [compress(global_view), compress(views), faint, self.standardise(scales)], 1
        )
        mu, log_variance = self.encoder(inputs).chunk(2, dim=1)
        return mu, (0.5 * log_variance.clamp(-16, 4) - 1).exp()

    def decode(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The global view, the local views at phases 0 and 0.5, and the scales."""
        global_view, local_views, scales = self.decoder(z).split(_SIZES, dim=1)
        return (
            global_view / 4,
            local_views.unflatten(1, (2, LOCAL_BINS)) / 4,
            self.standardise.reverse(scales),
        )

    def loss(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, scales: Tensor
    ) -> Tensor:
        """The negative evidence lower bound, per hundred numbers."""
        if self.training:
            global_view, local_views = mirrored(global_view, local_views)
        mu, sigma = self.encode(global_view, local_views, noise, scales)
        decoded = self.decode(mu + sigma * torch.randn_like(mu) if self.training else mu)
        error = noise.hypot(torch.tensor(_BIN_ERROR))
        misfit = (
            _GLOBAL_WEIGHT * _student((global_view - decoded[0]) / error[:, :1])
            + _student((local_views[:, :2] - decoded[1]) / error[:, 1:, None])
            + 0.5
            * ((scales - decoded[2]) / self.standardise.spread / _SCALE_ERROR)
            .square()
            .sum(1)
            .mean()
        )
        return (misfit + kl_divergence(mu, sigma)) / 100 + self.decorrelation * self.correlation(mu)


def _student(residual: Tensor) -> Tensor:
    return (_FREEDOM + 1) / 2 * torch.log1p(residual.square() / _FREEDOM).sum() / len(residual)
