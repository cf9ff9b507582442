"""The straight line through the transit times: a period and an epoch, with their errors."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from ..inputs.signal import Signal
from ..numerics.arrays import Bools, Floats, Ints, median, on_grid, run_starts
from ..views.events import spans_of
from ..views.fold import Fold
from .aliases import find_aliases
from .events import Events, best_shifts
from .model import Transit

# The times of single transits decide if they hold this share of all the information.
_TIMED_SHARE = 0.7
# A time this many sigma from the line, and from the scatter about it, is left out.
_OUTLIER_SIGMA = 4.0
# Faint transits are added up in this many spans of time, within which the drift is negligible.
_SPANS = 12
# In cycles. Information that is spread less than this lies in one transit, and holds no period.
_LEAST_SPREAD = 0.1
# An error within this factor of ours is as good.
AS_GOOD = 1.5
_UPSAMPLING, _TRIALS, _ZOOMS = 6, 15, 3
# The joint fit looks this share of the trial shifts to each side, and then this many sigma.
_FIRST_REACH, _ZOOM_SIGMA = 0.4, 4.0


@dataclass(frozen=True, kw_only=True)
class LinearEphemeris:
    """Transit number n comes ``offset + (n - pivot) * slope`` days after its predicted time.

    ``pivot`` is the cycle at which the two errors are independent. ``slope_err`` is None if only
    one transit was seen.
    """

    pivot: float
    offset: float
    offset_err: float
    slope: float = 0.0
    slope_err: float | None = None

    def at(self, cycle: Floats | Ints | float) -> Floats:
        return np.asarray(self.offset + (cycle - self.pivot) * self.slope)

    def error_at(self, cycle: float) -> float:
        return float(np.hypot(self.offset_err, (cycle - self.pivot) * (self.slope_err or 0)))


def is_sharper(error: float | None, own: float) -> bool:
    """Whether a given error is clearly smaller than that which these data allow."""
    return error is not None and error < own / AS_GOOD


def fit_line(events: Events) -> LinearEphemeris | None:
    """To the single times or, where the transits are too faint for that, to all data at once."""
    usable = events.usable if events.whole.any() else events.coverage > 0
    if not usable.any():
        return None
    power = events.snr.clip(0) ** 2
    if events.timed.sum() > 1 and power[events.timed].sum() > _TIMED_SHARE * power[usable].sum():
        return _through_times(events.cycle[events.timed].astype(float), *events.times)
    if np.ptp(events.centre[usable]) > 0:
        # The events were aligned, and their wandering outweighs the error of any one time.
        late = events.centre[usable]
        return _least_squares(
            cycle=events.cycle[usable] * 1.0, late=late, error=late.std() + 0 * late
        )
    return _through_likelihoods(events, usable)


def _through_times(cycle: Floats, late: Floats, error: Floats) -> LinearEphemeris:
    line = _least_squares(cycle, late, error)
    if len(cycle) < 5:
        return line
    misfit = np.abs(late - line.at(cycle)) / error
    kept = misfit < _OUTLIER_SIGMA * max(1.5 * median(misfit), 1)
    return line if kept.all() else _least_squares(cycle[kept], late[kept], error[kept])


def _least_squares(cycle: Floats, late: Floats, error: Floats) -> LinearEphemeris:
    weight = error**-2
    pivot, offset = (float(weight @ x / weight.sum()) for x in (cycle, late))
    leverage = weight @ (cycle - pivot) ** 2
    slope = float(weight @ ((cycle - pivot) * late) / leverage)
    chi2, freedom = weight @ (late - offset - slope * (cycle - pivot)) ** 2, len(cycle) - 2
    # Scatter beyond the errors, from spots or timing variations, widens them.
    widening = np.sqrt(max(chi2 / freedom, 1)) if freedom > 1 else 1.0
    return LinearEphemeris(
        pivot=pivot,
        offset=offset,
        offset_err=float(widening / np.sqrt(weight.sum())),
        slope=slope,
        slope_err=float(widening / np.sqrt(leverage)),
    )


def _through_likelihoods(events: Events, usable: Bools) -> LinearEphemeris:
    """The mean and width of the posterior, on a grid of lines that closes in on its peak."""
    cycle, shifts = events.cycle[usable], events.shifts
    weight, centre = events.weight[usable, len(shifts) // 2], float(events.centre[usable].mean())
    pivot = float(weight @ cycle / weight.sum())
    spread = float(np.sqrt(weight @ (cycle - pivot) ** 2 / weight.sum()))
    if spread < _LEAST_SPREAD:
        best = weight.argmax()
        (shift,), (error,) = best_shifts(events.log_likelihood[usable][[best]], shifts)
        return LinearEphemeris(
            pivot=float(cycle[best]), offset=centre + float(shift), offset_err=float(error)
        )
    first = run_starts(spans_of(cycle, _SPANS))
    lever = (
        np.add.reduceat(weight * (cycle - pivot), first) / np.add.reduceat(weight, first) / spread
    )
    fine = np.linspace(shifts[0], shifts[-1], _UPSAMPLING * len(shifts))
    sums = np.add.reduceat(events.log_likelihood[usable], first)
    table = CubicSpline(shifts, sums, axis=1)(fine).ravel()
    rows = len(fine) * np.arange(len(first))[:, None]

    unit = np.linspace(-1, 1, _TRIALS)
    trials = np.array(np.meshgrid(unit, unit)).reshape(2, -1)
    mean, reach = np.zeros((2, 1)), np.full((2, 1), _FIRST_REACH * shifts[-1])
    for _ in range(_ZOOMS):
        lines = mean + reach * trials
        place = (lines[0] + np.outer(lever, lines[1]) - fine[0]) / (fine[1] - fine[0])
        total = on_grid(table, rows + place.clip(0, len(fine) - 1.001)).sum(0)
        density = np.exp(total - total.max())
        density /= density.sum()
        mean = (lines @ density)[:, None]
        spacing = reach * (unit[1] - unit[0])
        width = np.maximum(np.sqrt((lines - mean) ** 2 @ density)[:, None], spacing / 4)
        reach = np.minimum(_ZOOM_SIGMA * width, _FIRST_REACH * shifts[-1])
    (offset, tilt), (offset_err, tilt_err) = mean.ravel().tolist(), width.ravel().tolist()
    return LinearEphemeris(
        pivot=pivot,
        offset=centre + offset,
        offset_err=offset_err,
        slope=tilt / spread,
        slope_err=tilt_err / spread,
    )


def on_line(signal: Signal, events: Events, line: LinearEphemeris | None) -> Signal:
    """The signal at the fitted ephemeris, with its errors and aliases and an epoch in the data."""
    if line is None:
        return signal
    moved = signal.moved(float(line.at(0)), line.slope)
    aliases = () if signal.single else find_aliases(moved, events, line.offset_err)
    # Aliases agree only on the transits that were seen.
    seen = events.cycle[events.usable]
    cycle = int(seen[np.abs(seen - line.pivot).argmin()]) if aliases else round(line.pivot)
    return replace(
        moved,
        epoch=moved.epoch + cycle * moved.period,
        epoch_err=line.error_at(cycle),
        period_err=None if signal.single else line.slope_err,
        aliases=aliases,
        alignment=None,
    )


def rough_shape(folded: Fold) -> Transit:
    """An ordinary transit of the fold's depth and duration, where none has been fitted."""
    ratio = np.sqrt(np.clip(folded.dips.depth, 1e-8, 0.25))
    return Transit(folded.signal.period, folded.signal.duration, float(ratio))
