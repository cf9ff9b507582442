"""The depth of the secondary eclipse, whether or not one shows."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import wrap
from ..views.fold import Fold, fold_sparing

if TYPE_CHECKING:
    from .model import Transit

# In durations: the flanks that show the phase curve under the eclipse reach this far.
_REACH = 3.0
# Within this many durations of phase 0.5, a dip is the eclipse of a circular orbit.
_OPPOSITE = 1 / 3
# Tides soon round off an orbit that comes closer than a circular one of this period, in days.
_TIDAL_PERIOD = 1.2
# A wide, shallow eclipse is located no better than this, in phase.
_LEAST_LEEWAY = 0.08


@dataclass(frozen=True, kw_only=True)
class Secondary:
    """``phase`` runs from 0 to 1. The depth is at mid-eclipse, as a fraction of the flux."""

    phase: float
    depth: float
    depth_err: float

    @property
    def sigma(self) -> float:
        return self.depth / self.depth_err

    @classmethod
    def of_box(cls, fold: Fold) -> "Secondary | None":
        """The fold's strongest other dip, which costs no fit, if it could be an eclipse."""
        dips, period = fold.dips, fold.signal.period
        phase = dips.second_phase / period % 1
        if not (dips.second_present and could_be_eclipse(phase, period)):
            return None
        return cls(
            phase=phase, depth=dips.second_depth, depth_err=dips.second_depth / dips.second_sigma
        )


def could_be_eclipse(phase: float, period: float) -> bool:
    """Whether the most eccentric orbit that tides allow can put an eclipse at this phase."""
    eccentricity = max(1 - (_TIDAL_PERIOD / period) ** (2 / 3), 0)
    shift = (np.arcsin(eccentricity) + eccentricity * np.sqrt(1 - eccentricity**2)) / np.pi
    return bool(abs(phase - 0.5) <= max(shift, _LEAST_LEEWAY))


def fold_for_secondary(fold: Fold) -> tuple[Fold, float]:
    """A fold that spares the eclipse, and the days from the transit at which to seek that.

    It is at phase 0.5, or where another dip shows that could be an eclipse.
    """
    signal, dips, period = fold.signal, fold.dips, fold.signal.period
    centre, other = period / 2, dips.second_phase % period
    if Secondary.of_box(fold) and abs(other - centre) > _OPPOSITE * signal.duration:
        centre = other
    if fold.bridged and not (dips.second_present and abs(other - centre) < signal.duration / 8):
        # A trend that was not told of the eclipse has taken most of it.
        fold = fold_sparing(signal, fold.detrender, centre)
    return fold, centre


def measure_secondary(fold: Fold, centre: float, transit: "Transit") -> Secondary | None:
    """At ``centre`` days from the transit. None without data there."""
    signal, period = fold.signal, fold.signal.period
    reach = min(_REACH * transit.duration, period / 2)
    away = wrap(fold.phase - centre, period)
    near = (np.abs(away) < reach) & (np.abs(fold.phase) > (transit.duration + signal.exposure) / 2)
    eclipse = replace(transit, limb_darkening=(0.0, 0.0))
    inside = np.abs(away[near]) < (transit.duration + signal.exposure) / 2
    shape = np.zeros(near.sum())
    shape[inside] = (1 - eclipse.observed(away[near][inside], signal.exposure)) / eclipse.depth
    if shape.sum() < 1 or np.count_nonzero(~inside) < 3:
        return None
    # A phase curve peaks under the eclipse, so the baseline is part of a wave.
    terms = np.column_stack([shape, np.ones(len(shape)), np.cos(2 * np.pi * away[near] / period)])
    terms = terms if reach > period / 8 else terms[:, :2]
    covariance = np.linalg.pinv(terms.T @ terms)
    lost = fold.lost(fold.flux[near])
    solution = covariance @ (terms.T @ lost)
    # The trend's own error at the eclipse, or that of the baseline here, whichever is larger.
    noise = fold.dips.red_noise if fold.detrender else fold.dips.noise
    variance = noise**2 * max(covariance[0, 0], fold.depth_noise**2 / (shape @ shape))
    # If the eclipses disagree, their scatter is the error: one glitch is no eclipse.
    cycle = signal.cycle(signal.curve.time[fold.order[near]] - centre)
    pulls = np.bincount(cycle - cycle.min(), (terms @ covariance[0]) * (lost - terms @ solution))
    if (count := len(np.unique(cycle[inside]))) > 1:
        variance = max(variance, pulls @ pulls * count / (count - 1))
    return Secondary(
        phase=centre / period, depth=float(solution[0]), depth_err=float(variance**0.5)
    )
