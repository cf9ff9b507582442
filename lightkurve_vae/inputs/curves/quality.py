"""Quality flags: a mission's, applied as lightkurve applies them, and those of other products."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from lightkurve.utils import KeplerQualityFlags, TessQualityFlags

from ...numerics.arrays import Bools, Floats, Ints, median
from ..quantities import unmasked
from ..time_system import ORIGIN, mission_of

# The key in a light curve's meta that counts the flagged rows which its reader left out.
FLAGGED_ROWS = "FLAGGED_ROWS"
_FIRST_TESS_DAY = 2458325.0 - ORIGIN
_KEPLER_CADENCES = (1765.46 / 86400, 58.85 / 86400)
# K2SFF marks the cadences in which the thrusters fired, and TGLC those under scattered light.
PRODUCT_FLAGS = ("moving", "tglc_flags")
# QLP marks its points of low precision in the quality column: by the first bit up to sector 55,
# and since then by a high one that the mission does not use.
_QLP_MASK = 2**12 | 2**29 | 2**30


def default_mask(is_tess: bool) -> int:
    return (TessQualityFlags if is_tess else KeplerQualityFlags).DEFAULT_BITMASK


def flagged_in(columns: Mapping[str, Any], time: Floats, meta: Mapping[str, Any]) -> Bools:
    """The rows that a table's flags reject. A mask of "none" in ``meta`` keeps them all."""
    bad, chosen = np.zeros(len(time), bool), meta.get("QUALITY_BITMASK", "default")
    if str(chosen).lower() in ("none", "0"):
        return bad
    flags = {
        name.lower(): column
        for name, column in columns.items()
        if name.lower() in ("quality", *PRODUCT_FLAGS) and column.dtype.kind in "fiub"
    }
    own = [_whole(flags[name]) != 0 for name in PRODUCT_FLAGS if name in flags]
    if "quality" in flags and meta.get("AUTHOR") == "QLP":
        own.append(_whole(flags["quality"]) & _QLP_MASK != 0)
    for marked in own:
        # A flag on every row describes the star, as TGLC's for one near the detector's edge does.
        bad |= marked & ~marked.all()
    # lightkurve's readers have applied the mask that the user chose.
    if "quality" in flags and "QUALITY_BITMASK" not in meta:
        bad |= _by_default_mask(_whole(flags["quality"]), time, meta)
    return bad


def _whole(flags: Any) -> Ints:
    return np.nan_to_num(unmasked(flags), posinf=0, neginf=0).clip(-(2**62), 2**62).astype(np.int64)


def _by_default_mask(flags: Ints, time: Floats, meta: Mapping[str, Any]) -> Bools:
    if flags.max() == 1 and 0.5 < flags.mean() < 1:
        raise ValueError(
            "The quality column is 1 in most rows, which for Kepler and TESS marks a bad row. "
            "Make it 0 in the good rows, or remove it."
        )
    mission = mission_of(meta)
    is_tess = mission == "tess" if mission else _looks_like_tess(time[np.isfinite(time)])
    return flags & default_mask(is_tess) != 0


def _looks_like_tess(time: Floats) -> bool:
    if len(time) < 2:
        return True
    cadence = median(np.diff(np.sort(time)))
    keplers = np.isclose(cadence, _KEPLER_CADENCES, rtol=0.005).any()
    return not keplers and median(time) > _FIRST_TESS_DAY
