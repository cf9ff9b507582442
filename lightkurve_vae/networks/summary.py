"""A few dozen numbers that sum up the views, and do not change when they are mirrored."""

import math

import torch
from torch import Tensor

from .grids import COARSE_GRID, LOCAL_BINS, LOCAL_GRID
from .layers import compress

_HALF = LOCAL_BINS // 2
# The bins from mid-transit to one duration away.
_CORE_BINS = 12
_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Keeps a ratio finite where there is no dip, in units of the depth.
_TINY = 0.01


def summarise(global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor) -> Tensor:
    """Numbers that hold neither the period nor the depth."""
    parts = [
        *_of_local_views(local_views, noise[:, 1:]),
        *_of_global_view(global_view, noise[:, :1], 10 ** shape[:, :1]),
        shape,
    ]
    return torch.cat(parts, dim=1)


def _of_local_views(views: Tensor, noise: Tensor) -> list[Tensor]:
    folded = (views + views.flip(-1))[..., _HALF:] / 2
    lopsided = (views - views.flip(-1))[:, 0, _HALF:].reshape(-1, 4, _HALF // 4).mean(2).abs()
    coarse = folded.reshape(-1, 3, 8, _HALF // 8).mean(3)
    core = -folded[:, 0, :_CORE_BINS]
    # The width of the dip at several depths tells a U from a V.
    widths = torch.stack([torch.sigmoid((core - level) * 10).mean(1) for level in _LEVELS], 1)
    distance = views.new_tensor(LOCAL_GRID[_HALF : _HALF + _CORE_BINS])
    area = core.clamp(min=0).mean(1, keepdim=True) + _TINY
    spread = (core.clamp(min=0) * distance**2).mean(1, keepdim=True) / area
    step = coarse[:, 0, :2].mean(1, keepdim=True) - coarse[:, 0, 2:4].mean(1, keepdim=True)
    return [
        folded[:, 0, : _HALF // 2],
        compress(coarse.flatten(1)),
        compress(coarse[:, :, :2].flatten(1) / noise),
        compress(torch.cat([lopsided, step], 1) / (noise + 2 * _TINY)),
        widths,
        widths[:, 3:4] / (widths[:, 1:2] + _TINY),
        area,
        spread,
        spread / area**2 / 10,
    ]


def _of_global_view(view: Tensor, noise: Tensor, duty: Tensor) -> list[Tensor]:
    phase = view.new_tensor(COARSE_GRID)
    outside = (phase.abs() > duty.clamp(max=0.3) + 0.5 / len(COARSE_GRID)).float()
    rest = view * outside
    waves = torch.stack([torch.cos(2 * math.pi * k * phase) for k in (1, 2, 3, 4)], 1)
    ripple = torch.stack([(rest.square().mean(1) + 1e-8).sqrt(), rest.amax(1), rest.amin(1)], 1)
    harmonics = rest @ waves / outside.sum(1, keepdim=True)
    return [
        compress(10 * torch.cat([ripple, harmonics], 1)),
        compress(torch.cat([ripple, 5 * harmonics], 1) / noise),
    ]
