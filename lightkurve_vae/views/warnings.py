"""Warnings that a view, or a model, does not suit a signal."""

from collections.abc import Iterable

import numpy as np

from ..inputs.signal import Signal
from ..inputs.warnings import Warnings
from ..numerics.arrays import Bools, Ints
from .dips import Dips
from .fold import Fold


def view_warnings(signal: Signal, count: Ints | Bools, width: float) -> Warnings:
    """For a view of equal bins ``width`` days wide."""
    found = {}
    if (empty := int(np.sum(count == 0))) > len(count) / 2:
        found["empty bins"] = f"Most bins are empty ({empty} of {len(count)})."
    if signal.duration < width:
        found["narrow transit"] = (
            f"The transit ({signal.duration * 24:.2g} h) is narrower than a bin of the global view "
            f"({width * 24:.2g} h), which dilutes or hides it there."
        )
    return found


def range_warnings(model: str, ranges: dict[str, list[float]], fold: Fold) -> Warnings:
    """For a signal unlike any from which a model learned."""
    return {
        f"range of {name}": f"The {name} ({value:.3g}) is outside the range on which {model} was "
        f"trained ({ranges[name][0]:.3g} to {ranges[name][1]:.3g})."
        for name, value in scales(fold.signal, fold.dips).items()
        if name in ranges and fold.dips.present and not ranges[name][0] <= value <= ranges[name][1]
    }


def scales(signal: Signal, dips: Dips) -> dict[str, float]:
    return {
        "period in days": signal.period,
        "depth in ppm": dips.depth * 1e6,
        "noise over depth": 1 / max(dips.snr, 1e-3),
    }


def scale_ranges(rows: Iterable[dict[str, float]]) -> dict[str, list[float]]:
    """The span of each of the `scales` in a training set, without its few extremes."""
    table = list(rows)
    ranges = {}
    for name in table[0]:
        values = [row[name] for row in table if row["noise over depth"] < 1] or [0.0]
        low, high = np.percentile(values, [0.1, 99.9])
        ranges[name] = [float(f"{low / 1.1:.3g}"), float(f"{high * 1.1:.3g}")]
    return ranges
