"""A chart on a canvas. It takes a few milliseconds, where matplotlib's axes take a hundred."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from PIL import Image

from ..numerics.arrays import Floats, Ints
from .canvas import FONT_SIZE, PIXELS_PER_POINT, Box, Canvas, Pen, Symbol, Text
from .chart import MOST_VECTOR_POINTS, Chart, Limits, Line, Mark, Points, Rule
from .layout import TITLE_SIZE, XLABEL_BELOW, YLABEL_LEFT, data_box
from .style import DATA, ERROR_BAR_OPACITY, INK, LEGEND_SIZES, PAPER

# In pixels: the usual width of a digit, the length of a tick, and the least step between ticks.
_CHARACTER, _TICK = 7, 4
# A factor of ten that is so many pixels wide has room for ticks at 2 and 5.
_ROOMY_DECADE = 170
_DIGITS_THAT_FIT = 5.6
_LEAST_TICK_SPACING = {"x": 56, "y": 26}
# A picture of many points has so many dots to a pixel, to stay sharp on a fine screen.
_SHARPNESS = 2


@dataclass(frozen=True)
class _Scale:
    """From a chart's values to the pixels of the box that its data fill."""

    chart: Chart
    box: Box

    def across(self, x: Floats | Ints) -> Floats:
        low, high = self.chart.limits[0]
        if self.chart.log_x:
            x, low, high = np.log(np.maximum(x, low / 10)), np.log(low), np.log(high)
        return self.box.left + (x - low) / (high - low) * self.box.width

    def down(self, y: Floats) -> Floats:
        low, high = self.chart.limits[1]
        return self.box.top + (high - y) / (high - low) * self.box.height


def paint(canvas: Canvas, chart: Chart, room: Box) -> None:
    """With its title, ticks and labels. Without a ``ylabel`` the y axis has no numbers."""
    box = data_box(chart, room)
    paint_marks(canvas, chart, box)
    middle, halfway = box.left + box.width / 2, box.top + box.height / 2
    if not chart.note:
        _ticks(canvas, _Scale(chart, box), room)
    if chart.labelled:
        _legend(canvas, chart.labelled, box)
    canvas.line(*box.outline, Pen(INK))
    for text in (
        Text(chart.title, middle, box.top - 7, size=TITLE_SIZE, bold=True),
        Text(chart.xlabel, middle, box.bottom + XLABEL_BELOW),
        Text(chart.ylabel, box.left - YLABEL_LEFT, halfway, upwards=True),
        Text(chart.note, middle, halfway, color=DATA),
    ):
        if text.words:
            canvas.text(text)


def paint_marks(canvas: Canvas, chart: Chart, box: Box) -> None:
    with canvas.clipped(box):
        if chart.image is not None:
            canvas.picture(Image.fromarray(chart.image[::-1]), box, crisp=True)
        for mark in chart.marks:
            _mark(canvas, mark, _Scale(chart, box))


def round_ticks(limits: Limits, most: int, whole: bool = False) -> dict[float, str]:
    """Round numbers within the limits, and their labels."""
    most = max(most, 1)
    locator = MaxNLocator(
        most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else min(most, 2)
    )
    values = np.asarray(locator.tick_values(*limits))
    decimals = max(-int(np.floor(np.log10(np.diff(values).min(initial=1) * 1.001))), 0)
    return {
        value: f"{value:z.{decimals}f}".replace("-", "−")
        for value in values.tolist()
        if limits[0] <= value <= limits[1]
    }


def _mark(canvas: Canvas, mark: Mark, scale: _Scale) -> None:
    box = scale.box
    if isinstance(mark, Rule):
        at = np.full(2, mark.at)
        if mark.axis == "x":
            canvas.line(scale.across(at), np.array([box.top, box.bottom]), _pen(mark))
        else:
            canvas.line(np.array([box.left, box.right]), scale.down(at), _pen(mark))
        return
    x, y = scale.across(mark.x), scale.down(mark.y)
    if isinstance(mark, Line):
        return canvas.area(x, y, mark.color) if mark.filled else canvas.line(x, y, _pen(mark))
    if mark.error is not None:
        ends = scale.down((mark.y[:, None] + mark.error[:, None] * [1, -1, np.nan]).ravel())
        canvas.line(np.repeat(x, 3), ends, Pen(mark.color, opacity=ERROR_BAR_OPACITY))
    known = np.isfinite(x + y)
    if len(x) > MOST_VECTOR_POINTS:
        canvas.picture(_cloud(mark, x[known], y[known], box), box, crisp=False)
    elif known.any():
        canvas.symbols(x[known], y[known], _symbol(mark))


