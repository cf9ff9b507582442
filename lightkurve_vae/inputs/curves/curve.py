"""Light curves, collections, time series and folds become one sorted, finite `Curve`."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from astropy.table import Table
from astropy.time import Time
from astropy.timeseries import TimeSeries
from lightkurve import FoldedLightCurve, LightCurve, LightCurveCollection

from ...numerics.arrays import Bools, Floats, Ints, median, scatter, subsample
from ..quantities import short_days, unmasked
from ..time_system import TimeSystem
from ..warnings import Warnings
from .bad_points import sentinels, spikes, stray_times, unrepeated
from .centroid import read_centroid
from .clock import clock_error
from .crowding import FLUX_SHARE
from .flux import relative_flux
from .folded import unfold
from .gaps import LONG_GAP, run_edges
from .members import PER_POINT, best_of_stitched, joined
from .quality import FLAGGED_ROWS, flagged_in
from .unflatten import before_flattening

LightCurves: TypeAlias = LightCurve | LightCurveCollection | TimeSeries
MAX_POINTS = 50_000_000
MIN_POINTS = 20
# In days. No survey is so long, and MJD, BJD and the missions' own counts lie further apart.
MAX_SPAN = 50_000
# A survey is sparse if it has fewer points than this between long gaps, at uneven steps.
_SPARSE_POINTS, _UNEVEN_STEPS = 6, 0.05
# One period of data with detrend=None is how the manual says to pass a ready-made fold. Its
# span falls short of the period by a bin or two.
_WHOLE_PERIOD = 0.97
# Keys in which a file's reader tells what it found.
COMMENT_ROWS, GEOCENTRIC = "COMMENT_ROWS", "GEOCENTRIC"
_GEOCENTRIC_WARNING = (
    "The file's times are Julian dates in UTC, not barycentric ones, so they can be up to "
    "9 minutes from an ephemeris in BJD."
)
# So many steps know the usual one.
_CADENCE_STEPS = 2000
_TIMEDEL_TOLERANCE = 0.05
_SAME_TIME = 1e-8
_LEFT_OUT = {
    "quality": "flagged by the quality column, or by the product's own flags",
    "comments": "marked as comments in the file",
    "sentinels": "a flux that stands for a missing value, or that no star could have",
    "stitched products": "a product with less noise covers the same days",
    "stray times": "a time far from all others",
    "spikes": "a lone low point that does not repeat",
}
_KEPT_META = (
    *("TARGETID", "LABEL", "OBJECT", "MISSION", "AUTHOR", "FLUX_ORIGIN"),
    *("RA", "DEC", "RA_OBJ", "DEC_OBJ"),
    *("RADIUS", "LOGG", "TEFF", "CROWDSAP", "KEPMAG", "TESSMAG"),
    *("RADIUS_ERR", "LOGG_ERR", "TEFF_ERR", FLUX_SHARE),
)


@dataclass(frozen=True, eq=False)
class Curve:
    """Relative flux at strictly increasing times.

    Attributes
    ----------
    exposure, given_exposure : float or None
        In days, as the file states it and as the user does.
    folded_at : (float, float or None) or None
        The period and epoch that a folded input brought with it.
    bin_width : float
        In days, for a binned fold. Its times are then one period around its epoch.
    coverage : float
        The share of its period that a folded input spans.
    is_fold : bool
        Whether the points are the bins of a ready-made fold, which shows no single transit.
    centroid : ndarray or None
        The column and row of the star's light in pixels, less the pointing: one pair per point,
        NaN where it is missing.
    sap_flux : ndarray or None
        The aperture's flux as the file has it, which ``flatten`` leaves alone. It is kept only
        beside a centroid, and is NaN where it is missing.
    flattened_flux : ndarray or None
        The flux as the user passed it, if ``flux`` is from before a filter. NaN where it is not.
    left_out : dict
        How many bad rows were dropped, by reason.
    excluded : tuple
        The period, epoch and duration of each other signal whose transits were cut out.
    low_spikes : (ndarray, ndarray) or None
        The times and depths of the lone low points that `without_spikes` has left for a period to
        decide on.
    """

    time: Floats
    flux: Floats
    time_system: TimeSystem
    meta: dict[str, Any]
    exposure: float | None = None
    given_exposure: float | None = None
    folded_at: tuple[float, float | None] | None = None
    stated_duration: float | None = None
    bin_width: float = 0.0
    coverage: float = 1.0
    is_fold: bool = False
    centroid: Floats | None = None
    sap_flux: Floats | None = None
    flattened_flux: Floats | None = None
    warnings: Warnings = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    excluded: tuple[tuple[float, float, float], ...] = ()
    low_spikes: tuple[Floats, Floats] | None = None

    @property
    def name(self) -> str:
        meta = self.meta
        return str(meta.get("LABEL") or meta.get("OBJECT") or meta.get("TARGETID") or "")

    @cached_property
    def steps(self) -> Floats:
        return np.diff(self.time)

    @cached_property
    def cadence(self) -> float:
        return median(subsample(self.steps, _CADENCE_STEPS))

    @cached_property
    def edges(self) -> Ints:
        """Of the runs between long gaps."""
        return run_edges(self.steps, self.cadence)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether its points are snapshots, whose spacing says nothing of their exposure."""
        steps = subsample(self.steps, _CADENCE_STEPS)
        if self.is_fold or _SPARSE_POINTS * np.mean(steps > LONG_GAP) < 1:
            return False
        return scatter(steps) > _UNEVEN_STEPS * self.cadence

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])

    def spans_one(self, period: float) -> bool:
        return _WHOLE_PERIOD < self.span / period < 1

    def select(self, keep: Bools | Ints) -> "Curve":
        # Indices are several times faster than a mask, above all on the centroid's two columns.
        rows = np.flatnonzero(keep) if keep.dtype == bool else keep
        columns = {name: getattr(self, name) for name in PER_POINT}
        return replace(self, **{k: v.take(rows, 0) for k, v in columns.items() if v is not None})

    def without(self, rows: Bools | Ints, reason: str | None = None) -> "Curve":
        """Without some rows. With a ``reason``, a key of ``_LEFT_OUT``, a warning counts them."""
        if not (count := int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)):
            return self
        keep = np.ones(len(self.time), bool)
        keep[rows] = False
        return self.select(keep).noting(reason, count) if reason else self.select(keep)

    def noting(self, reason: str, count: int) -> "Curve":
        """With a warning that this many more rows were left out."""
        count += self.left_out.get(reason, 0)
        if not count:
            return self
        rows = "1 row was" if count == 1 else f"{count:,} rows were"
        return replace(
            self,
            left_out=self.left_out | {reason: count},
            warnings=self.warnings | {reason: f"{rows} left out: {_LEFT_OUT[reason]}."},
        )

    def as_flattened(self) -> "Curve":
        """With the flux that the user passed, where ``flux`` is from before a filter."""
        given = self.flux if self.flattened_flux is None else self.flattened_flux
        warnings = {topic: text for topic, text in self.warnings.items() if topic != "unflattened"}
        flux = np.where(np.isfinite(given), given, self.flux)
        return replace(self, flux=flux, flattened_flux=None, warnings=warnings)

    def without_spikes(self, period: float | None = None) -> "Curve":
        """Without lone high points, and lone low ones that do not repeat (at this ``period``)."""
        if self.is_fold:
            return self
        if self.low_spikes is None:
            rows, depth = spikes(self.flux)
        else:
            times, depth = self.low_spikes
            rows = np.searchsorted(self.time, times).clip(max=len(self.time) - 1)
            rows, depth = (x[self.time[rows] == times] for x in (rows, depth))
        if len(self.time) - len(rows) < MIN_POINTS:
            return self
        low = unrepeated(self.time, self.flux, rows[depth > 0], depth[depth > 0], period)
        kept = (depth > 0) & ~np.isin(rows, low)
        # Cosmic rays are in every light curve, and no news.
        cleaned = self.without(rows[~kept]).noting("spikes", len(low))
        return replace(cleaned, low_spikes=(self.time[rows[kept]], depth[kept]))


