"""Plots of many signals."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter, LogLocator, NullFormatter
from scipy.stats import binned_statistic_2d

from ..numerics.rates import Rate
from ..plots.style import ACCENT, FIT, LEGEND, NETWORK

# A map's cells hold about this many injections, and are at most this many along each side.
_PER_CELL, _MOST_CELLS = 10, 10
# Each line's column, colour and label.
_WITHOUT_SEARCH = [("passed", NETWORK, "with the transit"), ("control_passed", FIT, "without it")]
_WITH_SEARCH = [
    ("found", ACCENT, "found"),
    ("passed", NETWORK, "found and passed"),
    ("control_passed", FIT, "passed without the transit"),
]


def plot_completeness(table: Table, axes: Any) -> tuple[Axes, Axes]:
    if axes is None:
        _, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    searched = "found" in table.colnames
    outcomes = _WITH_SEARCH if searched else _WITHOUT_SEARCH
    for ax, column, label in zip(axes, ("snr", "period"), ("S/N", "Period (days)"), strict=True):
        values = np.asarray(table[column], dtype=float)
        count = int(np.clip(len(table) // 25, 1, 10)) if np.ptp(values) else 1
        groups = np.array_split(np.argsort(values), count)
        centres = [np.median(values[group]) for group in groups]
        for outcome, color, name in outcomes:
            rates = [Rate.of(table[outcome][group]) for group in groups]
            share = np.array([rate.value for rate in rates])
            errors = np.abs(np.array([rate.interval for rate in rates]).T - share)
            ax.errorbar(centres, share, errors, fmt="o-", color=color, capsize=2, label=name)
        ax.set(xscale="log", xlabel=label, ylim=(-0.03, 1.03))
        ax.xaxis.set_major_formatter(LogFormatter())
        ax.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
    counted = "of injections" if searched else "that is transit-like"
    axes[0].set_ylabel(f"Share {counted} (95% interval)")
    axes[1].legend(loc="best", **LEGEND)
    return axes[0], axes[1]


def plot_map(table: Table, ax: Any, with_geometry: bool, measures: str) -> Axes:
    if with_geometry and "transit_probability" not in table.colnames:
        raise ValueError("The chance of a transit needs the star's density. Inject with star=.")
    if ax is None:
        _, ax = plt.subplots(figsize=(6.4, 4.8), layout="constrained")
    name, label = (
        ("radius", "Radius (Earths)") if "radius" in table.colnames else ("depth", "Depth")
    )
    table = table[np.isfinite(table[name])]
    period, size, passed = (np.asarray(table[x], float) for x in ("period", name, "passed"))
    cells = int(np.clip(np.sqrt(len(table) / _PER_CELL), 1, _MOST_CELLS))
    edges = [np.geomspace(x.min() / 1.01, x.max() * 1.01, cells + 1) for x in (period, size)]
    weight = passed * (np.asarray(table["transit_probability"], float) if with_geometry else 1)
    percent = 100 * binned_statistic_2d(period, size, weight, bins=edges).statistic.T
    mesh = ax.pcolormesh(*edges, percent, cmap="Blues", vmin=0, vmax=None if with_geometry else 100)
    middles = [np.sqrt(x[1:] * x[:-1]) for x in edges]
    for row, column in np.argwhere(np.isfinite(percent)):
        value = percent[row, column]
        color = "white" if mesh.norm(value) > 0.6 else "black"
        text = f"{value:.1f}" if with_geometry else f"{value:.0f}"
        ax.text(middles[0][column], middles[1][row], text, color=color, ha="center", va="center")
    ax.set(xscale="log", yscale="log", xlabel="Period (days)", ylabel=label)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
    if "transit_probability" in table.colnames and len(set(table["star"])) == 1:
        at_one_day = 100 * np.median(table["transit_probability"] * period ** (2 / 3))
        top = ax.secondary_xaxis("top", xlabel="Chance of a transit (%)")
        top.set_xticks(middles[0], [f"{at_one_day * x ** (-2 / 3):.2g}" for x in middles[0]])
        top.minorticks_off()
    counted = "transit and are recovered" if with_geometry else "are recovered"
    ax.figure.colorbar(mesh, ax=ax, label=f"Per cent that {counted}")
    ax.set_title(f"{len(table)} injections: {measures}", fontsize="medium")
    return ax
