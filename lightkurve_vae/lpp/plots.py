"""Plots of an LPP score."""

from typing import TYPE_CHECKING

import numpy as np

from ..plots.chart import Chart, Line, Points, Rule
from ..plots.style import ACCENT, DATA, FAINT, FIT

if TYPE_CHECKING:
    from .likeness import TransitLikeness

_HISTOGRAM_BINS = 50


def likeness_chart(score: "TransitLikeness") -> Chart:
    view = score.view
    index = np.arange(len(view.flux))
    near, far = view.inner & ~view.empty, ~view.inner & ~view.empty
    return Chart(
        [
            Line(index, view.flux, FAINT, width=0.8),
            Points(index[far], view.flux[far], label="elsewhere"),
            Points(index[near], view.flux[near], ACCENT, label="near the transit"),
        ],
        title=f"LPP {score.lpp:.3g}: {score.outcome}",
        xlabel="Bin",
        ylabel="Flux over depth",
    )


def score_chart(score: "TransitLikeness") -> Chart:
    known = score.reference_scores[score.reference_scores > 0]
    edges = np.geomspace(known.min(), known.max(), _HISTOGRAM_BINS)
    counts = np.histogram(known, edges)[0]
    steps = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1).astype(float)
    return Chart(
        [
            Line(*steps, FAINT, filled=True, label="known transits"),
            Rule(score.threshold, DATA, axis="x", width=1.2, dashed=True, label="threshold"),
            Rule(score.lpp, FIT, axis="x", width=2, label="this signal"),
        ],
        title="LPP among known transits",
        xlabel="LPP (lower is more transit-like)",
        ylabel="Signals",
        ylim=(0, 1.25 * counts.max()),
        log_x=True,
    )
