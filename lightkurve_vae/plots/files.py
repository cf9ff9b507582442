"""Figures as files and as pictures for web pages, which look the same under any user's style."""

import base64
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .axes import draw, place
from .chart import Chart
from .layout import PIXELS_PER_INCH, Box

# Equal charts give equal files.
_STYLE: list[Any] = ["default", {"svg.hashsalt": "chart"}]
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# matplotlib's settings belong to the whole process, and workers may be threads.
_ONE_THREAD_AT_A_TIME = threading.Lock()
# With this many dots to a pixel a picture is sharp on a fine screen, and a palette keeps it small.
_SHARPNESS, _COLORS = 2, 128


@contextmanager
def plain_figure() -> Iterator[Figure]:
    """A figure that pyplot does not know of, to fill and save within the block."""
    with _ONE_THREAD_AT_A_TIME, matplotlib.style.context(_STYLE), warnings.catch_warnings():
        # A star's name may be in a script that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure()


def as_img(chart: Chart, width: float, height: float) -> str:
    """An HTML image that holds the chart, and its words for those who cannot see it."""
    axes = f"{chart.ylabel or 'Flux'} against {chart.xlabel}"
    words = ". ".join(filter(None, [chart.title, chart.note or axes]))
    with plain_figure() as figure:
        figure.set_size_inches(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
        place(chart, figure, Box(0, 0, width, height))
        figure.set_dpi(_SHARPNESS * PIXELS_PER_INCH)
        (canvas := FigureCanvasAgg(figure)).draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture.quantize(_COLORS, Image.Quantize.FASTOCTREE).save(content := io.BytesIO(), "png")
    source = f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
    return f'<img alt="{escape(words)}" width="{width:.0f}" src="{source}">'


def as_thumbnail(chart: Chart, width: float, height: float) -> str:
    """An SVG file of the marks alone."""
    with plain_figure() as figure:
        figure.set_size_inches(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
        draw(chart, figure.add_axes((0, 0, 1, 1))).set_axis_off()
        figure.savefig(text := io.StringIO(), format="svg", metadata=_NO_METADATA)
    return text.getvalue()
