"""A chart as SVG, for web pages. It takes a millisecond or two, where matplotlib takes fifty."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape

import numpy as np
from matplotlib.ticker import MaxNLocator

from .chart import Chart, Limits, Line, Points, Rule
from .style import DATA, INK, LEGEND_SIZES, PAPER
from .svg_marks import Frame, data_url, marks_svg, stroke, symbols

# In pixels: the room around the data for the title, the ticks and the labels.
_TOP, _RIGHT, _BOTTOM = 22, 8, 40
LABELLED_LEFT, BARE_LEFT = 66, 6
_FONT, _CHARACTER, _TICK = 12, 6.1, 4
_LEAST_TICK_SPACING = {"x": 62, "y": 30}


def as_img(chart: Chart, width: float, height: float) -> str:
    """An HTML image that holds the chart, and its words for those who cannot see it."""
    words = f"{chart.title}. {chart.note or f'{chart.ylabel} against {chart.xlabel}'}".strip(". ")
    source = data_url(as_svg(chart, width, height).encode(), "image/svg+xml")
    return f'<img alt="{escape(words)}" width="{width:.0f}" src="{source}">'


def as_svg(chart: Chart, width: float, height: float) -> str:
    """A whole SVG file, of a size in pixels. Without a ``ylabel`` the y axis has no numbers."""
    left = LABELLED_LEFT if chart.ylabel else BARE_LEFT
    inner_width, inner_height = width - left - _RIGHT, height - _TOP - _BOTTOM
    if chart.image is not None:
        rows, columns = chart.image.shape[:2]
        side = min(inner_width / columns, inner_height / rows)
        left += (inner_width - side * columns) / 2
        inner_width, inner_height = side * columns, side * rows
    frame = Frame(chart, inner_width, inner_height)
    middle, ylabel_room = inner_width / 2, LABELLED_LEFT - _FONT
    parts = [
        marks_svg(frame),
        f'<rect width="{inner_width:.1f}" height="{inner_height:.1f}" fill="none" stroke="{INK}"/>',
        _text(chart.title, middle, -7, 'font-size="13" font-weight="bold"'),
        _text(chart.xlabel, middle, inner_height + 33),
        _text(chart.ylabel, -inner_height / 2, -ylabel_room, 'transform="rotate(-90)"'),
        _text(chart.note, middle, inner_height / 2, f'fill="{DATA}"')
        if chart.note
        else _axes(frame),
        _legend(frame),
    ]
    return _file(f'<g transform="translate({left:.1f} {_TOP})">{"".join(parts)}</g>', width, height)


def as_thumbnail(chart: Chart, width: float, height: float) -> str:
    """An SVG file of the marks alone."""
    return _file(marks_svg(Frame(chart, width, height)), width, height)


def _file(content: str, width: float, height: float) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="{_FONT}" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{content}</svg>'
    )


def _text(words: str, x: float, y: float, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{escape(words)}</text>' if words else ""


def _axes(frame: Frame) -> str:
    chart, marks, labels = frame.chart, [], []
    ticks = _ticks(chart, "x", frame.width)
    for x, label in zip(frame.across(np.array(list(ticks))), ticks.values(), strict=True):
        marks.append(f"M{x:.1f} {frame.height:.1f}v{_TICK}")
        # A number that the image's edge would cut reads as another number.
        half = len(label) * _CHARACTER / 2
        if x + half < frame.width + _RIGHT and (chart.ylabel or x - half > -BARE_LEFT):
            labels.append(_text(label, x, frame.height + _TICK + _FONT + 1))
    ticks = _ticks(chart, "y", frame.height)
    for y, label in zip(frame.down(np.array(list(ticks))), ticks.values(), strict=True):
        marks.append(f"M0 {y:.1f}h-{_TICK}")
        if chart.ylabel:
            labels.append(_text(label, -_TICK - 2, y + _FONT / 3, 'text-anchor="end"'))
    return f'<path stroke="{INK}" d="{"".join(marks)}"/>{"".join(labels)}'


def _ticks(chart: Chart, axis: str, pixels: float) -> Mapping[float, str]:
    low, high = chart.limits["xy".index(axis)]
    if axis == "x" and chart.xticks is not None:
        return chart.xticks
    if axis == "x" and chart.log_x:
        powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
        return {10**power: f"{10**power:g}" for power in powers}
    return round_ticks((low, high), int(pixels / _LEAST_TICK_SPACING[axis]), axis in chart.counted)


def round_ticks(limits: Limits, most: int, whole: bool = False) -> dict[float, str]:
    """Round numbers within the limits, and their labels."""
    locator = MaxNLocator(
        max(most, 1), steps=[1, 2, 5, 10], integer=whole, min_n_ticks=min(most, 2) or 1
    )
    values = np.asarray(locator.tick_values(*limits))
    decimals = max(-int(np.floor(np.log10(np.diff(values).min() * 1.001))), 0)
    return {
        value: f"{value:z.{decimals}f}".replace("-", "−")
        for value in values.tolist()
        if limits[0] <= value <= limits[1]
    }


def _legend(frame: Frame) -> str:
    """In one row at the top right, where the chart's limits leave room."""
    swatch, gap, middle = 13, 7, 10.0
    marks = frame.chart.labelled
    widths = [swatch + 0.9 * _CHARACTER * len(mark.label) + gap for mark in marks]
    x = frame.width - sum(widths) - 1
    parts = [f'<rect x="{x:.1f}" y="2" width="{sum(widths):.1f}" height="16" fill="{PAPER}"/>']
    for mark, width in zip(marks, widths, strict=True):
        if isinstance(mark, Points):
            place, size = np.array([[x + swatch / 2], [middle]]), np.clip(mark.size, *LEGEND_SIZES)
            parts.append(symbols(replace(mark, opacity=1), place[0], place[1], size))
        else:
            area = isinstance(mark, Line) and mark.filled
            line = Rule(0, mark.color, width=5) if area else mark
            parts.append(stroke(line, x + np.array([2, swatch - 3]), np.full(2, middle)))
        parts.append(
            _text(mark.label, x + swatch, middle + 4, 'text-anchor="start" font-size="11"')
        )
        x += width
    return "".join(parts) if marks else ""
