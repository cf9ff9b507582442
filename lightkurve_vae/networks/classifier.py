"""The networks behind ``p_transit`` and ``p_planet``."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from .forest import Forest
from .grids import COARSE_BINS, LOCAL_BINS
from .layers import Standardise, compress, mirrored, perceptron
from .summary import summarise

INPUTS = ("global_view", "local_views", "noise", "shape", "scales")
# The length of a summary without the scales, and with them.
_NUMBERS = (89, 97)


def _tower(channels: int, bins: int, width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in ((channels, 16), (16, 24), (24, 32)):
        layers += [nn.Conv1d(inputs, outputs, 5, padding=2), nn.MaxPool1d(2), nn.ReLU()]
    summary = nn.Linear(32 * (bins // 8), width)
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.2), summary, nn.SiLU())


class Member(nn.Module):
    """A small CNN that gives the log odds of one question."""

    def __init__(self, use_scales: bool) -> None:
        super().__init__()
        numbers = _NUMBERS[use_scales]
        self.standardise = Standardise(numbers)
        self.whole = _tower(2, COARSE_BINS, 24)
        self.close = _tower(6, LOCAL_BINS, 48)
        self.head = perceptron(24 + 48 + numbers, 96, 1, dropout=0.2)

    def forward(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, summary: Tensor
    ) -> Tensor:
        parts = [compress(self.standardise(summary))]
        for tower, view, sigma in (
            (self.whole, global_view[:, None], noise[:, :1]),
            (self.close, local_views, noise[:, 1:]),
        ):
            # Each view in units of the depth, and again in units of its noise.
            parts.append(tower(compress(torch.cat([2 * view, view / sigma[..., None] / 2], dim=1))))
        return self.head(torch.cat(parts, dim=1))[:, 0]

    def loss(
        self,
        global_view: Tensor,
        local_views: Tensor,
        noise: Tensor,
        summary: Tensor,
        target: Tensor,
        weight: Tensor,
    ) -> Tensor:
        if self.training:
            global_view, local_views = mirrored(global_view, local_views)
        return nn.functional.binary_cross_entropy_with_logits(
            self(global_view, local_views, noise, summary), target, weight
        )


class Ensemble(nn.Module):
    """Log odds averaged over CNNs of different seeds and boosted trees, then calibrated."""

    calibration: Tensor

    def __init__(self, members: int, use_scales: bool) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(use_scales) for _ in range(members))
        self.forest, self.use_scales = Forest(), use_scales
        # The trees do better on planets, where the scales decide, and the CNNs on junk.
        self.forest_share = 0.7 if use_scales else 0.2
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    def forward(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor, scales: Tensor
    ) -> Tensor:
        summary = self.summary(global_view, local_views, noise, shape, scales)
        both_ways = [torch.cat([view, view.flip(-1)]) for view in (global_view, local_views)]
        both_ways += [torch.cat([numbers, numbers]) for numbers in (noise, summary)]
        nets = torch.stack([member(*both_ways) for member in self.members]).mean(0)
        odds = torch.lerp(nets.view(2, -1).mean(0), self.forest(summary), self.forest_share)
        return self.calibration[0] * odds + self.calibration[1]

    def summary(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor, scales: Tensor
    ) -> Tensor:
        return summarise(
            global_view, local_views, noise, shape, scales if self.use_scales else None
        )

    def member_inputs(self, data: dict[str, Tensor]) -> dict[str, Tensor]:
        """``data`` with the summary in place of the shape and the scales."""
        summary = self.summary(*(data[name] for name in INPUTS))
        return {k: v for k, v in data.items() if k not in ("shape", "scales")} | {
            "summary": summary
        }


class Classifiers(nn.Module):
    """Transit or eclipse against junk, and planet against false positive.

    The first sees neither the period nor the depth. Junk crowds at short periods in Kepler, and
    half of it has no known depth: shortcuts that would not carry over to users' data.
    """

    GRAPHS: ClassVar = {"odds": "forward"}

    def __init__(self, kind: str = "classifiers", members: int = 4) -> None:
        super().__init__()
        self.settings = {"kind": kind, "members": members}
        self.transit = Ensemble(members, use_scales=False)
        self.planet = Ensemble(members, use_scales=True)

    def forward(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor, scales: Tensor
    ) -> Tensor:
        """The two log odds, at even prior odds."""
        inputs = (global_view, local_views, noise, shape, scales)
        return torch.stack([self.transit(*inputs), self.planet(*inputs)], dim=1)
