"""A page of words and charts, filled from the top. Lengths are in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from . import lettering
from .axes import draw, fit_to_sheet
from .backend import BackendCanvas
from .canvas import FONT_SIZE, PIXELS_PER_INCH, PIXELS_PER_POINT, Box, Text
from .chart import Chart, Panel
from .layout import PAGE_WIDTH, data_box, row_widths
from .paint import paint
from .style import INK, PAPER

_MARGIN, _TITLE_SIZE, _LINE_SPACING, _CELL_GAP = 18, 21, 1.4, 8
# In a figure, letters are fitted to the pixels, which can make a line a little longer.
_FILLED = 0.97
_DOTS_PER_INCH = 110
# The file is a tenth larger than at the usual level, and takes half the time.
_PNG_OPTIONS: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}}


class Cell(NamedTuple):
    """Words, which are wrapped within their share of a line."""

    words: str
    share: float = 1.0
    color: str = INK
    bold: bool = False
    size: float = FONT_SIZE


@dataclass
class Sheet:
    left: float = _MARGIN
    width: float = PAGE_WIDTH
    bottom: float = _MARGIN
    texts: list[Text] = field(default_factory=list)
    charts: list[tuple[Chart, Box]] = field(default_factory=list)
    _columns: list["Sheet"] = field(default_factory=list)

    def title(self, words: str, color: str = INK) -> None:
        self.line(Cell(words, color=color, bold=True, size=_TITLE_SIZE))
        self.skip()

    def heading(self, words: str) -> None:
        self.skip()
        self.line(Cell(words, bold=True))

    def skip(self) -> None:
        self.bottom = self._end + FONT_SIZE * _LINE_SPACING / 2

    def line(self, *cells: Cell) -> None:
        x, top = self.left, self._end
        for cell in cells:
            y = top
            for part in _wrapped(cell, cell.share * self.width * _FILLED - _CELL_GAP):
                y += cell.size * _LINE_SPACING
                self.texts.append(Text(part, x, y, "start", cell.size, cell.color, cell.bold))
            x, self.bottom = x + cell.share * self.width, max(self.bottom, y)

    def columns(self, count: int) -> list["Sheet"]:
        """Parts to fill side by side. The sheet goes on below the longest."""
        width, top = self.width / count, self._end
        parts = [Sheet(self.left + n * width, width, top, self.texts) for n in range(count)]
        self._columns += parts
        return parts

    def row(self, panels: Sequence[Panel], height: float) -> None:
        x, top = self.left, self._end
        for panel, width in zip(panels, row_widths(panels), strict=True):
            self.charts.append((panel.chart, Box(x, top, width, height)))
            x += width
        self.bottom = top + height

    def figure(self, figure: Figure | None = None) -> Figure:
        """With a pair of axes for each chart, which the user can go on to change."""
        figure = self._sized(plt.figure() if figure is None else figure)
        width, height = figure.get_size_inches() * PIXELS_PER_INCH
        for text in self.texts:
            font = lettering.font(text.bold, text.size / PIXELS_PER_POINT)
            # Plain words take the colour of the user's style, as the axes do.
            color = None if text.color == INK else text.color
            place = text.x / width, 1 - text.y / height
            # A star's name is the user's text, and a dollar sign in it is not mathematics.
            figure.text(*place, text.words, font=font, color=color, parse_math=False)
        for chart, room in self.charts:
            box = data_box(chart, room)
            corner = box.left / width, 1 - box.bottom / height
            ax = figure.add_axes((*corner, box.width / width, box.height / height))
            fit_to_sheet(draw(chart, ax), box)
        return figure

    def save(self, path: Path) -> None:
        """As PNG or PDF, by the suffix. With no axes to build, this is several times as fast."""
        figure, file_format = self._sized(Figure()), path.suffix[1:].lower()
        # In a PDF the words stay words, to be searched and copied. Outlines are quicker.
        figure.add_artist(_Painting(self, typed=file_format == "pdf"))
        options = _PNG_OPTIONS if file_format == "png" else {}
        # The user's own settings could crop the page, or hide its black ink on black.
        whole: dict[str, Any] = {
            "bbox_inches": figure.bbox_inches,
            "transparent": False,
            "facecolor": PAPER,
        }
        figure.savefig(path, format=file_format, dpi=_DOTS_PER_INCH, **whole, **options)

    @property
    def height(self) -> float:
        return self._end + _MARGIN

    @property
    def _end(self) -> float:
        return max(part.bottom for part in (self, *self._columns))

    def _sized(self, figure: Figure) -> Figure:
        figure.set_layout_engine("none")
        width = self.width + 2 * _MARGIN
        figure.set_size_inches(width / PIXELS_PER_INCH, self.height / PIXELS_PER_INCH)
        return figure


class _Painting(Artist):
    def __init__(self, sheet: Sheet, typed: bool) -> None:
        super().__init__()
        self.sheet, self.typed = sheet, typed

    def draw(self, renderer: RendererBase) -> None:
        canvas = BackendCanvas(renderer, self.sheet.height, self.typed)
        for text in self.sheet.texts:
            canvas.text(text)
        for chart, room in self.sheet.charts:
            paint(canvas, chart, room)


def _wrapped(cell: Cell, room: float) -> list[str]:
    """In as few lines as fit the room."""
    words = lettering.printable(cell.words)
    length = len(words)
    while True:
        lines = wrap(words, max(length, 1))
        widest = max((lettering.width(line, cell.bold) for line in lines), default=0) * cell.size
        if widest <= room or length <= 1:
            return lines
        length = min(length - 1, int(length * room / widest) + 1)
