"""Plots of a validation."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from ..plots.axes import draw
from ..plots.chart import Chart, Line, Mark, Points
from ..plots.style import ACCENT, DATA, FAINT, FIT, INK, NETWORK, PAPER
from ..position.plots import difference_chart
from .result import HOSTS, Validation
from .scenarios import BINARY, PLANET, TWIN
from .sky import APERTURE

_LEAST_SHOWN = 1e-8
# In pixels: how far the map of the sky reaches.
_MAP_REACH = 6.0


def validation_figure(found: Validation) -> Figure:
    charts = validation_charts(found)
    figure, axes = plt.subplots(
        1, len(charts), figsize=(5.5 * len(charts), 4.6), squeeze=False, layout="constrained"
    )
    for chart, ax in zip(charts, axes[0], strict=True):
        draw(chart, ax)
    if len(charts) > 1:
        axes[0, 1].set_aspect("equal")
    return figure


def validation_charts(found: Validation) -> list[Chart]:
    return [_scenario_chart(found), *([] if found.nearby_stars is None else [_star_chart(found)])]


def _scenario_chart(found: Validation) -> Chart:
    table, hosts = found.scenarios, HOSTS[: 3 + (found.nearby_stars is not None)]
    marks: list[Mark] = []
    kinds = ((PLANET, "planet", NETWORK), (BINARY, "binary", FIT), (TWIN, "binary at 2P", DATA))
    for shift, (kind, label, color) in enumerate(kinds, -1):
        own = table[table["kind"] == kind]
        chances = [max(own["probability"][own["host"] == x].sum(), _LEAST_SHOWN) for x in hosts]
        x, y = np.arange(len(hosts)) + 0.2 * shift, np.log10(chances)
        stems = np.column_stack([y, np.full(len(y), np.log10(_LEAST_SHOWN)), y * np.nan])
        marks += [Line(x.repeat(3), stems.ravel(), color), Points(x, y, color, size=6, label=label)]
    return Chart(
        marks,
        title=f"FPP {found.rows()['FPP']}: {'validated' if found.validated else 'not validated'}",
        xlabel="The eclipsed star",
        ylabel="log10 of the probability",
        xlim=(-0.5, len(hosts) - 0.5),
        ylim=(np.log10(_LEAST_SHOWN), 1.6),
        xticks={place: host.split()[0] for place, host in enumerate(hosts)},
    )


def _star_chart(found: Validation) -> Chart:
    """On the difference image if there is one, and else on the sky with east to the left."""
    sky, table = found.sky, found.nearby_stars
    assert sky.cone is not None and table is not None
    offsets, image = np.array([sky.cone.east, sky.cone.north]), sky.image
    if image is not None and image.to_sky is not None:
        chart = difference_chart(image)
        x, y = image.target_position[:, None] + np.linalg.solve(image.to_sky, offsets)
    else:
        x, y, reach = -offsets[0], offsets[1], _MAP_REACH * sky.pixel
        circle = APERTURE * sky.pixel * np.exp(2j * np.linspace(0, np.pi, 73))
        chart = Chart(
            [
                Line(circle.real, circle.imag, FAINT),
                Points(x[:1], y[:1], PAPER, marker="*", size=13, edge=INK, label="target"),
            ],
            xlabel="Arcseconds west (circle: a usual aperture)",
            ylabel="Arcseconds north",
            xlim=(-reach, reach),
            ylim=(-reach, reach),
        )
    marks, fainter = list(chart.marks), sky.cone.magnitude - sky.cone.magnitude[0]
    sizes = np.rint(np.clip(10 - 0.8 * fainter, 3, 12))
    for cleared, color, label in ((True, FAINT, "cleared"), (False, ACCENT, "not cleared")):
        own = (table["cleared"] == cleared) & (np.arange(len(x)) > 0)
        for number, size in enumerate(np.unique(sizes[own])):
            rows = own & (sizes == size)
            marks.append(
                Points(x[rows], y[rows], color, size=size, edge=INK, label=label * (not number))
            )
    left = np.count_nonzero(~table["cleared"][1:])
    return replace(chart, marks=marks, title=f"Nearby stars: {left} not cleared")