def read_curve(
    data: Any,
    *,
    flux_unit: Any = None,
    exposure_time: Any = None,
    fold_period: float | None = None,
    flat: bool = False,
) -> Curve:
    """Clean whatever a user passed as a light curve. The caller's object is left as it is.

    Data that span one ``fold_period`` are a ready-made fold. ``flat`` means that the flux is to be
    used as it is, even if the table still holds it as it was before a filter.
    """
    members = list(data) if isinstance(data, LightCurveCollection) else [data]
    for member in members:
        if not isinstance(member, Table):
            raise ValueError(
                "Expected a LightCurve, a LightCurveCollection or a TimeSeries, "
                f"not {type(member).__name__}."
            )
    if (rows := sum(map(len, members))) > MAX_POINTS:
        raise ValueError(f"The light curve has {rows:,} points; the limit is {MAX_POINTS:,}.")
    if rows == 0:
        raise ValueError("The light curve is empty.")
    parts = [part for member in members if len(member) and (part := _read(member, flux_unit, flat))]
    if not parts:
        raise ValueError(
            f"All {rows:,} points are NaN, infinite or masked, in time or in flux, or are "
            "flagged by the quality column."
        )
    curve = parts[0] if len(parts) == 1 else _in_order(joined(parts))
    if len(curve.time) < MIN_POINTS:
        raise ValueError(
            f"The light curve has too few usable points: {len(curve.time)}, "
            f"where at least {MIN_POINTS} are needed."
        )
    if curve.span > MAX_SPAN:
        after = int(curve.steps.argmax())
        jump = " to ".join(f"{x:.1f}" for x in curve.time_system.time(curve.time[after:][:2]).value)
        raise ValueError(
            f"The times span {curve.span:,.0f} days; the limit is {MAX_SPAN:,}. They jump from "
            f"{jump}, as when two clocks such as BJD and BTJD are mixed. Give all times in one."
        )
    if curve.flux.min() == curve.flux.max():
        raise ValueError("The flux is constant, so there is no signal to measure.")
    if fold_period and curve.spans_one(fold_period):
        curve = replace(curve, is_fold=True)
    # Binning and stitching leave an old TIMEDEL in the header, and TGLC's is wrong.
    if (
        curve.exposure
        and not curve.is_fold
        and abs(curve.exposure / curve.cadence - 1) > _TIMEDEL_TOLERANCE
    ):
        curve = replace(curve, exposure=None)
    if exposure_time is not None:
        curve = replace(curve, given_exposure=short_days(exposure_time, "exposure_time"))
    return curve.without_spikes()


