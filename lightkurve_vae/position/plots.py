"""The plot of a difference image."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps

from ..numerics.arrays import Bools, Floats
from ..plots.chart import Chart, Line, Mark, Points
from ..plots.style import DATA, FAINT, FIT, INK, PAPER

if TYPE_CHECKING:
    from .result import DifferenceImage

_CIRCLE_SIGMAS = 3


def difference_chart(found: "DifferenceImage") -> Chart:
    limit = np.nanmax(np.abs(found.image)) or 1
    colors = colormaps["RdBu"].with_extremes(bad=FAINT)((found.image / limit + 1) / 2, bytes=True)
    x, y = found.target_position[:, None]
    marks: list[Mark] = [
        Line(*_outline(found.aperture), DATA, width=1),
        Points(x, y, PAPER, marker="*", size=13, edge=INK, label="target"),
    ]
    title = "Pixels: no clear source"
    if found.is_clear:
        x, y = found.source_position[:, None]
        circle = _CIRCLE_SIGMAS * found.offset_pixels_err * np.exp(2j * np.linspace(0, np.pi, 49))
        marks.append(Line(x + circle.real, y + circle.imag, FIT, width=1))
        marks.append(Points(x, y, FIT, size=5, edge=INK, label="source"))
        title = f"Pixels: {found.describe_offset()} off"
    return Chart(
        marks,
        image=colors,
        title=title,
        xlabel="Column of the difference image",
        ylabel="Row (blue: dims in transit)",
        counted="xy",
    )


def _outline(mask: Bools) -> tuple[Floats, Floats]:
    """The edges between pixels in and out of the mask, with a NaN after each."""
    padded = np.pad(mask, 1)
    upright = np.argwhere(np.diff(padded[1:-1], axis=1))[:, None] + [[0, 0], [1, 0], [np.nan] * 2]
    level = np.argwhere(np.diff(padded[:, 1:-1], axis=0))[:, None] + [[0, 0], [0, 1], [np.nan] * 2]
    row, column = np.concatenate([upright, level]).reshape(-1, 2).T - 0.5
    return column, row
