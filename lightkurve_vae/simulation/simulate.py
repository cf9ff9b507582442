"""Realistic light curves with a known answer."""

from dataclasses import replace
from typing import NamedTuple

import astropy.units as u
import numpy as np
from astropy.time import Time
from lightkurve import LightCurve

from ..inputs.curves.curve import MAX_POINTS
from ..inputs.ephemeris import Days, Ephemeris, checked_duration
from ..inputs.quantities import as_days, positive_days, short_days
from ..numerics.arrays import Floats, wrap
from ..transit.model import Transit, typical_duration, with_depth


class _Mission(NamedTuple):
    name: str
    time_format: str
    start: float
    span: float
    cadence: float
    downlink_every: float
    noise: float


_MISSIONS = {
    "kepler": _Mission("Kepler", "bkjd", 131.5, 1460.0, 0.0204336, 31.0, 2e-4),
    "k2": _Mission("K2", "bkjd", 1977.3, 80.0, 0.0204336, 40.0, 3e-4),
    "tess": _Mission("TESS", "btjd", 1325.3, 27.4, 2 / 1440, 13.7, 8e-4),
}


def simulate(
    mission: str = "tess",
    *,
    period: Days = 3.5,
    epoch_time: Days | None = None,
    duration: Days | None = None,
    depth: float = 0.003,
    impact: float = 0.3,
    secondary_depth: float = 0.0,
    noise: float | None = None,
    variability: float = 0.001,
    rotation_period: Days = 11.0,
    span: Days | None = None,
    cadence: Days | None = None,
    gaps: bool = True,
    seed: int | None = None,
) -> LightCurve:
    """Simulate a spotted star with a transiting companion, as a mission would see it.

    Parameters
    ----------
    mission : {"tess", "kepler", "k2"}
        Sets the time format, and the defaults of ``noise``, ``span`` and ``cadence``.
    period, epoch_time, duration : float or Quantity
        In days, with the epoch in the mission's format. The default duration suits a Sun.
    depth, secondary_depth : float
        Fractions of the flux. A depth of 0 leaves a star with spots alone.
    impact : float
        How far from the star's centre the companion passes, in stellar radii.
    noise : float
        The white noise of one point.
    variability, rotation_period : float, float or Quantity
        The amplitude and period of the modulation by slowly evolving spots.
    span, cadence : float or Quantity
        How long the star is observed, and the time between points. A float is in days.
    gaps : bool
        Whether to drop a day at each downlink, and one cadence in a hundred.
    seed : int, optional
        The same seed gives the same noise and spots.

    Returns
    -------
    lightkurve.LightCurve
        Its ``ephemeris`` (``meta["EPHEMERIS"]``) holds the true ephemeris.
    """
    if (survey := _MISSIONS.get(str(mission).lower())) is None:
        raise ValueError(f"mission must be one of {list(_MISSIONS)}, not {mission!r}.")
    noise = survey.noise if noise is None else noise
    fractions = {
        "depth": depth,
        "secondary_depth": secondary_depth,
        "noise": noise,
        "variability": variability,
    }
    for name, value in (fractions | {"impact": impact}).items():
        if not 0 <= value < (1.5 if name == "impact" else 1):
            raise ValueError(f"{name} must be a fraction from 0 up to 1, not {value}.")
    period = positive_days(period, "period")
    length = (
        float(typical_duration(period)) if duration is None else checked_duration(duration, period)
    )
    epoch = survey.start + 0.3 * period if epoch_time is None else as_days(epoch_time, "epoch_time")
    step = survey.cadence if cadence is None else short_days(cadence, "cadence")
    days = survey.span if span is None else positive_days(span, "span")
    if days / step > MAX_POINTS:
        raise ValueError(f"That is {days / step:.3g} points; the limit is {MAX_POINTS:,}.")

    rng = np.random.default_rng(seed)
    elapsed = np.arange(0, days, step)
    if gaps:
        observing = elapsed % survey.downlink_every < survey.downlink_every - 1
        elapsed = elapsed[observing & (rng.random(len(elapsed)) > 0.01)]
    time = survey.start + elapsed
    flux = 1 + variability * spots(elapsed, positive_days(rotation_period, "rotation_period"), rng)
    if depth:
        transit = with_depth(period, length, depth, impact)
        flux *= eclipses(time, transit, epoch, step, secondary_depth)
    flux += noise * rng.standard_normal(len(time))
    truth = Ephemeris(period, Time(epoch, format=survey.time_format, scale="tdb"), length * u.day)
    return LightCurve(
        time=Time(time, format=survey.time_format, scale="tdb"),
        flux=flux,
        flux_err=np.full(len(time), noise),
        meta={
            "MISSION": survey.name,
            "TIMEDEL": step,
            "LABEL": "Simulated star",
            "TARGETID": None,
            "EPHEMERIS": truth,
        },
    )


def spots(time: Floats, rotation: float, rng: np.random.Generator) -> Floats:
    """The rotation period and its first harmonic, waxing and waning over many turns."""
    turns = 2 * np.pi * time / rotation
    a, b, c, d = rng.uniform(0, 2 * np.pi, 4)
    first = (1 + 0.3 * np.sin(turns / 7.3 + a)) * np.sin(turns + b)
    return first + 0.25 * np.sin(turns / 11.9 + c) * np.sin(2 * turns + d)


def eclipses(
    time: Floats,
    transit: Transit,
    epoch: float,
    exposure: float,
    secondary_depth: float = 0.0,
    secondary_phase: float = 0.5,
) -> Floats:
    """The factor by which a companion dims its star. Both eclipses last equally long."""
    flux = np.ones(len(time))
    occultation = replace(transit, limb_darkening=(0.0, 0.0))
    for shape, centre, depth in (
        (transit, 0, None),
        (occultation, secondary_phase, secondary_depth),
    ):
        if depth != 0:
            phase = wrap(time - epoch - centre * transit.period, transit.period)
            near = np.abs(phase) < (transit.duration + exposure) / 2
            scale = 1.0 if depth is None else depth / shape.depth
            flux[near] -= scale * (1 - shape.observed(phase[near], exposure))
    return flux
