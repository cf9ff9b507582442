"""A few dozen numbers that sum up the views, and do not change when they are mirrored."""

import math

import torch
from torch import Tensor

from .grids import COARSE_GRID, LOCAL_BINS, LOCAL_GRID
from .layers import compress


def summarise(
    global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor, scales: Tensor | None
) -> Tensor:
    """Without ``scales``, the result holds neither the period nor the depth."""
    half = LOCAL_BINS // 2
    folded = (local_views + local_views.flip(-1))[..., half:] / 2
    lopsided = (
        (local_views - local_views.flip(-1))[:, 0, half:].reshape(-1, 4, half // 4).mean(2).abs()
    )
    coarse = folded.reshape(-1, 3, 8, half // 8).mean(3)
    core = -folded[:, 0, :12]
    # The width of the dip at several depths tells a U from a V.
    widths = torch.stack(
        [torch.sigmoid((core - level) * 10).mean(1) for level in (0.1, 0.3, 0.5, 0.7, 0.9)], 1
    )
    distance = global_view.new_tensor(LOCAL_GRID[half : half + 12])
    area = core.clamp(min=0).mean(1, keepdim=True) + 0.01
    spread = (core.clamp(min=0) * distance**2).mean(1, keepdim=True) / area
    step = coarse[:, 0, :2].mean(1, keepdim=True) - coarse[:, 0, 2:4].mean(1, keepdim=True)

    phase = global_view.new_tensor(COARSE_GRID)
    outside = (phase.abs() > (10 ** shape[:, :1]).clamp(max=0.3) + 0.005).float()
    rest = global_view * outside
    waves = torch.stack([torch.cos(2 * math.pi * k * phase) for k in (1, 2, 3, 4)], 1)
    ripple = torch.stack([(rest.square().mean(1) + 1e-8).sqrt(), rest.amax(1), rest.amin(1)], 1)
    harmonics = rest @ waves / outside.sum(1, keepdim=True)
    parts = [
        folded[:, 0, :16],
        compress(coarse.flatten(1)),
        compress(coarse[:, :, :2].flatten(1) / noise[:, 1:]),
        compress(torch.cat([lopsided, step], 1) / (noise[:, 1:] + 0.02)),
        widths,
        widths[:, 3:4] / (widths[:, 1:2] + 0.01),
        area,
        spread,
        spread / area**2 / 10,
        compress(10 * torch.cat([ripple, harmonics], 1)),
        compress(torch.cat([ripple, 5 * harmonics], 1) / noise[:, :1]),
        shape,
    ]
    if scales is not None:
        period, duration, depth, relative_noise = scales.split(1, dim=1)
        # Up to a constant, the logs of the star's density and of the noise itself.
        density = period - 3 * (duration + (widths[:, 1:2] + 0.01).log() / math.log(10))
        parts += [
            scales,
            period - 3 * duration,
            density,
            density + 1.5 * depth,
            depth + relative_noise,
        ]
    return torch.cat(parts, dim=1)
