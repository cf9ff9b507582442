"""How far any series drops during transit, and how far it does at other times by chance.

A window is five boxes of points: one in the middle and two on each side. Its drop is a parabola
through the outer four, less the middle one. Flux, centroids and pixels pass through the same
windows, so their drops can be compared whatever the true shape of the transit.
"""

from dataclasses import dataclass

import numpy as np

from ..inputs.signal import GUARD, Signal
from ..noise.polynomial import polynomial_weights
from ..numerics.arrays import LEAST_NOISE, Bools, Floats, Ints

# In durations: half the middle box, which leaves out ingress and egress, and a box on the side.
_MIDDLE, _SIDE = 0.4, 1.5
# Control windows, which lie at any phase and measure the noise: in all, and in each segment.
_CONTROLS, _FEWEST_CONTROLS = 300, 40
# A transit whose window shows less of its depth than this is lost in a gap.
_LEAST_RESPONSE = 0.3
# The middle box's own steps set the noise once they are this much larger, in the square, than
# the window's. One wild point in a lone transit then stays below three sigma.
_ROUGH_MIDDLE = 3.0


@dataclass(frozen=True, eq=False)
class Windows:
    """Windows on the transits and on controls. Each array has one row per window.

    Attributes
    ----------
    start, stop, kernel : ndarray
        The points of each box, and the weight of their sum in the drop.
    response : ndarray
        The drop that a transit of unit depth leaves in the window.
    """

    start: Ints
    stop: Ints
    kernel: Floats
    segment: Ints
    on_transit: Bools
    response: Floats

    def drop(self, values: Floats) -> Floats:
        """``values`` has one row per point."""
        return np.einsum("wb,wb...->w...", self.kernel, _sums(values, self.start, self.stop))

    def middle(self, values: Floats) -> Floats:
        """The mean in each middle box."""
        return -self.kernel[:, 2] * _sums(values, self.start[:, 2], self.stop[:, 2])

    def weights(self, squared_steps: Floats) -> Floats:
        """In proportion to each drop's inverse variance, from the steps between its points.

        A window on a thruster firing, a ramp or a cosmic ray counts little. A quiet one counts
        no more than is typical of its segment.
        """
        first = np.column_stack([self.start[:, 0], self.start[:, 2] - 1])
        last = np.column_stack([self.stop[:, -1] - 1, self.stop[:, 2]])
        whole, middle = (_sums(squared_steps, first, last) / (last - first)).T
        local = np.maximum(whole, middle / _ROUGH_MIDDLE)
        typical = np.empty_like(local)
        for segment in np.unique(self.segment):
            own = self.segment == segment
            typical[own] = np.sort(local[own])[own.sum() // 2]
        white = (self.kernel**2 * (self.stop - self.start)).sum(1)
        return 1 / (white * np.maximum(np.maximum(local, typical), LEAST_NOISE**2))


def place_windows(time: Floats, signal: Signal, cadence: float, breaks: Ints) -> Windows | None:
    """``breaks`` are the first points of new segments, and no window reaches across one.

    None if no segment has a transit with data on both sides of it, and controls.
    """
    edges = np.concatenate([[0], breaks, [len(time)]])
    first, last = signal.cycle(time[[0, -1]])
    if last - first > len(time):
        return None
    cycles = np.arange(first, last + 1)
    transits = signal.epoch + signal.period * cycles + signal.timing_offset(cycles)
    controls = time[_control_points(edges)]
    centres = np.concatenate([transits, controls])
    segment = np.searchsorted(time[breaks], centres, side="right")
    bounds = np.searchsorted(time, centres[:, None] + _box_edges(signal, cadence))
    bounds = bounds.clip(edges[segment, None], edges[segment + 1, None])
    start, stop = bounds[:, [0, 1, 3, 5, 6]], bounds[:, [1, 2, 4, 6, 7]]
    filled = stop > start
    usable = filled[:, :2].any(1) & filled[:, 2] & filled[:, 3:].any(1)
    if not usable.any():
        return None
    start, stop, segment = start[usable], stop[usable], segment[usable]
    kernel = _kernel(time - time[0], start, stop, signal.duration + cadence)
    # A rounded box. It only weights the transits and takes them out of the controls.
    phase = signal.phase_at(time) / ((signal.duration + cadence / 2) / 2)
    shape = np.maximum(1 - np.square(np.square(phase)), 0)
    response = -(kernel * _sums(shape, start, stop)).sum(1)
    on_transit = np.flatnonzero(usable) < len(transits)
    keep = ~on_transit | (response > _LEAST_RESPONSE)
    events, others = (
        np.bincount(segment[kind & keep], minlength=len(edges))
        for kind in (on_transit, ~on_transit)
    )
    keep &= ((events > 0) & (others >= _FEWEST_CONTROLS / 4))[segment]
    if not keep.any():
        return None
    segment = np.unique(segment[keep], return_inverse=True)[1]
    return Windows(start[keep], stop[keep], kernel[keep], segment, on_transit[keep], response[keep])


def _control_points(edges: Ints) -> Ints:
    most = max(_CONTROLS // (len(edges) - 1), _FEWEST_CONTROLS)
    points = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(most) + 0.5) / most
    return np.unique(points.astype(np.intp))


def _box_edges(signal: Signal, cadence: float) -> Floats:
    """In days from the centre. The side boxes stop short of the next transit where they can."""
    middle = max(_MIDDLE * signal.duration, 0.55 * cadence)
    inner = max(min(GUARD * signal.duration + cadence / 2, 0.35 * signal.period), middle)
    side = max(min(_SIDE * signal.duration, signal.period / 2 - inner), 1.5 * cadence)
    right = np.array([middle, inner, inner + side, inner + 2 * side])
    return np.concatenate([-right[::-1], right])


def _kernel(time: Floats, start: Ints, stop: Ints, time_scale: float) -> Floats:
    count = np.maximum(stop - start, 1)
    mean_time = _sums(time, start, stop) / count
    x = (mean_time - mean_time[:, 2:3]) / time_scale
    kernel = polynomial_weights(x, (stop - start) * [1, 1, 0, 1, 1], (1, 2, 3))[:, 0]
    kernel[:, 2] = -1
    return kernel / count


def _sums(values: Floats, start: Ints, stop: Ints) -> Floats:
    total = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, dtype=float, out=total[1:])
    return total[stop] - total[start]
