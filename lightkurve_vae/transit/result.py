"""The result of ``fit_transit``."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import TYPE_CHECKING, Any, Protocol

import astropy.units as u
from astropy.time import Time
from lightkurve import FoldedLightCurve

from ..result import Result, with_error
from ..views.fold import Fold, View
from ..views.table import as_folded, fold_meta
from ..views.warnings import view_warnings
from .fit import Solution, fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

# Red noise alone seldom takes the reduced chi-square this high.
_POOR_FIT = 3.0


class Reconstruction(Protocol):
    """What `TransitFit.plot_comparison` needs of an `Embedding`."""

    @property
    def global_view(self) -> View: ...

    def reconstruct(self) -> FoldedLightCurve: ...


@dataclass(frozen=True, eq=False, repr=False)
class TransitFit(Result):
    """A Mandel-Agol fit of a circular orbit. Each ``*_err`` is 1 sigma.

    It is the best transit at the median of the shapes that the data allow, and its errors cover
    those shapes. `Report.posterior` gives the lower and the upper error of each value.

    Attributes
    ----------
    radius_ratio, impact : float
    depth : float
        The fraction of the light lost at mid-transit. On a light curve that was flattened, its
        error and the radius ratio's allow for what the filter may have taken.
    duration, epoch_time : Quantity, Time
        As fitted. ``ephemeris`` keeps the given ones.
    a_over_rstar, inclination, stellar_density
        These follow from the rest, for a circular orbit. The density is in units of the Sun's.
    limb_darkening : (float, float)
        The quadratic coefficients.
    smse : float
        The mean squared residual of the global view, over that view's variance.
    reduced_chi2 : float
        Near 1 if the model matches the data within their white noise. Above 3, a warning says so.
    converged : bool
        If False, ``warnings`` says why, and the numbers should not be used.
    """

    radius_ratio: float
    radius_ratio_err: float
    impact: float
    impact_err: float
    depth: float
    depth_err: float
    duration: u.Quantity
    duration_err: u.Quantity
    epoch_time: Time
    epoch_time_err: u.Quantity
    a_over_rstar: float
    a_over_rstar_err: float
    inclination: u.Quantity
    inclination_err: u.Quantity
    stellar_density: float
    limb_darkening: tuple[float, float]
    smse: float
    reduced_chi2: float
    converged: bool
    solution: Solution
    global_view: View
    local_view: View
    _meta: dict[str, Any]

    @classmethod
    def of(cls, fold: Fold, solution: Solution | None = None) -> "TransitFit":
        signal = fold.signal
        fold.require("a transit fit", resolution=signal.duration / 3, whole_period=False)
        solution, view = solution or fit(fold), fold.global_view()
        transit, errors = solution.transit, solution.errors
        local = fold.local_view(fold.readable_bins(2.5), 2.5)
        lost = fold.flattening_loss
        ratio_lost = transit.radius_ratio * (sqrt(1 + lost) - 1)
        warnings = view_warnings(signal, view.count, 0.0)
        if solution.failure:
            warnings["fit"] = f"The fit did not converge: {solution.failure}."
        elif transit.impact + transit.radius_ratio > 1:
            warnings["fit"] = "The fit is grazing, so the radius ratio is poorly constrained."
        if solution.reduced_chi2 > _POOR_FIT and not solution.failure:
            warnings["misfit"] = (
                f"The fit misses the data (reduced chi-square {solution.reduced_chi2:.1f}), so its "
                "numbers may be off by more than their errors. A wrong period, timing variations "
                "or spots can do that."
            )
        return cls(
            ephemeris=signal.ephemeris,
            warnings_by_topic=warnings,
            target=signal.curve.name,
            radius_ratio=float(transit.radius_ratio),
            radius_ratio_err=hypot(errors["radius_ratio"], ratio_lost),
            impact=float(transit.impact),
            impact_err=errors["impact"],
            depth=transit.depth,
            depth_err=hypot(errors["depth"], lost * transit.depth),
            duration=transit.duration * 24 * u.hour,
            duration_err=errors["duration"] * 24 * u.hour,
            epoch_time=signal.curve.time_system.time(signal.epoch + solution.offset),
            epoch_time_err=errors["epoch"] * u.day,
            a_over_rstar=transit.a_over_rstar,
            a_over_rstar_err=errors["a_over_rstar"],
            inclination=transit.inclination * u.deg,
            inclination_err=errors["inclination"] * u.deg,
            stellar_density=transit.stellar_density,
            limb_darkening=transit.limb_darkening,
            smse=solution.smse(view),
            reduced_chi2=solution.reduced_chi2,
            converged=solution.failure is None,
            solution=solution,
            global_view=view,
            local_view=local,
            _meta=fold_meta(fold),
        )

    @property
    def model(self) -> FoldedLightCurve:
        """The fitted transit in the bins of the global view."""
        return as_folded(
            self.global_view, self._meta, self.warnings, self.solution.on(self.global_view)
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The data around the transit, the fit and, below them, the residuals.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .plots import fit_chart

        return draw(fit_chart(self), ax)

    def plot_comparison(
        self, embedding: Reconstruction, axes: "NDArray[Any] | None" = None
    ) -> "NDArray[Any]":
        """The data, an auto-encoder's reconstruction and the fit side by side, over residuals.

        Parameters
        ----------
        embedding : Embedding
            Of the same signal.
        axes : ndarray of matplotlib.axes.Axes, optional
            Two rows of three axes to draw in, which are returned. A new figure by default.
        """
        from .plots import plot_comparison

        return plot_comparison(self, embedding, axes)

    def one_line(self) -> str:
        return (
            f"radius_ratio={self.radius_ratio:.4f} ± {self.radius_ratio_err:.2g}, "
            f"impact={self.impact:.2f}, depth={self.depth * 1e6:.0f} ppm, Mandel-Agol by batman"
        )

    def rows(self) -> dict[str, str]:
        return {
            "Radius ratio": with_error(self.radius_ratio, self.radius_ratio_err, ".4f"),
            "Impact parameter": with_error(self.impact, self.impact_err, ".2f"),
            "Depth": with_error(self.depth * 1e6, self.depth_err * 1e6, ".0f") + " ppm",
            "Fitted duration": with_error(self.duration, self.duration_err, ".2f") + " h",
            "Reduced chi-square": f"{self.reduced_chi2:.2f}",
            "Fit converged": "yes" if self.converged else "no",
        }
