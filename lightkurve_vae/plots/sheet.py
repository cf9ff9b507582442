"""A page of words and charts, filled from the top. Lengths are in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from .axes import place
from .chart import Chart, Panel
from .files import plain_figure
from .layout import FONT_SIZE, PAGE_WIDTH, PIXELS_PER_INCH, PIXELS_PER_POINT, Box, row_widths
from .style import INK

_MARGIN, _TITLE_SIZE, _LINE_SPACING, _CELL_GAP = 18, 21, 1.4, 8
# matplotlib ships this font. Its letters are seldom wider on average than this share of its size.
_FONT, _LETTER_WIDTH = "DejaVu Sans", {False: 0.55, True: 0.64}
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
    texts: list[tuple[Cell, float, float]] = field(default_factory=list)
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
            letters = (cell.share * self.width - _CELL_GAP) / cell.size / _LETTER_WIDTH[cell.bold]
            for part in wrap(cell.words, max(int(letters), 1)):
                y += cell.size * _LINE_SPACING
                self.texts.append((cell._replace(words=part), x, y))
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
        figure = plt.figure() if figure is None else figure
        width, height = self.width + 2 * _MARGIN, self.height
        figure.set_layout_engine("none")
        figure.set_size_inches(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
        for cell, x, y in self.texts:
            figure.text(
                x / width,
                1 - y / height,
                cell.words,
                family=_FONT,
                size=cell.size / PIXELS_PER_POINT,
                weight="bold" if cell.bold else "normal",
                # Plain words take the colour of the user's style, as the axes do.
                color=None if cell.color == INK else cell.color,
                # A star's name is the user's text, and a dollar sign in it is not mathematics.
                parse_math=False,
            )
        for chart, room in self.charts:
            place(chart, figure, room)
        return figure

    def save(self, path: Path) -> None:
        """As PNG or PDF, by the suffix."""
        file_format = path.suffix[1:].lower()
        options = _PNG_OPTIONS if file_format == "png" else {}
        with plain_figure() as figure:
            self.figure(figure).savefig(path, format=file_format, dpi=_DOTS_PER_INCH, **options)

    @property
    def height(self) -> float:
        return self._end + _MARGIN

    @property
    def _end(self) -> float:
        return max(part.bottom for part in (self, *self._columns))
