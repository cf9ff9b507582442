"""The one-page report."""

from textwrap import fill, shorten
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ..plots.style import DATA, FIT, LEGEND, NETWORK, draw_view

if TYPE_CHECKING:
    from .report import Report

_LINE_INCHES = 0.19


def plot_page(report: "Report", figure: Figure | None, with_text: bool = True) -> Figure:
    figure = plt.figure() if figure is None else figure
    notes, numbers = _texts(report)
    text_height = 0.2 + _LINE_INCHES * (1 + max(notes.count("\n"), numbers.count("\n")))
    figure.set_size_inches(12, 10.5 + with_text * (text_height + 0.5))
    figure.set_layout_engine("constrained")
    if with_text:
        head, body = figure.subfigures(
            2, 1, squeeze=False, height_ratios=(text_height + 0.5, 10.5)
        ).flat
        # A star's name is the user's text, and a dollar sign in it is not mathematics.
        head.suptitle(report.headline, size=16, weight="bold", parse_math=False)
        top = text_height / (text_height + 0.5)
        head.text(0.015, top, notes, va="top", size=10, linespacing=1.3, parse_math=False)
        head.text(0.66, top, numbers, va="top", size=10, linespacing=1.3, parse_math=False)
    else:
        body = figure
    panels = body.subplot_mosaic(
        [
            ["curve"] * 3,
            ["global", "global", "fit"],
            ["parity", "secondary", "lpp"],
            ["score", "latent", "alike"],
        ],
        height_ratios=(0.8, 1, 1, 1.1),
    )
    _light_curve(report, panels["curve"])
    report.embedding.plot(panels["global"])
    report.fit.plot(panels["fit"])
    _binary_tests(report, panels["parity"], panels["secondary"])
    report.likeness.plot(panels["lpp"])
    report.likeness.plot_score(panels["score"])
    report.embedding.plot_latent(panels["latent"])
    _neighbours(report, panels["alike"])
    return figure


def _texts(report: "Report") -> tuple[str, str]:
    lines = report.remarks()
    lines += [f"{name}: {value}." for name, value in report.notes().items()]
    notes = "\n".join(
        fill(line, 98, initial_indent="• ", subsequent_indent="   ") for line in lines
    )
    rows = report.ephemeris_rows() | report.rows()
    return notes, "\n".join(f"{name}: {value}" for name, value in rows.items())


def _light_curve(report: "Report", ax: Axes) -> None:
    time, ephemeris = report.evidence.time, report.ephemeris
    period, epoch = ephemeris.period.value, ephemeris.epoch_time.value
    ax.plot(time, report.evidence.flux, ".", color=DATA, ms=1, rasterized=True)
    transits = epoch + period * np.unique(np.rint((time - epoch) / period))
    transits = transits[(transits > time[0] - 0.1) & (transits < time[-1] + 0.1)]
    ax.plot(
        transits,
        np.full(len(transits), 0.03),
        "^",
        color=FIT,
        ms=5,
        transform=ax.get_xaxis_transform(),
    )
    ax.margins(x=0.01, y=0.12)
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.set(xlabel=f"Time ({ephemeris.epoch_time.format.upper()})", ylabel="Relative flux")


def _binary_tests(report: "Report", parity: Axes, secondary: Axes) -> None:
    evidence, tests = report.evidence, report.tests
    draw_view(parity, evidence.odd, hours=True, color=NETWORK, label="odd", ms=6)
    draw_view(parity, evidence.even, hours=True, color=FIT, label="even", marker="x", ms=4)
    outcome = "differ" if tests.odd_even_differ else "alike"
    parity.set_title(f"Odd and even: {'not tested' if tests.odd_even_sigma is None else outcome}")
    parity.legend(loc="lower left", **LEGEND)
    centre = float(evidence.secondary.phase.mean())
    draw_view(secondary, evidence.secondary, hours=True, centre=centre, ms=6)
    secondary.axhline(0, color="0.7", lw=0.5)
    found = f"{tests.second_sigma:.1f} sigma" if tests.second_present else "none found"
    secondary.set(
        xlabel=f"Hours from phase {centre / report.ephemeris.period.value % 1:.2f}",
        title=f"Secondary: {found}",
    )


def _neighbours(report: "Report", ax: Axes) -> None:
    ax.set_axis_off()
    ax.set_title("Most alike in the latent space")
    rows = [
        [shorten(row["name"], 20), row["disposition"].lower(), f"{row['distance']:.2f}"]
        for row in report.embedding.neighbors(min(6, len(report.embedding.network.reference.mu)))
    ]
    table = ax.table(
        rows,
        colLabels=["Name", "Disposition", "Distance"],
        bbox=Bbox.unit(),
        edges="horizontal",
        cellLoc="left",
        colLoc="left",
        colWidths=[0.38, 0.38, 0.24],
    )
    table.auto_set_font_size(False)
    for cell in table.get_celld().values():
        cell.set_edgecolor("0.8")
        cell.get_text().set(size=9, parse_math=False)
