"""Putting transits of a chosen radius, depth or S/N into a real star."""

from dataclasses import dataclass, replace

import numpy as np

from ..inputs.curves.crowding import flux_share
from ..inputs.curves.curve import Curve
from ..inputs.signal import Signal
from ..transit.model import Transit, typical_duration, with_depth
from ..transit.shapes import SUN_LIKE_LIMB_DARKENING
from ..views.fold import fold
from .simulate import eclipses

_ATTEMPTS = 200
_DEEPEST = 0.5
# An unknown star's density is drawn between these, in the Sun's.
_DENSITIES, _CLEAR_OF_LIMB = (0.3, 3), 0.9


@dataclass(frozen=True, eq=False)
class Injection:
    """``control`` is the same ephemeris on the untouched star."""

    signal: Signal
    control: Signal
    depth: float
    snr: float
    impact: float


def log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def random_ephemeris(
    curve: Curve,
    periods: tuple[float, float],
    rng: np.random.Generator,
    duration: float | None = None,
    least_events: int = 3,
    *,
    density: float | None = None,
    ratio: float | None = None,
    place: float | None = None,
) -> tuple[Signal, float]:
    """An ephemeris with enough observed transits, and the impact parameter behind its duration.

    ``density`` is the star's, in the Sun's. A planet with a radius ``ratio`` may lie anywhere with
    its centre on the disc, and any other stays clear of the limb. A ``place`` from 0 to 1 within
    that range is random unless it is given.
    """
    for _ in range(_ATTEMPTS):
        period = log_uniform(periods, rng)
        impact = (rng.random() if place is None else place) * (1 if ratio else _CLEAR_OF_LIMB)
        central = float(typical_duration(period, density or log_uniform(_DENSITIES, rng)))
        length = duration or central * np.sqrt((1 + (ratio or 0)) ** 2 - impact**2)
        signal = Signal(curve, period, curve.time[0] + rng.uniform(0, period), length)
        if observed_transits(signal) >= least_events:
            return signal, impact
    raise ValueError(
        f"No ephemeris with a period of {periods[0]:g} to {periods[1]:g} d gave {least_events} "
        f"transits in {curve.span:.3g} d of data. Choose shorter periods or lower min_transits."
    )


def observed_transits(signal: Signal) -> int:
    inside = np.abs(signal.phase) < max(signal.duration / 4, signal.cadence / 2)
    return len(np.unique(signal.cycle(signal.curve.time[inside])))


def inject(
    control: Signal,
    impact: float,
    *,
    depth: float | None = None,
    snr: float | None = None,
    ratio: float | None = None,
    limb_darkening: tuple[float, float] = SUN_LIKE_LIMB_DARKENING,
    secondary_share: float = 0.0,
) -> Injection:
    """Multiply in a transit. Its S/N is against the star's own noise over one duration.

    A radius ``ratio`` is diluted by the light of other stars that the flux still holds.
    """
    curve = control.curve
    noise = fold(control, "lightkurve").dips.red_noise
    shape = control.period, control.duration

    def dimmed(transit: Transit, share: float = 1.0) -> Injection:
        second = secondary_share * transit.depth
        lost = share * (1 - eclipses(curve.time, transit, control.epoch, control.exposure, second))
        signal = replace(control, curve=replace(curve, flux=curve.flux * (1 - lost)))
        reached = float(np.linalg.norm(lost[control.near_transit(0.5)]) / noise)
        return Injection(signal, control, share * transit.depth, reached, impact)

    if ratio is not None:
        return dimmed(Transit(*shape, ratio, impact, limb_darkening), flux_share(curve.meta))
    if depth is None:
        assert snr
        trial = dimmed(with_depth(*shape, 0.1 if impact > 1 else 1e-3, impact, limb_darkening))
        depth = float(np.clip(trial.depth * snr / max(trial.snr, 1e-9), 1e-7, _DEEPEST))
    return replace(dimmed(with_depth(*shape, depth, impact, limb_darkening)), depth=depth)
