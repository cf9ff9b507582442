"""Colours and helpers that all plots share."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from ..views.fold import View

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
DATA, NETWORK, FIT, ACCENT = "0.3", "#0072B2", "#D55E00", "#009E73"
_POINTS: dict[str, Any] = {"color": DATA, "marker": ".", "ms": 4, "ls": ""}
LEGEND: dict[str, Any] = {"fontsize": "small", "framealpha": 0.9}


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots(figsize=(7, 4), layout="constrained")[1] if ax is None else ax


def ppm(flux: Any) -> Any:
    return (flux - 1) * 1e6


def draw_view(ax: Axes, view: View, hours: bool = False, centre: float = 0.0, **style: Any) -> None:
    ax.plot((view.phase - centre) * (24 if hours else 1), ppm(view.flux), **_POINTS | style)
    ax.set(xlabel=f"{'Hours' if hours else 'Days'} from mid-transit", ylabel="Flux − 1 (ppm)")
