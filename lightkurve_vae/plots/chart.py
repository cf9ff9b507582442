"""A plot as plain data, so that one function serves a user's own axes and every page.

Sizes and widths are in points.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Floats, Ints
from ..views.fold import View
from .style import DATA, FAINT, ppm

Limits = tuple[float, float]
# Beyond this many points, a vector format takes them as one picture, to keep the file small.
MOST_VECTOR_POINTS = 1500
# Shares of the data's range: the room around them, and more above them for the legend.
_X_MARGIN, _Y_MARGIN, _LEGEND_ROOM = 0.02, 0.06, 0.16


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats | Ints
    y: Floats
    color: str = DATA
    _: KW_ONLY
    error: Floats | None = None
    marker: Literal["o", "s", "^", "*"] = "o"
    size: float = 2.5
    edge: str | None = None
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True, eq=False)
class Line:
    """A NaN lifts the pen. A ``filled`` line is the outline of an area."""

    x: Floats | Ints
    y: Floats
    color: str
    _: KW_ONLY
    width: float = 1.3
    filled: bool = False
    label: str = ""


@dataclass(frozen=True, eq=False)
class Rule:
    """A straight line across the whole plot, ``at`` one value of an axis."""

    at: float
    color: str = FAINT
    _: KW_ONLY
    axis: Literal["x", "y"] = "y"
    width: float = 0.8
    dashed: bool = False
    label: str = ""


Mark = Points | Line | Rule


@dataclass(frozen=True, eq=False)
class Chart:
    """One pair of axes. Marks with a label make up the legend.

    Attributes
    ----------
    xlim, ylim : (float, float), optional
        By default, all of the marks are in view.
    xticks : mapping, optional
        Labels by their place. By default they are round numbers, and whole ones on an axis that
        ``counted`` names.
    xbins : int, optional
        The most steps between round ticks, whose numbers are then written in full.
    image : ndarray, optional
        RGBA bytes by row and column, behind the marks. Its pixels are square and one unit wide.
    note : str
        Shown in the middle, where there is nothing to plot.
    """

    marks: Sequence[Mark]
    _: KW_ONLY
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    xlim: Limits | None = None
    ylim: Limits | None = None
    xticks: Mapping[float, str] | None = None
    xbins: int = 0
    counted: Literal["", "x", "xy"] = ""
    log_x: bool = False
    image: NDArray[np.uint8] | None = None
    note: str = ""

    @property
    def labelled(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.label]

    @cached_property
    def limits(self) -> tuple[Limits, Limits]:
        if self.image is not None:
            rows, columns = self.image.shape[:2]
            return (-0.5, columns - 0.5), (-0.5, rows - 0.5)
        x, y = self._values("x"), self._values("y")
        if self.log_x:
            low, high = np.exp(_padded(np.log(x[x > 0]), _X_MARGIN, _X_MARGIN))
        else:
            low, high = _padded(x, _X_MARGIN, _X_MARGIN)
        above = _Y_MARGIN + _LEGEND_ROOM * bool(self.labelled)
        return self.xlim or (low, high), self.ylim or _padded(y, _Y_MARGIN, above)

    def _values(self, axis: str) -> Floats:
        parts = [np.empty(0)]
        for mark in self.marks:
            if isinstance(mark, Rule):
                parts += [np.array([mark.at])] * (mark.axis == axis)
                continue
            parts.append(values := getattr(mark, axis))
            if axis == "y" and isinstance(mark, Points) and mark.error is not None:
                # One wild error bar must not squeeze the points into a line.
                known = mark.error[np.isfinite(mark.error)]
                reach = np.minimum(mark.error, 2 * np.median(known) if len(known) else 0)
                parts += [values - reach, values + reach]
        values = np.concatenate(parts)
        return values[np.isfinite(values)]


class Panel(NamedTuple):
    """A chart, and its share of a row's width."""

    chart: Chart
    share: float


def binned_points(
    view: View,
    color: str = DATA,
    *,
    per_day: float = 1.0,
    centre: float = 0.0,
    marker: Literal["o", "s"] = "o",
    label: str = "",
) -> Points:
    """A view in ppm, with its error bars, against days from ``centre`` times ``per_day``."""
    x = (view.phase - centre) * per_day
    return Points(x, ppm(view.flux), color, error=view.flux_err * 1e6, marker=marker, label=label)


def _padded(values: Floats, below: float, above: float) -> Limits:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if high - low <= 1e-12 * abs(high):
        return low - 1, high + 1
    return low - below * (high - low), high + above * (high - low)
