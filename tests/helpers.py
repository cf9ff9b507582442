import lightkurve as lk
import numpy as np
from astropy.time import Time


def curve(time, flux, time_format="btjd", **meta):
    return lk.LightCurve(time=Time(time, format=time_format, scale="tdb"), flux=flux, meta=meta)


def values(column):
    return np.array(column.value, dtype=float)


def depth_of(view):
    """The mean dimming of the few central bins."""
    middle = len(view) // 2
    return 1 - np.nanmean(values(view.flux)[middle - 1 : middle + 2])


def warned(result, words):
    return any(words in warning for warning in result.warnings)
