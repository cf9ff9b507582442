"""Where the charts of a row go, and the data within each. Lengths are in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from .chart import Chart, Panel

PAGE_WIDTH = 1140
PIXELS_PER_INCH = 96
PIXELS_PER_POINT = PIXELS_PER_INCH / 72
FONT_SIZE, TITLE_SIZE = 12, 13
# From the edge of the data to the baseline of an axis's label.
XLABEL_BELOW, YLABEL_LEFT = 33, 55
# The room around the data for the title, the ticks and the labels.
_ABOVE, _RIGHT, _BELOW, _LEFT, _BARE_LEFT = 22, 8, 42, 68, 6


class Box(NamedTuple):
    """From the top left of a page."""

    left: float
    top: float
    width: float
    height: float


def row_widths(row: Sequence[Panel]) -> list[float]:
    # Panels that share the first one's y axis share the width that it leaves for data.
    sharing = not all(chart.ylabel for chart, _ in row)
    margins = [_left(chart) * sharing for chart, _ in row]
    rest = PAGE_WIDTH - sum(margins)
    return [margin + panel.share * rest for panel, margin in zip(row, margins, strict=True)]


def data_box(chart: Chart, room: Box) -> Box:
    width, height = room.width - _left(chart) - _RIGHT, room.height - _ABOVE - _BELOW
    box = Box(room.left + _left(chart), room.top + _ABOVE, width, height)
    if chart.image is None:
        return box
    rows, columns = chart.image.shape[:2]
    side = min(width / columns, height / rows)
    return Box(box.left + (width - side * columns) / 2, box.top, side * columns, side * rows)


def _left(chart: Chart) -> float:
    return _LEFT if chart.ylabel else _BARE_LEFT
