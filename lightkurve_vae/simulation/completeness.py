"""Injection and recovery: how often a real transit would pass."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import astropy.units as u
import numpy as np
from astropy.table import Table
from tqdm import trange

from ..inputs.ephemeris import checked_duration
from ..inputs.quantities import positive_days, whole_number
from ..lpp.likeness import TransitLikeness
from ..lpp.map import LPPMap
from ..numerics.rates import Rate
from ..result import html_table
from ..search.prepare import clean_curve
from ..views.fold import fold
from .injection import inject, log_uniform, random_ephemeris

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Completeness:
    """The outcome of `inject_and_recover`.

    Attributes
    ----------
    table : astropy.table.Table
        One row per injection. ``control_passed`` is the verdict without the transit.
    model : str
        The map's name and hash.
    """

    table: Table
    model: str

    @property
    def recovered(self) -> Rate:
        """The injections that were transit-like: ``.value``, ``.interval`` and the counts."""
        return Rate.of(self.table["passed"])

    @property
    def false_alarms(self) -> Rate:
        """The same ephemerides that were transit-like with nothing injected."""
        return Rate.of(self.table["control_passed"])

    def plot(self, axes: Any = None) -> "tuple[Axes, Axes]":
        """Completeness against S/N and against period. Takes and returns two axes."""
        from .plots import plot_completeness

        return plot_completeness(self.table, axes)

    def __repr__(self) -> str:
        rates = f"recovered {self.recovered}, false alarms {self.false_alarms}"
        return f"<Completeness: {rates}, {self.model}>"

    def _repr_html_(self) -> str:
        rows = {"Recovered": self.recovered, "False alarms": self.false_alarms, "Map": self.model}
        return html_table({name: str(value) for name, value in rows.items()})


def inject_and_recover(
    lc: Any,
    period: Any = None,
    *,
    duration: Any = None,
    depth: Any = None,
    snr: Any = None,
    n: int = 200,
    min_transits: int = 3,
    detrend: str | None = "median",
    lpp_map: Any = "kepler",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
    seed: int | None = None,
    progress: bool = True,
) -> Completeness:
    """Inject transits at random epochs, and count how many `transit_likeness` passes.

    This measures the vetting alone: each transit is scored at its true ephemeris, with no search.

    Parameters
    ----------
    lc : light curve, or list of them
        One star, or a population whose members take turns.
    period, depth, snr : value or (low, high)
        A range is drawn log-uniformly. Periods default to 1 day up to a third of the data's span.
        Give a depth (a fraction) or an S/N; the default is an S/N of 5 to 50.
    duration : float or Quantity, optional
        By default it follows from a random impact parameter and stellar density.
    n : int
        The number of injections.
    min_transits : int
        Ephemerides with fewer observed transits are drawn again.
    exclude : optional
        The star's real signals, which would otherwise count as noise.
    detrend, lpp_map, exposure_time, flux_unit
        As for `transit_likeness`.
    seed : int, optional
    progress : bool
    """
    if depth is not None and snr is not None:
        raise ValueError("Give depth or snr, not both.")
    size_name, size = (
        ("snr", (5, 50) if snr is None else snr) if depth is None else ("depth", depth)
    )
    sizes = _bounds(size, size_name)
    if size_name == "depth" and sizes[1] >= 1:
        raise ValueError(
            f"depth is a fraction of the flux, so it must be below 1, not {sizes[1]:g}."
        )
    stars = lc if isinstance(lc, list | tuple) else [lc]
    if not stars or (len(stars) > 1 and exclude is not None):
        raise ValueError("Give at least one light curve, and exclude= only with a single one.")
    curves = [
        clean_curve(star, exclude, exposure_time, flux_unit, detrend is None) for star in stars
    ]
    scorer, rng, rows = LPPMap.load(lpp_map), np.random.default_rng(seed), []
    for trial in trange(whole_number(n, "n", most=10**7), disable=not progress, unit="injection"):
        curve = curves[trial % len(curves)]
        longest = curve.span / 3
        periods = (min(1, longest / 3), longest) if period is None else _bounds(period, "period")
        length = None if duration is None else checked_duration(duration, periods[0])
        control, impact = random_ephemeris(curve, periods, rng, length, min_transits)
        made = inject(control, impact, **{size_name: log_uniform(sizes, rng)})
        with_transit, without = (
            TransitLikeness.of(fold(signal, detrend), scorer) for signal in (made.signal, control)
        )
        rows.append(
            {
                "star": trial % len(curves),
                "period": control.period * u.day,
                "duration": control.duration * 24 * u.hour,
                "depth": made.depth,
                "impact": impact,
                "snr": made.snr,
                "lpp": with_transit.lpp,
                "passed": with_transit.is_transit_like,
                "control_passed": without.is_transit_like,
            }
        )
    return Completeness(Table(rows), scorer.label)


def _bounds(value: Any, name: str) -> tuple[float, float]:
    pair = list(value) if isinstance(value, list | tuple) or np.ndim(value) else [value, value]
    if len(pair) != 2:
        raise ValueError(f"{name} must be one value or (low, high), not {value!r}.")
    low, high = (
        positive_days(x, name) if name == "period" else float(u.Quantity(x, u.one)) for x in pair
    )
    if not 0 < low <= high < np.inf:
        raise ValueError(f"{name} must be positive, with low before high, not {value!r}.")
    return low, high