def _read(table: Table, flux_unit: Any, flat: bool) -> Curve | None:
    curve, unit = _columns(table), getattr(table["flux"], "unit", None)
    if not (flat or curve.is_fold) and (old := before_flattening(table, curve.time, curve.flux)):
        curve = replace(
            curve,
            flux=old.flux,
            flattened_flux=curve.flux / np.nanmedian(curve.flux),
            meta=curve.meta | {"FLUX_ORIGIN": old.column},
            warnings=curve.warnings | {"unflattened": old.warning},
        )
        unit, flux_unit = getattr(table[old.column], "unit", None), None
    if "time_bin_size" not in table.colnames:
        curve = curve.without(flagged_in(table.columns, curve.time, table.meta), "quality")
    curve = curve.noting("quality", table.meta.get(FLAGGED_ROWS, 0))
    curve = curve.noting("comments", table.meta.get(COMMENT_ROWS, 0))
    curve = curve.without(~(np.isfinite(curve.time) & np.isfinite(curve.flux)))
    if len(curve.time) and not curve.is_fold:
        curve = curve.without(sentinels(curve.flux), "sentinels")
    if not len(curve.time):
        return None
    if max(-curve.flux.min(), curve.flux.max()) > 1e100:
        raise ValueError("The light curve holds impossibly large fluxes. Mask them.")
    with np.errstate(over="ignore"):
        flux = relative_flux(curve.flux, unit, flux_unit)
    curve = replace(curve, flux=flux).without(~np.isfinite(flux), "sentinels")
    if not (curve.steps > _SAME_TIME).all():
        curve = _in_order(curve if curve.folded_at else best_of_stitched(curve))
    curve = curve.without(stray_times(curve.steps)[: len(curve.time)], "stray times")
    if len(curve.time) and max(-curve.time[0], curve.time[-1]) > 1e7:
        raise ValueError("The light curve holds impossibly large times. Mask them.")
    return curve


def _columns(table: Table) -> Curve:
    """Every row as it is, with the flux still in its own unit."""
    for name in ("flux", "time"):
        if name not in table.colnames:
            raise ValueError(f"The table has no '{name}' column. It has: {table.colnames}.")
    if np.ndim(table["flux"]) != 1 or table["flux"].dtype.kind not in "fiu":
        raise ValueError("The 'flux' column must hold one number per row.")
    meta = table.meta
    folded: dict[str, Any] = {}
    if isinstance(table["time"], Time) and not isinstance(table, FoldedLightCurve):
        time_system, time = TimeSystem.read(table["time"], meta)
    else:
        time_system, time, folded = unfold(table)
    exposure = meta.get("TIMEDEL")
    usable_exposure = isinstance(exposure, float | np.floating) and 0 < exposure <= 1
    centroid = None if folded.get("is_fold") else read_centroid(table)
    aperture = None if centroid is None else table.columns.get("sap_flux")
    return Curve(
        time,
        unmasked(table["flux"]),
        time_system,
        meta={key: meta[key] for key in _KEPT_META if meta.get(key) is not None}
        | clock_error(meta),
        exposure=float(exposure) if usable_exposure else None,
        centroid=centroid,
        sap_flux=None if aperture is None or aperture.dtype.kind != "f" else unmasked(aperture),
        warnings={"geocentric": _GEOCENTRIC_WARNING} if meta.get(GEOCENTRIC) else {},
        **folded,
    )


def _in_order(curve: Curve) -> Curve:
    """Sort by time, and average the rows that share one."""
    time, flux = curve.time, curve.flux
    if (curve.steps > _SAME_TIME).all():
        return curve
    order = np.argsort(time)
    time, flux = time[order], flux[order]
    first = np.flatnonzero(np.diff(time, prepend=-np.inf) > _SAME_TIME)
    flux = np.add.reduceat(flux, first) / np.diff(first, append=len(time))
    return replace(curve.select(order[first]), flux=flux)
