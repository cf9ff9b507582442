"""The plots of a report, and where each goes on the page."""

from typing import TYPE_CHECKING

from ..lpp.plots import likeness_chart, score_chart
from ..plots.chart import Chart, Panel, Points, Rule, binned_points
from ..plots.style import DATA, DOUBT_TEXT, FAIL_TEXT, FIT, NETWORK, PASS_TEXT, PPM_LABEL
from ..position.plots import difference_chart
from ..result import with_error
from ..transit.plots import fit_chart
from ..transit.timing_plots import depths_chart, each_transit_chart, o_minus_c_chart
from ..vae.plots import embedding_chart, latent_chart
from ..validation.plots import validation_charts
from . import verdict
from .curve_charts import curve_rows

if TYPE_CHECKING:
    from .report import Report

# In pixels.
CURVE_HEIGHT, PANEL_HEIGHT = 200, 250
_THIRD = 1 / 3
_VERDICT_COLORS = {
    verdict.CANDIDATE: PASS_TEXT,
    verdict.SINGLE: NETWORK,
    verdict.UNCLEAR: DOUBT_TEXT,
    verdict.WRONG_PERIOD: DOUBT_TEXT,
    verdict.FALSE_POSITIVE: FAIL_TEXT,
}


def verdict_color(name: str) -> str:
    return _VERDICT_COLORS.get(name, DATA)


def light_curve_rows(report: "Report") -> list[list[Panel]]:
    """There are none for a ready-made fold, which the global view shows."""
    if report.transits is None:
        return []
    return curve_rows(report.evidence.curve, {FIT: report.evidence.transit_times})


def panel_rows(report: "Report") -> list[list[Panel]]:
    """From the fit, by way of the single transits and the tests for a binary, to the models."""
    whole, fit = embedding_chart(report.embedding), fit_chart(report.fit)
    rows = [[Panel(fit, _THIRD), Panel(whole, 2 * _THIRD)]]
    tests = [_odd_even_chart(report), _secondary_chart(report)]
    if (transits := report.transits) is not None:
        each, times = each_transit_chart(transits), o_minus_c_chart(transits)
        rows.append([Panel(each, 2 * _THIRD), Panel(times, _THIRD)])
        tests.append(depths_chart(transits))
    models = [likeness_chart(report.likeness), score_chart(report.likeness)]
    models.append(latent_chart(report.embedding))
    if report.difference_image is not None:
        tests.append(difference_chart(report.difference_image))
    even = [tests, models]
    if report.validation is not None:
        even.insert(1, validation_charts(report.validation))
    return rows + [[Panel(chart, 1 / len(row)) for chart in row] for row in even]


def _odd_even_chart(report: "Report") -> Chart:
    evidence, passed = report.evidence, report.checks["odd_even"].passed
    return Chart(
        [
            binned_points(evidence.odd, NETWORK, per_day=24, label="odd"),
            binned_points(evidence.even, FIT, per_day=24, marker="s", label="even"),
        ],
        title="Odd and even: " + {True: "alike", False: "differ", None: "not tested"}[passed],
        xlabel="Hours from mid-transit",
        ylabel=PPM_LABEL,
    )


def _secondary_chart(report: "Report") -> Chart:
    view, found = report.evidence.secondary, report.secondary
    centre = float(view.phase.mean())
    size = with_error(found.depth * 1e6, found.depth_err * 1e6, ".0f") + " ppm" if found else None
    seen = view.count.any()
    return Chart(
        [Rule(0), binned_points(view, per_day=24, centre=centre)] if seen else [],
        title=f"Secondary: {size or 'not measured'}",
        xlabel=f"Hours from phase {centre / report.ephemeris.period.value % 1:.2f}",
        ylabel=PPM_LABEL,
        note="" if seen else "There are no data at this phase.",
    )


def thumbnail_chart(report: "Report") -> Chart:
    """Odd and even transits over each other, which shows the shape, the noise and a binary."""
    views = {NETWORK: report.evidence.odd, FIT: report.evidence.even}
    return Chart([Points(view.phase, view.flux, color, size=2) for color, view in views.items()])
