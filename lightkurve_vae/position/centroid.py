"""Where a dip comes from, by how the centroid moves in transit.

When a source dims, the centre of light moves away from it. That shift over the depth is the
source's distance from the centre of light.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import i0e, i1e

from ..inputs.curves.curve import MIN_POINTS
from ..inputs.curves.gaps import LONG_GAP
from ..numerics.arrays import LEAST_NOISE, Floats, Ints
from ..views.fold import Fold
from .windows import Windows, place_windows

# A new quarter or sector, whose axes may have turned, shows as a jump of the centroid: this many
# pixels across a gap, or this many without one. A gap of this many days is taken for one as well.
_JUMP_AT_GAP, _JUMP, _NEW_SEASON = 0.5, 3.0, 15.0
# A control that lies further out than this many times the typical one is a secondary eclipse or
# a fault. The scatter among the transits shows whether they have the like.
_WILD_CONTROL = 6.0
# A dip that is this many sigma deeper in the file's aperture flux has been through a filter.
_CLEARLY_DEEPER = 2.0
_RICE_ITERATIONS = 20


@dataclass(frozen=True)
class CentroidOffset:
    """The distance of a dip's source from the centre of light, in pixels.

    Attributes
    ----------
    offset, shift_err : float
        The distance, and its error from the noise of the centroids alone.
    depth_snr : float
        Of the depth that the shift was divided by.
    events, segments : int
        The transits, and the quarters or sectors, that were used.
    """

    offset: float
    shift_err: float
    depth_snr: float
    events: int
    segments: int

    @property
    def offset_err(self) -> float:
        return self.error_at(self.offset)

    def sigma_beyond(self, distance: float) -> float:
        """By how many sigma the shift exceeds that of a source ``distance`` pixels away."""
        return (self.offset - distance) / self.error_at(distance)

    def error_at(self, distance: float) -> float:
        """The error that the offset would have, were the source ``distance`` pixels away."""
        return float(np.hypot(self.shift_err, distance / self.depth_snr))


def measure_centroid(fold: Fold) -> CentroidOffset | None:
    """None if there are no centroids that vary, no transit that they cover, or no dip."""
    signal, curve = fold.signal, fold.signal.curve
    if curve.centroid is None:
        return None
    time, flux, (column, row) = curve.time, curve.flux, curve.centroid.T
    if not (known := np.isfinite(column) & np.isfinite(row)).all():
        time, flux, column, row = time[known], flux[known], column[known], row[known]
    if len(time) < MIN_POINTS:
        return None
    squared_steps = np.square(np.diff(column)) + np.square(np.diff(row))
    breaks = _new_segments(time, column + 1j * row, squared_steps)
    squared_steps[breaks - 1] = 0
    windows = place_windows(time, signal, signal.cadence, breaks)
    if windows is None or not squared_steps.any():
        return None
    # Steps into and out of a deep eclipse are no noise, up to the depth of a V with this mean.
    explained = 2 * abs(fold.dips.depth) * signal.near_transit()[known][1:]
    # The flux as it came, since a filter that ate part of the dip would exaggerate the offset.
    depth, depth_err = _depth(windows, flux, explained, breaks)
    if curve.sap_flux is not None and ((unfiltered := curve.sap_flux[known]) > 0).all():
        whole, whole_err = _depth(windows, unfiltered, explained, breaks)
        if whole - _CLEARLY_DEEPER * whole_err > depth:
            depth, depth_err = whole, whole_err
    if not 0 < depth < 1:
        return None
    shift = windows.drop(column - column[0]) + 1j * windows.drop(row - row[0])
    shifts = _amplitudes(windows, shift, windows.weights(squared_steps), windows.segment)
    size, size_err = np.multiply(_common_size(*shifts), (1 - depth) / depth)
    return CentroidOffset(
        float(size),
        float(size_err),
        depth / depth_err,
        int(windows.on_transit.sum()),
        int(windows.segment.max()) + 1,
    )


def _depth(windows: Windows, flux: Floats, explained: Floats, breaks: Ints) -> tuple[float, float]:
    """Over all segments, with its error. Relative steps up to ``explained`` are no noise."""
    lost = windows.drop(flux)
    level = np.maximum(lost + windows.middle(flux), LEAST_NOISE)
    steps = np.abs(np.diff(flux)) / np.maximum(flux[1:], LEAST_NOISE)
    steps[breaks - 1] = 0
    weight = windows.weights(np.square((steps - explained).clip(0, 1)))
    depth, error = _amplitudes(windows, lost / level, weight, np.zeros_like(windows.segment))
    return float(depth[0]), float(error[0])


def _new_segments(time: Floats, position: np.ndarray, squared_steps: Floats) -> Ints:
    gap = np.diff(time)
    long = np.flatnonzero((gap > LONG_GAP) | (squared_steps > _JUMP**2))
    # Medians of five points on each side, since one wild centroid is no jump.
    around = position[(long[:, None] + np.arange(-4, 6)).clip(0, len(time) - 1)]
    before, after = np.sort(around[:, :5])[:, 2], np.sort(around[:, 5:])[:, 2]
    jumped = np.abs(after - before) > np.where(gap[long] > LONG_GAP, _JUMP_AT_GAP, _JUMP)
    return long[jumped | (gap[long] > _NEW_SEASON)] + 1


def _amplitudes(
    windows: Windows, drop: np.ndarray, weight: Floats, group: Ints
) -> tuple[Floats, Floats]:
    """The transit's amplitude in each group of windows, and its error.

    A complex ``drop`` is a vector. Its size is returned, with the error along it: K2's roll
    makes one direction far noisier than the other.
    """
    transit, response = windows.on_transit, windows.response
    share = transit * weight * response
    information = np.bincount(group, share * response)
    mean = np.bincount(group, share * drop.real) + 1j * np.bincount(group, share * drop.imag)
    mean /= information
    along = np.exp(-1j * np.angle(mean))[group]
    squares = ((drop - mean[group] * response) * along).real ** 2 * weight
    control = squares[~transit]
    control = np.minimum(control, _WILD_CONTROL**2 * np.median(control))
    by_chance = np.bincount(group[~transit], control) / np.bincount(group[~transit])
    repeats = np.maximum(np.bincount(group[transit]) - 1, 1)
    among_transits = np.bincount(group[transit], squares[transit]) / repeats
    error = np.sqrt(np.maximum(by_chance, among_transits) / information)
    size = np.abs(mean) if np.iscomplexobj(drop) else mean.real
    return size, np.maximum(error, LEAST_NOISE)


def _common_size(size: Floats, error: Floats) -> tuple[float, float]:
    """The likeliest length of vectors that point anywhere, by Rice's distribution.

    Noise only ever lengthens a vector, so a plain mean over many quarters would show an offset.
    """
    weight = error**-2
    total = weight.sum()
    common = weight @ size / total
    for _ in range(_RICE_ITERATIONS):
        alignment = common * size * weight
        common = weight @ (size * i1e(alignment) / i0e(alignment)) / total
    # Noise in two axes gives each segment a chi-square of up to 2.
    disagreement = weight @ (size - common) ** 2 / (2 * len(size))
    return float(common), float(np.sqrt(max(disagreement, 1) / total))
