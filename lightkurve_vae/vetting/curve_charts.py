"""The whole light curve, with a panel for each stretch of data between long gaps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats
from ..plots.chart import Chart, Limits, Mark, Panel, Points
from ..plots.style import DATA, FAINT
from .evidence import ShownCurve

_PANELS_PER_ROW, _MOST_ROWS = 5, 3
# Gaps are cut out until they take less than this share of the width.
_MOST_EMPTY = 0.2
# No panel is narrower than this share of the widest in its row.
_NARROWEST = 0.25
_TICKS_PER_ROW = 12
# The panel reaches this many times their distance beyond these percentiles of the flux.
_USUAL_PERCENTILES, _BEYOND_USUAL = (5, 95), 1.0
# With more points than this in a row, each is drawn smaller.
_CROWDED = 2000
# More marks of transits than this in a row would merge into a bar.
_MOST_MARKED = 160


def curve_rows(curve: ShownCurve, transits: Mapping[str, Floats]) -> list[list[Panel]]:
    """Rows of panels on one scale of flux. ``transits`` are times to mark, by their colour."""
    spans = stretches(curve.time)
    low, high = _flux_range(curve, np.concatenate([[], *transits.values()]))
    size = max(high - low, 1e-6)
    ylim = low - 0.14 * size, high + 0.08 * size
    rows = []
    for row in np.array_split(np.array(spans), -(-len(spans) // _PANELS_PER_ROW)):
        days = np.ptp(row, axis=1)
        days = np.maximum(days, _NARROWEST * days.max())
        panels: list[Panel] = []
        for centre, width, share in zip(row.mean(1), days, days / days.sum(), strict=True):
            xlim = centre - 0.51 * width, centre + 0.51 * width
            chart = Chart(
                _marks(curve, xlim, transits, low - 0.08 * size, share),
                xlabel=curve.time_label,
                xlim=xlim,
                ylim=ylim,
                xbins=max(round(share * _TICKS_PER_ROW * 4 / len(f"{centre:4.0f}")), 1),
            )
            panels.append(Panel(chart if panels else replace(chart, ylabel="Relative flux"), share))
        rows.append(panels)
    return rows


def _flux_range(curve: ShownCurve, transits: Floats) -> Limits:
    """It holds the transits and the star's own variation. Flares and ramps may leave it."""
    low, high = np.percentile(curve.flux, _USUAL_PERCENTILES)
    reach = _BEYOND_USUAL * (high - low)
    middles = np.searchsorted(curve.time, transits)[:, None] + np.arange(-2, 2)
    deepest = curve.flux[middles.clip(0, len(curve.time) - 1)].min(initial=low)
    floor = max(curve.flux.min(), min(low - reach, deepest - reach / 4))
    return float(floor), float(min(curve.flux.max(), high + reach))


def stretches(time: Floats) -> list[Limits]:
    """The first and last time of each part, once the fewest of the longest gaps are cut out."""
    steps = np.diff(time)
    longest = np.argsort(steps)[::-1][: _PANELS_PER_ROW * _MOST_ROWS - 1]
    longest = longest[steps[longest] > 10 * np.median(steps)]
    # What is left of these gaps, and of the whole span, after cutting 0, 1, 2... of them.
    empty = np.append(np.cumsum(steps[longest][::-1])[::-1], 0)
    width = time[-1] - time[0] - (empty[0] - empty)
    cuts = np.sort(longest[: np.argmax(empty <= _MOST_EMPTY * width)])
    return list(zip(time[np.append(0, cuts + 1)], time[np.append(cuts, -1)], strict=True))


def _marks(
    curve: ShownCurve, xlim: Limits, transits: Mapping[str, Floats], floor: float, share: float
) -> Sequence[Mark]:
    def within(time: Floats) -> slice:
        return slice(*np.searchsorted(time, xlim))

    points, means = within(curve.time), within(curve.mean_time)
    size = 1.2 if points.stop - points.start > _CROWDED * share else 2.5
    color = FAINT if len(curve.mean_time) else DATA
    marks = [
        Points(curve.time[points], curve.flux[points], color, size=size),
        Points(curve.mean_time[means], curve.mean_flux[means], size=1.5 * size),
    ]
    for color, times in transits.items():
        if len(times := times[within(times)]) <= _MOST_MARKED * share:
            marks.append(Points(times, np.full(len(times), floor), color, marker="^", size=5))
    return marks
