"""The duration of a transit whose period and epoch are known, by the stack of its events."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..inputs.curves.curve import Curve
from ..numerics.arrays import LEAST_NOISE, Floats, median, wrap
from ..transit.model import typical_duration
from ..transit.shapes import Shapes
from .baseline import baseline
from .binned_flux import BinnedFlux, binned

LONGEST_SHARE = 0.3
# Flanks set for a transit this much longer than the known one are clear of it.
_SCALE_PER_DURATION = 1.2
# Durations are looked for from the Sun's over this to the Sun's times this, in steps of this.
_RANGE, _STEP = 12.0, 2.0
# At each step, the durations that are tried, as shares of the one that set the baseline's flanks.
_ROUGH, _FINE = np.geomspace(0.45, 1.15, 7), np.geomspace(0.5, 1.2, 30)
# Impact parameters, and the chi-squared by which each must win: in a faint transit, noise alone
# must not tip the choice to a long V shape.
_IMPACTS, _HANDICAPS = np.array([0.3, 1.0, 0.8]), np.array([0.0, 6.4, 1.6])
_LEAST_SNR = 4.0
# In scales from mid-transit: the flanks begin and end here, and depths are averaged up to here.
_FLANK, _REACH, _CORE = 0.6, 2.0, 0.33
# The baseline has this many cells in a scale, and bends over this many.
_CELLS, _STIFFNESS = 4, 2.2
# The stack's bins, and how many of them show red noise when they are taken together.
_BINS, _MISFIT_BINS = 64, 8
# Flanks this much noisier than the usual ones are more than chance.
_NOISY = 2.0


class Shape(NamedTuple):
    """A transit's duration in days, and its S/N against all that it leaves unexplained."""

    snr: float
    duration: float
    depth: Floats = np.empty(0)
    depth_weight: Floats = np.empty(0)


def estimate_duration(curve: Curve, period: float, epoch: float, detrend: bool = True) -> float:
    """First to last contact, in days. Where no dip shows, that of a transit of the Sun."""
    usual = float(typical_duration(period))
    cadence = curve.bin_width or curve.cadence
    exposure = curve.given_exposure or curve.exposure or cadence
    longest = min(LONGEST_SHARE * period, _RANGE * usual)
    shortest = min(max(2 * cadence, 2 * usual / _RANGE), longest / 2)
    points = BinnedFlux(curve.time, 1 - curve.flux, np.ones(len(curve.time)))
    if not (flat := not detrend or curve.bin_width > 0) and shortest > 16 * cadence:
        points = binned(curve.time, curve.flux, shortest / 8)
        exposure = max(exposure, points.cadence)
    best = best_shape(points, period, epoch, (shortest, longest), exposure, flat)
    return best.duration if best.snr > _LEAST_SNR else usual


def best_shape(
    points: BinnedFlux,
    period: float,
    epoch: float,
    scales: tuple[float, float],
    exposure: float,
    flat: bool = False,
) -> Shape:
    """The best of a bank of transits, whose flanks begin between the two ``scales``, in days."""
    phase = wrap(points.time - epoch, period)
    distance = np.abs(phase)

    def fitted(scale: float, shares: Floats = _ROUGH, impacts: int = 2) -> Shape:
        reach = min(_REACH * scale, period / 2)
        near = np.flatnonzero(distance < reach)
        stack = _stack(points.select(near), phase[near] / scale, scale, reach, flat)
        if stack is None:
            return Shape(0.0, scale)
        dimming, weight, depths, depth_weights = stack
        # A planet's size sets the length of its ingress. A few sizes serve.
        size = round(np.log2(np.clip(np.average(depths, weights=depth_weights), 1e-4, 0.25)))
        durations, width = scale * shares[:, None], reach / _BINS
        middles, smear = (np.arange(_BINS) + 0.5) * width, np.hypot(exposure, width)
        bank = _shapes(size, impacts).dimming(middles / durations, smear / durations)
        snr, best = _best_of(bank, dimming, weight, flat)
        return Shape(snr, float(scale * shares[best]), depths, depth_weights)

    steps = int(np.ceil(np.log(scales[1] / scales[0]) / np.log(_STEP) - 1e-9))
    ladder = scales[0] * (scales[1] / scales[0]) ** (np.arange(steps + 1) / max(steps, 1))
    rough = max(map(fitted, ladder), key=lambda shape: shape.snr)
    scale = min(_SCALE_PER_DURATION * rough.duration, LONGEST_SHARE * period)
    fine = fitted(scale, _FINE, len(_IMPACTS))
    return fine._replace(snr=max(fine.snr, rough.snr)) if fine.snr else rough


