"""Putting transits of a chosen depth or S/N into a real star."""

from dataclasses import dataclass, replace

import numpy as np

from ..inputs.curves.curve import Curve
from ..inputs.signal import Signal
from ..transit.model import typical_duration, with_depth
from ..views.fold import fold
from .simulate import eclipses

_ATTEMPTS = 200
_DEEPEST = 0.5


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
) -> tuple[Signal, float]:
    """An ephemeris with enough observed transits, and the impact parameter behind its duration."""
    for _ in range(_ATTEMPTS):
        period, impact = log_uniform(periods, rng), rng.uniform(0, 0.9)
        central = float(typical_duration(period, log_uniform((0.3, 3), rng)))
        length = duration or central * np.sqrt(1 - impact**2)
        signal = Signal(curve, period, curve.time[0] + rng.uniform(0, period), length)
        inside = curve.time[np.abs(signal.phase) < max(length / 4, signal.cadence / 2)]
        if len(np.unique(signal.cycle(inside))) >= least_events:
            return signal, impact
    raise ValueError(
        f"No ephemeris with a period of {periods[0]:g} to {periods[1]:g} d gave {least_events} "
        f"transits in {curve.span:.3g} d of data. Choose shorter periods or lower min_transits."
    )


def inject(
    control: Signal,
    impact: float,
    *,
    depth: float | None = None,
    snr: float | None = None,
    secondary_share: float = 0.0,
) -> Injection:
    """Multiply in a transit. Its S/N is against the star's own noise over one duration."""
    curve = control.curve
    noise = fold(control, "lightkurve").dips.red_noise

    def dimmed(depth: float) -> tuple[np.ndarray, float]:
        transit = with_depth(control.period, control.duration, depth, impact)
        factor = eclipses(
            curve.time, transit, control.epoch, control.exposure, secondary_share * depth
        )
        return factor, float(np.linalg.norm(1 - factor[control.near_transit(0.5)]) / noise)

    if depth is None:
        assert snr
        trial = 0.1 if impact > 1 else 1e-3
        depth = trial * snr / dimmed(trial)[1]
        depth = float(np.clip(depth, 1e-7, _DEEPEST))
    factor, reached = dimmed(depth)
    signal = replace(control, curve=replace(curve, flux=curve.flux * factor))
    return Injection(signal, control, depth, reached, impact)
