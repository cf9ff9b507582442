"""Colours and helpers that all plots share."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from ..numerics.arrays import Floats

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
NETWORK, FIT, ACCENT, HIGHLIGHT = "#0072B2", "#D55E00", "#009E73", "#F0E442"
DATA, FAINT, INK, PAPER = "#4d4d4d", "#b3b3b3", "#000000", "#ffffff"
# Darker, for words on white.
PASS_TEXT, FAIL_TEXT, DOUBT_TEXT = "#00714f", "#b03a00", "#856400"
ERROR_BAR_OPACITY = 0.4
LEGEND: dict[str, Any] = {"fontsize": "small", "framealpha": 0.9}
# In points: the smallest and the largest marker in a legend.
LEGEND_SIZES = (4, 9)
PPM_LABEL = "Flux − 1 (ppm)"


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots(figsize=(7, 4), layout="constrained")[1] if ax is None else ax


def ppm(flux: Floats) -> Floats:
    return (flux - 1) * 1e6
