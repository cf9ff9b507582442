"""The terms of the auto-encoders' objectives (Mena et al. 2021, section 2.2.4)."""

import torch
from torch import Tensor, nn


def flux_std(flux: Tensor) -> Tensor:
    """The paper's F-std of each view, kept above zero for one that is perfectly flat."""
    return ((flux - flux.mean(1, keepdim=True)).square().mean(1) + 1e-18).sqrt()


def smse(flux: Tensor, reconstruction: Tensor) -> Tensor:
    """Squared error in units of each view's own variance (equation 4)."""
    return ((flux - reconstruction).square().mean(1) / flux_std(flux) ** 2).mean()


def kl_divergence(mu: Tensor, sigma: Tensor) -> Tensor:
    """From the posterior to a unit normal, summed over the latent dimensions."""
    return (0.5 * (mu.square() + sigma.square() - 1) - sigma.log()).sum(1).mean()


def msle(scale: Tensor, reconstruction: Tensor) -> Tensor:
    """Mean squared logarithmic error (equation 6)."""
    return (scale.log() - reconstruction.log()).square().mean()


class LatentCorrelation(nn.Module):
    """The summed squared correlation between latent axes. Not in the paper.

    One small batch shows spurious correlations, so the value comes from a running covariance
    and only the gradient from the batch. The penalty fades in: applied from the start, it keeps
    the encoder from learning anything.
    """

    mean: Tensor
    covariance: Tensor
    steps: Tensor

    def __init__(self, latent: int, momentum: float = 0.03) -> None:
        super().__init__()
        self.momentum = momentum
        self.register_buffer("mean", torch.zeros(latent))
        self.register_buffer("covariance", 1e-3 * torch.eye(latent))
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, mu: Tensor) -> Tensor:
        if not self.training:
            return mu.new_zeros(())
        centred = mu - self.mean
        batch = centred.T @ centred / len(mu)
        estimate = self.covariance + (batch - batch.detach())
        spread = (estimate.diagonal() + 1e-8).sqrt()
        penalty = (estimate / spread / spread[:, None]).triu(1).square().sum()
        self.mean.lerp_(mu.detach().mean(0), self.momentum)
        self.covariance.lerp_(batch.detach(), self.momentum)
        self.steps += 1
        return penalty * ((self.steps - 400) / 800).clamp(0, 1) ** 2
