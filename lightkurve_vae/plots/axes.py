"""A chart on matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from .chart import MOST_VECTOR_POINTS, Chart, Line, Mark, Points, Rule
from .layout import (
    FONT_SIZE,
    PIXELS_PER_INCH,
    PIXELS_PER_POINT,
    TITLE_SIZE,
    XLABEL_BELOW,
    YLABEL_LEFT,
    Box,
    data_box,
)
from .style import DATA, ERROR_BAR_OPACITY, LEGEND, LEGEND_SIZES, axes_or_new


def draw(chart: Chart, ax: Axes | None = None) -> Axes:
    ax = axes_or_new(ax)
    had_data = ax.has_data()
    before = ax.get_xlim(), ax.get_ylim()
    if chart.log_x:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    if chart.image is not None:
        ax.imshow(chart.image, origin="lower", interpolation="nearest")
    for mark in chart.marks:
        _draw_mark(ax, mark)
    for name, axis, limits, old in zip(
        "xy", (ax.xaxis, ax.yaxis), chart.limits, before, strict=True
    ):
        # What the user has drawn there already stays in view.
        both = (*limits, *old) if had_data else limits
        (ax.set_xlim if name == "x" else ax.set_ylim)(min(both), max(both), auto=None)
        if name in chart.counted:
            axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    if chart.xbins:
        ax.xaxis.set_major_locator(MaxNLocator(chart.xbins, steps=[1, 2, 5, 10], min_n_ticks=1))
        ax.ticklabel_format(axis="x", useOffset=False, style="plain")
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


def place(chart: Chart, figure: Figure, room: Box) -> None:
    """With small words and few ticks. Labels in fixed places spare the measuring of each tick."""
    box, (width, height) = data_box(chart, room), figure.get_size_inches() * PIXELS_PER_INCH
    corner = box.left / width, 1 - (box.top + box.height) / height
    ax = draw(chart, figure.add_axes((*corner, box.width / width, box.height / height)))
    size = FONT_SIZE / PIXELS_PER_POINT
    ax.tick_params(labelsize=size, pad=2, labelleft=bool(ax.get_ylabel()))
    ax.set_title(ax.get_title(), size=TITLE_SIZE / PIXELS_PER_POINT, y=1, pad=5, weight="bold")
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_fontsize(size)
        axis.set_minor_locator(NullLocator())
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            locator.set_params(nbins=(axis is ax.xaxis and chart.xbins) or 4)
    ax.ticklabel_format(axis="y", useOffset=False, style="plain")
    ax.xaxis.set_label_coords(0.5, (FONT_SIZE - XLABEL_BELOW) / box.height)
    ax.yaxis.set_label_coords(-YLABEL_LEFT / box.width, 0.5)
