"""The result of ``measure_transits``."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import astropy.units as u
import numpy as np
from astropy.table import QTable

from ..inputs.signal import Signal
from ..inputs.time_system import TimeSystem
from ..numerics.arrays import Bools, Floats, Ints
from ..result import Result
from .events import TransitData
from .measurement import Measurement
from .model import Transit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The data of at most this many transits are kept for plots.
MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Transits(Result):
    """Each transit on its own. ``ephemeris`` is the one fitted to them, with its errors.

    The arrays have one entry for each predicted transit that has data, and `table` shows them
    with their units. ``shown`` holds the data of up to 12 transits, which ``shape`` models.
    """

    number: Ints
    predicted: Floats
    o_minus_c: Floats
    time_err: Floats
    depth: Floats
    depth_err: Floats
    coverage: Floats
    whole: Bools
    shown: TransitData
    shape: Transit
    exposure: float
    time_system: TimeSystem

    @classmethod
    def of(cls, measured: Measurement, fitted: Signal) -> "Transits":
        """Times are counted from the ephemeris of ``fitted``."""
        signal, events = measured.signal, measured.events
        assumed = signal.epoch + signal.period * events.cycle
        number = fitted.cycle(assumed)
        predicted = fitted.epoch + fitted.period * number
        late, error = np.full((2, len(number)), np.nan)
        if measured.line:
            late[events.timed], error[events.timed] = events.times
        return cls(
            ephemeris=fitted.ephemeris,
            warnings_by_topic=_warnings(fitted),
            target=signal.curve.name,
            number=number,
            predicted=predicted,
            o_minus_c=assumed + late - predicted,
            time_err=error,
            depth=events.depth,
            depth_err=events.depth_err,
            coverage=events.coverage,
            whole=events.whole,
            shown=_shown(measured, number, assumed + events.centre - predicted),
            shape=measured.shape[0],
            exposure=signal.exposure,
            time_system=signal.curve.time_system,
        )

    @property
    def used(self) -> Bools:
        return np.isfinite(self.o_minus_c)

    @cached_property
    def table(self) -> QTable:
        """One row for each predicted transit that has data.

        The columns are its ``number`` from the fitted epoch; its mid-transit ``time`` and
        ``time_err``; its ``depth`` as a fraction of the flux, ``depth_err`` and ``snr``; the share
        of it that has data (``coverage``); ``o_minus_c``, the observed time less the one that the
        fitted ephemeris gives (``predicted``); and ``used``. That is False, and the time is
        masked, if the event does not dip, is cut by a gap, or is too faint to time alone.
        """
        time = self.time_system.time(self.predicted + np.nan_to_num(self.o_minus_c))
        if not self.used.all():
            time[~self.used] = np.ma.masked
        return QTable(
            {
                "number": self.number,
                "time": time,
                "time_err": self.time_err * u.day,
                "depth": self.depth,
                "depth_err": self.depth_err,
                "snr": self.depth / self.depth_err,
                "coverage": self.coverage,
                "o_minus_c": self.o_minus_c * u.day,
                "used": self.used,
                "predicted": self.time_system.time(self.predicted),
            }
        )

    def __len__(self) -> int:
        return len(self.number)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The O-C diagram: each observed time less the calculated one.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .timing_plots import o_minus_c_chart

        return draw(o_minus_c_chart(self), ax)

    def plot_depths(self, ax: "Axes | None" = None) -> "Axes":
        """Each transit's depth.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .timing_plots import depths_chart

        return draw(depths_chart(self), ax)

    def plot_each(self, ax: "Axes | None" = None) -> "Axes":
        """Up to 12 transits side by side, each under the common shape.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A new figure by default.
        """
        from ..plots.axes import draw
        from .timing_plots import each_transit_chart

        return draw(each_transit_chart(self), ax)

    def one_line(self) -> str:
        return f"{len(self)} with data, {self.used.sum()} timed, {self.ephemeris}"

    def rows(self) -> dict[str, str]:
        return {"Transits": f"{len(self)} with data, {self.used.sum()} timed on their own"}


def _warnings(fitted: Signal) -> dict[str, str]:
    if not (aliases := fitted.aliases):
        return {}
    return {
        "aliases": f"Gaps leave the count of cycles open: {len(aliases)} other periods from "
        f"{min(aliases):.6g} to {max(aliases):.6g} d fit these data too. The period's error "
        "holds only if the count is right."
    }


def _shown(measured: Measurement, number: Ints, centre: Floats) -> TransitData:
    """Their ``cycle`` is the table's number, and their phase is from the fitted ephemeris."""
    events = measured.events
    pool = np.flatnonzero(events.whole if events.whole.sum() > MOST_SHOWN else events.coverage)
    chosen = pool[np.linspace(0, len(pool) - 1, min(len(pool), MOST_SHOWN)).astype(np.intp)]
    cycle, phase, dimming = events.points
    start, stop = (np.searchsorted(cycle, events.cycle[chosen], side) for side in ("left", "right"))
    rows = np.concatenate([np.arange(*ends) for ends in zip(start, stop, strict=True)] or [chosen])
    event = np.repeat(chosen, stop - start)
    return TransitData(number[event], phase[rows] + centre[event], dimming[rows])
