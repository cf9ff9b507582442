"""Products whose times are barycentric for the middle of the detector, and not for the star."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from ..time_system import mission_of

# The key in a curve's meta of the days by which its times may be off.
CLOCK_ERR = "CLOCK_ERR"
# A corner of a TESS detector lies 8.5 degrees from its middle, which light crosses in up to 74 s.
_DETECTOR_CLOCK_ERR = 35 / 86400
# The offset changes as the Earth goes round the Sun.
DAYS_PER_RADIAN = 58.1


def clock_error(meta: Mapping[str, Any]) -> dict[str, float]:
    """For TGLC and TESScut. A light curve that lightkurve made of a cutout has no TIC number."""
    author = str(meta.get("AUTHOR")).upper()
    cut_out = meta.get("CREATOR") == "astrocut" and "ELEANOR" not in author
    cut_out |= "APERTURE_MASK" in meta and not isinstance(meta.get("TARGETID"), Integral)
    is_off = author in ("TGLC", "TESSCUT") or (cut_out and mission_of(meta) == "tess")
    return {CLOCK_ERR: _DETECTOR_CLOCK_ERR} if is_off else {}
