"""RAE_t, VRAE_t and S-VRAE_t (Mena et al. 2021) as one torch module with three settings."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from .gru import BidirectionalGRU
from .layers import LogNorm, mirrored
from .losses import LatentCorrelation, flux_std, kl_divergence, msle, smse

WIDTH = 64
KL_WEIGHT = 1e-3
SCALE_WEIGHT = 0.1


def with_time(steps: Tensor, period: Tensor) -> Tensor:
    """Prepend the channel of time differences in days: 0, then the width of a bin."""
    bins = steps.shape[0]
    delta = (torch.arange(bins, device=steps.device) > 0)[:, None] * period / bins
    return torch.cat([delta[..., None], steps], dim=-1)


class RecurrentEncoder(nn.Module):
    """Reads a global view, scaled to unit variance, into the final states of a GRU."""

    def __init__(self, bins: int, time_channel: bool = True, landmarks: bool = True) -> None:
        super().__init__()
        self.time_channel = time_channel
        self.gru = BidirectionalGRU(1 + time_channel, WIDTH, bins, landmarks)

    def forward(self, flux: Tensor, period: Tensor) -> Tensor:
        steps = (flux / flux_std(flux)[:, None]).T[..., None]
        states, _ = self.gru(with_time(steps, period) if self.time_channel else steps)
        return torch.cat([states[-1, :, :WIDTH], states[0, :, WIDTH:]], dim=1)


class RecurrentAutoencoder(nn.Module):
    """The paper's auto-encoders.

    ``flux`` is a batch of global views, as relative flux minus one. ``period`` is in days.

    Parameters
    ----------
    kind : {"s-vrae", "vrae", "rae"}
    bins, latent : int
        The length of a view and of its embedding.
    time_channel : bool
        Whether the encoder and the decoder see the time between bins.
    decorrelation : float
        The weight of a penalty on correlated latent axes. The paper has none.
    landmarks : bool
        Whether a few GRU units start, and stay, as markers of the middle of the view. The paper
        starts them all at random.
    """

    GRAPHS: ClassVar = {"encoder": "encode", "decoder": "decode"}

    def __init__(
        self,
        kind: str = "s-vrae",
        bins: int = 300,
        latent: int = 16,
        time_channel: bool = True,
        decorrelation: float = 0.0,
        landmarks: bool = True,
    ) -> None:
        super().__init__()
        self.settings = {
            "kind": kind,
            "bins": bins,
            "latent": latent,
            "time_channel": time_channel,
            "decorrelation": decorrelation,
            "landmarks": landmarks,
        }
        self.bins, self.time_channel, self.decorrelation = bins, time_channel, decorrelation
        self.variational, self.rescaling = kind != "rae", kind == "s-vrae"
        summary = 2 * WIDTH + 2 * self.rescaling
        self.encoder = RecurrentEncoder(bins, time_channel, landmarks)
        self.to_mu = nn.Linear(summary, latent)
        self.decoder = BidirectionalGRU(latent + time_channel, WIDTH, bins, landmarks)
        self.to_flux = nn.Linear(2 * WIDTH, 1)
        self.correlation = LatentCorrelation(latent)
        if self.variational:
            self.to_log_variance = nn.Linear(summary, latent)
            # A narrow posterior lets the decoder see the encoder from the first step.
            nn.init.constant_(self.to_log_variance.bias, -4.0)
        if self.rescaling:
            self.log_norm = LogNorm()
            self.encode_scale = nn.Sequential(nn.Linear(1, 2), nn.Tanh())
            self.decode_scale = nn.Sequential(nn.Linear(latent, 2), nn.Tanh(), nn.Linear(2, 1))

    def adapt(self, data: dict[str, Tensor]) -> None:
        """Take the normalisation constants from a training set."""
        if self.rescaling:
            self.log_norm.adapt(flux_std(data["flux"]))

    def encode(self, flux: Tensor, period: Tensor) -> tuple[Tensor, Tensor]:
        """The posterior's mean and width. The width is zero for RAE_t."""
        summary = self.encoder(flux, period)
        if self.rescaling:
            scale = self.log_norm(flux_std(flux)[:, None])
            summary = torch.cat([summary, self.encode_scale(scale)], dim=1)
        mu = self.to_mu(summary)
        if not self.variational:
            return mu, torch.zeros_like(mu)
        return mu, (0.5 * self.to_log_variance(summary)).exp()

    def decode(self, z: Tensor, period: Tensor) -> tuple[Tensor, Tensor]:
        """The view in units of its standard deviation, and that deviation (1 unless S-VRAE_t)."""
        steps = z.expand(self.bins, -1, -1)
        states, _ = self.decoder(with_time(steps, period) if self.time_channel else steps)
        shape = self.to_flux(states)[..., 0].T
        if not self.rescaling:
            return shape, torch.ones_like(z[:, 0])
        return shape, self.log_norm.reverse(self.decode_scale(z)[:, 0])

    def forward(self, flux: Tensor, period: Tensor) -> Tensor:
        """The denoised view."""
        shape, scale = self.decode(self.encode(flux, period)[0], period)
        return shape * (scale if self.rescaling else flux_std(flux))[:, None]

    def loss(self, flux: Tensor, period: Tensor, selected: Tensor | None = None) -> Tensor:
        """Equations 4, 5 and 7. While training, half of the views are mirrored.

        Rows that are not ``selected`` count towards the decorrelation alone.
        """
        if self.training:
            (flux,) = mirrored(flux)
        mu, sigma = self.encode(flux, period)
        total = self.decorrelation * self.correlation(mu)
        if selected is not None:
            flux, period, mu, sigma = (value[selected > 0] for value in (flux, period, mu, sigma))
            if not len(flux):
                return total
        z = mu + sigma * torch.randn_like(mu) if self.training else mu
        shape, decoded_scale = self.decode(z, period)
        scale = flux_std(flux)
        if self.variational:
            total = total + KL_WEIGHT * kl_divergence(mu, sigma)
        if self.rescaling:
            total = total + SCALE_WEIGHT * msle(scale, decoded_scale) / self.log_norm.spread[0] ** 2
            scale = decoded_scale
        return total + smse(flux, shape * scale[:, None])
