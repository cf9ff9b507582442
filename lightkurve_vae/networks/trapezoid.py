"""The width, ingress and depth of a dip, by matching its local view to a bank of trapezoids."""

from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .grids import LOCAL_GRID

# Widths and offsets are in stated durations. An ingress of half the width makes a V.
_WIDTHS = np.geomspace(0.45, 1.9, 18)
_INGRESSES = (0.04, 0.08, 0.12, 0.16, 0.21, 0.27, 0.35, 0.5)
_OFFSETS = (-0.12, -0.06, 0.0, 0.06, 0.12)
# Limb darkening makes the floor this much shallower at the contacts.
_ROUNDING = 0.2
# Further out, the detrending and the star's phase curve matter more than the dip.
_NEAR = slice(14, -14)
# No trapezoid matches a real transit better than this share of its depth.
_LEAST_NOISE = 0.015


def _bank() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shapes = np.array(list(product(_WIDTHS, _INGRESSES, _OFFSETS)))
    width, ingress, offset = shapes.T[..., None]
    place = np.abs(LOCAL_GRID[_NEAR] - offset) / width
    dips = np.clip((0.5 - place) / ingress, 0, 1) * (1 - _ROUNDING * (2 * place) ** 2)
    dips -= dips.mean(1, keepdims=True)
    norms = np.linalg.norm(dips, axis=1)
    return shapes, (dips / norms[:, None]).T, norms


_SHAPES, _TEMPLATES, _NORMS = _bank()


class Trapezoid(NamedTuple):
    """Columns of posterior means. ``ingress`` is a share of the width, ``misfit`` is in sigma."""

    log_width: Tensor
    ingress: Tensor
    ingress_err: Tensor
    log_depth: Tensor
    misfit: Tensor


def match(view: Tensor, noise: Tensor) -> Trapezoid:
    dimming = view[:, _NEAR].mean(1, keepdim=True) - view[:, _NEAR]
    strength = (dimming @ view.new_tensor(_TEMPLATES)).clamp(min=0)
    variance = noise.square() + _LEAST_NOISE**2
    # Neighbouring bins share points, so there are about half as many independent ones.
    weight = torch.softmax(strength.square() / variance / 4, dim=1)
    log_width, ingress, square = (
        weight @ view.new_tensor(x[:, None])
        for x in (np.log10(_SHAPES[:, 0]), _SHAPES[:, 1], _SHAPES[:, 1] ** 2)
    )
    depth = (weight * strength) @ view.new_tensor(1 / _NORMS[:, None])
    left = dimming.square().sum(1, keepdim=True) - strength.amax(1, keepdim=True).square()
    return Trapezoid(
        log_width,
        ingress,
        (square - ingress.square() + 1e-4).sqrt(),
        log10(depth + 0.01),
        (left.clamp(min=0) / dimming.shape[1] / variance + 0.01).sqrt(),
    )


def log10(values: Tensor) -> Tensor:
    """``torch.log10`` in operators that ONNX has."""
    return values.log() / np.log(10)
