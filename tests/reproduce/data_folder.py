"""The data folder from which the bundled models are built and measured."""

from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.time import Time
from lightkurve import LightCurve, LightCurveCollection

from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.inputs.ephemeris import Ephemeris
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.inputs.time_system import MISSION_FORMATS, TimeSystem
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.views.fold import Fold, fold

KEPLER_EXPOSURE = 0.020434
MISSIONS = ("kepler", "k2", "tess")
FULL_MISSION_POINTS = 40_000
# For folds whose flux scale is unknown. Only methods that ignore the scale may use them.
_ANY_SCALE_PPM = 1000.0
_TIME_SYSTEM = TimeSystem("btjd", "tdb", 2457000.0)
_MISSION_NAMES = {"kepler": "Kepler", "k2": "K2", "tess": "TESS"}
_SURVEY_COLUMNS = ("flux", "centroid_col", "centroid_row")
_STAR_KEYS = {
    "star_radius": "RADIUS",
    "star_logg": "LOGG",
    "star_teff": "TEFF",
    "crowdsap": "CROWDSAP",
}


class DataFolder:
    """Catalogues as data frames, and their signals as folds or light curves."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not (self.path / "kepler_folds" / "signals.csv").is_file():
            raise ValueError(
                f"{self.path} is not a data folder: it has no kepler_folds/signals.csv."
            )

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return DataFolder, (self.path,)

    @cached_property
    def kepler(self) -> pd.DataFrame:
        return self._table("kepler_folds/signals.csv", "kepler")

    @cached_property
    def kois(self) -> pd.DataFrame:
        """The KOIs whose flux scale is known. Nearly all the rest are false positives."""
        return self.kepler[self.kepler.koi.notna() & self.kepler.scale_ppm.notna()]

    @cached_property
    def qlp(self) -> pd.DataFrame:
        return self._table("tess_folds/qlp_signals.csv", "qlp")

    @cached_property
    def spoc(self) -> pd.DataFrame:
        return self._table("tess_folds/spoc_signals.csv", "spoc")

    @cached_property
    def raw(self) -> pd.DataFrame:
        """The known signals of the stars that have unfolded light curves."""
        table = self._table("lightcurves/signals.csv", "raw")
        return table.assign(
            clear=(table.rough_snr > 15) & (table.events >= 3),
            full_mission=table.points > FULL_MISSION_POINTS,
        )

    @cached_property
    def survey(self) -> pd.DataFrame:
        """The known signals of the stars that have centroids and stellar parameters."""
        return self._table("survey/signals.csv", "survey")

    @cached_property
    def field(self) -> pd.DataFrame:
        """More stars, most of which were not chosen for planets. `survey_curve` opens them too."""
        return pd.read_csv(self.path / "field" / "stars.csv")

    @cached_property
    def published(self) -> pd.DataFrame:
        return pd.read_csv(self.path / "published" / "kois.csv").set_index("koi")

    @cached_property
    def stars(self) -> pd.DataFrame:
        """Every star with an unfolded light curve, with its mission and split."""

        def split(star: str) -> str:
            lot = int(sha256(star.encode()).hexdigest(), 16) % 100
            return "train" if lot < 65 else "validation" if lot < 73 else "test"

        listed = (
            pd.concat([self.raw, self.kepler, self.qlp, self.spoc]).groupby("star").split.first()
        )
        rows = [
            (star, mission, listed.get(star) or split(star), len(points))
            for star, (mission, points) in self._photometry.items()
        ]
        return pd.DataFrame(rows, columns=["star", "mission", "split", "points"])

    def folds(self, rows: pd.DataFrame) -> Iterator[Fold]:
        """The ready-made folds of rows of `kepler`, `qlp` or `spoc`."""
        return (fold(self.folded_signal(row), None) for row in rows.itertuples())

    def folded_signal(self, row: Any, local: bool = True) -> Signal:
        """Without ``local``, a TESS signal is its global view alone."""
        period = row.period_days
        duration = min(row.duration_hours / 24, 0.45 * period)
        if row.source == "kepler":
            view = self._kepler_views[row.Index].astype(float)
            phase, scale = _centres(len(view), period / 2), row.scale_ppm
        else:
            whole, close = (views[row.Index] for views in self._tess_views[row.source])
            phase, view = (
                _merged(whole, close, period, duration)
                if local
                else (_centres(len(whole), period / 2), whole)
            )
            scale = min(row.depth_ppm, 9e5)
        scale = scale if scale > 0 else _ANY_SCALE_PPM
        exposure = 2 / 1440 if row.source == "spoc" else KEPLER_EXPOSURE
        curve = Curve(
            phase, 1 + view * min(scale, 9e5) * 1e-6, _TIME_SYSTEM, {}, exposure, is_fold=True
        )
        return Signal(curve, period, 0.0, duration)

    def points(self, star: str) -> pd.DataFrame:
        return self._photometry[star][1]

    def light_curve(self, star: str) -> LightCurve:
        """A star's quarters or files, each normalised, as one light curve."""
        mission, points = self._photometry[star]
        flux = points.flux / points.groupby("segment").flux.transform("median")
        time = Time(points.time.to_numpy(float), format=MISSION_FORMATS[mission], scale="tdb")
        return LightCurve(time=time, flux=flux.to_numpy(float), meta={"LABEL": star})

    def survey_curve(self, star: str) -> LightCurveCollection:
        """One light curve per segment of a `survey` star, as an archive would give them."""
        mission, points = self._survey_photometry[star]
        known = self._survey_stars.reindex([star]).iloc[0].dropna()
        meta = {"LABEL": star, "MISSION": _MISSION_NAMES[mission], **known}
        return LightCurveCollection(
            [
                LightCurve(
                    time=Time(
                        rows.time.to_numpy(float), format=MISSION_FORMATS[mission], scale="tdb"
                    ),
                    data={name: rows[name].to_numpy(float) for name in _SURVEY_COLUMNS},
                    meta=dict(meta),
                )
                for _, rows in points.groupby("segment", observed=True)
            ]
        )

    def known_signals(self, star: str) -> list[Ephemeris]:
        return [ephemeris(row) for row in self.raw[self.raw.star == star].itertuples()]

    def _table(self, name: str, source: str) -> pd.DataFrame:
        return pd.read_csv(self.path / name).rename(columns={"shape": "kind"}).assign(source=source)

    @cached_property
    def _kepler_views(self) -> Floats:
        files = sorted((self.path / "kepler_folds").glob("global_*.npz"))
        return np.concatenate([np.load(file)["flux"] for file in files])

    @cached_property
    def _tess_views(self) -> dict[str, tuple[Floats, Floats]]:
        files = {
            name: np.load(self.path / "tess_folds" / f"{name}.npz") for name in ("qlp", "spoc")
        }
        return {
            name: (file["global_flux"].astype(float), file["local_flux"].astype(float))
            for name, file in files.items()
        }

    @cached_property
    def _survey_stars(self) -> pd.DataFrame:
        rows = pd.concat([self.survey, self.field])
        return rows.groupby("star")[list(_STAR_KEYS)].first().rename(columns=_STAR_KEYS)

    @cached_property
    def _photometry(self) -> dict[str, tuple[str, pd.DataFrame]]:
        return self._by_star("lightcurves")

    @cached_property
    def _survey_photometry(self) -> dict[str, tuple[str, pd.DataFrame]]:
        return self._by_star("field") | self._by_star("survey")

    def _by_star(self, folder: str) -> dict[str, tuple[str, pd.DataFrame]]:
        return {
            str(star): (mission, points.drop(columns="star"))
            for mission in MISSIONS
            for star, points in pd.read_parquet(self.path / folder / f"{mission}.parquet").groupby(
                "star", observed=True
            )
        }


