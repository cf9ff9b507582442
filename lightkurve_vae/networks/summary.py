"""A few dozen numbers that sum up the views, and do not change when they are mirrored."""

import math

import torch
from torch import Tensor

from .grids import COARSE_GRID, LOCAL_BINS, LOCAL_GRID
from .layers import compress
from .trapezoid import Trapezoid, log10, match

_HALF = LOCAL_BINS // 2
# The bins from mid-transit to one duration away.
_CORE_BINS = 12
_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Keeps a ratio finite where there is no dip, in units of the depth.
_TINY = 0.01
# The log of a/R* of a one-day orbit around the Sun.
_LOG_SOLAR_ORBIT = 0.624
# The second radiation constant in the missions' bands, over the Sun's temperature.
_PHOTON_TEMPERATURE = 3.3
# A hot Jupiter's day side over its star's temperature at a/R* = 1, and its albedo.
_DAY_SIDE, _ALBEDO = 0.85, 0.2


def summarise(
    global_view: Tensor, local_views: Tensor, noise: Tensor, shape: Tensor
) -> tuple[Tensor, Trapezoid]:
    """Numbers that hold neither the period nor the depth, and the trapezoid that fits."""
    trapezoid = match(local_views[:, 0], noise[:, 1:])
    parts = [
        *_of_local_views(local_views, noise[:, 1:]),
        *_of_global_view(global_view, noise[:, :1], 10 ** shape[:, :1]),
        shape,
        *trapezoid,
    ]
    return torch.cat(parts, dim=1), trapezoid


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


def physical(
    trapezoid: Trapezoid, local_views: Tensor, noise: Tensor, scales: Tensor, star: Tensor
) -> Tensor:
    """What the period, the depth and the star add, mostly as logs. An unknown star adds zeros."""
    period, duration, depth, relative_noise = scales.split(1, dim=1)
    known, radius, density, teff = star.split(1, dim=1)
    width, ratio = duration + trapezoid.log_width, (depth + trapezoid.log_depth) / 2
    ingress = log10(trapezoid.ingress / (1 - trapezoid.ingress))
    # a/R* of a central transit, and from the ingress (Seager & Mallen-Ornelas 2003).
    central = period - width + log10((1 + 10**ratio) / math.pi)
    by_ingress = central + (ratio - ingress) / 2
    # How deep phase 0.5 lies below its flanks, in depths, and the noise of that.
    opposite = local_views[:, 1].reshape(-1, 8, LOCAL_BINS // 8).mean(2)
    secondary = (opposite @ opposite.new_tensor([[0, 1, 1, -2, -2, 1, 1, 0]]).T) / 4
    secondary_err = noise[:, 1:] / 2
    of_signal = [
        scales,
        *(width, ratio, ratio - ingress, depth + relative_noise),
        *(3 * orbit - 2 * period for orbit in (central, by_ingress)),
        compress(secondary / secondary_err),
    ]
    orbit = _LOG_SOLAR_ORBIT + (density + 2 * period) / 3
    heat = teff - orbit / 2
    glow = torch.exp(_PHOTON_TEMPERATURE * (10**-teff - 10**-heat / _DAY_SIDE).clamp(-20, 0))
    shine = glow + _ALBEDO * 10 ** (-2 * orbit)
    of_star = [
        *(radius, density, teff, density + 3 * radius, orbit, heat),
        *(radius + ratio, radius + ingress, central - orbit, by_ingress - orbit),
        compress((secondary - shine) / (secondary_err + shine / 2)),
    ]
    return torch.cat([*of_signal, known, known * torch.cat(of_star, dim=1)], dim=1)
