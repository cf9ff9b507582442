"""Injection and recovery: how often a real transit would be found, and pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import astropy.units as u
import numpy as np
from astropy.table import Table
from tqdm import trange

from ..ephemeris.prepare import clean_curve
from ..inputs.curves.curve import Curve, LightCurves
from ..inputs.ephemeris import Days, OtherSignals, checked_duration
from ..inputs.quantities import positive_days, whole_number
from ..inputs.signal import Signal
from ..lpp.likeness import TransitLikeness
from ..lpp.map import LPPMap
from ..numerics.arrays import wrap
from ..numerics.rates import Rate
from ..result import html_table
from ..simulation.injection import Injection, inject, log_uniform, random_ephemeris
from ..views.fold import fold
from .methods import Methods
from .report import Report
from .system import System
from .verdict import CANDIDATE, SINGLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Range: TypeAlias = float | u.Quantity | Sequence[float | u.Quantity]
Judge: TypeAlias = Callable[[Injection], dict[str, Any]]
# A search has found a signal if its period, or an alias, is right within this share.
PERIOD_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Completeness:
    """The outcome of `inject_and_recover`.

    Attributes
    ----------
    table : astropy.table.Table
        One row per injection. ``control_passed`` is the outcome without the transit. With a search
        it also has ``found``, ``verdict`` and ``false_alarm_probability``.
    model : str
        The name and hash of each model that judged.
    """

    table: Table
    model: str

    @property
    def recovered(self) -> Rate:
        """The injections that passed: ``.value``, ``.interval`` and the counts."""
        return Rate.of(self.table["passed"])

    @property
    def found(self) -> Rate | None:
        """The injections that the search found, whatever their verdict. None without a search."""
        return Rate.of(self.table["found"]) if "found" in self.table.colnames else None

    @property
    def false_alarms(self) -> Rate:
        """The same ephemerides that passed with nothing injected."""
        return Rate.of(self.table["control_passed"])

    def plot(self, axes: "Sequence[Axes] | None" = None) -> "tuple[Axes, Axes]":
        """Completeness against S/N and against period.

        Parameters
        ----------
        axes : two matplotlib Axes, optional
            New ones by default.
        """
        from ..simulation.plots import plot_completeness

        return plot_completeness(self.table, axes)

    def _rates(self) -> dict[str, str]:
        rates = {
            "Found": self.found,
            "Recovered": self.recovered,
            "False alarms": self.false_alarms,
        }
        return {name: str(rate) for name, rate in rates.items() if rate is not None}

    def __repr__(self) -> str:
        rates = ", ".join(f"{name.lower()} {rate}" for name, rate in self._rates().items())
        return f"<Completeness: {rates}, {self.model}>"

    def _repr_html_(self) -> str:
        return html_table(self._rates() | {"Models": self.model})


def inject_and_recover(
    lc: LightCurves | Sequence[LightCurves],
    period: Range | None = None,
    *,
    duration: Days | None = None,
    depth: Range | None = None,
    snr: Range | None = None,
    n: int = 200,
    min_transits: int = 3,
    search: bool = False,
    minimum_period: Days | None = None,
    maximum_period: Days | None = None,
    detrend: str | None = "default",
    lpp_map: str | Path | LPPMap = "kepler",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Completeness:
    """Inject transits at random epochs, and count how many pass.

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
    search : bool
        By default `transit_likeness` scores each transit at its true ephemeris, which measures
        the vetting alone. With True, `find_transits` must find it unaided, and call it a planet
        candidate or, if it happens once, a single transit.
    minimum_period, maximum_period : float or Quantity, optional
        The limits of that search, as for `find_transits`.
    exclude : ephemeris or list of them, optional
        The star's real signals, which would otherwise count as noise.
    detrend, lpp_map, exposure_time, flux_unit
        As for `vet`.
    seed : int, optional
        Makes the draws repeatable.
    progress : bool
        Whether to show a progress bar.
    """
    size_name, sizes = _sizes(depth, snr)
    stars = lc if isinstance(lc, list | tuple) else [lc]
    if not stars or (len(stars) > 1 and exclude is not None):
        raise ValueError("Give at least one light curve, and exclude= only with a single one.")
    if not search and (minimum_period is not None or maximum_period is not None):
        raise ValueError(
            "minimum_period and maximum_period limit the search, so they need search=True. "
            "The injected periods are set by period=(low, high)."
        )
    curves = [
        clean_curve(star, exclude, exposure_time, flux_unit, detrend is None) for star in stars
    ]
    if search:
        judge, model = _by_search(lpp_map, detrend, minimum_period, maximum_period)
    else:
        judge, model = _by_shape(lpp_map, "adaptive-median" if detrend == "default" else detrend)
    rng, rows = np.random.default_rng(seed), []
    for trial in trange(whole_number(n, "n", most=10**7), disable=not progress, unit="injection"):
        curve = curves[trial % len(curves)]
        longest = curve.span / 3
        periods = (min(1, longest / 3), longest) if period is None else _bounds(period, "period")
        length = None if duration is None else checked_duration(duration, periods[0])
        control, impact = random_ephemeris(curve, periods, rng, length, min_transits)
        made = inject(control, impact, **{size_name: log_uniform(sizes, rng)})
        rows.append(
            {
                "star": trial % len(curves),
                "period": control.period * u.day,
                "duration": control.duration * 24 * u.hour,
                "depth": made.depth,
                "impact": impact,
                "snr": made.snr,
                **judge(made),
            }
        )
    return Completeness(Table(rows), model)


def _by_shape(lpp_map: str | Path | LPPMap, detrend: str | None) -> tuple[Judge, str]:
    scorer = LPPMap.load(lpp_map)

    def judge(made: Injection) -> dict[str, Any]:
        with_transit, without = (
            TransitLikeness.of(fold(signal, detrend), scorer)
            for signal in (made.signal, made.control)
        )
        return {
            "lpp": with_transit.lpp,
            "passed": with_transit.is_transit_like,
            "control_passed": without.is_transit_like,
        }

    return judge, scorer.label


def _by_search(
    lpp_map: str | Path | LPPMap, detrend: str | None, shortest: Days | None, longest: Days | None
) -> tuple[Judge, str]:
    methods = Methods.chosen(prior=0.5, lpp_map=lpp_map, model="s-vrae", detrend=detrend)

    def searched(curve: Curve) -> System:
        return System.of(curve, methods, minimum_period=shortest, maximum_period=longest)

    untouched = cache(searched)

    def judge(made: Injection) -> dict[str, Any]:
        report = _matching(searched(made.signal.curve), made.signal)
        control = _matching(untouched(made.control.curve), made.control)
        return {
            "found": report is not None,
            "false_alarm_probability": report.false_alarm_probability if report else np.nan,
            "verdict": report.verdict if report else "",
            "lpp": report.likeness.lpp if report else np.nan,
            "passed": bool(report and report.verdict in (CANDIDATE, SINGLE)),
            "control_passed": bool(control and control.verdict in (CANDIDATE, SINGLE)),
        }

    return judge, f"{methods.lpp_map.label}, {methods.classifier.label}"


def _matching(system: System, truth: Signal) -> Report | None:
    """The report on the injected signal, if there is one."""
    once = len(np.unique(truth.cycle(truth.curve.time[truth.near_transit(0.5)]))) == 1
    for report in system:
        found = report.ephemeris
        periods = u.Quantity([found.period, *found.aliases]).value
        right = (
            once if found.single else np.abs(periods / truth.period - 1).min() < PERIOD_TOLERANCE
        )
        late = wrap(truth.curve.time_system.days(found.epoch_time) - truth.epoch, truth.period)
        if right and abs(late) < truth.duration:
            return report
    return None


def _sizes(depth: Range | None, snr: Range | None) -> tuple[str, tuple[float, float]]:
    if depth is None:
        return "snr", _bounds((5, 50) if snr is None else snr, "snr")
    if snr is not None:
        raise ValueError("Give depth or snr, not both.")
    depths = _bounds(depth, "depth")
    if depths[1] >= 1:
        raise ValueError(
            f"depth is a fraction of the flux, so it must be below 1, not {depths[1]:g}."
        )
    return "depth", depths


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
