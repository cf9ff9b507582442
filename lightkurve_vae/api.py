"""The calls that users make. `accessors` attaches each to lightkurve's classes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import astropy.units as u
from lightkurve import FoldedLightCurve, TargetPixelFileCollection
from lightkurve.targetpixelfile import TargetPixelFile

from .checks.fold_checks import fold_warnings
from .checks.sinusoid import check_sinusoid
from .detrend.detrenders import checked_name
from .ephemeris.prepare import clean_curve, prepare
from .inputs.curves.curve import LightCurves
from .inputs.ephemeris import Days, Ephemeris, Epoch, OtherSignals, PeriodOrEphemeris
from .inputs.pixels.stamps import Pixels
from .inputs.quantities import whole_number
from .inputs.star import Star
from .lpp.likeness import TransitLikeness
from .lpp.map import LPPMap
from .thresholds import Thresholds
from .vae.autoencoder import Autoencoder
from .vae.embedding import Embedding
from .views.fold import GLOBAL_BINS, Fold, View, fold
from .views.table import as_folded, fold_meta
from .views.warnings import view_warnings

if TYPE_CHECKING:
    from .transit.result import TransitFit
    from .transit.transits import Transits
    from .vetting.report import Report

F = TypeVar("F", bound=Callable[..., Any])
_SHARED_PARAMETERS = """lc : LightCurve, LightCurveCollection, FoldedLightCurve or TimeSeries
        In any flux unit and time format. It is never changed.
    period : float, Quantity, Ephemeris or BLS periodogram, optional
        A float is in days. A fold brings its own. With no ephemeris at all, a search finds one.
    epoch_time : float, Quantity or Time, optional
        A mid-transit time. A number is a full BJD, or is in the light curve's own format.
    duration : float or Quantity, optional
        From first to last contact. A float is in days. Estimated if left out.
    detrend : {"lightkurve", "adaptive-median", "median", "penalized", "mena2021", None}
        How to remove the star's own variation.
    exclude : ephemeris or list of them, optional
        The star's other signals, whose transits are left out.
    exposure_time : float or Quantity, optional
        By default ``meta["TIMEDEL"]``, or else the cadence.
    flux_unit : str or Unit, optional
        For flux that carries no unit or the wrong one, such as "ppm" or "mag"."""


def _documented(function: F) -> F:
    function.__doc__ = (function.__doc__ or "").replace("{shared}", _SHARED_PARAMETERS)
    return function


def _as_view(folded: Fold, view: View, narrowest: float) -> FoldedLightCurve:
    warnings = fold_warnings(folded) | view_warnings(folded.signal, view.count, narrowest)
    return as_folded(view, fold_meta(folded), tuple(warnings.values()))


@_documented
def fold_global(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    bins: int = GLOBAL_BINS,
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> FoldedLightCurve:
    """Detrend, fold, and take medians in equal bins over the whole period.

    Parameters
    ----------
    {shared}
    bins : int
        How many bins span the period.

    Returns
    -------
    lightkurve.FoldedLightCurve
        Relative flux with the transit in the middle, ``flux_err``, ``count``, and NaN in empty
        bins. Its ``warnings`` and ``ephemeris`` are kept in ``meta``.
    """
    bins = whole_number(bins, "bins", least=2)
    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    folded.require(f"{bins} bins", resolution=signal.period / bins)
    view = folded.global_view(bins)
    return _as_view(folded, view, view.width)


@_documented
def fold_local(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    bins: int = 201,
    durations: float = 4.0,
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> FoldedLightCurve:
    """As `fold_global`, across a few durations around the transit.

    Parameters
    ----------
    {shared}
    bins : int
        How many bins span the view.
    durations : float
        How far the view reaches to each side, in durations. It stops at half a period.

    Returns
    -------
    lightkurve.FoldedLightCurve
    """
    bins = whole_number(bins, "bins", least=2)
    if not 0.01 <= durations < float("inf"):
        raise ValueError(f"durations must be a positive number, not {durations}.")
    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    view = folded.local_view(bins, durations)
    folded.require(f"a local view of {bins} bins", resolution=view.width, whole_period=False)
    return _as_view(folded, view, 0.0)


@_documented
def transit_likeness(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    lpp_map: str | Path | LPPMap = "kepler",
    detrend: str | None = "adaptive-median",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> TransitLikeness:
    """Score how much a signal is shaped like a transit, by the LPP metric (Thompson et al. 2015).

    Parameters
    ----------
    {shared}
    lpp_map : str, path or LPPMap
        The default serves all missions.

    Returns
    -------
    TransitLikeness
    """
    scorer = LPPMap.load(lpp_map)
    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    warnings = fold_warnings(folded, check_sinusoid(folded))
    return TransitLikeness.of(folded, scorer).with_warnings(warnings)


@_documented
def to_vae_embedding(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    model: str | Path | Autoencoder = "s-vrae",
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> Embedding:
    """Embed a signal in the latent space of an auto-encoder (Mena et al. 2021).

    Parameters
    ----------
    {shared}
    model : {"s-vrae", "vrae", "rae", "multiview"}, path or Autoencoder
        A bundled auto-encoder, or one made by `train`.

    Returns
    -------
    Embedding
    """
    network = Autoencoder.load(model)
    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    return Embedding.of(folded, network).result().with_warnings(fold_warnings(folded))


@_documented
def fit_transit(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    star: Star | None = None,
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> "TransitFit":
    """Fit a Mandel-Agol transit, with the period held fixed.

    Parameters
    ----------
    {shared}
    star : Star, optional
        Its temperature says what limb darkening to expect, and its density how far the radius
        ratio's error must allow for a grazing transit. By default it is that of the header.

    Returns
    -------
    TransitFit
    """
    from .transit.fit import fit
    from .transit.result import TransitFit

    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    return TransitFit.of(folded, fit(folded, star)).with_warnings(fold_warnings(folded))


@_documented
def measure_transits(
    lc: LightCurves,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    refine: bool = True,
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> "Transits":
    """Measure each transit's time and depth, and fit the ephemeris to them.

    Parameters
    ----------
    {shared}
    refine : bool
        Whether to follow transits that have drifted off the given ephemeris, as `vet` does.
        Otherwise each is sought within one duration of its predicted time.

    Returns
    -------
    Transits
    """
    from .checks.refinement import check_refinement
    from .checks.transit_checks import transit_checks
    from .ephemeris.settle import settle
    from .transit.measurement import Measurement
    from .transit.transits import Transits

    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    if signal.curve.is_fold:
        raise ValueError("A ready-made fold shows no single transits. Pass the light curve itself.")
    given = Measurement(signal, detrend)
    used = settle(given) if refine else given
    checks = [check_refinement(given, used, refine), *transit_checks(used)]
    # A settled ephemeris is the fitted one already, unless the dip was too faint to move it.
    fitted = used.signal if refine and used.signal.epoch_err is not None else used.fitted
    return Transits.of(used, used.stated(fitted)).with_warnings(fold_warnings(used.fold, *checks))


@_documented
def vet(
    lc: LightCurves | Pixels,
    period: PeriodOrEphemeris | None = None,
    epoch_time: Epoch | None = None,
    duration: Days | None = None,
    *,
    star: Star | None = None,
    pixels: Pixels | None = None,
    refine: bool = True,
    thresholds: Thresholds | None = None,
    prior: float | Sequence[float] = 0.5,
    lpp_map: str | Path | LPPMap = "kepler",
    model: str | Path | Autoencoder = "multiview",
    detrend: str | None = "default",
    exclude: OtherSignals | None = None,
    exposure_time: Days | None = None,
    flux_unit: str | u.UnitBase | None = None,
) -> "Report":
    """Run every method and check on a signal, and give a verdict with its reasons.

    Parameters
    ----------
    {shared}
    star : Star, optional
        The host star. By default it comes from ``meta`` (``RADIUS``, ``LOGG`` and ``TEFF``).
    pixels : TargetPixelFile, or a collection or list of them, optional
        The star's pixels, from which a difference image locates the dip. ``lc`` may itself be
        pixels, whose own light curve is then used: that is ``tpf.vet()``.
    refine : bool
        Whether to fit the ephemeris to the transits, and to align those whose times vary. A
        warning says if they had clearly drifted. Otherwise the period and epoch are held as given.
    thresholds : Thresholds, optional
        Where the checks fail, and what a failure costs.
    prior : float or (float, float)
        The share of signals like yours that are transits or eclipses, and the share of those that
        are planets. One number serves for both.
    lpp_map, model
        As for `transit_likeness` and `to_vae_embedding`, but the default model is "multiview".
        Each part keeps its own default detrender, unless ``detrend`` is given.

    Returns
    -------
    Report
    """
    from .inputs.pixels.stamps import light_curves, read_pixels, with_pixel_headers
    from .vetting.methods import Methods
    from .vetting.report import Report

    methods = Methods.chosen(
        prior=prior,
        lpp_map=lpp_map,
        model=model,
        detrend=detrend,
        refine=refine,
        thresholds=thresholds,
    )
    stamps = () if pixels is None else read_pixels(pixels)
    if isinstance(lc, TargetPixelFile | TargetPixelFileCollection):
        own = read_pixels(lc)
        lc, stamps = light_curves(own), stamps or own
    else:
        lc = with_pixel_headers(lc, stamps)
    signal = prepare(
        lc, period, epoch_time, duration, methods.detrend, exclude, exposure_time, flux_unit
    )
    return Report.of(signal, methods, star, stamps)


def find_ephemeris(
    lc: LightCurves,
    *,
    minimum_period: Days | None = None,
    maximum_period: Days | None = None,
    detrend: str | None = "lightkurve",
    exclude: OtherSignals | None = None,
    flux_unit: str | u.UnitBase | None = None,
    progress: bool = True,
) -> Ephemeris:
    """Search for the strongest periodic dip, as the other methods do when given no ephemeris.

    Parameters
    ----------
    lc, exclude, flux_unit
        As for `fold_global`. Exclude what you have found to look for the next signal.
    minimum_period, maximum_period : float or Quantity, optional
        By default from 0.1 days to the whole span of the data. A single transit is found too,
        unless ``maximum_period`` is shorter than the span.
    detrend : str or None
        None if the light curve is already flat, so that no pulsations are removed. The search
        always fits its own baseline.
    progress : bool
        Whether to show a progress bar once the search has taken a few seconds.

    Returns
    -------
    Ephemeris
        Of the best peak, with its errors and aliases, whether or not it is real: vet it.
    """
    from .ephemeris.blind import search

    flat = checked_name(detrend) is None
    curve = clean_curve(lc, exclude, None, flux_unit, flat)
    return search(curve, minimum_period, maximum_period, flat=flat, progress=progress).ephemeris


def load_model(model: str | Path | Autoencoder = "s-vrae") -> Autoencoder:
    """Open a bundled auto-encoder by name, or a file written by `train`.

    Parameters
    ----------
    model : {"s-vrae", "vrae", "rae", "multiview"}, path or Autoencoder
        The name or the file. An `Autoencoder` is returned as it is.
    """
    return Autoencoder.load(model)
