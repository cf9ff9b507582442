"""A chart on matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.ticker import MaxNLocator

from .chart import MOST_VECTOR_POINTS, Chart, Line, Mark, Points, Rule
from .style import DATA, ERROR_BAR_OPACITY, LEGEND, LEGEND_SIZES, axes_or_new


def draw(chart: Chart, ax: Axes | None = None) -> Axes:
    ax = axes_or_new(ax)
    had_data = ax.has_data()
    before = ax.get_xlim(), ax.get_ylim()
    if chart.log_x:
        ax.set_xscale("log")
    if chart.image is not None:
        ax.imshow(chart.image, origin="lower", interpolation="nearest")
    for mark in chart.marks:
        _draw_mark(ax, mark)
    for axis, set_limits, limits, old in zip(
        "xy", (ax.set_xlim, ax.set_ylim), chart.limits, before, strict=True
    ):
        # What the user has drawn there already stays in view.
        both = (*limits, *old) if had_data else limits
        set_limits(min(both), max(both), auto=None)
        if axis in chart.counted:
            getattr(ax, f"{axis}axis").set_major_locator(
                MaxNLocator(5, integer=True, min_n_ticks=1)
            )
    if chart.xticks is not None:
        ax.set_xticks(list(chart.xticks), list(chart.xticks.values()))
    ax.set(xlabel=chart.xlabel, ylabel=chart.ylabel, title=chart.title)
    if chart.note:
        ax.text(0.5, 0.5, chart.note, color=DATA, ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
    if chart.labelled:
        _legend(ax, len(chart.labelled))
    return ax


def _draw_mark(ax: Axes, mark: Mark) -> None:
    style: dict[str, Any] = {"color": mark.color, "label": mark.label}
    if isinstance(mark, Rule):
        rule = ax.axvline if mark.axis == "x" else ax.axhline
        rule(mark.at, lw=mark.width, ls="--" if mark.dashed else "-", **style)
    elif isinstance(mark, Line) and mark.filled:
        ax.fill(mark.x, mark.y, lw=0, **style)
    elif isinstance(mark, Line):
        ax.plot(mark.x, mark.y, lw=mark.width, **style)
    else:
        _draw_points(ax, mark)


def _draw_points(ax: Axes, points: Points) -> None:
    style: dict[str, Any] = {"marker": points.marker, "color": points.color, "label": points.label}
    style |= {"alpha": points.opacity, "rasterized": len(points.x) > MOST_VECTOR_POINTS}
    if points.error is None:
        edge: dict[str, Any] = {"ec": points.edge, "lw": 0.7} if points.edge else {"lw": 0}
        ax.scatter(points.x, points.y, points.size**2, zorder=2, **style, **edge)
        return
    bars: dict[str, Any] = {"ecolor": points.color, "elinewidth": 0.7, "alpha": ERROR_BAR_OPACITY}
    ax.errorbar(points.x, points.y, points.error, fmt="none", **bars)
    ax.plot(points.x, points.y, ls="", ms=points.size, mew=0, **style)


def _legend(ax: Axes, entries: int) -> None:
    spacing = {"handlelength": 1, "handletextpad": 0.3, "columnspacing": 0.8, "borderaxespad": 0.2}
    legend = ax.legend(loc="upper right", ncols=entries, edgecolor="none", **spacing, **LEGEND)
    for text in legend.get_texts():
        # A model's name is the user's text, and a dollar sign in it is not mathematics.
        text.set_parse_math(False)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set(sizes=np.clip(handle.get_sizes(), *np.square(LEGEND_SIZES)), alpha=1)
