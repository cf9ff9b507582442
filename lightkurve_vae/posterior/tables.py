"""Medians with their lower and upper errors, as a table, in words and in LaTeX."""

from collections.abc import Sequence
from math import floor, log10
from typing import TYPE_CHECKING

import numpy as np
from astropy.table import QTable, Table

from .quantities import LABELS, STELLAR

if TYPE_CHECKING:
    from .result import Posterior

PERCENTILES = (15.865, 50, 84.135)
# A secondary eclipse is a detection from this many sigma, and else gets a limit of as many.
SECONDARY_SIGMA = 3.0
# A paper gives the epoch once, and the limb darkening in one form. An angle has no median.
_NOT_IN_A_PAPER = ("omega", "q1", "q2")
_ESCAPES = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}


def summarised(samples: QTable) -> Table:
    rows = []
    for name in samples.colnames:
        low, middle, high = np.percentile(np.asarray(samples[name]), PERCENTILES)
        unit = "Earth's" if name.startswith("insolation") else str(samples[name].unit or "")
        rows.append((name, middle, middle - low, high - middle, np.nan, unit))
    table = Table(
        rows=rows, names=("name", "median", "lower_err", "upper_err", "upper_limit", "unit")
    )
    table["median"].format = ".12g"
    for name in ("lower_err", "upper_err", "upper_limit"):
        table[name].format = ".3g"
    return table


def rounded(median: float, lower: float, upper: float) -> tuple[str, str, str]:
    """To the second digit of the smaller error."""
    least = min(error for error in (lower, upper, np.inf) if error > 0)
    if least == np.inf:
        return f"{median:.9g}", "", ""
    decimals = 1 - floor(log10(least))
    middle, low, high = (
        f"{round(x, decimals) + 0.0:.{max(decimals, 0)}f}" for x in (median, lower, upper)
    )
    return middle, low, high


def paper_rows(summary: Table) -> dict[str, tuple[str, str, str]]:
    """The rounded value and errors by name, with depths in ppm. A limit starts with "<"."""
    rows = {}
    for row in summary:
        name, scale = str(row["name"]), 1e6 if row["name"].endswith("depth") else 1
        if np.isfinite(row["upper_limit"]):
            rows[name] = f"<{float(f'{scale * row[4]:.2g}'):.0f}", "", ""
        elif name not in _NOT_IN_A_PAPER:
            rows[name] = rounded(
                *(scale * row[key] for key in ("median", "lower_err", "upper_err"))
            )
    if "epoch_bjd" in rows:
        del rows["epoch_time"]
    return rows


def latex_table(posteriors: Sequence["Posterior"], titles: Sequence[str]) -> str:
    """One column for each planet. The star's rows span them all."""
    columns, first = [paper_rows(one.summary()) for one in posteriors], posteriors[0]
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(_caption(first))}}}",
        rf"\begin{{tabular}}{{ll{'c' * len(columns)}}}",
        r"\hline",
        " & ".join(["Parameter", "Unit", *map(_escaped, titles)]) + r" \\",
        r"\hline",
    ]
    for name in (name for name in LABELS if any(name in column for column in columns)):
        cells = [_math(column[name]) if name in column else "--" for column in columns]
        if name in STELLAR and len(columns) > 1:
            cells = [rf"\multicolumn{{{len(columns)}}}{{c}}{{{cells[0]}}}"]
        label = LABELS[name]
        unit = label.latex_unit
        if name == "epoch_bjd":
            unit += rf"$_\mathrm{{{first.ephemeris.epoch_time.scale.upper()}}}$"
        lines.append(" & ".join([f"{label.words}, {label.symbol}", unit, *cells]) + r" \\")
    return "\n".join([*lines, r"\hline", r"\end{tabular}", r"\end{table}", ""])


def _caption(posterior: "Posterior") -> str:
    assumed, name = posterior.assumptions, posterior.target
    orbit = "Eccentricity is free" if assumed.eccentric else "Orbits are taken to be circular"
    prior = "is a prior" if assumed.density else "has no prior"
    sentences = [
        f"Transit parameters{f' of {name}' if name else ''}: medians and 68% intervals.",
        f"Limits are {SECONDARY_SIGMA:g} sigma. {orbit}, and the star's density {prior}.",
    ]
    if names := assumed.star.assumed_errors:
        sentences.append(f"The errors of the star's {', '.join(names)} are assumed.")
    return " ".join(sentences)


def _math(cell: tuple[str, str, str]) -> str:
    median, lower, upper = cell
    if lower == upper:
        return rf"${median} \pm {lower}$" if lower else f"${median}$"
    return f"${median}^{{+{upper}}}_{{-{lower}}}$"


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))
