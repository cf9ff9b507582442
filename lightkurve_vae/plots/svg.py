"""A chart as SVG, for web pages."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import numpy as np
from PIL import Image

from ..numerics.arrays import Floats
from .canvas import DASHES, FONT_SIZE, Box, Pen, Symbol, Text
from .chart import Chart
from .paint import paint, paint_marks
from .style import INK, PAPER

# Places are written as whole numbers of this part of a pixel, which is short and exact enough.
_UNITS_PER_PIXEL = 10
_FURTHEST_PIXEL = 1e5


def as_img(chart: Chart, width: float, height: float) -> str:
    """An HTML image that holds the chart, and its words for those who cannot see it."""
    axes = f"{chart.ylabel or 'Flux'} against {chart.xlabel}"
    words = ". ".join(filter(None, [chart.title, chart.note or axes]))
    source = _data_url(as_svg(chart, width, height).encode(errors="replace"), "image/svg+xml")
    return f'<img alt="{escape(words)}" width="{width:.0f}" src="{source}">'


def as_svg(chart: Chart, width: float, height: float) -> str:
    """A whole SVG file, of a size in pixels."""
    paint(canvas := _SvgCanvas(), chart, Box(0, 0, width, height))
    return canvas.file(width, height)


def as_thumbnail(chart: Chart, width: float, height: float) -> str:
    """An SVG file of the marks alone."""
    paint_marks(canvas := _SvgCanvas(), chart, Box(0, 0, width, height))
    return canvas.file(width, height)


class _SvgCanvas:
    def __init__(self) -> None:
        self.parts: list[str] = []

    def file(self, width: float, height: float) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" '
            f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}" '
            f'stroke-linejoin="round"><rect width="100%" height="100%" fill="{PAPER}"/>'
            f"{''.join(self.parts)}</svg>"
        )

    def line(self, x: Floats, y: Floats, pen: Pen) -> None:
        dashes = " ".join(str(length * _UNITS_PER_PIXEL) for length in DASHES)
        self._path(
            _strokes(x, y), pen, 'fill="none"' + f' stroke-dasharray="{dashes}"' * pen.dashed
        )

    def area(self, x: Floats, y: Floats, color: str) -> None:
        self._path(_strokes(x, y), Pen("none"), f'fill="{color}"')

    def symbols(self, x: Floats, y: Floats, symbol: Symbol) -> None:
        if symbol.is_dot:
            # A stroke of no length with round ends is the shortest way to write a dot.
            pen = Pen(symbol.color, symbol.diameter, symbol.opacity)
            self._path(_filled_in("M%d %dh0" * len(x), x, y), pen, 'stroke-linecap="round"')
            return
        corners = np.rint(symbol.corners * (1, -1) * _UNITS_PER_PIXEL).astype(int)
        steps = " ".join(f"{dx} {dy}" for dx, dy in np.diff(corners, axis=0))
        outline = f"M%d %dm{corners[0, 0]} {corners[0, 1]}l{steps}z"
        pen = Pen(symbol.edge or "none", opacity=symbol.opacity)
        self._path(_filled_in(outline * len(x), x, y), pen, f'fill="{symbol.color}"')

    def picture(self, picture: Image.Image, box: Box, crisp: bool) -> None:
        picture.save(content := io.BytesIO(), "png")
        style = ' style="image-rendering:pixelated"' * crisp
        source = _data_url(content.getvalue(), "image/png")
        self.parts.append(
            f'<image {_place(box)} preserveAspectRatio="none"{style} href="{source}"/>'
        )

    def text(self, text: Text) -> None:
        x, y = f"{text.x:.1f}", f"{text.y:.1f}"
        style = (
            f' font-size="{text.size:.3g}"' * (text.size != FONT_SIZE)
            + f' fill="{text.color}"' * (text.color != INK)
            + ' font-weight="bold"' * text.bold
            + f' transform="rotate(-90 {x} {y})"' * text.upwards
        )
        words = escape(text.words)
        self.parts.append(
            f'<text x="{x}" y="{y}" text-anchor="{text.anchor}"{style}>{words}</text>'
        )

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        view = " ".join(f"{length:.1f}" for length in box)
        self.parts.append(f'<svg {_place(box)} viewBox="{view}">')
        yield
        self.parts.append("</svg>")

    def _path(self, steps: str, pen: Pen, more: str) -> None:
        self.parts.append(
            f'<path transform="scale({1 / _UNITS_PER_PIXEL})" stroke="{pen.color}" '
            f'stroke-width="{pen.width * _UNITS_PER_PIXEL:.0f}" opacity="{pen.opacity:g}" '
            f'{more} d="{steps}"/>'
        )


def _strokes(x: Floats, y: Floats) -> str:
    known = np.isfinite(x + y)
    starts = (known & ~np.append(False, known[:-1]))[known]
    return _filled_in("".join(np.where(starts, "M%d %d", " %d %d").tolist()), x[known], y[known])


def _filled_in(template: str, x: Floats, y: Floats) -> str:
    pixels = np.column_stack([x, y]).clip(-_FURTHEST_PIXEL, _FURTHEST_PIXEL)
    return template % tuple(np.rint(pixels * _UNITS_PER_PIXEL).astype(int).ravel().tolist())


def _place(box: Box) -> str:
    return f'x="{box.left:.1f}" y="{box.top:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
