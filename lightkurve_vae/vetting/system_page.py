"""A system on one page: its light curve, and each signal's periodogram and transit."""

from html import escape
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Floats
from ..plots.chart import Chart, Line, Mark, Panel, Points
from ..plots.sheet import Cell, Sheet
from ..plots.style import ACCENT, DATA, FIT, NETWORK
from ..search.periodogram import Periodogram
from ..transit.plots import fit_chart
from .curve_charts import curve_rows
from .html_page import row_html, styled
from .words import describe_false_alarm

if TYPE_CHECKING:
    from .report import Report
    from .system import System

# The rest of Okabe and Ito's palette follows the three that all plots use.
_COLORS = (FIT, NETWORK, ACCENT, "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_ROW_PIXELS = 230


def lines(system: "System") -> list[str]:
    """What is said above the plots."""
    said = [f"{number}. {_described(report)}" for number, report in enumerate(system, 1)]
    if system.leftover is not None:
        peak = "next" if len(system) else "best"
        chance = describe_false_alarm(system.leftover.false_alarm_probability)
        said.append(f"The {peak} peak's false-alarm probability is {chance}.")
    return said + [f"Warning: {warning}" for warning in system.warnings]


def system_html(system: "System", with_reports: bool = True) -> str:
    said = "".join(f"<p>{escape(line)}</p>" for line in lines(system))
    head = f'<header style="--tone:{DATA}"><div><h2>{escape(system.headline)}</h2>{said}</div>'
    head += "</header>"
    plots = "".join(row_html(row, _ROW_PIXELS) for row in _rows(system))
    reports = (
        f"<details><summary>The whole report on signal {number}: {escape(report.verdict)}</summary>"
        f"{report._repr_html_()}</details>"
        for number, report in enumerate(system if with_reports else (), 1)
    )
    return styled(head + plots + "".join(reports))


def system_sheet(system: "System") -> Sheet:
    sheet = Sheet()
    sheet.title(system.headline)
    for line in lines(system):
        sheet.line(Cell(line))
    sheet.skip()
    for row in _rows(system):
        sheet.row(row, _ROW_PIXELS)
    return sheet


def _described(report: "Report") -> str:
    ephemeris, radius = report.ephemeris, report.planet_radius
    period = ephemeris.period.value
    facts = [
        f"period at least {period:.4g} d" if ephemeris.single else f"period {period:.6g} d",
        *[f"other periods allowed: {len(ephemeris.aliases)}"] * bool(ephemeris.aliases),
        f"depth {report.fit.depth * 1e6:.0f} ppm",
        *([] if radius is None else [f"{radius.value:.3g} Earth radii"]),
        f"S/N {report.snr:.1f}",
        f"false-alarm probability {describe_false_alarm(report.false_alarm_probability or 0)}",
    ]
    return f"{report.verdict.capitalize()}: {', '.join(facts)}."


def _rows(system: "System") -> list[list[Panel]]:
    colored = list(zip(system, system.periodograms, cycle(_COLORS)))
    marked: dict[str, Floats] = {}
    for report, _, color in colored:
        marked[color] = np.sort(np.append(marked.get(color, []), report.evidence.transit_times))
    rows = curve_rows(system.shown, marked)
    for number, (report, periodogram, color) in enumerate(colored, 1):
        title = f"Signal {number}: {report.verdict}"
        found = None if report.ephemeris.single else report.ephemeris.period.value
        chart = _periodogram_chart(periodogram, title, color, found)
        rows.append([Panel(chart, 2 / 3), Panel(fit_chart(report.fit), 1 / 3)])
    if system.leftover is not None:
        title = "What is left" if len(system) else "The search"
        rows.append([Panel(_periodogram_chart(system.leftover, title, DATA, None), 1.0)])
    return rows


def _periodogram_chart(
    periodogram: Periodogram, title: str, color: str, found: float | None
) -> Chart:
    period, snr = periodogram.period, periodogram.snr
    stems = np.column_stack([np.zeros(len(snr)), snr, np.full(len(snr), np.nan)])
    marks: list[Mark] = [Line(np.repeat(period, 3), stems.ravel(), color, width=0.7)]
    top = 1.25 * snr.max(initial=1)
    if found:
        marks.append(Points(np.array([found]), np.array([0.9 * top]), color, marker="*", size=9))
    return Chart(
        marks,
        title=title,
        xlabel="Period (days)",
        ylabel="S/N of the best fold",
        ylim=(0, top),
        log_x=True,
    )
