"""Plots of many signals."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from astropy.table import Table
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter

from ..numerics.rates import Rate
from ..plots.style import ACCENT, FIT, LEGEND, NETWORK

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
