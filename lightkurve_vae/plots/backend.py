"""A canvas on one of matplotlib's own renderers, for PNG and PDF files."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from ..numerics.arrays import Floats
from . import lettering
from .canvas import DASHES, PIXELS_PER_POINT, Box, Pen, Symbol, Text

_ANCHOR_SHARES = {"start": 0.0, "middle": 0.5, "end": 1.0}


class BackendCanvas:
    """For a page that is ``height`` pixels high. Words are outlines, unless they are ``typed``."""

    def __init__(self, renderer: RendererBase, height: float, typed: bool) -> None:
        self.typed = typed
        self.renderer, self.clip = renderer, Bbox.from_bounds(0, 0, 1e5, 1e5)
        self.scale = float(np.squeeze(renderer.points_to_pixels(1 / PIXELS_PER_POINT)))
        self.to_device = Affine2D().translate(0, -height).scale(self.scale, -self.scale)

    def line(self, x: Floats, y: Floats, pen: Pen) -> None:
        with self._holding(pen) as style:
            self.renderer.draw_path(style, Path(np.column_stack([x, y])), self.to_device)

    def area(self, x: Floats, y: Floats, color: str) -> None:
        with self._holding(Pen(color, 0)) as style:
            path = Path(np.column_stack([x, y]))
            self.renderer.draw_path(style, path, self.to_device, to_rgba(color))

    def symbols(self, x: Floats, y: Floats, symbol: Symbol) -> None:
        """All in one path, which a PDF takes far faster than one marker after another."""
        pen = Pen(symbol.edge or symbol.color, bool(symbol.edge), symbol.opacity)
        corners, fill = symbol.corners * (1, -1), to_rgba(symbol.color, symbol.opacity)
        if symbol.is_dot:
            # A very short stroke with round ends.
            corners, pen = np.array([[0, 0], [0.01, 0]]), pen._replace(width=symbol.diameter)
        else:
            corners = np.vstack([corners, corners[:1]])
        codes = np.tile([Path.MOVETO] + [Path.LINETO] * (len(corners) - 1), len(x))
        path = Path((np.column_stack([x, y])[:, None] + corners).reshape(-1, 2), codes)
        path.should_simplify = False
        with self._holding(pen) as style:
            style.set_snap(False)
            style.set_capstyle("round")
            self.renderer.draw_path(style, path, self.to_device, None if symbol.is_dot else fill)

    def picture(self, picture: Image.Image, box: Box, crisp: bool) -> None:
        place, finer = self._on_device(box), self.renderer.get_image_magnification()
        size = round(place.width * finer), round(place.height * finer)
        how = Image.Resampling.NEAREST if crisp else Image.Resampling.BOX
        rows = np.array(picture.convert("RGBA").resize(size, how))[::-1]
        with self._holding(Pen("none")) as style:
            self.renderer.draw_image(style, place.x0, place.y0, np.ascontiguousarray(rows))

    def text(self, text: Text) -> None:
        back = _ANCHOR_SHARES[text.anchor] * lettering.width(text.words, text.bold)
        x, y = self.to_device.transform([text.x, text.y]).round()
        angle = 90 * text.upwards
        place = Affine2D().translate(-back, 0).scale(text.size * self.scale).rotate_deg(angle)
        place.translate(x, y)
        with self._holding(Pen(text.color, 0)) as style:
            if not self.typed:
                style.set_snap(False)
                outline = lettering.outline(text.words, text.bold)
                self.renderer.draw_path(style, outline, place, to_rgba(text.color))
            else:
                font = lettering.font(text.bold, text.size / PIXELS_PER_POINT)
                x, y = place.transform([0, 0])
                self.renderer.draw_text(style, x, y, text.words, font, angle)

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        whole, self.clip = self.clip, self._on_device(box)
        yield
        self.clip = whole

    def _on_device(self, box: Box) -> Bbox:
        return Bbox(self.to_device.transform([[box.left, box.bottom], [box.right, box.top]]))

    @contextmanager
    def _holding(self, pen: Pen) -> Iterator[GraphicsContextBase]:
        style = self.renderer.new_gc()
        style.set_foreground(pen.color)
        style.set_alpha(pen.opacity)
        style.set_linewidth(pen.width / PIXELS_PER_POINT)
        style.set_clip_rectangle(self.clip)
        if pen.dashed:
            style.set_dashes(0, [length / PIXELS_PER_POINT for length in DASHES])
        yield style
        style.restore()
