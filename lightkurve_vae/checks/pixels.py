"""Do the pixels that dim in transit lie on the target?"""

from ..position.psf import ASTROMETRY_ERR
from ..position.result import LEAST_SNR, DifferenceImage
from ..thresholds import DEFAULT, Thresholds
from .check import Check

# In pixels. A Gaussian fitted to a real star may miss it by this much.
_ON_TARGET = 0.2
# A pass must rule out a source this many pixels away, by two sigma.
_RULED_OUT = 1.0
# With more saturated pixels in a column, too little of the star is left to locate.
_LONGEST_BLEED = 4


def check_pixels(
    image: DifferenceImage | None, given: bool = True, thresholds: Thresholds = DEFAULT
) -> Check:
    """The value is the source's offset in arcseconds, and the threshold the largest that passes.

    ``given`` says whether there were any pixel files.
    """
    if image is None:
        covered = "The pixel files cover no transit with data on both sides of it."
        return _not_tested(covered if given else "No pixel file was given.")
    if image.bleed_length > _LONGEST_BLEED:
        return _not_tested("The star is too saturated for its pixels to show where a dip is.")
    if image.snr < LEAST_SNR:
        return _not_tested(f"The dip is too weak in the pixels to locate (S/N {image.snr:.1f}).")
    allowed = _ON_TARGET + image.target_doubt
    sigma, offset = image.sigma_beyond(allowed), image.describe_offset()
    passed: bool | None = None
    if sigma > thresholds.pixels_sigma:
        passed = False
        angle = image.position_angle
        direction = "" if angle is None else f", at position angle {angle.value:.0f}°"
        message = f"The dip comes from another star, {offset} from the target{direction}."
    elif image.sigma_beyond(_ON_TARGET + ASTROMETRY_ERR) > thresholds.pixels_sigma:
        message = (
            f"The dip is {offset} from the target's expected place, but the starlight is off that "
            "place too. The target may have moved, or be hidden by a brighter star."
        )
    elif image.offset_pixels + 2 * (image.offset_pixels_err + image.target_doubt) > _RULED_OUT:
        message = f"The pixels cannot tell the target from a neighbour (offset {offset})."
    else:
        passed, message = True, f"The dip is on the target in the pixels (offset {offset})."
    scale = image.pixel_scale.value
    return Check(
        name="pixels",
        passed=passed,
        value=float(image.offset.value) if scale > 0 else None,
        threshold=float(image.largest_within(allowed, thresholds.pixels_sigma) * scale)
        if scale > 0
        else None,
        message=" ".join([message, *image.warnings]),
    )


def _not_tested(reason: str) -> Check:
    return Check(name="pixels", passed=None, message=reason)
