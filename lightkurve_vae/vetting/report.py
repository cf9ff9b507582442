"""The result of ``vet``."""

import base64
import io
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..inputs.pixels import Stamp
from ..inputs.signal import Signal
from ..inputs.star import Star
from ..lpp.likeness import TransitLikeness
from ..numerics.arrays import Floats, subsample
from ..output.atomic import replacing, require_folder_for
from ..result import html_list, html_table
from ..transit.planet import Planet
from ..transit.result import TransitFit
from ..vae.embedding import Embedding
from ..views.fold import Fold, View
from .findings import Findings, examine
from .methods import Methods
from .probabilities import CAVEAT, Probabilities

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".pdf", ".html")
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><link rel="icon" href="data:,">
<style>body{{font-family:system-ui,sans-serif;max-width:70rem;margin:2rem auto;padding:0 1rem}}
th,td{{padding:.15rem 1rem .15rem 0;vertical-align:top}}</style></head>
<body>{body}</body></html>
"""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the page shows beyond the other results. ``time`` is in the light curve's format."""

    time: Floats
    flux: Floats
    odd: View
    even: View
    secondary: View

    @classmethod
    def of(cls, fold: Fold) -> "Evidence":
        signal, reach = fold.signal, min(2.5 * fold.signal.duration, fold.signal.period / 2)
        bins = max(fold.readable_bins(2.5) // 2, 20)
        odd, even = (half.view(reach, bins) for half in fold.odd_and_even())
        centre = fold.dips.second_phase if fold.dips.second_present else signal.period / 2
        time = signal.curve.time - signal.epoch + float(signal.ephemeris.epoch_time.value)
        return cls(
            subsample(time, 30_000),
            subsample(signal.curve.flux, 30_000),
            odd,
            even,
            fold.view(reach, bins, centre),
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Findings):
    """Every result and check for one signal.

    ``p_transit`` and ``p_planet`` rank signals. They are not validation probabilities.

    Attributes
    ----------
    verdict : str
        "planet candidate", "single transit", "inconclusive", "wrong period", "likely false
        positive", "not transit-like" or "no signal".
    reasons : tuple of str
    checks : dict
        Each `Check` by its name.
    prior : (float, float)
    likeness, embedding, fit, transits
        As `transit_likeness`, `to_vae_embedding`, `fit_transit` and `measure_transits` give them.
        ``transits`` is None for a ready-made fold.
    star : Star
    planet : Planet
        The companion's radius, orbit and temperature, as far as the star is known.
    difference_image : DifferenceImage or None
        Where the light was lost, if pixels were given.
    refined : bool
        Whether ``ephemeris`` differs from the one that was given.
    false_alarm_probability : float or None
        That a search of noise alone gives as high a peak. None unless a search found the signal.
    tests : Dips
        The measurements behind the checks ``snr``, ``odd_even`` and ``secondary``.
    """

    likeness: TransitLikeness
    embedding: Embedding
    odds: Probabilities
    fit: TransitFit
    planet: Planet
    prior: tuple[float, float]
    evidence: Evidence

    @classmethod
    def of(
        cls,
        signal: Signal,
        methods: Methods,
        star: Star | None = None,
        stamps: tuple[Stamp, ...] = (),
    ) -> "Report":
        findings, measured = examine(signal, methods, star, stamps)
        return cls(**vars(findings), prior=methods.prior, evidence=Evidence.of(measured.fold))

    @property
    def p_transit(self) -> float:
        """That the signal is a transit or an eclipse, and not noise or variability."""
        return self.odds.transit

    @property
    def p_planet_if_transit(self) -> float:
        """That a transit like this is of a planet, and not a false positive."""
        return self.odds.planet_if_transit

    @property
    def p_planet(self) -> float:
        """The product of `p_transit` and `p_planet_if_transit`."""
        return self.odds.planet

    @property
    def model(self) -> str:
        """The classifiers' name and hash."""
        return self.odds.model

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """The whole report on one page. Takes and returns a figure, as it has many axes."""
        from .page import plot_page

        return plot_page(self, figure)

    def save(self, path: str | Path) -> None:
        """Write the page as PNG, PDF or one self-contained HTML file, by the path's suffix."""
        suffix = checked_report_path(path).suffix.lower()
        if suffix == ".html":
            self.to_html(path)
            return
        with replacing(path) as scratch:
            self._render(scratch, suffix[1:], with_text=True)

    def to_html(self, path: str | Path | None = None) -> str:
        """The report as a self-contained page, which is also written to ``path`` if given."""
        page = _PAGE.format(title=escape(self.headline), body=self._repr_html_())
        if path is not None:
            with replacing(require_folder_for(path)) as scratch:
                scratch.write_text(page, encoding="utf-8")
        return page

    def to_text(self) -> str:
        """The verdict, its reasons and the main figures, for a terminal."""
        notes = [f"  - {note}" for note in self.remarks()]
        rows = self.ephemeris_rows() | self.rows() | self.notes()
        return "\n".join(
            [self.headline, *notes, *(f"  {name}: {value}" for name, value in rows.items())]
        )

    def remarks(self) -> list[str]:
        return [
            *self.reasons,
            *(f"Warning: {warning}" for warning in self.warnings if warning not in self.reasons),
        ]

    @property
    def headline(self) -> str:
        """The star's name and the verdict."""
        return f"{self.target or 'Signal'}: {self.verdict}"

    def _render(self, target: Any, file_format: str, with_text: bool) -> None:
        from matplotlib.figure import Figure

        from .page import plot_page

        plot_page(self, Figure(), with_text).savefig(target, format=file_format, dpi=100)

    def _repr_html_(self) -> str:
        self._render(image := io.BytesIO(), "png", with_text=False)
        source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
        return (
            f"<div><h2>{escape(self.headline)}</h2>{html_list(self.remarks())}"
            f'<img style="max-width:100%" alt="The light curve and its tests" src="{source}">'
            f"{html_table(self.ephemeris_rows() | self.rows() | self.notes())}</div>"
        )

    def summary(self) -> str:
        return (
            f"{self.verdict}, p_transit={self.p_transit:.3f}, p_planet={self.p_planet:.3f}, "
            f"S/N {self.snr:.1f}, {self.model}. {CAVEAT}"
        )

    def rows(self) -> dict[str, str]:
        tests = self.tests
        parity = (
            "not tested" if tests.odd_even_sigma is None else f"{tests.odd_even_sigma:.1f} sigma"
        )
        phase = np.mod(tests.second_phase / self.ephemeris.period.value, 1)
        return (
            {
                "p_transit, p_planet": f"{self.p_transit:.3f}, {self.p_planet:.3f}",
                "Priors": f"{self.prior[0]:g}, {self.prior[1]:g}",
                "S/N": f"{self.snr:.1f}",
                "Odd against even": parity,
                "Strongest other dip": f"{tests.second_sigma:.1f} sigma at phase {phase:.2f}",
            }
            | self.fit.rows()
            | self.planet.rows()
        )

    def notes(self) -> dict[str, str]:
        models = ", ".join([self.likeness.model, self.embedding.model, self.model])
        return {"Probabilities": CAVEAT, "Models": models}


def checked_report_path(path: str | Path) -> Path:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"A report's file name must end in one of {SUFFIXES}, unlike {path}.")
    return require_folder_for(path)
