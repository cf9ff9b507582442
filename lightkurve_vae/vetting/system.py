"""The result of ``find_transits``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

import astropy.units as u
from astropy.table import Table

from ..ephemeris.settle import settle
from ..ephemeris.several import alone, find_signals, without
from ..inputs.curves.curve import Curve
from ..inputs.ephemeris import Days
from ..inputs.pixels.stamps import Stamp
from ..inputs.quantities import positive_days, whole_number
from ..inputs.signal import Signal
from ..inputs.star import Star, chosen_star
from ..position.difference import AnotherStar
from ..search.limits import Limits, TooShortToSearch
from ..search.periodogram import Periodogram
from ..transit.measurement import Measurement
from .evidence import ShownCurve
from .methods import Methods
from .report import Report
from .saving import Saveable
from .table import Row, as_row, as_table, columns
from .verdict import CANDIDATE, NO_SIGNAL, WRONG_PERIOD

if TYPE_CHECKING:
    from ..plots.sheet import Sheet
    from ..posterior.result import SystemPosterior

MAX_SIGNALS = 8


def checked_limit(false_alarm_limit: float) -> float:
    if not (isinstance(false_alarm_limit, Real) and 0 < false_alarm_limit <= 1):
        raise ValueError(
            f"false_alarm_limit is a probability, above 0 and at most 1, not {false_alarm_limit!r}."
        )
    return float(false_alarm_limit)


def _vetted(
    signal: Signal,
    earlier: Measurement | None,
    limits: Limits,
    methods: Methods,
    star: Star | None,
    stamps: tuple[Stamp, ...],
) -> Report:
    report = Report.of(signal, methods, star, stamps, earlier)
    if report.verdict != WRONG_PERIOD or not methods.refine:
        return report
    # Without the other signals, the search's own period may prove to be a harmonic.
    corrected = settle(Measurement(signal, methods.detrend, star), limits).signal
    return Report.of(corrected, methods, star, stamps)


class Searched(NamedTuple):
    """What it takes to search again. ``curve`` lacks the signals that were found."""

    curve: Curve
    star: Star | None
    methods: Methods
    limits: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class System(Saveable, Sequence[Report]):
    """A star's significant signals: a sequence of `Report`, strongest first.

    Attributes
    ----------
    reports : tuple of Report
        Each is vetted with the transits of the others left out.
    periodograms : tuple of Periodogram
        Of the search that found each signal.
    leftover : Periodogram or None
        Of the last search, which found nothing significant, or of the first if nothing is listed.
        None if the searches were cut short.
    warnings : tuple of str
    target : str
        The star's name, if the light curve has one.
    """

    reports: tuple[Report, ...]
    periodograms: tuple[Periodogram, ...]
    leftover: Periodogram | None
    shown: ShownCurve
    warnings: tuple[str, ...]
    target: str
    _rows: tuple[Row, ...]
    _searched: Searched
    _columns: dict[str, type]

    @classmethod
    def of(
        cls,
        curve: Curve,
        methods: Methods,
        star: Star | None = None,
        stamps: tuple[Stamp, ...] = (),
        *,
        minimum_period: Days | None = None,
        maximum_period: Days | None = None,
        max_signals: int = MAX_SIGNALS,
        false_alarm_limit: float | None = None,
        progress: bool = False,
    ) -> "System":
        most = whole_number(max_signals, "max_signals")
        usual = methods.thresholds.false_alarm_probability
        limit = usual if false_alarm_limit is None else checked_limit(false_alarm_limit)
        warnings = list(curve.warnings.values())
        options = {"minimum_period": minimum_period, "maximum_period": maximum_period}
        searched = Searched(curve, star, methods, options | {"false_alarm_limit": limit})
        try:
            limits = replace(Limits.of(curve, minimum_period, maximum_period), false_alarm=limit)
        except TooShortToSearch as error:
            return cls._of([], None, [*warnings, str(error)], curve, searched)
        found, leftover = find_signals(curve, limits, methods.detrend, most, progress)
        if leftover is None:
            cause = f"at max_signals={most}" if len(found) == most else "before reaching the noise"
            warnings.append(f"The search stopped {cause}, so there may be more signals.")
        vetted = []
        for one in found:
            try:
                signal = alone(one, found, curve)
                report = _vetted(signal, one.measured, limits, methods, star, stamps)
            except AnotherStar:
                raise
            except ValueError as error:
                warnings.append(f"A peak at {one.signal.period:.6g} d could not be vetted. {error}")
                continue
            is_the_stars_own = (
                one.foreseen and report.p_transit < methods.thresholds.p_transit_to_pass
            )
            # Who raises the limit asks to see the peaks that noise could give.
            was_asked_for = one.periodogram.false_alarm_probability > usual
            if was_asked_for or not (report.verdict == NO_SIGNAL or is_the_stars_own):
                vetted.append((report, one.periodogram))
        if found and not vetted:
            leftover = found[0].periodogram
        rest = without(curve, [cut for one in found for cut in one.cut])
        return cls._of(vetted, leftover, warnings, curve, searched._replace(curve=rest))

    @classmethod
    def _of(
        cls,
        vetted: list[tuple[Report, Periodogram]],
        leftover: Periodogram | None,
        warnings: list[str],
        curve: Curve,
        searched: Searched,
    ) -> "System":
        methods = searched.methods
        vetted.sort(key=lambda pair: -pair[0].snr)
        return cls(
            reports=tuple(report for report, _ in vetted),
            periodograms=tuple(periodogram for _, periodogram in vetted),
            leftover=leftover,
            shown=ShownCurve.of(curve),
            warnings=tuple(warnings),
            target=curve.name,
            _rows=tuple(as_row(report, methods) for report, _ in vetted),
            _searched=searched,
            _columns=columns(methods),
        )

    @overload
    def __getitem__(self, index: int) -> Report: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Report, ...]: ...
    def __getitem__(self, index: int | slice) -> Report | tuple[Report, ...]:
        return self.reports[index]

    def __len__(self) -> int:
        return len(self.reports)

    @property
    def headline(self) -> str:
        """The star's name and the number of signals."""
        count = {0: "no significant signal", 1: "1 signal"}.get(len(self), f"{len(self)} signals")
        return f"{self.target or 'Light curve'}: {count}"

    def posterior(
        self,
        signals: Sequence[int] | None = None,
        *,
        seed: int = 0,
        draws: int = 2000,
        orbit: Literal["eccentric", "circular"] | None = None,
        density_prior: bool = True,
        dilution: float | None = None,
        dilution_err: float | None = None,
        limb_darkening: tuple[float, float] | None = None,
        limb_darkening_err: float | None = None,
    ) -> "SystemPosterior":
        """The posterior of several planets that share the star's density and limb darkening.

        Parameters
        ----------
        signals : sequence of int, optional
            The places of the signals to fit. By default, those of the planet candidates.
        seed, draws, orbit, density_prior, dilution, dilution_err
            As for `Report.posterior`.
        limb_darkening, limb_darkening_err
            As for `Report.posterior`.
        """
        from ..posterior.draw import posteriors
        from ..posterior.result import SystemPosterior

        if signals is None:
            signals = [place for place, report in enumerate(self) if report.verdict == CANDIDATE]
        if not len(signals) or len(set(signals) & set(range(len(self)))) < len(signals):
            problem = f"signals={signals} is not valid" if len(signals) else "None is a candidate"
            raise ValueError(
                f"The system has {len(self)} signals. {problem}. Name each signal to fit once, by "
                "its place from 0, as in signals=[0, 1]."
            )
        planets = posteriors(
            [self[place] for place in signals],
            seed,
            draws,
            density_prior,
            orbit=orbit,
            dilution=dilution,
            dilution_err=dilution_err,
            limb_darkening=limb_darkening,
            limb_darkening_err=limb_darkening_err,
        )
        return SystemPosterior(tuple(planets), tuple(signals))

    def upper_limit(
        self, period: Days, *, recovery: float = 0.9, n: int = 120, seed: int = 0
    ) -> u.Quantity:
        """The radius of the smallest transiting planet that this search would have found.

        Planets are injected, with the signals that were found cut out, and searched for.

        Parameters
        ----------
        period : float or Quantity
            A float is in days.
        recovery : float
            The share of such planets that end as candidates or single transits, over all phases
            and impact parameters from 0 to 1.
        n, seed : int
            The number of injections, each of which takes a search, and the seed of their draws.

        Returns
        -------
        astropy.units.Quantity
            Infinite if no planet is recovered so often, as when many orbits hide in the gaps.
        """
        from .recovery import Host
        from .upper_limit import least_radius

        if not (isinstance(recovery, Real) and 0.05 <= recovery <= 0.95):
            raise ValueError(f"recovery must be a share from 0.05 to 0.95, not {recovery!r}.")
        curve, star, methods, limits = self._searched
        host = Host(curve, chosen_star(star, curve.meta), methods, limits)
        days, count = positive_days(period, "period"), whole_number(n, "n", least=30)
        return least_radius(host, days, recovery, count, seed) * u.R_earth

    def to_table(self) -> Table:
        """One row for each signal, with the columns of `vet_catalog`."""
        return as_table(self._rows, self._columns, {})

    def to_text(self) -> str:
        """One line for each signal, for a terminal."""
        from .system_page import lines

        return "\n".join([self.headline, *(f"  {line}" for line in lines(self))])

    def __repr__(self) -> str:
        return f"<System {self.to_text()}>"

    def _sheet(self) -> "Sheet":
        from .system_page import system_sheet

        return system_sheet(self)

    def _repr_html_(self) -> str:
        from .system_page import system_html

        return system_html(self)
