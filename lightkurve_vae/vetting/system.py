"""The result of ``find_transits``."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, overload

from astropy.table import Table

from ..inputs.curve import Curve
from ..inputs.ephemeris import Days
from ..inputs.pixels import Stamp
from ..inputs.quantities import whole_number
from ..inputs.star import Star
from ..search.limits import Limits
from ..search.periodogram import Periodogram
from .evidence import ShownCurve
from .methods import Methods
from .report import Report
from .saving import Saveable
from .table import Row, as_row, as_table, columns
from .verdict import FALSE_ALARM_LIMIT

if TYPE_CHECKING:
    from ..plots.sheet import Sheet

MAX_SIGNALS = 8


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
        Of the last search, which found nothing significant. None if the searches were cut short.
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
        false_alarm_limit: float = FALSE_ALARM_LIMIT,
        progress: bool = False,
    ) -> "System":
        from ..search.several import alone, find_signals

        most = whole_number(max_signals, "max_signals")
        if not (isinstance(false_alarm_limit, Real) and 0 < false_alarm_limit <= 1):
            raise ValueError(
                f"false_alarm_limit is a probability, above 0 and at most 1, "
                f"not {false_alarm_limit!r}."
            )
        limits = Limits.of(curve, minimum_period, maximum_period)
        found, leftover = find_signals(
            curve, limits, methods.detrend, most, false_alarm_limit, progress
        )
        vetted = [
            (Report.of(alone(one, found, curve), methods, star, stamps), one.periodogram)
            for one in found
        ]
        vetted.sort(key=lambda pair: -pair[0].snr)
        warnings = list(curve.warnings.values())
        if leftover is None:
            cause = f"at max_signals={most}" if len(found) == most else "before reaching the noise"
            warnings.append(f"The search stopped {cause}, so there may be more signals.")
        return cls(
            reports=tuple(report for report, _ in vetted),
            periodograms=tuple(periodogram for _, periodogram in vetted),
            leftover=leftover,
            shown=ShownCurve.of(curve),
            warnings=tuple(warnings),
            target=curve.name,
            _rows=tuple(as_row(report, methods) for report, _ in vetted),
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
