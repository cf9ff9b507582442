"""The result of ``transit_likeness``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Floats
from ..result import Result
from ..views.fold import Fold
from ..views.warnings import range_warnings, view_warnings
from .map import LPPMap, place
from .view import LPPView, lpp_view

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class TransitLikeness(Result):
    """How much a signal is shaped like the known transits.

    Attributes
    ----------
    lpp : float
        The LPP metric, a distance: lower is more transit-like.
    threshold : float
    is_transit_like : bool
        True if ``lpp`` is at most ``threshold``, unless a warning says that there is no dip or
        only a smooth trough. Eclipsing binaries pass too.
    percentile : float
        The share of the reference transits that score lower, from 0 to 100.
    normalized : float or None
        ``lpp`` over that of reference transits of like period and S/N, as in DR25. It does not
        decide ``is_transit_like``. None for NASA's map, which does not record them.
    snr : float
    model : str
        The map's name and hash.
    """

    lpp: float
    threshold: float
    is_transit_like: bool
    percentile: float
    normalized: float | None
    snr: float
    model: str
    detrend: str | None
    view: LPPView
    reference_scores: Floats

    @classmethod
    def of(cls, fold: Fold, lpp_map: LPPMap) -> "TransitLikeness":
        signal = fold.signal
        fold.require("the LPP metric", resolution=signal.duration / 3)
        view = lpp_view(fold, lpp_map.recipe)
        lpp = float(lpp_map.score(view.flux[None])[0])
        threshold = lpp_map.threshold_for(fold.detrender)
        warnings = view_warnings(signal, ~view.empty, 0.0)
        warnings |= range_warnings(f"the map '{lpp_map.name}'", lpp_map.ranges, fold)
        if fold.dips.present and not view.has_dip:
            warnings["lpp view"] = "No dip at this epoch in the binned view."
        passes = fold.dips.present and view.has_dip and lpp <= threshold
        passes = passes and not (fold.wave and fold.wave.explains_dip)
        return cls(
            signal.ephemeris,
            warnings,
            signal.curve.name,
            lpp,
            threshold,
            passes,
            float(100 * np.mean(lpp_map.reference_scores < lpp)),
            lpp_map.normalize(lpp, place(fold)),
            fold.dips.snr,
            lpp_map.label,
            fold.detrender,
            view,
            lpp_map.reference_scores,
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The binned view that was scored.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .plots import likeness_chart

        return draw(likeness_chart(self), ax)

    def plot_score(self, ax: "Axes | None" = None) -> "Axes":
        """The score among those of the reference transits.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .plots import score_chart

        return draw(score_chart(self), ax)

    @property
    def outcome(self) -> str:
        return "transit-like" if self.is_transit_like else "not transit-like"

    def one_line(self) -> str:
        return f"{self.outcome}, lpp={self.lpp:.3g} (threshold {self.threshold:.3g}), {self.model}"

    def rows(self) -> dict[str, str]:
        return {
            "Shape": self.outcome,
            "LPP (lower is better)": f"{self.lpp:.3g}, threshold {self.threshold:.3g}",
            "Known transits that score lower": f"{self.percentile:.0f}%",
            "Map": self.model,
        }