def _stack(
    near: BinnedFlux, phase: Floats, scale: float, reach: float, flat: bool
) -> tuple[Floats, Floats, Floats, Floats] | None:
    """The mean dimming by distance from mid-transit, and each event's depth, with their weights.

    ``phase`` is in scales. None if no event has data on both sides.
    """
    if len(phase) < 3:
        return None
    event = np.append(0, np.cumsum(np.diff(near.time - phase * scale) > reach))
    flank, core = np.abs(phase) > _FLANK, np.abs(phase) < _CORE
    count, before = np.bincount(event, flank), np.bincount(event, flank & (phase < 0))
    if not (used := (count >= 3) & (flat | (before > 0) & (before < count))).any():
        return None
    if flat:
        trend = (np.bincount(event, flank * near.dimming) / count.clip(1))[event]
    else:
        trend = baseline(near.weighted(flank), scale / _CELLS, _STIFFNESS)
    lost = near.dimming - trend
    variance = np.bincount(event, flank * lost**2) / (count - (1 if flat else 2.5)).clip(1)
    weight = used / np.maximum(variance / _NOISY, max(median(variance[used]), LEAST_NOISE**2))
    inside = np.bincount(event, core)
    if not (seen := used & (inside > 0)).any():
        return None
    place = np.minimum(np.abs(phase) * (scale / reach * _BINS), _BINS - 1).astype(np.intp)
    total, sums = (np.bincount(place, x, _BINS) for x in (weight[event], weight[event] * lost))
    depths = np.bincount(event, core * lost)[seen] / inside[seen]
    return sums / np.maximum(total, 1e-300), total * 1.0, depths, (inside * weight)[seen]


@cache
def _shapes(log2_depth: int, impacts: int) -> Shapes:
    return Shapes(2 ** (log2_depth / 2), _IMPACTS[:impacts, None])


def _best_of(bank: Floats, dimming: Floats, weight: Floats, flat: bool) -> tuple[float, int]:
    """The S/N, and the place of the best duration. ``bank`` is by impact, duration and bin."""
    # Errors in the baselines add up to a constant and a parabola, which are fitted along.
    root = np.sqrt(weight)
    level = root / np.linalg.norm(root)
    bend = root * (np.arange(_BINS) + 0.5) ** 2 * (not flat)
    bend -= level * (level @ bend)
    basis = np.array([level, bend / (np.linalg.norm(bend) + 1e-300)])
    bank, data = (x - x @ basis.T @ basis for x in (bank * root, dimming * root))
    overlap, norm = np.maximum(bank @ data, 0), (bank**2).sum(2) + 1e-300
    gain = overlap**2 / norm
    best = np.unravel_index(np.argmax(gain - _HANDICAPS[: len(bank), None]), gain.shape)
    residual = (data - bank[best] * overlap[best] / norm[best]) * root
    sums, weights = (x.reshape(-1, _MISFIT_BINS).sum(1) for x in (residual, weight))
    misfit = float(sums**2 @ (1 / (weights + 1e-300))) / max(int(np.count_nonzero(weights)) - 3, 1)
    return float(np.sqrt(gain[best] / max(misfit, 1))), int(best[1])
