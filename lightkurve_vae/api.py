"""The calls that users make. `accessors` attaches each to lightkurve's classes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from lightkurve import FoldedLightCurve

from .checks.fold_checks import fold_warnings
from .detrend.detrenders import checked_name
from .inputs.ephemeris import Ephemeris
from .inputs.quantities import whole_number
from .lpp.likeness import TransitLikeness
from .lpp.map import LPPMap
from .search.prepare import clean_curve, prepare
from .vae.autoencoder import Autoencoder
from .vae.embedding import Embedding
from .views.fold import GLOBAL_BINS, Fold, View, fold
from .views.table import as_folded, fold_meta
from .views.warnings import view_warnings

if TYPE_CHECKING:
    from .transit.result import TransitFit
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
    detrend : {"lightkurve", "median", "penalized", "mena2021", None}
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
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    bins: int = GLOBAL_BINS,
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
) -> FoldedLightCurve:
    """Detrend, fold, and take medians in equal bins over the whole period.

    Parameters
    ----------
    {shared}
    bins : int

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
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    bins: int = 201,
    durations: float = 4.0,
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
) -> FoldedLightCurve:
    """As `fold_global`, across a few durations around the transit.

    Parameters
    ----------
    {shared}
    bins : int
    durations : float
        The view reaches so many durations to each side, and at most half a period.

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
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    lpp_map: Any = "kepler",
    detrend: str | None = "median",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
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
    return TransitLikeness.of(folded, scorer).with_warnings(fold_warnings(folded))


@_documented
def to_vae_embedding(
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    model: Any = "s-vrae",
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
) -> Embedding:
    """Embed a signal in the latent space of an auto-encoder (Mena et al. 2021).

    Parameters
    ----------
    {shared}
    model : {"s-vrae", "vrae", "rae", "multiview"}, path or Autoencoder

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
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
) -> "TransitFit":
    """Fit a Mandel-Agol transit by least squares, with the period held fixed.

    Parameters
    ----------
    {shared}

    Returns
    -------
    TransitFit
    """
    from .transit.result import TransitFit

    signal = prepare(lc, period, epoch_time, duration, detrend, exclude, exposure_time, flux_unit)
    folded = fold(signal, detrend)
    return TransitFit.of(folded).with_warnings(fold_warnings(folded))


@_documented
def vet(
    lc: Any,
    period: Any = None,
    epoch_time: Any = None,
    duration: Any = None,
    *,
    prior: Any = 0.5,
    lpp_map: Any = "kepler",
    model: Any = "s-vrae",
    detrend: str | None = "default",
    exclude: Any = None,
    exposure_time: Any = None,
    flux_unit: Any = None,
) -> "Report":
    """Run every method and test on a signal, and give a verdict with its reasons.

    Parameters
    ----------
    {shared}
    prior : float or (float, float)
        The share of signals like yours that are transits or eclipses, and the share of those that
        are planets. One number serves for both.
    lpp_map, model
        As for `transit_likeness` and `to_vae_embedding`. Each part also keeps its own default
        detrender, unless ``detrend`` is given.

    Returns
    -------
    Report
    """
    from .vetting.methods import Methods
    from .vetting.report import Report

    methods = Methods.chosen(prior=prior, lpp_map=lpp_map, model=model, detrend=detrend)
    signal = prepare(
        lc, period, epoch_time, duration, methods.detrend, exclude, exposure_time, flux_unit
    )
    return Report.of(signal, methods)


def find_ephemeris(
    lc: Any,
    *,
    minimum_period: Any = None,
    maximum_period: Any = None,
    detrend: str | None = "lightkurve",
    exclude: Any = None,
    flux_unit: Any = None,
    progress: bool = True,
) -> Ephemeris:
    """Search for the strongest periodic dip, as the other methods do when given no ephemeris.

    Parameters
    ----------
    lc, exclude, flux_unit
        As for `fold_global`. Exclude what you have found to look for the next signal.
    minimum_period, maximum_period : float or Quantity, optional
        By default 0.2 days, and half of the data's span.
    detrend : str or None
        None if the light curve is already flat. The search itself always uses a running median.
    progress : bool

    Returns
    -------
    Ephemeris
        Of the best peak, whether or not it is real: vet it.
    """
    from .search.blind import search

    flat = checked_name(detrend) is None
    curve = clean_curve(lc, exclude, None, flux_unit, flat)
    return search(curve, minimum_period, maximum_period, flat=flat, progress=progress).ephemeris


def load_model(model: Any = "s-vrae") -> Autoencoder:
    """Open a bundled auto-encoder by name, or a file written by `train`."""
    return Autoencoder.load(model)
