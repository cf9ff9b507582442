"""Where a dip comes from, by the difference images of all quarters or sectors together."""

from dataclasses import dataclass
from numbers import Real

import astropy.units as u
import numpy as np
from astropy.coordinates import angular_separation
from scipy.ndimage import map_coordinates
from scipy.special import logsumexp

from ..inputs.curves.curve import MIN_POINTS, Curve
from ..inputs.pixels.stamps import Stamp
from ..inputs.signal import Signal
from ..inputs.time_system import ORIGIN, ZEROS, TimeSystem
from ..inputs.warnings import Warnings
from ..numerics.arrays import Bools, Floats
from .dimming import Dimming, measure_dimming
from .psf import Target, bleeding, locate_target, significance_map, star
from .result import DifferenceImage

# Trial offsets from the target, in pixels and in radians east of north.
_RADII = np.concatenate([np.arange(0, 2, 0.02), np.arange(2, 9, 0.05)])
_ANGLES = np.radians(np.arange(0, 360, 3))
# In pixels: the step of the grid from which they are read, and how far it runs past the stamp.
_STEP, _MARGIN = 0.04, 1.5
# A real star differs from a Gaussian by this share of its peak in the core, and this in the wings.
_CORE_MISFIT, _WING_MISFIT = 0.12, 0.02
# Directions are ignored if the odds that they differ between stamps are e to this power.
_DIRECTIONS_DIFFER = 5.0
# Noise adds 1 to the squared S/N for each further stamp, or this in the best of all directions.
_BEST_DIRECTION = 4
# Pixels this many times larger than the finest are another telescope's, and add little.
_COARSER = 1.5
# In days. A shorter hole in the light curve was cut on purpose, for a fault or another planet.
_LONGEST_CUT = 1.0
_ANOTHER_STAR = 30 * u.arcsec


@dataclass(frozen=True, eq=False)
class _Segment:
    stamp: Stamp
    dimming: Dimming
    target: Target

    @property
    def trials(self) -> Floats:
        """The column and the row of each trial offset: 2 by radii by angles."""
        direction = np.array([np.sin(_ANGLES), np.cos(_ANGLES)])
        if self.stamp.to_sky is not None:
            direction = np.linalg.solve(self.stamp.to_sky, direction) * self.stamp.pixel_scale
        return self.target.position[:, None, None] + direction[:, None] * _RADII[:, None]

    def log_likelihood(self) -> Floats:
        """Of a source at each trial offset, against none."""
        stamp, lost = self.stamp, self.dimming.lost
        peak = np.abs(lost).max()
        misfit = _CORE_MISFIT**2 * peak * lost.clip(min=0) + (_WING_MISFIT * peak) ** 2
        y, x = (np.arange(-_MARGIN, size - 1 + _MARGIN, _STEP) for size in stamp.valid.shape)
        # No dip brightens a pixel. Where one did, the pointing slipped by at least that much.
        slips = _slips(stamp, self.target) * min(lost.min(), 0)
        covariance = self.noise + np.diag(misfit) + slips @ slips.T
        snr = significance_map(stamp, lost, covariance, self.target.width, x, y)
        return map_coordinates(snr, (self.trials[::-1] + _MARGIN) / _STEP, order=1).clip(0) ** 2 / 2

    @property
    def noise(self) -> Floats:
        dimming = self.dimming
        return dimming.covariance + bleeding(self.stamp) * np.abs(dimming.lost).max() ** 2

    def snr_at(self, position: Floats) -> float:
        shape = star(self.stamp, position, self.target.width)
        weighted = np.linalg.solve(self.noise, shape)
        information = weighted @ shape
        return float(weighted @ self.dimming.lost / np.sqrt(information)) if information > 0 else 0


class AnotherStar(ValueError):
    """The pixels are not those of the light curve's star."""


