"""Plots of the transits one by one."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..numerics.arrays import Bools, Floats
from ..numerics.units import MINUTES_PER_DAY
from ..plots.style import DATA, FIT, LEGEND, NETWORK, axes_or_new

if TYPE_CHECKING:
    from .transits import Transits

# Each transit's strip is so many durations wide, in so many bins.
_STRIP, _BINS = 3.4, 20


def plot_o_minus_c(transits: "Transits", ax: Axes | None) -> Axes:
    ax, used = axes_or_new(ax), transits.used
    ax.axhline(0, color="0.6", lw=0.8)
    _by_parity(
        ax,
        transits,
        used,
        transits.o_minus_c * MINUTES_PER_DAY,
        transits.time_err * MINUTES_PER_DAY,
    )
    ax.set(ylabel="O − C (minutes)", title="Transit times")
    if not used.any():
        note = "No transit is clear enough\nto be timed on its own."
        ax.text(0.5, 0.7, note, ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
    return ax


def plot_depths(transits: "Transits", ax: Axes | None) -> Axes:
    ax, whole = axes_or_new(ax), transits.whole
    depth, error = transits.depth * 1e6, transits.depth_err * 1e6
    ax.axhline(0, color="0.6", lw=0.8)
    ax.axhline(transits.shape.depth * 1e6, color=DATA, lw=0.8, ls="--")
    if not whole.all():
        cut = ~whole & (transits.coverage > 0.3)
        ax.plot(
            transits.number[cut], depth[cut], "o", color="0.6", mfc="none", ms=4, label="partial"
        )
    _by_parity(ax, transits, whole, depth, error)
    ax.set(ylabel="Depth (ppm)", title="Transit depths")
    return ax


def plot_each(transits: "Transits", ax: Axes | None) -> Axes:
    ax, shape = axes_or_new(ax), transits.shape
    number, phase, dimming = transits.shown
    numbers, strip = np.unique(number, return_inverse=True)
    across = phase / (_STRIP * shape.duration)
    inside = np.abs(across) < 0.47
    x, y = (strip + across)[inside], -dimming[inside] * 1e6
    _, group, count = np.unique(np.floor(x * _BINS), return_inverse=True, return_counts=True)
    if len(count) and np.median(count) > 2:
        x, y = (np.bincount(group, values) / count for values in (x, y))
    ax.plot(x, y, ".", color=DATA, ms=3)

    fine = np.linspace(-0.47, 0.47, 95)
    model = (shape.observed(fine * _STRIP * shape.duration, transits.exposure) - 1) * 1e6
    # A NaN lifts the pen between strips.
    places = np.arange(len(numbers))[:, None] + np.append(fine, np.nan)
    ax.plot(places.ravel(), np.tile(np.append(model, np.nan), len(numbers)), color=FIT, lw=1)
    ax.set_xticks(range(len(numbers)), [str(n) for n in numbers])
    shown = f"{len(numbers)} of {len(transits)}" if len(numbers) < len(transits) else "all"
    ax.set(
        xlim=(-0.5, max(len(numbers), 1) - 0.5),
        xlabel=f"Transit number ({_STRIP * shape.duration * 24:.2g} hours of each)",
        ylabel="Flux − 1 (ppm)",
        title=f"The transits one by one ({shown})",
    )
    return ax


def _by_parity(ax: Axes, transits: "Transits", keep: Bools, values: Floats, errors: Floats) -> None:
    # As in the odd-even test, the first transit with data is odd.
    odd = (transits.number - transits.number[:1]) % 2 == 0
    size = 4 if keep.sum() < 100 else 2
    for label, member, color, marker in (("odd", odd, NETWORK, "o"), ("even", ~odd, FIT, "s")):
        if (rows := keep & member).any():
            x, y, error = transits.number[rows], values[rows], errors[rows]
            ax.vlines(x, y - error, y + error, color=color, lw=size / 4)
            ax.plot(x, y, marker, color=color, ms=size, label=label)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set_xlabel("Transit number")
    if keep.sum() > 1:
        ax.margins(y=0.2)
        ax.legend(loc="upper right", ncols=3, handletextpad=0, columnspacing=0.6, **LEGEND)
