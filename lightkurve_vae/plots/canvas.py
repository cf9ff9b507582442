"""The few strokes that a chart is made of. Lengths are in pixels, from the top left."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Literal, NamedTuple, Protocol

import numpy as np
from matplotlib.markers import MarkerStyle
from PIL import Image

from ..numerics.arrays import Floats
from .style import INK

PIXELS_PER_INCH = 96
PIXELS_PER_POINT = PIXELS_PER_INCH / 72
FONT_SIZE = 12
DASHES = (5, 3)


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def outline(self) -> tuple[Floats, Floats]:
        x, y = np.array([[0.0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
        return self.left + self.width * x, self.top + self.height * y


class Pen(NamedTuple):
    color: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False


class Symbol(NamedTuple):
    marker: str
    diameter: float
    color: str
    edge: str | None
    opacity: float

    @property
    def is_dot(self) -> bool:
        return self.marker == "o" and not self.edge

    @property
    def corners(self) -> Floats:
        """Around its centre, with y upwards."""
        return _unit_corners(self.marker) * self.diameter


class Text(NamedTuple):
    """``y`` is the baseline. ``upwards`` turns the words a quarter about ``x`` and ``y``."""

    words: str
    x: float
    y: float
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = FONT_SIZE
    color: str = INK
    bold: bool = False
    upwards: bool = False


class Canvas(Protocol):
    def line(self, x: Floats, y: Floats, pen: Pen) -> None:
        """A NaN lifts the pen."""

    def area(self, x: Floats, y: Floats, color: str) -> None: ...

    def symbols(self, x: Floats, y: Floats, symbol: Symbol) -> None: ...

    def picture(self, picture: Image.Image, box: Box, crisp: bool) -> None:
        """Stretched over the box. The pixels of a ``crisp`` one stay squares."""

    def text(self, text: Text) -> None: ...

    def clipped(self, box: Box) -> AbstractContextManager[None]: ...


@cache
def _unit_corners(marker: str) -> Floats:
    style = MarkerStyle(marker)
    return style.get_transform().transform(style.get_path().vertices)[:-1]
