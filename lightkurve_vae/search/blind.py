"""The search from end to end: from a light curve to its strongest signal."""

from dataclasses import replace

from astropy.units import Quantity
from tqdm import tqdm

from ..inputs.curve import Curve
from ..inputs.signal import Signal
from .candidates import Scan, scan
from .confirm import ranked
from .events import CELLS_PER_DURATION
from .limits import Limits
from .points import binned
from .polish import polished
from .pulsations import without_pulsations
from .significance import false_alarm_probability
from .weights import weighted

_PATIENCE_SECONDS = 2


def search(
    curve: Curve,
    shortest: float | Quantity | None = None,
    longest: float | Quantity | None = None,
    *,
    flat: bool,
    progress: bool,
) -> Signal:
    """The strongest dip, real or not. ``flat`` means that the curve needs no detrending."""
    limits = Limits.of(curve, shortest, longest)
    signal, _ = strongest(curve, limits, flat, progress)
    if signal is None:
        raise ValueError(
            f"The search found no dip that repeats within {limits.shortest:.3g} to "
            f"{limits.longest:.3g} d. Give period and epoch_time, other limits, or more data."
        )
    return signal


def strongest(
    curve: Curve, limits: Limits, flat: bool, progress: bool
) -> tuple[Signal | None, Scan]:
    """The best signal that can be vetted, if there is one, and all that was tried."""
    points = binned(curve.time, curve.flux, limits.durations[0] / CELLS_PER_DURATION)
    points = weighted(points if flat else without_pulsations(points))
    durations = (
        tqdm(limits.durations, "Searching", unit="duration", leave=False, delay=_PATIENCE_SECONDS)
        if progress
        else limits.durations
    )
    tried = scan(points, limits, durations)
    for found in ranked(tried, points, limits):
        if signal := polished(found, curve, points, limits):
            return _described(signal, false_alarm_probability(found.strength)), tried
    return None, tried


def _described(signal: Signal, chance: float) -> Signal:
    what = "a single dip" if signal.single else f"a period of {signal.period:.6g} d"
    note = f"The ephemeris comes from a search, which found {what}."
    return replace(signal, warnings={"search": note}, false_alarm_probability=chance)
