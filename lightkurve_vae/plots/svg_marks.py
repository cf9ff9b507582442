"""A chart's marks as SVG elements."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.markers import MarkerStyle
from numpy.typing import NDArray
from PIL import Image

from ..numerics.arrays import Floats, Ints
from .chart import MOST_VECTOR_POINTS, Chart, Line, Mark, Points, Rule
from .style import ERROR_BAR_OPACITY

PIXELS_PER_POINT = 4 / 3
# Places are written as whole numbers of this part of a pixel, which is short and exact enough.
UNITS_PER_PIXEL = 10
# A picture of many points has so many dots to a pixel, to stay sharp on a fine screen.
_SHARPNESS = 2


@dataclass(frozen=True)
class Frame:
    """Where a chart's data go: ``width`` by ``height`` pixels, from the top left."""

    chart: Chart
    width: float
    height: float

    def across(self, x: Floats | Ints) -> Floats:
        low, high = self.chart.limits[0]
        if self.chart.log_x:
            x, low, high = np.log(np.maximum(x, low / 10)), np.log(low), np.log(high)
        return (x - low) / (high - low) * self.width

    def down(self, y: Floats) -> Floats:
        low, high = self.chart.limits[1]
        return (high - y) / (high - low) * self.height


def marks_svg(frame: Frame) -> str:
    """The image and the marks, which are cut off at the frame's edges."""
    chart, box = frame.chart, f'width="{frame.width:.1f}" height="{frame.height:.1f}"'
    parts = [_mark(mark, frame) for mark in chart.marks]
    if chart.image is not None:
        crisp = 'style="image-rendering:pixelated"'
        parts.insert(0, _picture(Image.fromarray(chart.image[::-1]), frame, crisp))
    return f"<svg {box}>{''.join(parts)}</svg>"


def symbols(points: Points, x: Floats, y: Floats, size: float) -> str:
    """The points' marker at these pixels."""
    diameter = size * PIXELS_PER_POINT
    if points.marker == "o" and not points.edge:
        # A stroke of no length with round ends is the shortest way to write a dot.
        round_ends = f'stroke-linecap="round" opacity="{points.opacity}"'
        return _path(_at_each("M%d %dh0", x, y), points.color, diameter, round_ends)
    style = MarkerStyle(points.marker)
    corners = style.get_path().to_polygons(style.get_transform().scale(100))[0] / 100
    corners = np.rint(corners * (diameter, -diameter) * UNITS_PER_PIXEL).astype(int)
    steps = " ".join(f"{dx} {dy}" for dx, dy in np.diff(corners, axis=0))
    outline = _at_each(f"M%d %dm{corners[0, 0]} {corners[0, 1]}l{steps}z", x, y)
    return _path(outline, points.edge or "none", 1, f'fill="{points.color}"')


def stroke(mark: Line | Rule, x: Floats, y: Floats) -> str:
    """The mark's kind of line through these pixels."""
    known = np.isfinite(x + y)
    runs = [run[known[run]] for run in np.split(np.arange(len(x)), np.flatnonzero(~known))]
    path = "".join("M" + _at_each("%d %d ", x[run], y[run]) for run in runs if len(run))
    if isinstance(mark, Line) and mark.filled:
        return _path(path, "none", 0, f'fill="{mark.color}"')
    dashes = 'stroke-dasharray="50 30"' if isinstance(mark, Rule) and mark.dashed else ""
    return _path(path, mark.color, mark.width * PIXELS_PER_POINT, f'fill="none" {dashes}')


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _mark(mark: Mark, frame: Frame) -> str:
    if isinstance(mark, Rule):
        at = np.full(2, mark.at)
        if mark.axis == "x":
            return stroke(mark, frame.across(at), np.array([0, frame.height]))
        return stroke(mark, np.array([0, frame.width]), frame.down(at))
    x, y = frame.across(mark.x), frame.down(mark.y)
    if isinstance(mark, Line):
        return stroke(mark, x, y)
    bars = ""
    if mark.error is not None:
        ends = frame.down(mark.y + mark.error), frame.down(mark.y - mark.error)
        faint = f'opacity="{ERROR_BAR_OPACITY}"'
        bars = _path(_at_each("M%d %dV%d", x, *ends), mark.color, 1, faint)
    if len(x) > MOST_VECTOR_POINTS:
        return bars + _picture(_cloud(mark, x, y, frame), frame)
    return bars + symbols(mark, x, y, mark.size)


def _at_each(template: str, *pixels: Floats) -> str:
    """The template, filled in for each place whose coordinates are all known."""
    rows = np.column_stack(pixels)
    rows = np.rint(rows[np.isfinite(rows).all(1)].clip(-1e5, 1e5) * UNITS_PER_PIXEL).astype(int)
    return template * len(rows) % tuple(rows.ravel().tolist())


def _path(steps: str, color: str, pixels: float, more: str) -> str:
    pen = f'stroke="{color}" stroke-width="{pixels * UNITS_PER_PIXEL:.0f}" stroke-linejoin="round"'
    return f'<path transform="scale({1 / UNITS_PER_PIXEL})" {pen} {more} d="{steps}"/>'


def _cloud(points: Points, x: Floats, y: Floats, frame: Frame) -> Image.Image:
    """Many points as a picture: clear where there is none, and of their colour elsewhere."""
    width, height = (max(round(side * _SHARPNESS), 1) for side in (frame.width, frame.height))
    known = np.isfinite(x + y)
    column, row = ((pixels[known] * _SHARPNESS).astype(int) for pixels in (x, y))
    radius = points.size * PIXELS_PER_POINT * _SHARPNESS / 2
    steps = np.arange(-int(radius), int(radius) + 1)
    covered: NDArray[np.uint8] = np.zeros((height, width), np.uint8)
    for down, across in steps[np.argwhere(np.hypot(steps[:, None], steps) <= radius)]:
        rows, columns = row + down, column + across
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        covered[rows[inside], columns[inside]] = 1
    picture = Image.fromarray(covered)
    color = [round(255 * part) for part in (*to_rgb(points.color), points.opacity)]
    picture.putpalette([0, 0, 0, 0, *color], "RGBA")
    return picture


def _picture(picture: Image.Image, frame: Frame, more: str = "") -> str:
    picture.save(content := io.BytesIO(), "png")
    box = f'width="{frame.width:.1f}" height="{frame.height:.1f}" preserveAspectRatio="none"'
    return f'<image {box} {more} href="{data_url(content.getvalue(), "image/png")}"/>'
