"""Injecting one planet into a star, and judging whether it is recovered."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import astropy.units as u
import numpy as np

from ..inputs.curves.curve import Curve
from ..inputs.ephemeris import Days
from ..inputs.signal import Signal
from ..inputs.star import Star
from ..lpp.likeness import TransitLikeness
from ..numerics.arrays import wrap
from ..simulation.injection import Injection, inject, observed_transits, random_ephemeris
from ..transit.limb_darkening import limb_darkening
from ..transit.model import SOLAR_ORBIT
from ..transit.planet import EARTH_RADII_PER_SOLAR
from ..views.dips import NoDataInTransit
from ..views.fold import fold
from .methods import Methods
from .report import Report
from .system import System
from .verdict import CANDIDATE, SINGLE

# A search has found a signal if its period, or an alias, is right within this share.
PERIOD_TOLERANCE = 0.01
NO_RADIUS = (
    "A planet's radius needs the star's, which is not known. Give star=, as in "
    "lkv.Star(radius=0.9, logg=4.5, teff=5400)."
)


class Trial(NamedTuple):
    """What to inject. ``size`` is one of the keywords of `inject`, with its value."""

    period: float
    epoch: float
    duration: float
    impact: float
    size: dict[str, float]


@dataclass(frozen=True, eq=False)
class Host:
    """A star to inject into. Without ``limits``, those of a search, only the shape is scored."""

    curve: Curve
    star: Star
    methods: Methods
    limits: dict[str, Days | None] | None

    def trial(
        self,
        periods: tuple[float, float],
        size: dict[str, float],
        rng: np.random.Generator,
        duration: float | None = None,
        least_events: int = 0,
        place: float | None = None,
    ) -> Trial:
        """``size`` may also be a ``radius``, in Earth's."""
        if "radius" in size:
            if size["radius"] > self.earth_radii:
                raise ValueError(f"radius must be under the star's, {self.earth_radii:.3g} Earths.")
            size = {"ratio": size["radius"] / self.earth_radii}
        known = self.star.solar_densities
        signal, impact = random_ephemeris(
            *(self.curve, periods, rng, duration, least_events),
            density=known and known.value,
            ratio=size.get("ratio"),
            place=place,
        )
        return Trial(signal.period, signal.epoch, signal.duration, impact, size)

    @property
    def earth_radii(self) -> float:
        """The star's radius."""
        if (radius := self.star.solar_radii) is None:
            raise ValueError(NO_RADIUS)
        return radius.value * EARTH_RADII_PER_SOLAR

    def outcome(self, trial: Trial) -> dict[str, Any]:
        """A planet whose transits all fall in gaps is a miss."""
        control = Signal(self.curve, *trial[:3])
        row = {
            "period": trial.period * u.day,
            "duration": trial.duration * 24 * u.hour,
            "depth": trial.size.get("depth", np.nan),
            "impact": trial.impact,
            "snr": 0.0,
            "transits": observed_transits(control),
        }
        if "ratio" in trial.size:
            row["radius"] = trial.size["ratio"] * self.earth_radii * u.R_earth
        if density := self.star.solar_densities:
            orbit = SOLAR_ORBIT * np.cbrt(density.value * trial.period**2)
            row["transit_probability"] = min(1 / orbit, 1.0)
        if self.limits is not None:
            row |= {"found": False, "false_alarm_probability": np.nan, "verdict": ""}
        row |= {"lpp": np.nan, "passed": False, "control_passed": False}
        darkening = limb_darkening(self.star, self.curve.meta.get("MISSION"))
        try:
            made = inject(control, trial.impact, limb_darkening=darkening, **trial.size)
            judged = self._by_shape(made) if self.limits is None else self._by_search(made)
        except NoDataInTransit:
            return row
        return row | {"depth": made.depth, "snr": made.snr} | judged

    def _by_shape(self, made: Injection) -> dict[str, Any]:
        with_transit, without = (
            TransitLikeness.of(fold(signal, self.methods.lpp_detrend), self.methods.lpp_map)
            for signal in (made.signal, made.control)
        )
        return {
            "lpp": with_transit.lpp,
            "passed": with_transit.is_transit_like,
            "control_passed": without.is_transit_like,
        }

    def _by_search(self, made: Injection) -> dict[str, Any]:
        control = _matching(self._untouched, made.control)
        row = {"control_passed": bool(control and control.verdict in (CANDIDATE, SINGLE))}
        if (report := _matching(self._searched(made.signal.curve), made.signal)) is None:
            return row
        return row | {
            "found": True,
            "false_alarm_probability": report.false_alarm_probability,
            "verdict": report.verdict,
            "lpp": report.likeness.lpp,
            "passed": report.verdict in (CANDIDATE, SINGLE),
        }

    def _searched(self, curve: Curve) -> System:
        limits: dict[str, Any] = self.limits or {}
        return System.of(curve, self.methods, self.star, **limits)

    @cached_property
    def _untouched(self) -> System:
        return self._searched(self.curve)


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