def ephemeris(row: Any) -> Ephemeris:
    """Of a row of `DataFolder.raw`."""
    return Ephemeris(
        row.period_days, row.epoch, min(row.duration_hours, 12 * row.period_days) * u.hour
    )


def survey_ephemeris(row: Any, refined: bool = False) -> Ephemeris:
    """Of a row of `DataFolder.survey`: the catalogue's or, if ``refined``, one near the data."""
    epoch = row.epoch_refined if refined and np.isfinite(row.epoch_refined) else row.epoch
    hours = min(row.duration_hours, 12 * row.period_days)
    return Ephemeris(row.period_days, epoch, hours * u.hour if hours > 0 else None)


def _centres(bins: int, half_span: float) -> Floats:
    return ((np.arange(bins) + 0.5) / bins * 2 - 1) * half_span


def _merged(whole: Floats, local: Floats, period: float, duration: float) -> tuple[Floats, Floats]:
    """One curve from a global and a local view that were each normalised alone."""
    coarse = _centres(len(whole), period / 2)
    reach = min(2 * duration, period / 2)
    fine = _centres(len(local), reach)
    inside = np.abs(coarse) < reach
    step = period / len(whole)
    # The local view as the global one would show it, to find the scale between the two.
    blurred = np.interp(coarse[inside, None] + _centres(5, step / 2), fine, local).mean(1)
    gain, offset = 1.0, 0.0
    if inside.sum() >= 3 and blurred.std() > 0 and whole[inside].std() > 0:
        gain = float(np.clip(blurred.std() / whole[inside].std(), 0.2, 20))
        offset = float(blurred.mean() - gain * whole[inside].mean())
    phase = np.concatenate([coarse[~inside], fine])
    view = np.concatenate([gain * whole[~inside] + offset, local])
    order = np.argsort(phase)
    view -= np.median(gain * whole + offset)
    return phase[order], view[order] / max(-view.min(), 1e-3)
