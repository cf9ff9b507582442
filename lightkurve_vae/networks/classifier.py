"""The networks behind ``p_transit`` and ``p_planet``."""

from collections.abc import Iterable
from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from .forest import Forest
from .grids import COARSE_BINS, LOCAL_BINS
from .layers import Standardise, compress, mirrored, perceptron
from .summary import summarise
from .tensors import Batch

# The length of a summary of the shape, and with the physical numbers.
_SHAPE_NUMBERS, _ALL_NUMBERS = 100, 133
_GLOBAL_WIDTH, _LOCAL_WIDTH, _HEAD_WIDTH, _DROPOUT = 24, 48, 96, 0.2


def _tower(channels: int, bins: int, width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in ((channels, 16), (16, 24), (24, 32)):
        layers += [nn.Conv1d(inputs, outputs, 5, padding=2), nn.MaxPool1d(2), nn.ReLU()]
    summary = nn.Linear(32 * (bins // 8), width)
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(_DROPOUT), summary, nn.SiLU())


class Member(nn.Module):
    """A small CNN that gives the log odds of one question."""

    def __init__(self, numbers: int) -> None:
        super().__init__()
        self.standardise = Standardise(numbers)
        self.global_tower = _tower(2, COARSE_BINS, _GLOBAL_WIDTH)
        self.local_tower = _tower(6, LOCAL_BINS, _LOCAL_WIDTH)
        self.head = perceptron(_GLOBAL_WIDTH + _LOCAL_WIDTH + numbers, _HEAD_WIDTH, 1, _DROPOUT)

    def read(self, global_view: Tensor, local_views: Tensor, noise: Tensor) -> Tensor:
        parts = []
        for tower, view, sigma in (
            (self.global_tower, global_view[:, None], noise[:, :1]),
            (self.local_tower, local_views, noise[:, 1:]),
        ):
            # Each view in units of the depth, and again in units of its noise.
            parts.append(tower(compress(torch.cat([2 * view, view / sigma[..., None] / 2], dim=1))))
        return torch.cat(parts, dim=1)

    def decide(self, reading: Tensor, summary: Tensor) -> Tensor:
        return self.head(torch.cat([compress(self.standardise(summary)), reading], dim=1))[:, 0]

    def forward(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, summary: Tensor
    ) -> Tensor:
        return self.decide(self.read(global_view, local_views, noise), summary)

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
    """Log odds averaged over CNNs of different seeds and boosted trees."""

    def __init__(self, members: int, numbers: int, forest_share: float) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(numbers) for _ in range(members))
        self.forest, self.forest_share = Forest(), forest_share

    def forward(
        self, global_view: Tensor, local_views: Tensor, noise: Tensor, summary: Tensor
    ) -> Tensor:
        """``summary`` may hold several blocks of rows for the same views: a column for each."""
        rows, blocks = noise.shape[0], summary.shape[0] // noise.shape[0]
        coarse, local = (torch.cat([view, view.flip(-1)]) for view in (global_view, local_views))
        numbers = summary.view(blocks, 1, rows, -1).expand(-1, 2, -1, -1).flatten(0, 2)
        members, noise = cast(Iterable[Member], self.members), noise.repeat(2, 1)
        nets = torch.stack(
            [
                net.decide(net.read(coarse, local, noise).repeat(blocks, 1), numbers)
                for net in members
            ]
        ).mean(0)
        trees = self.forest(summary).view(blocks, rows)
        return torch.lerp(nets.view(blocks, 2, rows).mean(1), trees, self.forest_share).T


class Classifiers(nn.Module):
    """Transit or eclipse against junk, and planet against false positive.

    The first sees neither the period nor the depth. Junk crowds at short periods in Kepler, and
    half of it has no known depth: shortcuts that would not carry over to users' data.
    """

    GRAPHS: ClassVar = {"odds": "forward"}

    def __init__(self, kind: str = "classifiers", members: int = 4) -> None:
        super().__init__()
        self.settings = {"kind": kind, "members": members}
        # The trees do better on planets, where the scales decide, and the CNNs on junk.
        self.transit = Ensemble(members, _SHAPE_NUMBERS, forest_share=0.35)
        self.planet = Ensemble(members, _ALL_NUMBERS, forest_share=0.75)

    def forward(
        self,
        global_view: Tensor,
        local_views: Tensor,
        noise: Tensor,
        shape: Tensor,
        dip: Tensor,
        planet: Tensor,
        star: Tensor,
    ) -> Tensor:
        """The log odds before calibration: of a transit, of a planet, and of one on any star."""
        views = (global_view, local_views, noise)
        summary = torch.cat([summarise(*views, shape), dip], dim=1)
        with_and_without = [torch.cat([summary, planet, host], dim=1) for host in (star, 0 * star)]
        odds = [self.transit(*views, summary), self.planet(*views, torch.cat(with_and_without))]
        return torch.cat(odds, dim=1)


def ensemble_inputs(data: Batch, question: str) -> Batch:
    """What the ensemble for "transit" or "planet" reads of a batch of examples."""
    views = {name: data[name] for name in ("global_view", "local_views", "noise")}
    numbers = [summarise(**views, shape=data["shape"]), data["dip"]]
    if question == "planet":
        numbers += [data["planet"], data["star"]]
    return views | {"summary": torch.cat(numbers, dim=1)}
