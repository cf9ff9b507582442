"""The results of ``report.posterior()`` and ``system.posterior()``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

import numpy as np
from astropy.table import QTable, Table, vstack

from ..result import Result
from ..transit.ridge import Trials
from ..transit.secondary import Secondary
from .priors import Assumptions
from .quantities import LABELS, STELLAR
from .tables import SECONDARY_SIGMA, latex_table, paper_rows, summarised

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAIN = ("period", "epoch_time", "radius_ratio", "impact", "duration", "stellar_density")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Posterior(Result):
    """Draws of one planet's parameters, and of all that follows from them and the star.

    Attributes
    ----------
    samples : astropy.table.QTable
        One row for each draw, all of equal weight. ``epoch_time`` is in the light curve's format,
        depths are fractions of its flux, and ``stellar_density`` is in units of the Sun's. A
        column that needs what is not known of the star is left out.
    effective_draws : float
        The number of independent draws that the samples are worth.
    """

    samples: QTable
    effective_draws: float
    assumptions: Assumptions
    secondary: Secondary | None
    transits: Trials

    @property
    def model(self) -> str:
        """What was fitted."""
        return f"Mandel-Agol by batman, {'eccentric' if self.assumptions.eccentric else 'circular'}"

    @property
    def priors(self) -> dict[str, str]:
        """The priors that depend on the star and the options, in words."""
        return self.assumptions.in_words()

    @property
    def p_grazing(self) -> float:
        """The probability that the planet never lies wholly on the star's disc."""
        return float(np.mean(self.transits.shape > 1))

    def summary(self) -> Table:
        """Each quantity's ``median``, and its distances to the ends of the central 68%.

        These are ``lower_err`` and ``upper_err``. The rows go by ``name``, as in
        ``summary.loc["period"]``. The row ``secondary_depth`` has an ``upper_limit`` of 3 sigma if
        no eclipse shows.
        """
        table = summarised(self.samples)
        if (found := self.secondary) is not None:
            limit = max(found.depth, 0) + SECONDARY_SIGMA * found.depth_err
            limit = limit if found.sigma < SECONDARY_SIGMA else np.nan
            row = ("secondary_depth", found.depth, found.depth_err, found.depth_err, limit, "")
            table.insert_row(self.samples.colnames.index("depth") + 1, row)
        table.add_index("name")
        return table

    def to_latex(self) -> str:
        """The summary as a table for a paper. It needs no LaTeX package."""
        return latex_table([self], ["Value"])

    def plot(self) -> "Figure":
        """A figure for a paper: the folded transit, the model with its 95% band, and residuals."""
        from .plots import paper_figure

        return paper_figure([self], [self.target])

    def plot_corner(self, names: Sequence[str] | None = None) -> "Figure":
        """Each pair of quantities against each other.

        Parameters
        ----------
        names : sequence of str, optional
            Columns of ``samples``. By default the ephemeris, the shape and the star's density.
        """
        from .plots import corner_figure

        return corner_figure(self.samples, _MAIN if names is None else names)

    def one_line(self) -> str:
        rows = self.rows()
        shown = [LABELS[name].words for name in ("radius_ratio", "impact", "duration")]
        values = ", ".join(f"{words.lower()} {rows[words]}" for words in shown)
        return f"{values}; {self.effective_draws:.0f} effective draws, {self.model}"

    def rows(self) -> dict[str, str]:
        summary, rows = self.summary(), {}
        for name, (median, lower, upper) in paper_rows(summary).items():
            unit = "ppm" if name.endswith("depth") else summary.loc[name]["unit"]
            errors = f"+{upper} −{lower}" if lower != upper else lower and f"± {lower}"
            rows[LABELS[name].words] = " ".join(filter(None, (median, errors, unit)))
        return rows | self.priors

    def ephemeris_rows(self) -> dict[str, str]:
        return {}


@dataclass(frozen=True, eq=False, repr=False)
class SystemPosterior(Sequence[Posterior]):
    """A `Posterior` for each planet. Row by row, their samples have the same star.

    Attributes
    ----------
    signals : tuple of int
        Each planet's place in its `System`.
    """

    planets: tuple[Posterior, ...]
    signals: tuple[int, ...]

    @overload
    def __getitem__(self, index: int) -> Posterior: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Posterior, ...]: ...
    def __getitem__(self, index: int | slice) -> Posterior | tuple[Posterior, ...]:
        return self.planets[index]

    def __len__(self) -> int:
        return len(self.planets)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those of all the planets, each once."""
        return tuple(dict.fromkeys(warning for one in self for warning in one.warnings))

    @property
    def samples(self) -> QTable:
        """The star's columns, and each planet's with its signal's number, as in ``period_0``."""
        table = self[0].samples[[name for name in self[0].samples.colnames if name in STELLAR]]
        for number, one in zip(self.signals, self, strict=True):
            for name in (name for name in one.samples.colnames if name not in STELLAR):
                table[f"{name}_{number}"] = one.samples[name]
        return table

    def summary(self) -> Table:
        """The planets' summaries one below the other, with each one's ``signal`` number."""
        tables = [Table(one.summary(), copy_indices=False) for one in self]
        for number, table in zip(self.signals, tables, strict=True):
            table.add_column(number, index=0, name="signal")
        return vstack(tables)

    def to_latex(self) -> str:
        """A table for a paper, with one column for each planet."""
        return latex_table(self, self._titles)

    def plot(self) -> "Figure":
        """The figure of `Posterior.plot`, with the planets side by side."""
        from .plots import paper_figure

        return paper_figure(self, self._titles)

    def plot_corner(self, names: Sequence[str] | None = None) -> "Figure":
        """Each pair of quantities against each other.

        Parameters
        ----------
        names : sequence of str, optional
            Columns of ``samples``. By default the star's density, and each planet's shape.
        """
        from .plots import corner_figure

        own = [f"{name}_{number}" for number in self.signals for name in ("radius_ratio", "impact")]
        return corner_figure(self.samples, ["stellar_density", *own] if names is None else names)

    @property
    def _titles(self) -> list[str]:
        return [f"{one.ephemeris.period.value:.4g} d" for one in self]

    def __repr__(self) -> str:
        return "\n  ".join(["<SystemPosterior:", *map(repr, self)]) + ">"

    def _repr_html_(self) -> str:
        return "".join(one._repr_html_() for one in self)
