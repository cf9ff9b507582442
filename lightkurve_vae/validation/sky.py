"""The sky around the target: whose light is in the aperture, and where the dip's source can be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chndtr, ndtr

from ..checks.check import Check
from ..numerics.arrays import Floats
from ..position.result import DifferenceImage
from . import priors
from .cone import Cone
from .contrast import ContrastCurve
from .stars import TESS_BAND, Stars

# In pixels: a usual aperture's radius, and the widths of a star's core and wings, with their light.
APERTURE, _WIDTHS, _LIGHT = 2.0, np.array([0.7, 2.0]), np.array([0.93, 0.07])
# In arcseconds. A catalogue does not part closer stars, and beyond the second it shows the field.
_RESOLVED, _IN_THE_FIELD = 2.0, 6.0
# A catalogue is complete to this much above its faintest star, and to this TESS magnitude at most.
_FAINT_END, _FAINTEST_COMPLETE = 1.0, 19.0
# The model of the star counts is worth this many counted stars.
_MODEL_WORTH = 3.0
# A usual field star is this much fainter in V than in TESS's band and in Kepler's.
_VISUAL_FAINTER = (0.9, 0.35)
# In pixels: how far a source may lie from where the pixels put it, whatever its S/N.
_PSF_FLAW = 0.15
# Centroids pass this share of the dips that are on another star, and fail this share of the rest.
_CENTROID_MISSES, _CENTROID_FALSE_ALARMS = 0.25, 0.02
# The position's errors follow Student's distribution with this many degrees.
_DEGREES = 8
_RINGS, _ANGLES, _INNERMOST = 50, 24, 1e-5


@dataclass(frozen=True, eq=False, kw_only=True)
class Sky:
    """Angles on the sky are in arcseconds, the galactic ones in degrees, and ``band`` in microns.

    ``image`` and ``centroid`` are None unless they say something of the source.
    """

    band: float
    pixel: float
    magnitude: float
    longitude: float
    latitude: float
    cone: Cone | None
    contrasts: tuple[ContrastCurve, ...]
    exclusion_radius: float | None
    image: DifferenceImage | None
    centroid: Check | None

    def sigmas_off(self, east: Floats, north: Floats) -> Floats:
        """How far the pixels put the source from these places. Zero without pixels."""
        if (image := self.image) is None:
            return np.zeros(np.shape(east))
        offset, angle = image.offset_pixels * self.pixel, image.position_angle
        error = self.pixel * np.linalg.norm(
            [image.offset_pixels_err, image.target_doubt, _PSF_FLAW]
        )
        if angle is None:
            return np.abs(np.hypot(east, north) - offset) / error
        return (
            np.hypot(east - offset * np.sin(angle).value, north - offset * np.cos(angle).value)
            / error
        )

    def likelihood(self, east: Floats, north: Floats) -> Floats:
        """Of a source at these places, over that of one on the target."""

        def of(east: Floats, north: Floats) -> Floats:
            if self.image is not None or (check := self.centroid) is None:
                return (1 + self.sigmas_off(east, north) ** 2 / _DEGREES) ** (-_DEGREES / 2 - 1)
            assert check.threshold
            fails = (1 - _CENTROID_MISSES) * ndtr(
                3 * (np.hypot(east, north) / self.pixel / check.threshold - 1)
            )
            fails += _CENTROID_FALSE_ALARMS
            return fails if check.failed else 1 - fails

        inside = np.hypot(east, north) <= (self.exclusion_radius or np.inf)
        return inside * of(east, north) / of(np.zeros(1), np.zeros(1))

    @cached_property
    def rings(self) -> Floats:
        """The edges of the rings in which a star may hide. The outer ones hold most of the area."""
        widest = self.exclusion_radius or APERTURE * self.pixel
        near = np.geomspace(_INNERMOST, min(0.03, widest / 10), _RINGS // 5)
        return np.concatenate([[0], near[:-1], np.geomspace(near[-1], widest, _RINGS)])

    @cached_property
    def ring_likelihood(self) -> Floats:
        radius = (self.rings[1:] + self.rings[:-1]) / 2
        angle = 2 * np.pi * (np.arange(_ANGLES)[:, None] + 0.5) / _ANGLES
        return self.likelihood(radius * np.sin(angle), radius * np.cos(angle)).mean(0)

    def unseen(self, stars: Stars, fainter: Floats, target: Stars) -> Floats:
        """By star and ring: 1 where neither a contrast curve nor the catalogue would show it."""
        radius = (self.rings[1:] + self.rings[:-1]) / 2
        unseen = np.ones((len(fainter), len(radius)))
        for curve in self.contrasts:
            band = curve.band or self.band
            redder = stars.colour(band, self.band) - target.colour(band, self.band)
            unseen *= 1 - curve.shows(radius, fainter + redder)
        if self.cone is not None:
            listed = (radius > _RESOLVED) & (radius < self.cone.separation.max())
            unseen *= 1 - np.outer(self.magnitude + fainter < self._complete_to, listed)
        return unseen

    def star_counts(self, magnitude: Floats) -> Floats:
        """For each magnitude and square arcsecond."""
        return (
            self._brighter_than(magnitude + 0.5) - self._brighter_than(magnitude - 0.5)
        ) * self.crowding

    @cached_property
    def crowding(self) -> float:
        """The stars that the catalogue holds, over those that the model expects."""
        if self.cone is None:
            return 1.0
        apart, limit = self.cone.separation, self._complete_to
        counted = np.count_nonzero((apart > _IN_THE_FIELD) & (self.cone.magnitude < limit))
        area = np.pi * max(apart.max() ** 2 - _IN_THE_FIELD**2, 0)
        expected = area * self._brighter_than(np.array(limit))
        return float((counted + _MODEL_WORTH) / (expected + _MODEL_WORTH))

    @cached_property
    def light(self) -> Floats:
        """That of each listed star in the aperture, over the target's."""
        assert self.cone is not None
        offsets, image = np.array([self.cone.east, self.cone.north]), self.image
        if image is None or image.to_sky is None or not image.aperture.any():
            apart = self.cone.separation[:, None] / self.pixel
            inside = chndtr((APERTURE / _WIDTHS) ** 2, 2, (apart / _WIDTHS) ** 2) @ _LIGHT
        else:
            places = image.target_position[:, None] + np.linalg.solve(image.to_sky, offsets)
            apart = (np.argwhere(image.aperture)[:, ::-1, None] - places)[..., None]
            in_pixel = (ndtr((apart + 0.5) / _WIDTHS) - ndtr((apart - 0.5) / _WIDTHS)).prod(1)
            inside = in_pixel.sum(0) @ _LIGHT
        light = inside * 10 ** (-0.4 * self.cone.magnitude)
        return light / light[0]

    @property
    def _complete_to(self) -> float:
        assert self.cone is not None
        return min(self.cone.magnitude.max() - _FAINT_END, _FAINTEST_COMPLETE)

    def _brighter_than(self, magnitude: Floats) -> Floats:
        visual = magnitude + _VISUAL_FAINTER[self.band != TESS_BAND]
        return priors.stars_brighter_than(visual, self.longitude, self.latitude) / 3600**2
