"""Plots of the transits one by one."""

from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Bools, Floats
from ..numerics.noise import white_noise
from ..numerics.units import MINUTES_PER_DAY
from ..plots.chart import Chart, Line, Mark, Points, Rule
from ..plots.style import DATA, FAINT, FIT, NETWORK, PPM_LABEL, ppm

if TYPE_CHECKING:
    from .transits import Transits

# Each transit's strip is this many durations wide, and its data fill this share of it.
_STRIP, _FILLED = 3.4, 0.9
# The bins across the plot, and the most in one strip.
_BINS, _MOST_BINS_EACH = 240, 60
# A transit with less of itself in the data has no depth worth showing.
_LEAST_COVERAGE = 0.3
_CROWDED = 100


def o_minus_c_chart(transits: "Transits") -> Chart:
    minutes, error = transits.o_minus_c * MINUTES_PER_DAY, transits.time_err * MINUTES_PER_DAY
    timed = transits.used.any()
    return Chart(
        [Rule(0), *_by_parity(transits, transits.used, minutes, error)] if timed else [],
        title="Transit times (O-C)",
        xlabel="Transit number",
        ylabel="Observed − calculated (min)",
        xlim=_number_limits(transits),
        counted="x",
        note="" if timed else "No transit is clear enough to time alone.",
    )


def depths_chart(transits: "Transits") -> Chart:
    depth, error = transits.depth * 1e6, transits.depth_err * 1e6
    marks: list[Mark] = [Rule(0), Rule(transits.shape.depth * 1e6, DATA, dashed=True)]
    if (cut := ~transits.whole & (transits.coverage > _LEAST_COVERAGE)).any():
        marks.append(Points(transits.number[cut], depth[cut], FAINT, size=3.5, label="partial"))
    return Chart(
        [*marks, *_by_parity(transits, transits.whole, depth, error)],
        title="Transit depths",
        xlabel="Transit number",
        ylabel="Depth (ppm)",
        xlim=_number_limits(transits),
        counted="x",
    )


def each_transit_chart(transits: "Transits") -> Chart:
    number, phase, dimming = transits.shown
    numbers, strip = np.unique(number, return_inverse=True)
    days = _STRIP * transits.shape.duration
    inside = np.abs(phase) < _FILLED * days / 2
    fine = np.linspace(-_FILLED / 2, _FILLED / 2, 61)
    model = ppm(transits.shape.observed(fine * days, transits.exposure))
    # A NaN lifts the pen between strips.
    places = np.arange(len(numbers))[:, None] + np.append(fine, np.nan)
    bins = min(_BINS // max(len(numbers), 1), _MOST_BINS_EACH)
    shown = f"{len(numbers)} of {len(transits)}" if len(numbers) < len(transits) else "all"
    return Chart(
        [
            _binned_if_dense((strip + phase / days)[inside], -dimming[inside] * 1e6, bins),
            Line(places.ravel(), np.tile(np.append(model, np.nan), len(numbers)), FIT, width=1),
        ],
        title=f"The transits one by one ({shown})",
        xlabel=f"Transit number ({_FILLED * days * 24:.3g} hours of each)",
        ylabel=PPM_LABEL,
        xlim=(-0.5, max(len(numbers), 1) - 0.5),
        xticks={place: str(each).replace("-", "−") for place, each in enumerate(numbers)},
    )


def _binned_if_dense(x: Floats, y: Floats, bins: int) -> Points:
    _, group, count = np.unique(np.floor(x * bins), return_inverse=True, return_counts=True)
    if not len(count) or np.median(count) <= 2:
        return Points(x, y)
    noise = white_noise(y)
    x, y = (np.bincount(group, values) / count for values in (x, y))
    return Points(x, y, error=noise / np.sqrt(count))


def _number_limits(transits: "Transits") -> tuple[float, float]:
    first, last = transits.number[[0, -1]] if len(transits) else (0, 0)
    room = max(0.03 * (last - first), 0.5)
    return first - room, last + room


def _by_parity(transits: "Transits", keep: Bools, values: Floats, errors: Floats) -> list[Points]:
    # As in the odd-even test, the first transit with data is odd.
    odd = (transits.number - transits.number[:1]) % 2 == 0
    size = 3.5 if keep.sum() < _CROWDED else 2

    def points(rows: Bools) -> tuple[Floats, Floats]:
        return transits.number[rows].astype(float), values[rows]

    first, second = keep & odd, keep & ~odd
    both = (
        Points(*points(first), NETWORK, error=errors[first], size=size, label="odd"),
        Points(*points(second), FIT, error=errors[second], size=size, marker="s", label="even"),
    )
    return [each for each in both if len(each.x)]
