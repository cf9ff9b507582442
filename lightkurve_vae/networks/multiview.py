"""A VAE over the whole fold, the transit, phase 0.5 and the signal's scales."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from .grids import COARSE_BINS, LOCAL_BINS, LOCAL_GRID
from .layers import Standardise, compress, mirrored, perceptron
from .losses import LatentCorrelation, kl_divergence

_SIZES = [COARSE_BINS, 2 * LOCAL_BINS, 4]
# The likelihood's floors in depths: for a bin, and for one at phase 0.5, where eclipses are faint.
_BIN_ERROR, _SECONDARY_ERROR = 0.015, 0.003
# Those for the period, the duration and the depth, in their standard deviations.
_SCALE_ERRORS = (0.05, 0.05, 0.1)
_FREEDOM = 10.0
# The global view mostly repeats what the local ones show better.
_GLOBAL_WEIGHT = 0.4
# The transit's own shape counts for more than its flanks, which show the detrender's faults.
_LOCAL_WEIGHTS = np.where(np.abs(LOCAL_GRID) < 0.7, 2.0, 1.0)
# Of the term by which each signal must tell its own copy from those of the others. More would
# steady the embedding further, at the cost of the shape that tells planets from binaries.
_CONTRAST_WEIGHT = 6.0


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
        self,
        global_view: Tensor,
        local_views: Tensor,
        noise: Tensor,
        scales: Tensor,
        copy_global_view: Tensor | None = None,
        copy_local_views: Tensor | None = None,
        copy_noise: Tensor | None = None,
        copy_scales: Tensor | None = None,
    ) -> Tensor:
        """The negative evidence lower bound and the contrast, per hundred numbers.

        The copies show each signal in worse photometry, along their second axis. From a copy too,
        the decoder must give the signal as it is.
        """
        rows = torch.arange(len(noise), device=noise.device)
        own = [global_view, local_views, noise, scales]
        copies = [copy_global_view, copy_local_views, copy_noise, copy_scales]
        stacks = [x[:, None] if copy is None else copy for x, copy in zip(own, copies, strict=True)]
        chosen = torch.randint_like(rows, stacks[0].shape[1]) if self.training else 0
        worse = [stack[rows, chosen] for stack in stacks]
        if self.training:
            own[0], own[1], worse[0], worse[1] = mirrored(*own[:2], *worse[:2])
        mu, sigma = self.encode(*map(torch.cat, zip(own, worse, strict=True)))
        decoded = self.decode(mu + sigma * torch.randn_like(mu) if self.training else mu)
        misfit = self._misfit(decoded, *(torch.cat([x, x]) for x in own))
        distance = torch.cdist(mu[: len(rows)], mu[len(rows) :])
        contrast = nn.functional.cross_entropy(-distance.square(), rows)
        total = misfit + kl_divergence(mu, sigma) + _CONTRAST_WEIGHT * contrast
        return total / 100 + self.decorrelation * self.correlation(mu)

    def _misfit(
        self,
        decoded: tuple[Tensor, Tensor, Tensor],
        global_view: Tensor,
        local_views: Tensor,
        noise: Tensor,
        scales: Tensor,
    ) -> Tensor:
        """The last scale is the noise, which is no part of the object, and so is not asked for."""
        error, faint = (noise.hypot(noise.new_tensor(x)) for x in (_BIN_ERROR, _SECONDARY_ERROR))
        transit, secondary = (local_views[:, :2] - decoded[1]).unbind(1)
        off = ((scales - decoded[2]) / self.standardise.spread)[:, :-1]
        return (
            _GLOBAL_WEIGHT * _student((global_view - decoded[0]) / error[:, :1])
            + _student(transit * noise.new_tensor(_LOCAL_WEIGHTS) / error[:, 1:])
            + _student(secondary / faint[:, 1:])
            + (off / noise.new_tensor(_SCALE_ERRORS)).square().sum(1).mean() / 2
        )


def _student(residual: Tensor) -> Tensor:
    return (_FREEDOM + 1) / 2 * torch.log1p(residual.square() / _FREEDOM).sum() / len(residual)
