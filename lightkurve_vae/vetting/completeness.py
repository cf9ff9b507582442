"""Injection and recovery: how often a real transit would be found, and pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import astropy.units as u
import numpy as np
from astropy.table import Table
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from ..ephemeris.prepare import clean_curve
from ..inputs.curves.curve import LightCurves
from ..inputs.ephemeris import Days, OtherSignals, checked_duration
from ..inputs.quantities import positive_days, whole_number
from ..inputs.star import Star, chosen_star
from ..lpp.map import LPPMap
from ..numerics.rates import Rate
from ..result import html_table
from ..simulation.injection import log_uniform
from .methods import Methods
from .recovery import Host, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Range: TypeAlias = float | u.Quantity | Sequence[float | u.Quantity]
# A worker searches the untouched star once for each task.
_MOST_PER_TASK = 25


@dataclass(frozen=True, eq=False, repr=False)
class Completeness:
    """The outcome of `inject_and_recover`.

    Attributes
    ----------
    table : astropy.table.Table
        One row per injection. ``control_passed`` is the outcome without the transit. With a search
        it also has ``found``, ``verdict`` and ``false_alarm_probability``. A known star adds the
        ``transit_probability`` of a circular orbit, and ``radius=`` the ``radius``.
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

    def plot_map(self, ax: "Axes | None" = None, *, transit_probability: bool = False) -> "Axes":
        """The share that is recovered, by period and by radius or else depth.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            A new one by default.
        transit_probability : bool
            Whether to multiply by the chance that a planet transits at all, as occurrence rates
            need. The top axis shows that chance either way, if the star is known.
        """
        from ..simulation.plots import plot_map

        return plot_map(self.table, ax, transit_probability, self.measures)

    @property
    def measures(self) -> str:
        """Whether the search was part of it, in words."""
        return "the search and the vetting" if self.found else "the shape's test alone, no search"

    def _rates(self) -> dict[str, str]:
        rates = {
            "Found": self.found,
            "Recovered": self.recovered,
            "False alarms": self.false_alarms,
        }
        return {name: str(rate) for name, rate in rates.items() if rate is not None}

    def __repr__(self) -> str:
        rates = ", ".join(f"{name.lower()} {rate}" for name, rate in self._rates().items())
        return f"<Completeness of {self.measures}: {rates}, {self.model}>"

    def _repr_html_(self) -> str:
        return html_table(
            {"Completeness of": self.measures} | self._rates() | {"Models": self.model}
        )


