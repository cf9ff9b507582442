"""The overlapping medians, scaled to a depth of -1, that the LPP metric compares."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats
from ..views.binning import fill_empty
from ..views.fold import Fold
from .recipe import LPPRecipe


@dataclass(frozen=True, eq=False)
class LPPView:
    """``phase`` runs from 0 to 1 with the transit at 0.5. ``inner`` marks the bins across it."""

    phase: Floats
    flux: Floats
    inner: Bools
    empty: Bools
    has_dip: bool


def lpp_view(fold: Fold, recipe: LPPRecipe) -> LPPView:
    period = fold.signal.period
    duty = fold.signal.duration / period
    if recipe.binning == "dr24":
        duty = min(duty, 0.5 / recipe.inner_span)
        side = np.linspace(0.03, 0.47, recipe.outer_bins // 2)
        before, after, outer_reach = side, side + 0.5, 1.25 * (side[1] - side[0])
        across = 0.5 + recipe.inner_span * duty * np.linspace(-1, 1, recipe.inner_bins)
        inner_reach = 0.75 * (across[1] - across[0])
    else:
        duty, overlap = min(duty, 0.25), max(3.8 - max(fold.dips.snr, 0) / 8, 1.3)
        side = np.arange(29) / 80
        before, after, outer_reach = 0.03 + side, 0.61 + side, overlap / 80
        across, inner_reach = 0.5 + 2 * duty * np.linspace(-1, 1, 41), 0.1 * overlap * duty

    phase = np.concatenate([before, across, after])
    inner = np.repeat([False, True, False], [len(before), len(across), len(after)])
    reach = np.where(inner, inner_reach, outer_reach)
    flux, count = fold.medians((phase - 0.5 - reach) * period, (phase - 0.5 + reach) * period)
    flux -= 1
    if recipe.empty_bins == "zero":
        flux[count == 0] = 0
    else:
        flux[~inner] = fill_empty(phase[~inner], flux[~inner], 0.0)
        flux[inner] = fill_empty(across, flux[inner], 0.0)
    depth = -flux[inner].min()
    flux /= depth if depth > 0 else (np.abs(flux).max() or 1.0)
    # Rounded, so that bins at the same phase keep one order.
    order = np.argsort(phase.round(9), kind="stable") if recipe.sort_bins else slice(None)
    return LPPView(phase[order], flux[order], inner[order], count[order] == 0, bool(depth > 0))
