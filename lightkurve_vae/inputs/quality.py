"""Quality flags, applied as lightkurve applies them to a mission's own files."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from lightkurve.utils import KeplerQualityFlags, TessQualityFlags

from ..numerics.arrays import Bools, Floats, median
from .quantities import unmasked
from .time_system import ORIGIN, mission_of

# The key in a light curve's meta that counts the flagged rows which its reader left out.
FLAGGED_ROWS = "FLAGGED_ROWS"
_FIRST_TESS_DAY = 2458325.0 - ORIGIN
_KEPLER_CADENCES = (1765.46 / 86400, 58.85 / 86400)


def default_mask(is_tess: bool) -> int:
    return (TessQualityFlags if is_tess else KeplerQualityFlags).DEFAULT_BITMASK


def flagged(quality: Any, time: Floats, meta: Mapping[str, Any]) -> Bools:
    """The rows that the mission's default mask rejects."""
    flags = np.nan_to_num(unmasked(quality), posinf=0, neginf=0).clip(-(2**62), 2**62)
    if flags.max() == 1 and 0.5 < flags.mean() < 1:
        raise ValueError(
            "The quality column is 1 in most rows, which for Kepler and TESS marks a bad row. "
            "Make it 0 in the good rows, or remove it."
        )
    mission = mission_of(meta)
    is_tess = mission == "tess" if mission else _looks_like_tess(time[np.isfinite(time)])
    return flags.astype(np.int64) & default_mask(is_tess) != 0


def _looks_like_tess(time: Floats) -> bool:
    if len(time) < 2:
        return True
    cadence = median(np.diff(np.sort(time)))
    keplers = np.isclose(cadence, _KEPLER_CADENCES, rtol=0.005).any()
    return not keplers and median(time) > _FIRST_TESS_DAY
