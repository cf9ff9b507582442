"""One plot for each single result."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from .style import ACCENT, DATA, FIT, LEGEND, NETWORK, axes_or_new, draw_view, ppm

if TYPE_CHECKING:
    from ..lpp.likeness import TransitLikeness
    from ..transit.result import TransitFit
    from ..vae.embedding import Embedding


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
    ax.set(xlabel="Bin", ylabel="Flux over depth", title=f"LPP {score.lpp:.3g}: {score._verdict}")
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


def plot_embedding(embedding: "Embedding", ax: Axes | None) -> Axes:
    ax, view = axes_or_new(ax), embedding._view
    draw_view(ax, view, label="data")
    name = embedding.network.recipe["name"]
    ax.plot(view.phase, ppm(embedding.reconstruct().flux.value), color=NETWORK, label=name)
    ax.set_title("Global view and reconstruction")
    for text in ax.legend(loc="lower left", **LEGEND).get_texts():
        text.set_parse_math(False)
    return ax


def plot_fit(fit: "TransitFit", ax: Axes | None) -> Axes:
    ax, view, solution = axes_or_new(ax), fit._local, fit._solution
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


def plot_comparison(fit: "TransitFit", embedding: "Embedding", axes: Any) -> Any:
    view = embedding._view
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
        "Mandel-Agol fit": (fit._solution.on(view), FIT),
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
