"""A report as one matplotlib figure. All is placed by hand: a layout engine would triple the time.

Lengths are in inches, and run down from the top of the page.
"""

from textwrap import shorten, wrap
from typing import TYPE_CHECKING, Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from ..plots.axes import draw
from ..plots.chart import Chart
from ..plots.style import DATA, FAIL_TEXT, INK, PASS_TEXT
from .curve_charts import Panel
from .panels import light_curve_rows, panel_rows, verdict_color
from .words import NEIGHBOURS_TITLE, Words, neighbour_rows

if TYPE_CHECKING:
    from .report import Report

_WIDTH, _MARGIN, _LINE, _FONT = 12.0, 0.25, 0.175, 9
_CURVE_HEIGHT, _PANEL_HEIGHT = 1.9, 2.5
# The room around a panel's data for its title, ticks and labels.
_ABOVE, _BELOW, _LEFT, _BARE_LEFT, _RIGHT = 0.3, 0.48, 0.78, 0.04, 0.08
_CHARACTERS_PER_INCH = 14.8
_OUTCOME_COLORS = {"pass": PASS_TEXT, "fail": FAIL_TEXT, "not tested": DATA}
_BOLD = {"weight": "bold"}


class _Text(NamedTuple):
    x: float
    y: float
    words: str
    style: dict[str, Any]


class _Column:
    """Lines of text, one below the other."""

    def __init__(self, left: float, top: float, width: float) -> None:
        self.left, self.bottom, self.width = left, top, width
        self.texts: list[_Text] = []

    def heading(self, title: str) -> None:
        self.bottom += _LINE / 2
        self.line((title, 1, _BOLD))

    def line(self, *cells: tuple[str, float, dict[str, Any]]) -> None:
        """Each cell is its words, its share of the width and its style. Long ones are wrapped."""
        x, lines = self.left, 1
        for words, share, style in cells:
            parts = wrap(words, int(share * self.width * _CHARACTERS_PER_INCH))
            for number, part in enumerate(parts, 1):
                self.texts.append(_Text(x, self.bottom + number * _LINE, part, style))
            x, lines = x + share * self.width, max(lines, len(parts))
        self.bottom += lines * _LINE


def plot_page(report: "Report", figure: Figure | None) -> Figure:
    figure = plt.figure() if figure is None else figure
    words = Words.of(report)
    head = _head(report, words)
    numbers = _numbers(words, head.bottom)
    rows = [(row, _CURVE_HEIGHT) for row in light_curve_rows(report)]
    rows += [(row, _PANEL_HEIGHT) for row in panel_rows(report)]
    top = max(column.bottom for column in numbers) + _LINE / 2
    foot = _foot(report, words, top + sum(height for _, height in rows))
    height = foot.bottom + _MARGIN
    figure.set_layout_engine("none")
    figure.set_size_inches(_WIDTH, height)
    for column in (head, *numbers, foot):
        for x, y, text, style in column.texts:
            # A star's name is the user's text, and a dollar sign in it is not mathematics.
            style = {"size": _FONT, "color": INK, "parse_math": False} | style
            figure.text(x / _WIDTH, 1 - y / height, text, **style)
    for row, row_height in rows:
        draw_row(figure, row, top, row_height)
        top += row_height
    return figure


def draw_row(figure: Figure, row: list[Panel], top: float, height: float) -> None:
    """Across a figure that already has its size."""
    page_width, page_height = figure.get_size_inches()
    lefts = [_LEFT if chart.ylabel else _BARE_LEFT for chart, _ in row]
    shared = 0.0 if all(chart.ylabel for chart, _ in row) else 1.0
    x, room = _MARGIN / 2, page_width - _MARGIN - shared * sum(lefts)
    for (chart, share), left in zip(row, lefts, strict=True):
        width, inner_height = share * room + shared * left, height - _ABOVE - _BELOW
        bottom = page_height - top - _ABOVE - inner_height
        box = (x + left) / page_width, bottom / page_height
        size = (width - left - _RIGHT) / page_width, inner_height / page_height
        _compact(draw(chart, figure.add_axes((*box, *size))), chart)
        x += width


def _compact(ax: Axes, chart: Chart) -> None:
    """Smaller words and fewer ticks. Fixed labels spare matplotlib from measuring each tick."""
    ax.tick_params(labelsize=_FONT, pad=2, labelleft=bool(chart.ylabel))
    ax.set_title(chart.title, size=_FONT + 1, y=1, pad=4, weight="bold", parse_math=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_size(_FONT)
        axis.set_minor_locator(NullLocator())
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            locator.set_params(nbins=5)
    ax.ticklabel_format(axis="y", useOffset=False, style="plain")
    ax.xaxis.set_label_coords(0.5, -0.26 / (ax.bbox.height / ax.figure.dpi))
    ax.yaxis.set_label_coords(-0.6 / (ax.bbox.width / ax.figure.dpi), 0.5)


def _head(report: "Report", words: Words) -> _Column:
    column = _Column(_MARGIN, _MARGIN, _WIDTH - 2 * _MARGIN)
    style = _BOLD | {"size": 16, "color": verdict_color(report.verdict)}
    for part in wrap(report.headline, 72):
        column.line((part, 1, style))
        column.bottom += _LINE * 0.7
    for line in words.lead:
        column.line((line, 1, {}))
    column.heading("Checks")
    for outcome, names, message, noteworthy in words.checks:
        tone = {"color": _OUTCOME_COLORS[outcome]}
        stress = _BOLD if outcome == "fail" or noteworthy else {}
        column.line((outcome, 0.075, _BOLD | tone), (names, 0.125, stress), (message, 0.8, {}))
    if words.warnings:
        column.heading("Warnings")
    for warning in words.warnings:
        column.line(("•", 0.012, {}), (warning, 0.98, {}))
    return column


def _numbers(words: Words, top: float) -> list[_Column]:
    """Each group goes in the column that is shortest so far."""
    width = (_WIDTH - 2 * _MARGIN) / 3
    columns = [_Column(_MARGIN + place * width, top, width) for place in range(3)]
    for title, rows in words.numbers.items():
        column = min(columns, key=lambda each: each.bottom)
        column.heading(title)
        for name, value in rows.items():
            column.line((name, 0.39, {"color": DATA}), (value, 0.59, {}))
    return columns


def _foot(report: "Report", words: Words, top: float) -> _Column:
    column = _Column(_MARGIN, top, _WIDTH - 2 * _MARGIN)
    if rows := neighbour_rows(report):
        column.heading(NEIGHBOURS_TITLE)
    for row in rows:
        style = {"color": DATA} if row is rows[0] else {}
        column.line(*((shorten(cell, 48), 0.14, style) for cell in row))
    column.bottom += _LINE / 2
    for name, value in words.small_print.items():
        column.line((f"{name}: {value}.", 1, {"color": DATA}))
    return column