def difference_image(signal: Signal, stamps: tuple[Stamp, ...]) -> DifferenceImage | None:
    """None if no stamp covers a transit."""
    segments = [segment for stamp in stamps if (segment := _measure(signal, stamp))]
    if not segments:
        return None
    finest = np.fmin.reduce([one.stamp.pixel_scale for one in segments])
    segments = [one for one in segments if not one.stamp.pixel_scale > _COARSER * finest]
    maps = np.array([one.log_likelihood() for one in segments])

    # Without a common north, each stamp has its own direction and only the distance is shared.
    profile = logsumexp(maps, axis=2, b=1 / len(_ANGLES)).sum(0)
    together = maps.sum(0)
    evidence = logsumexp(together, axis=1, b=1 / len(_ANGLES)).max()
    on_sky = all(one.stamp.to_sky is not None for one in segments)
    aligned = len(maps) == 1 or (on_sky and evidence > profile.max() - _DIRECTIONS_DIFFER)
    if aligned:
        profile = together.max(1)
    best = int(profile.argmax())
    angles = [(together if aligned else own)[best].argmax() for own in maps]
    sources = [one.trials[:, best, angle] for one, angle in zip(segments, angles, strict=True)]
    snr = np.array([one.snr_at(source) for one, source in zip(segments, sources, strict=True)])
    # Each stamp may miss the common position by a chi-square of 2. More than that is error.
    missed = sum(own.max() - own[best, angle] for own, angle in zip(maps, angles, strict=True))
    disagreement = max(missed / len(maps), 1)

    by_chance = (len(snr) - 1) * (1 if aligned else _BEST_DIRECTION)

    shown = int(snr.argmax())
    stamp, target = segments[shown].stamp, segments[shown].target
    image = np.full(stamp.valid.shape, np.nan)
    image[stamp.valid] = segments[shown].dimming.lost
    return DifferenceImage(
        ephemeris=signal.ephemeris,
        warnings_by_topic=_warnings(segments),
        target=signal.curve.name,
        offset_pixels=float(_RADII[best]),
        position_angle=np.degrees(_ANGLES[angles[0]]) * u.deg if aligned and on_sky else None,
        pixel_scale=finest * u.arcsec,
        snr=float(np.sqrt(max(np.sum(snr.clip(0) ** 2) - by_chance, 0))),
        events=sum(one.dimming.events for one in segments),
        segments=len(segments),
        image=image,
        direct_image=np.where(stamp.valid, stamp.image, np.nan),
        aperture=stamp.aperture,
        target_position=target.position,
        source_position=sources[shown],
        target_doubt=float(np.average([one.target.doubt for one in segments], weights=snr**2 + 1)),
        bleed_length=max(int(_own_bleed(one.stamp)) for one in segments),
        to_sky=stamp.to_sky,
        _distances=_RADII,
        _chi_square=2 * (profile.max() - profile) / disagreement,
    )


def _measure(signal: Signal, stamp: Stamp) -> _Segment | None:
    _require_same_star(signal.curve, stamp)
    time = _days(stamp, signal.curve.time_system)
    kept = ~_cut_from(signal, time)
    if kept.sum() < MIN_POINTS:
        return None
    pointing = None if stamp.pointing is None else stamp.pointing[kept]
    target = locate_target(stamp)
    # The target varies and moves, and the sky changes.
    shape = star(stamp, target.position, target.width)
    suspects = np.column_stack([shape, _slips(stamp, target), np.ones_like(shape)])
    flux = stamp.flux[:, stamp.valid][kept]
    dimming = measure_dimming(time[kept], flux, pointing, signal, suspects)
    return None if dimming is None else _Segment(stamp, dimming, target)


def _slips(stamp: Stamp, target: Target) -> Floats:
    """The change in each pixel when the target moves along either axis, with a peak of 1."""
    here = star(stamp, target.position, target.width)
    moved = [star(stamp, target.position + step, target.width) for step in _STEP * np.eye(2)]
    change = np.transpose(moved - here)
    return change / np.abs(change).max()


def _days(stamp: Stamp, system: TimeSystem) -> Floats:
    """On the light curve's clock. Times without a label are taken to share the other's."""
    own, days = TimeSystem.read(stamp.time, stamp.meta)
    if (stamp.meta.get("MISSION"), own.format, system.format) == ("TESS", "bkjd", "btjd"):
        # lightkurve's factory writes Kepler's zero of time into every file.
        return days + ZEROS["btjd"] - ZEROS["bkjd"]
    if own.labelled == system.labelled:
        return days
    return days + ORIGIN - (own.zero or 0) if own.labelled else days + (system.zero or 0) - ORIGIN


def _cut_from(signal: Signal, time: Floats) -> Bools:
    known = signal.curve.time
    after = np.searchsorted(known, time).clip(1, len(known) - 1)
    since, until = time - known[after - 1], known[after] - time
    in_hole = (np.minimum(since, until) > 0.75 * signal.cadence) & (since + until < _LONGEST_CUT)
    return in_hole & (not signal.curve.is_fold)


def _require_same_star(curve: Curve, stamp: Stamp) -> None:
    places = [meta.get(key) for meta in (curve.meta, stamp.meta) for key in ("RA", "DEC")]
    if all(isinstance(angle, Real) for angle in places):
        apart = angular_separation(*places * u.deg).to(u.arcsec)
        if apart > _ANOTHER_STAR:
            raise AnotherStar(
                f"The pixels are centred {apart:.0f} from the light curve's star. Pass that "
                "star's own pixel files."
            )


def _own_bleed(stamp: Stamp) -> int:
    return int((stamp.saturated & stamp.aperture).sum(0).max())


def _warnings(segments: list[_Segment]) -> Warnings:
    if all(one.stamp.catalogue is not None for one in segments):
        return {}
    return {
        "astrometry": "A pixel file has no usable astrometry, so the target is taken to be the "
        "brightest star in its aperture or, without one, the star nearest its centre."
    }
