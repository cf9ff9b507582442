"""What a difference image tells the user."""

from dataclasses import dataclass

import astropy.units as u
import numpy as np
from matplotlib.axes import Axes

from ..numerics.arrays import Bools, Floats
from ..plots.axes import draw
from ..result import Result
from .plots import difference_chart

# Below this S/N, a peak of noise somewhere in the stamp can outdo the source.
LEAST_SNR = 6.0
# In pixels. The flaws of a Gaussian PSF recur in every stamp, and do not average out.
_LEAST_ERROR = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class DifferenceImage(Result):
    """The light that each pixel loses in transit, and where on the sky that puts the source.

    Attributes
    ----------
    offset_pixels : float
        From the target to the source, by all quarters or sectors together.
    position_angle : Quantity or None
        Of the source, east of north. None if the files do not give one direction.
    pixel_scale : Quantity
        The side of a pixel. NaN if the files give neither astrometry nor a telescope.
    snr : float
        Of the source in the difference images.
    events, segments : int
        The transits, and the pixel files, that were used.
    image, direct_image, aperture : ndarray
        The lost light, the usual light and the aperture in the file that shows the source best.
    target_position, source_position : ndarray
        Their column and row in those images.
    target_doubt : float
        How many pixels the target may lie from that position.
    bleed_length : int
        The target's saturated pixels in one column.
    to_sky : ndarray or None
        The matrix from a step in those images to arcseconds east and north.
    """

    offset_pixels: float
    position_angle: u.Quantity | None
    pixel_scale: u.Quantity
    snr: float
    events: int
    segments: int
    image: Floats
    direct_image: Floats
    aperture: Bools
    target_position: Floats
    source_position: Floats
    target_doubt: float
    bleed_length: int
    to_sky: Floats | None
    _distances: Floats
    _chi_square: Floats

    @property
    def offset(self) -> u.Quantity:
        """From the target to the source, in arcseconds."""
        return self.offset_pixels * self.pixel_scale

    @property
    def offset_err(self) -> u.Quantity:
        """One sigma, in arcseconds."""
        return self.offset_pixels_err * self.pixel_scale

    @property
    def offset_pixels_err(self) -> float:
        """Half the way to the furthest offset that fits within two sigma."""
        reach = np.abs(self._distances[self._chi_square < 2**2] - self.offset_pixels).max()
        return float(np.hypot(reach / 2, _LEAST_ERROR))

    @property
    def is_clear(self) -> bool:
        """Whether the source stands out enough to be located."""
        return self.snr >= LEAST_SNR

    def sigma_beyond(self, pixels: float) -> float:
        """By how many sigma the data reject a source within this many pixels of the target."""
        return float(np.sqrt(self._chi_square[self._distances <= pixels].min()))

    def largest_within(self, pixels: float, sigma: float) -> float:
        """The offset that would lie ``sigma`` beyond this many pixels."""
        found = self.sigma_beyond(pixels)
        error = (self.offset_pixels - pixels) / found if found > 1 else self.offset_pixels_err
        return pixels + sigma * error

    def describe_offset(self) -> str:
        """The offset and its error as text, in arcseconds where the pixels' size is known."""
        pixels = f"{self.offset_pixels:.2f} ± {self.offset_pixels_err:.2f} pixels"
        if np.isnan(self.pixel_scale):
            return pixels
        return f"{self.offset.value:.1f} ± {self.offset_err.value:.1f} arcsec"

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the lost light, the aperture, the target, and the source with its 3 sigma circle.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. A new figure by default.
        """
        return draw(difference_chart(self), ax)

    def one_line(self) -> str:
        if not self.is_clear:
            return f"no clear source (S/N {self.snr:.1f})"
        return f"source {self.describe_offset()} from the target, S/N {self.snr:.1f}"

    def rows(self) -> dict[str, str]:
        rows = {"Offset": self.describe_offset(), "S/N": f"{self.snr:.1f}"}
        if self.position_angle is not None:
            rows["Position angle"] = f"{self.position_angle:.0f}"
        return rows | {"Transits": str(self.events), "Pixel files": str(self.segments)}