def _pen(mark: Line | Rule) -> Pen:
    dashed = isinstance(mark, Rule) and mark.dashed
    return Pen(mark.color, mark.width * PIXELS_PER_POINT, dashed=dashed)


def _symbol(points: Points) -> Symbol:
    diameter = points.size * PIXELS_PER_POINT
    return Symbol(points.marker, diameter, points.color, points.edge, points.opacity)


def _cloud(points: Points, x: Floats, y: Floats, box: Box) -> Image.Image:
    """Many points as a picture: clear where there is none, and of their colour elsewhere."""
    width, height = (max(round(side * _SHARPNESS), 1) for side in (box.width, box.height))
    column, row = ((pixels * _SHARPNESS).astype(int) for pixels in (x - box.left, y - box.top))
    radius = points.size * PIXELS_PER_POINT * _SHARPNESS / 2
    steps = np.arange(-int(radius), int(radius) + 1)
    covered = np.zeros((height, width), np.uint8)
    for down, across in steps[np.argwhere(np.hypot(steps[:, None], steps) <= radius)]:
        rows, columns = row + down, column + across
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        covered[rows[inside], columns[inside]] = 1
    picture = Image.fromarray(covered)
    *color, opacity = (round(255 * part) for part in (*to_rgb(points.color), points.opacity))
    picture.putpalette([*color, 0, *color, opacity], "RGBA")
    return picture


def _ticks(canvas: Canvas, scale: _Scale, room: Box) -> None:
    chart, box, outwards = scale.chart, scale.box, np.array([0, _TICK, np.nan])
    ticks = _tick_labels(chart, "x", box.width)
    places = scale.across(np.array(list(ticks)))
    canvas.line(np.repeat(places, 3), np.tile(box.bottom + outwards, len(ticks)), Pen(INK))
    for x, label in zip(places.tolist(), ticks.values(), strict=True):
        # A number that the edge would cut reads as another number.
        if len(label) * _CHARACTER / 2 < min(x - room.left, room.right - x):
            canvas.text(Text(label, x, box.bottom + _TICK + FONT_SIZE + 1))
    ticks = _tick_labels(chart, "y", box.height)
    places = scale.down(np.array(list(ticks)))
    canvas.line(np.tile(box.left - outwards, len(ticks)), np.repeat(places, 3), Pen(INK))
    for y, label in zip(places.tolist(), ticks.values(), strict=True):
        if chart.ylabel:
            # Long numbers shrink, to keep clear of the axis's label.
            size = FONT_SIZE * min(_DIGITS_THAT_FIT / max(map(len, ticks.values())), 1)
            canvas.text(Text(label, box.left - _TICK - 2, y + size / 3, "end", size))


def _tick_labels(chart: Chart, axis: str, pixels: float) -> Mapping[float, str]:
    low, high = chart.limits["xy".index(axis)]
    if axis == "x" and chart.xticks is not None:
        return chart.xticks
    if axis == "x" and chart.log_x:
        powers = 10 ** np.arange(np.floor(np.log10(low)), np.log10(high))
        roomy = pixels / np.log10(high / low) > _ROOMY_DECADE
        values = np.outer(powers, [1, 2, 5] if roomy else [1]).ravel().tolist()
        return {value: f"{value:g}" for value in values if low <= value <= high}
    return round_ticks((low, high), int(pixels / _LEAST_TICK_SPACING[axis]), axis in chart.counted)


def _legend(canvas: Canvas, marks: list[Mark], box: Box) -> None:
    """In one row at the top right, where the chart's limits leave room."""
    swatch, gap, size, middle = 14, 7, FONT_SIZE - 1, np.full(2, box.top + 10)
    widths = [swatch + size / 2 * len(mark.label) + gap for mark in marks]
    x = box.right - sum(widths) - 1
    canvas.area(*Box(x, box.top, sum(widths), 18).outline, PAPER)
    for mark, width in zip(marks, widths, strict=True):
        if isinstance(mark, Points):
            diameter = float(np.clip(mark.size, *LEGEND_SIZES)) * PIXELS_PER_POINT
            symbol = _symbol(mark)._replace(diameter=diameter, opacity=1)
            canvas.symbols(np.array([x + swatch / 2]), middle[:1], symbol)
        else:
            pen = Pen(mark.color, 6) if isinstance(mark, Line) and mark.filled else _pen(mark)
            canvas.line(x + np.array([1.0, swatch - 3]), middle, pen)
        canvas.text(Text(mark.label, x + swatch, box.top + 14, "start", size))
        x += width
