"""Plots of a transit fit."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np

from ..plots.axes import draw
from ..plots.chart import Chart, Line, Mark, Points, Rule, binned_points
from ..plots.style import DATA, FAINT, FIT, NETWORK, PPM_LABEL, ppm

if TYPE_CHECKING:
    from .result import Reconstruction, TransitFit

_MODEL_POINTS = 240


def fit_chart(fit: "TransitFit") -> Chart:
    view, solution = fit.local_view, fit.solution
    binned, data = solution.on(view), binned_points(view, per_day=24, label="data")
    fine = np.linspace(view.phase[0], view.phase[-1], _MODEL_POINTS)
    smooth = solution.transit.observed(fine - solution.offset, solution.exposure) * binned.max()
    residual = (view.flux - binned) * 1e6
    lowest = min(np.nanmin(data.y), ppm(smooth).min())
    shelf = lowest - np.nanmax(residual) - 0.1 * fit.depth * 1e6
    return Chart(
        [
            data,
            Line(fine * 24, ppm(smooth), FIT, label="fit"),
            Rule(shelf, FIT, width=0.5),
            Points(data.x, shelf + residual, FAINT, size=2, label="residuals"),
        ],
        title=f"Fit: Rp/R* {fit.radius_ratio:.4f}, b {fit.impact:.2f}"
        if fit.converged
        else "The fit did not converge",
        xlabel="Hours from mid-transit",
        ylabel=PPM_LABEL,
    )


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
    models = {
        "Data": (np.full(len(view.flux), view.baseline), DATA),
        "Auto-encoder": (embedding.reconstruct().flux.value, NETWORK),
        "Mandel-Agol fit": (fit.solution.on(view), FIT),
    }
    # The scales are set by the models, whose residuals the transit itself would dwarf.
    fitted = [model for model, color in models.values() if color != DATA]
    reach = 1.1 * max(np.nanmax(np.abs(view.flux - fitted)) * 1e6, 1.0)
    lines = [Line(view.phase, ppm(model), FIT) for model in fitted]
    depths = Chart([binned_points(view), *lines]).limits[1]
    for (top, bottom), (name, (model, color)) in zip(
        np.transpose(axes), models.items(), strict=True
    ):
        marks: list[Mark] = [binned_points(view)]
        if color != DATA:
            marks = [binned_points(view, FAINT), Line(view.phase, ppm(model), color)]
        residual = (view.flux - model) * 1e6
        title = f"{name} (rms {np.sqrt(np.nanmean(residual**2)):.0f} ppm)"
        draw(Chart(marks, title=title, ylabel=PPM_LABEL, ylim=depths), top).label_outer()
        below = Chart(
            [Points(view.phase, residual, color, size=2)],
            xlabel="Days from mid-transit",
            ylabel="Residual",
            ylim=(-reach, reach),
        )
        draw(below, bottom).label_outer()
    return axes
