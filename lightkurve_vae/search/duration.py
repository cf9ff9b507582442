"""The duration of a transit whose period and epoch are known."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..inputs.curve import Curve
from ..numerics.arrays import Floats
from ..transit.model import Transit, typical_duration
from .stack import BINS, stacked

LONGEST_SHARE = 0.3
# Flanks set for a transit this much longer than the known one are clear of it.
SCALE_PER_DURATION = 1.2
# Durations are looked for from the Sun's over this to the Sun's times this, in steps of so much.
_RANGE, _STEP = 12.0, 2.0
# At each step, the durations that are tried, as shares of the one that set the baseline's flanks.
_ROUGH, _FINE = np.geomspace(0.45, 1.15, 7), np.geomspace(0.5, 1.2, 30)
# Impact parameters, and the chi-squared by which each must win: in a faint transit, noise alone
# must not tip the choice to a long V shape.
_IMPACTS, _HANDICAPS = (0.3, 0.8, 1.0), np.array([0.0, 1.6, 6.4])
_LEAST_SNR = 4.0
# Misfit is measured over this many bins at a time, where red noise shows.
_MISFIT_BINS = 8
_PROFILE_PHASE = np.linspace(-0.5, 0.5, 201)


class Shape(NamedTuple):
    """A transit's duration in days, and its S/N against all that it leaves unexplained.

    ``white_snr`` is against the noise of the flanks alone: of two ephemerides, the better one has
    more. ``depth`` and ``depth_weight`` are those of each transit.
    """

    snr: float
    duration: float
    white_snr: float = 0.0
    depth: Floats = np.empty(0)
    depth_weight: Floats = np.empty(0)


def estimate_duration(curve: Curve, period: float, epoch: float, detrend: bool = True) -> float:
    """First to last contact, in days. Where no dip shows, that of a transit of the Sun."""
    usual = float(typical_duration(period))
    cadence = curve.bin_width or curve.cadence
    exposure = curve.given_exposure or curve.exposure or cadence
    longest = min(LONGEST_SHARE * period, _RANGE * usual)
    shortest = min(max(2 * cadence, 2 * usual / _RANGE), longest / 2)
    flat = not detrend or curve.bin_width > 0
    best = best_shape(
        curve.time, 1 - curve.flux, period, epoch, (shortest, longest), exposure, flat
    )
    return best.duration if best.snr > _LEAST_SNR else usual


def best_shape(
    time: Floats,
    dimming: Floats,
    period: float,
    epoch: float,
    scales: tuple[float, float],
    exposure: float,
    flat: bool = False,
) -> Shape:
    """The best of a bank of transits, whose flanks begin between the two ``scales``, in days."""

    fitted = partial(shape_at, time, dimming, period, epoch, exposure=exposure, flat=flat)
    steps = int(np.ceil(np.log(scales[1] / scales[0]) / np.log(_STEP) - 1e-9))
    ladder = scales[0] * (scales[1] / scales[0]) ** (np.arange(steps + 1) / max(steps, 1))
    rough = max(map(fitted, ladder), key=lambda shape: shape.snr)
    fine = fitted(min(SCALE_PER_DURATION * rough.duration, LONGEST_SHARE * period), fine=True)
    return fine._replace(snr=max(fine.snr, rough.snr)) if fine.snr else rough


def shape_at(
    time: Floats,
    dimming: Floats,
    period: float,
    epoch: float,
    scale: float,
    exposure: float,
    flat: bool = False,
    fine: bool = False,
) -> Shape:
    """The best transit that fits within the flanks of one ``scale``, in days."""
    stack = stacked(time, dimming, period, epoch, scale, flat)
    if stack is None or not len(stack.depth):
        return Shape(0.0, scale)
    depth = float(stack.depth @ stack.depth_weight / stack.depth_weight.sum())
    durations, impacts = (scale * _FINE, _IMPACTS) if fine else (scale * _ROUGH, _IMPACTS[::2])
    bank = _bank(durations, impacts, depth, stack.reach / BINS, exposure)
    best = _best_of(bank, durations, stack.dimming, stack.weight, flat)
    return Shape(*best, stack.depth, stack.depth_weight)


def _bank(
    durations: Floats, impacts: tuple[float, ...], depth: float, width: float, exposure: float
) -> Floats:
    """The dimming by impact, duration and bin, averaged over an exposure or a bin."""
    # A planet's size sets the length of its ingress. A few sizes serve.
    size = round(np.log2(min(max(depth, 1e-4), 0.25)))
    smear, phase = np.hypot(exposure, width), (np.arange(BINS) + 0.5) * width
    edges = np.add.outer([-smear / 2, smear / 2], phase)[:, None] / durations[:, None]
    lost = np.array([np.interp(edges, _PROFILE_PHASE, _light_lost(size, b)) for b in impacts])
    return lost[:, 1] - lost[:, 0]


@cache
def _light_lost(log2_depth: int, impact: float) -> Floats:
    """The running total across a transit of unit duration."""
    transit = Transit(20.0, 1.0, 2 ** (log2_depth / 2), impact)
    dimming = 1 - transit.flux((_PROFILE_PHASE[1:] + _PROFILE_PHASE[:-1]) / 2)
    return np.append(0, np.cumsum(dimming)) / dimming.sum()


def _best_of(
    bank: Floats, durations: Floats, dimming: Floats, weight: Floats, flat: bool
) -> tuple[float, float, float]:
    """The S/N, the duration and the white S/N."""
    # Errors in the baselines add up to a constant and a parabola, which are fitted along.
    root = np.sqrt(weight)
    level = root / np.linalg.norm(root)
    bend = root * (np.arange(BINS) + 0.5) ** 2 * (not flat)
    bend -= level * (level @ bend)
    basis = np.array([level, bend / (np.linalg.norm(bend) + 1e-300)])
    bank, data = (x - x @ basis.T @ basis for x in (bank * root, dimming * root))
    overlap, norm = np.maximum(bank @ data, 0), (bank**2).sum(2) + 1e-300
    gain = overlap**2 / norm
    best = np.unravel_index(np.argmax(gain - _HANDICAPS[: len(bank), None]), gain.shape)
    residual = (data - bank[best] * overlap[best] / norm[best]) * root
    sums, weights = (x.reshape(-1, _MISFIT_BINS).sum(1) for x in (residual, weight))
    misfit = float(sums**2 @ (1 / (weights + 1e-300))) / max(int(np.count_nonzero(weights)) - 3, 1)
    white_snr = float(np.sqrt(gain[best]))
    return white_snr / max(misfit, 1) ** 0.5, float(durations[best[1]]), white_snr
