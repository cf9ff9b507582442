"""Does the centre of light move in transit, as it does when another star dims?"""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from ..inputs.curves.crowding import aperture_share
from ..position.centroid import CentroidOffset
from ..result import with_error
from ..thresholds import DEFAULT, Thresholds
from ..views.fold import FLATTENING, Fold
from .check import Check, undecided

# In pixels. The centroid's aperture is wider than the flux's and holds sky and uncatalogued
# stars, so even a lone target lies this far from the centre of light.
_LONE_STAR = 0.2
# Other stars pull that centre towards them by their share of the light, times this distance.
_NEIGHBOUR_DISTANCE = 1.25
# Their share, with that of any sky left in the pixels, where the file does not state it.
_USUAL_CONTAMINATION = 0.08
# A pass must at least have been able to see a source this many pixels away.
_USEFUL_REACH = 1.5
_LEAST_DEPTH_SNR = 3.0
# Brighter stars fill their pixels, and lose light at the ends of a bleed trail.
_SATURATION = {"KEPMAG": 11.3, "TESSMAG": 6.8}


def check_centroid(
    fold: Fold, measured: CentroidOffset | None, thresholds: Thresholds = DEFAULT
) -> Check:
    """The value is the source's offset in pixels, and the threshold the largest that passes."""
    curve = fold.signal.curve
    if curve.centroid is None:
        return _not_tested("The light curve has no centroid_col and centroid_row.")
    if not fold.dips.present:
        return _not_tested("There is no dip to locate.")
    if _is_saturated(curve.meta):
        return _not_tested("The star is saturated, so its centroid does not show where a dip is.")
    if measured is None or measured.depth_snr < _LEAST_DEPTH_SNR:
        return _not_tested("The centroids are constant, or cover no clear transit.")
    allowed = allowed_offset(curve.meta)
    offset = with_error(measured.offset, measured.offset_err, ".2f") + " pixels"
    sigma = measured.sigma_beyond(allowed)
    threshold = allowed + thresholds.centroid_sigma * measured.error_at(allowed)
    passed: bool | None = True
    finding = f"The dip's source is {offset} from the centre of light"
    message = f"{finding}, no further than the target itself may be."
    if sigma > thresholds.centroid_sigma and curve.sap_flux is None and fold.was_flattened:
        # A filter cuts the depth and leaves the shift, whose ratio is the offset.
        return undecided("centroid", finding, FLATTENING)
    if sigma > thresholds.centroid_sigma:
        passed = False
        message = (
            f"The centroid moves in transit: the dip's source is {offset} from the centre of "
            f"light, {sigma:.1f} sigma more than crowding explains. It is probably another star."
        )
    elif threshold > allowed + _USEFUL_REACH:
        passed = None
        message = f"The centroids are too noisy to locate this dip ({offset})."
    return Check(
        name="centroid", passed=passed, value=measured.offset, threshold=threshold, message=message
    )


def beside_pixels(centroid: Check, pixels: Check) -> Check:
    """The pixels see the star itself, where a centroid cannot tell it from a close neighbour."""
    if not (centroid.failed and pixels.passed):
        return centroid
    finding = "The centroid moves in transit although the pixels put the dip on the target"
    return undecided("centroid", finding, "a bright neighbour")


def allowed_offset(meta: Mapping[str, Any]) -> float:
    """How many pixels the target itself may lie from the centre of light."""
    own_share = aperture_share(meta)
    contamination = 1 - own_share if own_share else _USUAL_CONTAMINATION
    return float(_LONE_STAR + _NEIGHBOUR_DISTANCE * contamination)


def _is_saturated(meta: Mapping[str, Any]) -> bool:
    # Some products write a magnitude of 0 where they have none.
    return any(
        isinstance(meta.get(key), Real) and meta[key] != 0 and meta[key] < limit
        for key, limit in _SATURATION.items()
    )


def _not_tested(reason: str) -> Check:
    return Check(name="centroid", passed=None, message=reason)
