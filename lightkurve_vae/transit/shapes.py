"""The one table of transit shapes. batman fills it once, and transits are read from it in bulk.

The light that a disc hides depends only on its size and its distance from the star's centre, and is
linear in the limb darkening. So three layers, by size and by distance, hold every transit.
"""

from functools import cache, cached_property

import batman
import numpy as np

from ..numerics.arrays import Floats

SUN_LIKE_LIMB_DARKENING = (0.40, 0.26)
# The radius ratios of the table. A smaller planet's transit differs only in its scale.
_RATIOS = np.geomspace(4e-3, 4.0, 129)
# Steps in distance, wholly on the disc and again across the limb, and in time from mid-transit.
_DISTANCE_STEPS, _TIME_STEPS = 128, 64
# In half durations: dense near the last contact, where a small planet's egress lies.
_TIMES = 1 - np.linspace(1, 0, _TIME_STEPS + 1) ** 2
# In durations: an average over less than this is the instantaneous value.
_LEAST_SMEAR = 1e-4
_OFF_CONTACT = 1e-6


def batman_flux(
    angle: Floats, orbit: float, ratio: float, impact: float, limb_darkening: tuple[float, float]
) -> Floats:
    """At ``angle`` radians from mid-transit, on a circular orbit of this many stellar radii."""
    model = batman.TransitParams()
    model.t0, model.per, model.ecc, model.w = 0.0, 2 * np.pi, 0.0, 90.0
    model.rp, model.a, model.inc = ratio, orbit, np.degrees(np.arccos(impact / orbit))
    model.limb_dark, model.u = "quadratic", list(limb_darkening)
    # batman misreads any other memory layout without complaint.
    times = np.ascontiguousarray(angle, dtype=float).ravel()
    return batman.TransitModel(model, times).light_curve(model).reshape(np.shape(angle))


class Shapes:
    """Transits of unit duration. The arguments broadcast, and give the leading axes of each result.

    ``duty_cycle`` is the duration over the period, which bends the planet's path.
    """

    def __init__(
        self,
        ratio: Floats | float,
        impact: Floats | float,
        limb_darkening: tuple[Floats | float, Floats | float] = SUN_LIKE_LIMB_DARKENING,
        duty_cycle: Floats | float = 0.01,
    ) -> None:
        ratio, impact, linear, quadratic, arc = (
            np.asarray(x, dtype=float)[..., None]
            for x in (ratio, impact, *limb_darkening, np.pi * np.minimum(duty_cycle, 0.5))
        )
        along = np.sin(arc * _TIMES) / np.sin(arc)
        distance = np.sqrt(impact**2 + ((1 + ratio) ** 2 - impact**2).clip(0) * along**2)
        self._lost = light_lost(ratio, distance, linear, quadratic)

    @property
    def depth(self) -> Floats:
        return self._lost[..., 0]

    @cached_property
    def _parabolas(self) -> Floats:
        """The running total of the light lost, by its three terms in each step of time."""
        lost, step = self._lost, np.diff(_TIMES)
        terms = np.zeros((3, *lost.shape))
        np.cumsum((lost[..., 1:] + lost[..., :-1]) * (step / 2), axis=-1, out=terms[0, ..., 1:])
        terms[1], terms[2, ..., :-1] = lost, np.diff(lost) / (2 * step)
        return terms.reshape(3, -1)

    def dimming(self, phase: Floats, smear: Floats | float) -> Floats:
        """The mean light lost over ``smear`` around each ``phase`` of the last axis, in durations.

        It is a difference of the running total, so a transit shorter than its bin counts in full.
        """
        smear = np.maximum(smear, _LEAST_SMEAR)
        return (self._total(2 * phase + smear) - self._total(2 * phase - smear)) / (2 * smear)

    def _total(self, time: Floats) -> Floats:
        size = np.minimum(np.abs(time), 1)
        step = (_TIME_STEPS - _TIME_STEPS * np.sqrt(1 - size)).astype(np.intp)
        since = size - _TIMES.take(step)
        rows = np.arange(0, self._lost.size, _TIME_STEPS + 1).reshape(*self.depth.shape, 1)
        total, lost, bend = self._parabolas.take(step + rows, axis=1)
        return np.copysign(total + since * (lost + since * bend), time)


def light_lost(
    ratio: Floats, distance: Floats, linear: Floats | float, quadratic: Floats | float
) -> Floats:
    """To a dark disc at this distance from the star's centre. Both are in the star's radii."""
    inner, small = np.abs(1 - ratio) + 1e-12, np.minimum(ratio, 1)
    place = 1 - np.sqrt((1 - distance / inner).clip(0))
    place += np.arccos((1 - (distance - inner) / small).clip(-1, 1)) / np.pi
    size = np.interp(np.log(ratio), np.log(_RATIOS), np.arange(len(_RATIOS)))
    row, column = size.clip(0, len(_RATIOS) - 1.000001), place * _DISTANCE_STEPS
    below, left = row.astype(np.intp), column.astype(np.intp)
    table, width = _table()
    corners = [table.take(below * width + left + step, axis=1) for step in (0, 1, width, width + 1)]
    a, b, c, d = (x[0] + linear * x[1] + quadratic * x[2] for x in corners)
    low, high = a + (column - left) * (b - a), c + (column - left) * (d - c)
    return (low + (row - below) * (high - low)) * (small**2 / (1 - linear / 3 - quadratic / 6))


@cache
def _table() -> tuple[Floats, int]:
    """The light hidden of a uniform star and its change with each coefficient; a row's length."""
    share, orbit = np.linspace(0, 1, _DISTANCE_STEPS + 1), 100.0
    table = np.zeros((3, len(_RATIOS), 2 * _DISTANCE_STEPS + 2))
    for row, ratio in enumerate(_RATIOS):
        inner, small = abs(1 - ratio), min(ratio, 1)
        # batman's elliptic integrals do not converge at the very contact.
        on_disc = inner * (1 - (1 - share) ** 2) - _OFF_CONTACT
        on_limb = inner + small * (1 - np.cos(np.pi * share[1:-1]))
        angle = np.arcsin(np.append(on_disc, on_limb) / orbit)
        for layer, (linear, quadratic) in enumerate(((0, 0), (1, 0), (0, 1))):
            lost = 1 - batman_flux(angle, orbit, ratio, 0.0, (linear, quadratic))
            table[layer, row, :-2] = lost * (1 - linear / 3 - quadratic / 6) / small**2
    table[1:] -= table[0]
    return table.reshape(3, -1), table.shape[2]
