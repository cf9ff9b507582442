"""Light curves, collections, time series and folds become one sorted, finite `Curve`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from astropy.table import Table
from astropy.time import Time
from lightkurve import FoldedLightCurve, LightCurveCollection

from ..numerics.arrays import Bools, Floats, Ints, median, subsample
from .centroid import read_centroid
from .flux import relative_flux
from .folded import unfold
from .quantities import short_days, unmasked
from .time_system import TimeSystem, common_time_system
from .warnings import Warnings

MAX_POINTS = 50_000_000
MIN_POINTS = 20
_KEPT_META = (
    *("TARGETID", "LABEL", "OBJECT", "MISSION", "RA", "DEC", "AUTHOR", "FLUX_ORIGIN"),
    *("RADIUS", "LOGG", "TEFF", "CROWDSAP", "KEPMAG", "TESSMAG"),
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
    warnings: Warnings = field(default_factory=dict)

    @property
    def name(self) -> str:
        meta = self.meta
        return str(meta.get("LABEL") or meta.get("OBJECT") or meta.get("TARGETID") or "")

    @property
    def cadence(self) -> float:
        return median(subsample(np.diff(self.time)))

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])

    def select(self, keep: Bools | Ints) -> "Curve":
        centroid = None if self.centroid is None else self.centroid[keep]
        return replace(self, time=self.time[keep], flux=self.flux[keep], centroid=centroid)


def read_curve(data: Any, *, flux_unit: Any = None, exposure_time: Any = None) -> Curve:
    """Clean whatever a user passed as a light curve. The caller's object is left as it is."""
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
    parts = [part for member in members if len(member) and (part := _read(member, flux_unit))]
    if not parts:
        raise ValueError(f"All {rows:,} points are NaN, infinite or masked, in time or in flux.")
    curve = _in_order(parts[0] if len(parts) == 1 else _join(parts))
    if len(curve.time) < MIN_POINTS:
        raise ValueError(
            f"The light curve has too few usable points: {len(curve.time)}, "
            f"where at least {MIN_POINTS} are needed."
        )
    if curve.flux.min() == curve.flux.max():
        raise ValueError("The flux is constant, so there is no signal to measure.")
    if exposure_time is not None:
        curve = replace(curve, given_exposure=short_days(exposure_time, "exposure_time"))
    return curve


def _read(table: Table, flux_unit: Any) -> Curve | None:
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
    flux = unmasked(table["flux"])
    usable = np.isfinite(time) & np.isfinite(flux)
    if not usable.any():
        return None
    centroid = None if folded.get("is_fold") else read_centroid(table)
    if not usable.all():
        time, flux = time[usable], flux[usable]
        centroid = None if centroid is None else centroid[usable]
    if np.abs(flux).max() > 1e100 or np.abs(time).max() > 1e7:
        raise ValueError("The light curve holds impossibly large times or fluxes. Mask them.")
    with np.errstate(over="ignore"):
        flux = relative_flux(flux, getattr(table["flux"], "unit", None), flux_unit)
    # Binning in time leaves the old exposure in the header.
    rebinned = "time_bin_size" in table.colnames and not folded
    exposure = meta.get("TIMEDEL")
    usable_exposure = isinstance(exposure, float | np.floating) and 0 < exposure <= 1
    curve = Curve(
        time,
        flux,
        time_system,
        meta={key: meta[key] for key in _KEPT_META if meta.get(key) is not None},
        exposure=float(exposure) if usable_exposure and not rebinned else None,
        centroid=centroid,
        **folded,
    )
    plausible = np.abs(flux) < 1e12
    return curve if plausible.all() else curve.select(plausible)


def _join(parts: list[Curve]) -> Curve:
    if any(part.folded_at for part in parts):
        raise ValueError("A collection must hold light curves, not folds.")
    names = {(part.meta.get("MISSION"), part.meta.get("TARGETID")) for part in parts}
    stars = [name for name in names if None not in name]
    if len(stars) > len({mission for mission, _ in stars}):
        raise ValueError(
            f"The collection holds several stars ({', '.join(sorted(str(s) for _, s in stars))}). "
            "Pass one star's light curves, or use vet_catalog."
        )
    exposures = {part.exposure for part in parts}
    return Curve(
        np.concatenate([part.time for part in parts]),
        np.concatenate([part.flux for part in parts]),
        common_time_system([part.time_system for part in parts]),
        parts[0].meta,
        exposures.pop() if len(exposures) == 1 else None,
        centroid=_joined_centroids(parts),
    )


def _joined_centroids(parts: list[Curve]) -> Floats | None:
    if all(part.centroid is None for part in parts):
        return None
    return np.concatenate(
        [np.full((len(p.time), 2), np.nan) if p.centroid is None else p.centroid for p in parts]
    )


def _in_order(curve: Curve) -> Curve:
    """Sort by time, and average the rows that share one."""
    time, flux = curve.time, curve.flux
    if (np.diff(time) > 1e-8).all():
        return curve
    order = np.argsort(time)
    time, flux = time[order], flux[order]
    first = np.flatnonzero(np.diff(time, prepend=-np.inf) > 1e-8)
    flux = np.add.reduceat(flux, first) / np.diff(first, append=len(time))
    return replace(curve.select(order[first]), flux=flux)
