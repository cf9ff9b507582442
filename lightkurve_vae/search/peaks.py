"""The scan from end to end: from a light curve to its peaks, best first."""

from collections.abc import Iterator
from typing import NamedTuple

from tqdm import tqdm

from ..numerics.arrays import Floats
from .binned_flux import BinnedFlux, binned
from .candidates import Scan, scan
from .confirm import Confirmed, ranked
from .limits import Limits
from .single_events import CELLS_PER_DURATION
from .weights import weighted

_PATIENCE_SECONDS = 2


class Peaks(NamedTuple):
    points: BinnedFlux
    tried: Scan
    ranked: Iterator[Confirmed]


def find_peaks(time: Floats, flux: Floats, limits: Limits, progress: bool) -> Peaks:
    points = weighted(binned(time, flux, limits.durations[0] / CELLS_PER_DURATION))
    durations = (
        tqdm(limits.durations, "Searching", unit="duration", leave=False, delay=_PATIENCE_SECONDS)
        if progress
        else limits.durations
    )
    tried = scan(points, limits, durations)
    return Peaks(points, tried, ranked(tried, points, limits))
