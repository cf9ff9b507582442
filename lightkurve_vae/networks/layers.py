"""Parts that several networks share."""

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    """Gives each column the zero mean and unit variance that it has in the training set."""

    mean: Tensor
    spread: Tensor

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(columns))
        self.register_buffer("spread", torch.ones(columns))

    def adapt(self, values: Tensor) -> None:
        self.mean.copy_(values.mean(0))
        self.spread.copy_(values.std(0).clamp(min=0.1))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def reverse(self, standardised: Tensor) -> Tensor:
        return standardised * self.spread + self.mean


class LogNorm(Standardise):
    """The paper's Norm_L and RevNorm_L (equations 2 and 3), for one positive quantity."""

    def __init__(self) -> None:
        super().__init__(1)

    def adapt(self, values: Tensor) -> None:
        super().adapt(values.log())

    def forward(self, values: Tensor) -> Tensor:
        return super().forward(values.log())

    def reverse(self, standardised: Tensor) -> Tensor:
        return super().reverse(standardised).exp()


def perceptron(inputs: int, width: int, outputs: int, dropout: float = 0.0) -> nn.Sequential:
    """Two hidden layers."""
    return nn.Sequential(
        *(nn.Linear(inputs, width), nn.SiLU(), nn.Dropout(dropout)),
        *(nn.Linear(width, width), nn.SiLU(), nn.Dropout(dropout)),
        nn.Linear(width, outputs),
    )


def compress(values: Tensor) -> Tensor:
    """Linear near zero and logarithmic far from it, so that no outlier swamps a layer."""
    return values.sign() * values.abs().log1p()


def mirrored(*views: Tensor) -> list[Tensor]:
    """Reverse a random half of the rows in time, the same rows in every view."""
    flip = torch.rand(len(views[0]), device=views[0].device) < 0.5
    return [torch.where(flip.view(-1, *[1] * (v.dim() - 1)), v.flip(-1), v) for v in views]
