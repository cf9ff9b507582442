"""Words as outlines, from letters that are traced once. Matplotlib traces each one every time."""

from functools import cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path

from ..numerics.arrays import Floats, Ints

# Matplotlib ships this font, so a page looks the same everywhere.
FAMILY = "DejaVu Sans"
# Letters are traced at this size in pixels, where fitting them to the grid hardly moves them.
_TRACED_SIZE = 200
# FreeType gives an advance in this part of a pixel.
_ADVANCE_UNIT = 2**16


def font(bold: bool, points: float) -> FontProperties:
    return FontProperties(family=[FAMILY], weight="bold" if bold else "normal", size=points)


def printable(words: str) -> str:
    """With a mark in place of each letter that the font lacks."""
    face = _face(bold=True)
    return "".join(c if c.isspace() or face.get_char_index(ord(c)) else "\ufffd" for c in words)


def width(words: str, bold: bool) -> float:
    """In units of the font's size."""
    return sum(_letter(letter, bold)[2] for letter in words)


def outline(words: str, bold: bool) -> Path:
    """From the start of the baseline, in units of the font's size."""
    corners, codes, advances = zip(*(_letter(letter, bold) for letter in words), strict=True)
    vertices = np.concatenate(corners)
    vertices[:, 0] += np.repeat(np.cumsum((0, *advances[:-1])), [len(each) for each in codes])
    return Path(vertices, np.concatenate(codes))


@cache
def _letter(letter: str, bold: bool) -> tuple[Floats, Ints, float]:
    face = _face(bold)
    face.clear()
    face.set_size(_TRACED_SIZE, 72)
    advance = face.load_char(ord(letter)).linearHoriAdvance / _ADVANCE_UNIT
    corners, codes = face.get_path()
    return corners / _TRACED_SIZE, codes, advance / _TRACED_SIZE


def _face(bold: bool) -> FT2Font:
    return get_font(_font_file(bold))


@cache
def _font_file(bold: bool) -> str:
    return findfont(font(bold, _TRACED_SIZE))
