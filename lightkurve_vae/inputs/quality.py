"""Quality flags, applied as lightkurve applies them to a mission's own files."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from lightkurve.utils import KeplerQualityFlags, TessQualityFlags

from ..numerics.arrays import Bools, Floats
from .quantities import unmasked
from .time_system import ORIGIN, mission_of

# The key in a light curve's meta that counts the flagged rows which its reader left out.
FLAGGED_ROWS = "FLAGGED_ROWS"
_FIRST_TESS_DAY = 2458325.0 - ORIGIN


def flagged(quality: Any, time: Floats, meta: Mapping[str, Any]) -> Bools:
    """The rows that the mission's default mask rejects. Without a mission, the dates decide."""
    flags = np.nan_to_num(unmasked(quality), posinf=0, neginf=0).clip(-(2**62), 2**62)
    mission = mission_of(meta)
    is_tess = mission == "tess" if mission else np.nanmedian(time) > _FIRST_TESS_DAY
    mask = (TessQualityFlags if is_tess else KeplerQualityFlags).DEFAULT_BITMASK
    return flags.astype(np.int64) & mask != 0
