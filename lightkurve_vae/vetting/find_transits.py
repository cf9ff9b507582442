"""``lc.find_transits()``. Importing it is cheap: the search and the models load on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import astropy.units as u

from ..ephemeris.prepare import clean_curve
from ..inputs.curves.curve import LightCurves
from ..inputs.ephemeris import Days, OtherSignals
from ..inputs.pixels.stamps import Pixels
from ..inputs.star import Star
from ..lpp.map import LPPMap
from ..thresholds import Thresholds
from ..vae.autoencoder import Autoencoder

if TYPE_CHECKING:
    from .system import System


def find_transits(
    lc: LightCurves,
    *,
    minimum_period: Days | None = None,
    maximum_period: Days | None = None,
    max_signals: int = 8,
    false_alarm_limit: float | None = None,
    star: Star | None = None,
    pixels: Pixels | None = None,
    thresholds: Thresholds | None = None,
    prior: float | Sequence[float] = 0.5,
    lpp_map: str | Path | LPPMap = "kepler",
    model: str | Path | Autoencoder = "multiview",
    detrend: str | None = "default",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
    progress: bool = True,
) -> "System":
    """Find all of a star's significant signals, and vet each with the others left out.

    A secondary eclipse, a harmonic or the residue of a signal does not count as another one.

    Parameters
    ----------
    lc : LightCurve, LightCurveCollection or TimeSeries
        In any flux unit and time format. It is never changed.
    minimum_period, maximum_period : float or Quantity, optional
        As for `find_ephemeris`.
    max_signals : int
        The search stops at this number of signals.
    false_alarm_limit : float, optional
        It also stops at the first peak that noise would give with a higher probability than this.
        By default it is that of ``thresholds``, 0.03. Peaks that a higher limit lets in get the
        verdict "no signal".
    star, pixels, thresholds, prior, lpp_map, model, detrend, exposure_time, flux_unit
        As for `vet`.
    exclude : ephemeris or list of them, optional
        Signals that you already know, whose transits are left out.
    progress : bool
        Whether a search that takes more than a few seconds shows a progress bar.

    Returns
    -------
    System
        A sequence of `Report`, strongest first. It is empty if nothing is significant.
    """
    from ..inputs.pixels.stamps import read_pixels, with_pixel_headers
    from .methods import Methods
    from .system import System

    methods = Methods.chosen(
        prior=prior, lpp_map=lpp_map, model=model, detrend=detrend, thresholds=thresholds
    )
    stamps = () if pixels is None else read_pixels(pixels)
    lc = with_pixel_headers(lc, stamps)
    return System.of(
        clean_curve(lc, exclude, exposure_time, flux_unit, methods.detrend is None),
        methods,
        star,
        stamps,
        minimum_period=minimum_period,
        maximum_period=maximum_period,
        max_signals=max_signals,
        false_alarm_limit=false_alarm_limit,
        progress=progress,
    )
