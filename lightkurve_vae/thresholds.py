"""Every line that a check or the verdict draws, in one table."""

from dataclasses import dataclass, fields
from numbers import Real

# The order in which checks are shown: is it real, is it periodic, is it a planet, is it here?
CHECK_NAMES = (
    *("snr", "shape", "sinusoid", "ephemeris", "period", "events", "consistency", "timing"),
    *("odd_even", "odd_even_timing", "secondary", "radius", "density", "centroid", "pixels"),
)
_PROBABILITIES = (
    *("false_alarm_probability", "p_transit", "p_planet_if_transit", "p_planet"),
    *("p_transit_to_pass", "fpp", "nfpp"),
)


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """Where the checks fail, and what a failure costs. They change no measurement.

    Give only those that you want to change, as in ``lc.vet(thresholds=Thresholds(snr=10))``.

    Parameters
    ----------
    snr : float
        The least S/N. The default is the Kepler pipeline's.
    sinusoid_share : float
        The least share of the dip that must lie below a smooth wave. It is low, because a duration
        that is too short puts the wave's flanks inside a real transit.
    events : float
        The fewest transits. Any two dips make a period, and the third is the test of it.
    consistency_sigma, timing_sigma, odd_even_sigma, odd_even_timing_sigma, secondary_sigma : float
        How significant the finding of each of these checks must be.
    radius : float
        The largest planet, in Earth radii. The most inflated reach 2.1 times Jupiter's.
    density_factor : float
        How far the density that the transit implies may lie from the star's. An eccentricity of
        0.5 can move it by the default.
    centroid_sigma, pixels_sigma : float
        How significant an offset must be. The pixels' fit searches two axes, so it needs more.
    false_alarm_probability : float
        A searched signal must be less likely than this to be the highest peak of noise.
    p_transit, p_planet_if_transit : float
        Odds below these reject a signal with no failed check.
    p_planet : float
        A planet candidate needs at least this. It is under a half, since losing a planet costs
        more than looking at an impostor.
    p_transit_to_pass : float
        From this ``p_transit`` a dip counts as real, as a candidate or a single transit must.
    fpp, nfpp : float
        A validated planet has false-positive probabilities below these (Giacalone et al. 2021).
    validated_radius, validated_snr : float
        It is also smaller than this in Earth radii, as no small star is, and has this S/N.
    rejecting : tuple of str
        The checks whose failure makes a "likely false positive".
    doubting : tuple of str
        The checks whose failure makes a signal "inconclusive".
    """

    snr: float = 7.1
    sinusoid_share: float = 0.3
    events: float = 3
    consistency_sigma: float = 4.0
    timing_sigma: float = 4.0
    odd_even_sigma: float = 4.0
    odd_even_timing_sigma: float = 4.0
    secondary_sigma: float = 4.0
    radius: float = 24.0
    density_factor: float = 5.0
    centroid_sigma: float = 3.0
    pixels_sigma: float = 3.5
    false_alarm_probability: float = 0.03
    p_transit: float = 0.1
    p_planet_if_transit: float = 0.05
    p_planet: float = 0.3
    p_transit_to_pass: float = 0.5
    fpp: float = 0.015
    nfpp: float = 0.001
    validated_radius: float = 8.0
    validated_snr: float = 10.0
    rejecting: tuple[str, ...] = ("odd_even", "odd_even_timing", "secondary", "radius", "centroid")
    doubting: tuple[str, ...] = ("snr", "sinusoid", "period", "consistency", "density")

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if isinstance(field.default, tuple):
                names = (value,) if isinstance(value, str) else tuple(value)
                if not set(names) <= set(CHECK_NAMES):
                    raise ValueError(f"{name} must name checks among {CHECK_NAMES}, not {value!r}.")
                object.__setattr__(self, name, names)
                continue
            most = 1 if name in _PROBABILITIES else float("inf")
            if not (isinstance(value, Real) and 0 <= float(value) <= most):
                raise ValueError(f"{name} must be a plain number from 0 to {most}, not {value!r}.")
            object.__setattr__(self, name, float(value))


DEFAULT = Thresholds()