def inject_and_recover(
    lc: LightCurves | Sequence[LightCurves],
    period: Range | None = None,
    *,
    radius: Range | None = None,
    star: Star | Sequence[Star | None] | None = None,
    duration: Days | None = None,
    depth: Range | None = None,
    snr: Range | None = None,
    n: int = 200,
    min_transits: int | None = None,
    search: bool | None = None,
    minimum_period: Days | None = None,
    maximum_period: Days | None = None,
    detrend: str | None = "default",
    lpp_map: str | Path | LPPMap = "kepler",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Completeness:
    """Inject transits at random epochs, and count how many pass.

    Parameters
    ----------
    lc : light curve, or list of them
        One star, or a population whose members take turns.
    period, radius, depth, snr : value or (low, high)
        A range is drawn log-uniformly. Periods default to 1 day up to a third of the data's span.
        Give a radius (in Earth's), a depth (a fraction) or an S/N. The default S/N is 5 to 50.
    star : Star, or one for each light curve, optional
        By default that of the light curve. It sets the durations and the limb darkening.
    duration : float or Quantity, optional
        By default it follows from the star and a random impact parameter.
    n : int
        The number of injections.
    min_transits : int, optional
        Ephemerides with fewer observed transits are drawn again. By default none is if you give
        ``period``, so that the whole range is covered. Otherwise it is 3.
    search : bool, optional
        With True, `find_transits` must find each transit unaided, and call it a planet candidate
        or, if it happens once, a single transit. That is the default if you give ``radius``. With
        False, `transit_likeness` scores it at its true ephemeris.
    minimum_period, maximum_period : float or Quantity, optional
        The limits of that search, as for `find_transits`.
    exclude : ephemeris or list of them, optional
        The star's real signals, which would otherwise count as noise.
    detrend, lpp_map, exposure_time, flux_unit
        As for `vet`.
    seed : int, optional
        Makes the draws repeatable, whatever the number of workers.
    n_jobs : int, optional
        Workers, as in joblib: -1 for all cores.
    progress : bool
        Whether to show a progress bar.
    """
    size_name, sizes = _sizes(radius=radius, depth=depth, snr=snr)
    members = lc if isinstance(lc, list | tuple) else [lc]
    stars = star if isinstance(star, Sequence) else [star] * len(members)
    if not members or (len(members) > 1 and exclude is not None) or len(stars) != len(members):
        raise ValueError(
            "Give at least one light curve, exclude= only with a single one, and as star= either "
            "one Star or one for each."
        )
    limits = {"minimum_period": minimum_period, "maximum_period": maximum_period}
    search = radius is not None if search is None else bool(search)
    if not search and (minimum_period is not None or maximum_period is not None):
        raise ValueError(
            "minimum_period and maximum_period limit the search, so they need search=True. "
            "The injected periods are set by period=(low, high)."
        )
    methods, hosts = Methods.chosen(0.5, lpp_map, "multiview", detrend), []
    for member, own in zip(members, stars, strict=True):
        curve = clean_curve(member, exclude, exposure_time, flux_unit, detrend is None)
        hosts.append(Host(curve, chosen_star(own, curve.meta), methods, limits if search else None))
    least = (3 if period is None else 0) if min_transits is None else min_transits
    rng, trials = np.random.default_rng(seed), []
    for number in range(whole_number(n, "n", most=10**7)):
        host = hosts[number % len(hosts)]
        longest = host.curve.span / 3
        periods = (min(1, longest / 3), longest) if period is None else _bounds(period, "period")
        length = None if duration is None else checked_duration(duration, periods[0])
        trials.append(host.trial(periods, {size_name: log_uniform(sizes, rng)}, rng, length, least))
    models = [methods.lpp_map.label, *[methods.classifier.label] * search]
    return Completeness(Table(_outcomes(hosts, trials, n_jobs, progress)), ", ".join(models))


def _outcomes(
    hosts: list[Host], trials: list[Trial], n_jobs: int | None, progress: bool
) -> list[dict[str, Any]]:
    """In the order of the trials, which the hosts take in turn."""
    size = min(len(trials) // (2 * effective_n_jobs(n_jobs)) + 1, _MOST_PER_TASK)
    turns = [range(star, len(trials), len(hosts)) for star in range(len(hosts))]
    tasks = [turn[start : start + size] for turn in turns for start in range(0, len(turn), size)]
    done = Parallel(n_jobs, return_as="generator", max_nbytes=None)(
        delayed(_task)(hosts[task[0] % len(hosts)], [trials[i] for i in task]) for task in tasks
    )
    rows: dict[int, dict[str, Any]] = {}
    with tqdm(total=len(trials), disable=not progress, unit="injection") as bar:
        for found, task in zip(done, tasks, strict=True):
            rows |= {i: {"star": i % len(hosts)} | row for i, row in zip(task, found, strict=True)}
            bar.update(len(task))
    return [rows[number] for number in range(len(trials))]


def _task(host: Host, trials: list[Trial]) -> list[dict[str, Any]]:
    return [host.outcome(trial) for trial in trials]


def _sizes(**given: Range | None) -> tuple[str, tuple[float, float]]:
    sizes = {name: _bounds(value, name) for name, value in given.items() if value is not None}
    if len(sizes) > 1:
        raise ValueError(f"Give {' or '.join(sizes)}, not {'both' if len(sizes) == 2 else 'all'}.")
    if "depth" in sizes and (deepest := sizes["depth"][1]) >= 1:
        raise ValueError(
            f"depth is a fraction of the flux, so it must be below 1, not {deepest:g}."
        )
    return next(iter(sizes.items()), ("snr", (5, 50)))


def _bounds(value: Any, name: str) -> tuple[float, float]:
    pair = list(value) if isinstance(value, list | tuple) or np.ndim(value) else [value, value]
    if len(pair) != 2:
        raise ValueError(f"{name} must be one value or (low, high), not {value!r}.")
    unit = u.R_earth if name == "radius" else u.one
    low, high = (
        positive_days(x, name) if name == "period" else float(u.Quantity(x, unit).value)
        for x in pair
    )
    if not 0 < low <= high < np.inf:
        raise ValueError(f"{name} must be positive, with low before high, not {value!r}.")
    return low, high
