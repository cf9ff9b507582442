"""Plots of a transit fit."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ..plots.style import DATA, FIT, LEGEND, NETWORK, axes_or_new, draw_view, ppm

if TYPE_CHECKING:
    from .result import Reconstruction, TransitFit


def plot_fit(fit: "TransitFit", ax: Axes | None) -> Axes:
    ax, view, solution = axes_or_new(ax), fit.local_view, fit.solution
    binned = solution.on(view)
    draw_view(ax, view, hours=True, label="data")
    fine = np.linspace(view.phase[0], view.phase[-1], 400)
    smooth = solution.transit.observed(fine - solution.offset, solution.exposure) * binned.max()
    ax.plot(fine * 24, ppm(smooth), color=FIT, label="fit")
    residual = (view.flux - binned) * 1e6
    shelf = (
        min(np.nanmin(ppm(view.flux)), ppm(smooth).min())
        - np.nanmax(residual)
        - 0.1 * fit.depth * 1e6
    )
    ax.axhline(shelf, color=FIT, lw=0.5)
    ax.plot(view.phase * 24, shelf + residual, ".", color="0.65", ms=3, label="residuals")
    ax.set_title(
        f"Rp/R* {fit.radius_ratio:.4f}, b {fit.impact:.2f}"
        if fit.converged
        else "The fit did not converge"
    )
    ax.legend(loc="center left", handletextpad=0.2, handlelength=1, **LEGEND)
    return ax


def plot_comparison(fit: "TransitFit", embedding: "Reconstruction", axes: Any) -> Any:
    view = embedding.global_view
    if not np.allclose(
        view.phase[[0, -1]] + np.array([-1, 1]) * view.width / 2,
        np.array([-1, 1]) * fit.ephemeris.period.value / 2,
    ):
        raise ValueError("The fit and the embedding have different periods.")
    if axes is None:
        _, axes = plt.subplots(
            2,
            3,
            figsize=(12, 5),
            sharex=True,
            sharey="row",
            height_ratios=(3, 1),
            layout="constrained",
        )
    reach = 1.0
    models = {
        "Data": (np.full(len(view.flux), view.baseline), DATA),
        "Auto-encoder": (embedding.reconstruct().flux.value, NETWORK),
        "Mandel-Agol fit": (fit.solution.on(view), FIT),
    }
    for (top, bottom), (title, (model, color)) in zip(
        np.transpose(axes), models.items(), strict=True
    ):
        draw_view(top, view, color=DATA if title == "Data" else "0.75")
        if title != "Data":
            top.plot(view.phase, ppm(model), color=color)
        residual = (view.flux - model) * 1e6
        bottom.plot(view.phase, residual, ".", color=color, ms=3)
        top.set(title=f"{title} (rms {np.sqrt(np.nanmean(residual**2)):.0f} ppm)", xlabel="")
        bottom.set(xlabel="Days from mid-transit", ylabel="Residual")
        top.label_outer()
        bottom.label_outer()
        # The scale is set by the models, whose residuals the transit itself would dwarf.
        reach = max(reach, np.nanmax(np.abs(residual)) * (title != "Data"))
    for bottom in axes[1]:
        bottom.set_ylim(-1.1 * reach, 1.1 * reach)
    return axes
