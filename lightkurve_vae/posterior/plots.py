"""Plots of a posterior."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from astropy.table import QTable
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..numerics.arrays import Floats
from ..plots.style import FAINT, FIT, INK, NETWORK
from ..transit.bins import Bins
from ..transit.ridge import DRIFT, OFFSET, SHARE, Trials
from .quantities import LABELS
from .tables import rounded

if TYPE_CHECKING:
    from .result import Posterior

_CURVES, _CURVE_POINTS, _MEANS_PER_DURATION = 300, 300, 15
# In inches: one column of a journal.
_PANEL = (3.5, 3.3)
_FONT_SIZE = 8


def paper_figure(posteriors: Sequence["Posterior"], titles: Sequence[str]) -> Figure:
    """One column for each planet and exposure time, since an exposure changes the shape."""
    panels = []
    for posterior, title in zip(posteriors, titles, strict=True):
        groups = posterior.transits.data.groups
        minutes = [float(f"{group.exposure * 1440:.2g}") for group in groups]
        for own in sorted(set(minutes)):
            exposure = f"{own:g} min" if len(set(minutes)) > 1 else ""
            shown = [group for group, value in zip(groups, minutes, strict=True) if value == own]
            panels.append((posterior.transits, shown, ", ".join(filter(None, (title, exposure)))))
    figure, axes = plt.subplots(
        2,
        len(panels),
        figsize=(_PANEL[0] * len(panels), _PANEL[1]),
        height_ratios=(3, 1),
        sharex="col",
        squeeze=False,
        layout="constrained",
    )
    for (top, bottom), (transits, groups, title) in zip(axes.T, panels, strict=True):
        _draw_transit(top, bottom, transits, groups)
        top.set_title(title, size=_FONT_SIZE + 1, parse_math=False)
    figure.align_ylabels()
    return figure


def _draw_transit(top: Axes, bottom: Axes, transits: Trials, groups: list[Bins]) -> None:
    data, some = (
        transits.data,
        transits._replace(shape=transits.shape[:_CURVES], x=transits.x[:_CURVES]),
    )
    offset, drift = data.duration * np.median(transits.x[:, [OFFSET, DRIFT]], axis=0)

    def models(phase: Floats, smear: Floats | float) -> Floats:
        duration = some.duration[:, None]
        lost = some.shapes.dimming(phase / duration, smear / duration)
        return -1e6 * np.exp(some.x[:, SHARE, None]) * lost

    parts = []
    for group in groups:
        phase = group.phase - offset - drift * (group.cycle - data.pivot) / (data.spread or 1)
        model, weight = np.median(models(phase, group.smear), axis=0), (1e6 * group.error) ** -2
        residual = 1e6 * group.flux - model
        residual -= np.average(residual, weights=weight)
        parts.append([phase, model + residual, residual, weight])
    phase, flux, residual, weight = np.concatenate(parts, axis=1)
    _, place = np.unique(np.rint(phase / data.duration * _MEANS_PER_DURATION), return_inverse=True)
    total = np.bincount(place, weight)
    middle = np.bincount(place, weight * phase) / total
    for ax, values in ((top, flux), (bottom, residual)):
        ax.plot(24 * phase, values, ".", color=FAINT, ms=2, mew=0, zorder=0)
        means = np.bincount(place, weight * values) / total
        ax.errorbar(24 * middle, means, total**-0.5, fmt="o", color=INK, ms=2.2, lw=0.7, mew=0)
        ax.tick_params(which="both", direction="in", top=True, right=True, labelsize=_FONT_SIZE)
    fine = np.linspace(phase.min(), phase.max(), _CURVE_POINTS)
    low, median, high = np.percentile(models(fine, groups[0].exposure), (2.5, 50, 97.5), axis=0)
    for ax, level in ((top, 0), (bottom, median)):
        ax.fill_between(24 * fine, low - level, high - level, color=FIT, alpha=0.3, lw=0)
        ax.plot(24 * fine, median - level, color=FIT, lw=1)
    reach = np.percentile(np.abs(residual), 97) + 2 * np.median(total**-0.5)
    top.set_ylim(
        median.min() - 1.2 * reach - 0.03 * np.ptp(median), 1.2 * reach + 0.03 * np.ptp(median)
    )
    bottom.set(ylim=(-reach, reach), xlim=24 * fine[[0, -1]])
    top.set_ylabel("Relative flux (ppm)", size=_FONT_SIZE)
    bottom.set_ylabel("Residual", size=_FONT_SIZE)
    bottom.set_xlabel("Hours from mid-transit", size=_FONT_SIZE)


def corner_figure(samples: QTable, names: Sequence[str]) -> Figure:
    import corner

    if isinstance(names, str) or not set(names) <= set(samples.colnames):
        raise ValueError(f"names must be a list of some of {samples.colnames}, not {names!r}.")
    columns, labels = [], []
    for name in names:
        values = np.asarray(samples[name])
        if np.ptp(values):
            values, label = _readable(name, values)
            columns.append(values)
            labels.append(label)
    side = 1 + 1.4 * len(columns)
    figure = corner.corner(
        np.transpose(columns),
        labels=labels,
        range=[0.995] * len(columns),
        quantiles=(0.159, 0.5, 0.841),
        levels=(0.683, 0.954),
        color=NETWORK,
        smooth=0.8,
        max_n_ticks=3,
        labelpad=0.1,
        fig=plt.figure(figsize=(side, side)),
    )
    figure.subplots_adjust(left=1.1 / side, bottom=1.1 / side)
    return figure


def _readable(name: str, values: Floats) -> tuple[Floats, str]:
    """A period or an epoch is shown by its difference from a round value."""
    stem, _, number = name.rpartition("_")
    stem, number = (stem, f" [{number}]") if number.isdigit() else (name, "")
    label = LABELS[stem]
    if stem.startswith(("period", "epoch")):
        zero = rounded(float(np.median(values)), values.std(), values.std())[0]
        return (values - float(zero)) * 86400, f"{label.symbol}{number} (s)\nfrom {zero}"
    unit = f" ({label.latex_unit})" if label.latex_unit else ""
    return values * (1e6 if stem == "depth" else 1), label.symbol + number + unit
