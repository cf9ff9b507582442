"""Plots of an LPP score."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from ..plots.style import ACCENT, DATA, FIT, LEGEND, axes_or_new

if TYPE_CHECKING:
    from .likeness import TransitLikeness


def plot_likeness(score: "TransitLikeness", ax: Axes | None) -> Axes:
    ax, view = axes_or_new(ax), score.view
    index = np.arange(len(view.flux))
    ax.plot(index, view.flux, color="0.8", lw=1)
    for keep, color, label in (
        (~view.inner, DATA, "elsewhere"),
        (view.inner, ACCENT, "near the transit"),
    ):
        ax.plot(
            index[keep & ~view.empty], view.flux[keep & ~view.empty], ".", color=color, label=label
        )
    ax.set(xlabel="Bin", ylabel="Flux over depth", title=f"LPP {score.lpp:.3g}: {score.outcome}")
    ax.legend(loc="lower left", **LEGEND)
    return ax


def plot_score(score: "TransitLikeness", ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    known = score.reference_scores[score.reference_scores > 0]
    ax.hist(
        known,
        np.geomspace(known.min(), known.max(), 50).tolist(),
        color="0.75",
        label="known transits",
    )
    ax.axvline(score.threshold, color=DATA, ls="--", label="threshold")
    ax.axvline(score.lpp, color=FIT, lw=2, label="this signal")
    ax.set(xscale="log", xlabel="LPP (lower is more transit-like)", ylabel="Signals", title="Score")
    ax.margins(y=0.4)
    ax.legend(loc="upper left", **LEGEND)
    return ax
