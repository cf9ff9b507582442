"""A survey's bookkeeping: signals that are known already, completeness and upper limits."""

from dataclasses import replace
from typing import Any

import batman
import numpy as np
import pandas as pd
from lightkurve import LightCurve

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.prepare import clean_curve
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.injection import inject, log_uniform, random_ephemeris
from lightkurve_vae.transit.limb_darkening import limb_darkening
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE
from lightkurve_vae.vetting.verdict import CANDIDATE, SINGLE

from .data_folder import DataFolder
from .output import Output
from .rebuild.synthetic import hosts

# Each star, with the range of radii in Earth's over which its planets come into view.
STARS = {
    "M dwarf": (lkv.Star(0.25, mass=0.22, teff=3200), (0.4, 1.6)),
    "Sun": (lkv.Star(1.0, mass=1.0, teff=5772), (1.2, 4.8)),
    "Subgiant": (lkv.Star(2.5, mass=1.3, teff=5200), (2.5, 10.0)),
}
_PERIODS, _TRIALS = (1.0, 15.0), 100


def as_light_curve(curve: Curve) -> LightCurve:
    return LightCurve(time=curve.time_system.time(curve.time), flux=curve.flux, meta=curve.meta)


def known(data: DataFolder, output: Output) -> None:
    path, rng = data.path / "tables" / "exofop_toi.csv", np.random.default_rng(0)
    tois = pd.read_csv(path, dtype={"TOI": str})
    tois["star"] = "TIC " + tois["TIC ID"].astype(str)
    stars = data.survey[data.survey.star.isin(tois.star) & data.survey.dip_seen]
    stars = stars.drop_duplicates("star")
    stars = stars[(stars.split != "train") | (np.arange(len(stars)) % 3 == 0)]
    curves = [data.survey_curve(star) for star in stars.star]
    found = lkv.search_catalog(curves, known=path, progress=False).to_pandas()
    found = found[found.signal.notna()].assign(star=lambda rows: rows["name"])
    pairs = found.merge(tois, on="star")
    held = pairs[(pairs.period / pairs["Period (days)"] - 1).abs() < PERIOD_TOLERANCE]
    named = np.array([row.TOI in str(row.known_name) for row in held.itertuples()])
    planets = []
    for star, lc in zip(stars.star, curves, strict=True):
        curve = clean_curve(lc, None, None, None, False)
        for _ in range(2):
            made = inject(*random_ephemeris(curve, (0.7, 12), rng, least_events=1), snr=30).signal
            own = as_light_curve(replace(made.curve, meta={"LABEL": star}))
            planets.append((own, made.ephemeris))
    injected = lkv.vet_catalog(planets, known=path, results="likeness", progress=False)
    labels = injected["known"][injected["known"] != ""]
    rows = {
        "Found signals of the table that are named": Rate.of(named),
        'The same, that are called "same"': Rate.of(named & (held.known == "same")),
        "Injected planets that are called known": Rate.of(labels != "new"),
    }
    output.table("known", [{"Measure": name, "Value": rate} for name, rate in rows.items()])
    columns = ["star", "period", "Period (days)", "Period (days) err", "single", "verdict", "snr"]
    print(
        held[~named][columns].to_string(), injected[np.isin(injected["known"], ["same", "alias"])]
    )


def physical(lc: LightCurve, star: Any, period: float, radius: float, rng: Any) -> bool:
    """Whether a planet that batman puts on a Keplerian orbit ends as a candidate."""
    body, time, size = batman.TransitParams(), lc.time.value, star.radius.value
    body.per, body.t0, body.ecc, body.w = period, time[0] + rng.uniform(0, period), 0, 90
    body.a = 215.03 * (star.mass.value * (period / 365.25) ** 2) ** (1 / 3) / size
    body.rp, body.inc = radius / 109.08 / size, np.degrees(np.arccos(rng.uniform() / body.a))
    body.limb_dark, body.u = "quadratic", list(limb_darkening(star, "TESS"))
    exposure = float(np.median(np.diff(time)))
    model = batman.TransitModel(body, time, supersample_factor=5, exp_time=0.8 * exposure)
    for report in (lc * model.light_curve(body)).find_transits(star=star, progress=False):
        own = report.ephemeris
        periods = np.array([own.period.value, *(alias.value for alias in own.aliases)])
        late = (own.epoch_time.value - body.t0 + period / 2) % period - period / 2
        right = own.single or np.abs(periods / period - 1).min() < PERIOD_TOLERANCE
        if right and abs(late) < own.duration.value and report.verdict in (CANDIDATE, SINGLE):
            return True
    return False


def completeness(data: DataFolder, output: Output) -> None:
    curves = next(own for name, own in hosts(data, ("test",)).items() if "tess" in name)
    curve = min(curves, key=lambda own: abs(np.log(np.std(np.diff(own.flux)) / 1e-3)))
    lc, rng, rows = as_light_curve(curve), np.random.default_rng(1), []
    for name, (star, radii) in STARS.items():
        ours = lkv.inject_and_recover(
            lc, _PERIODS, radius=radii, star=star, n=_TRIALS, seed=0, progress=False
        )
        drawn = [(log_uniform(_PERIODS, rng), log_uniform(radii, rng)) for _ in range(_TRIALS)]
        limit = lc.find_transits(star=star, progress=False).upper_limit(4).value
        rows.append(
            {
                "Star": name,
                "`inject_and_recover`": ours.recovered,
                "By batman": Rate.of([physical(lc, star, *each, rng) for each in drawn]),
                "`upper_limit` at 4 d": f"{limit:.2f}",
                "Recovered at that radius": Rate.of(
                    [physical(lc, star, 4.0, limit, rng) for _ in range(_TRIALS)]
                ),
            }
        )
    output.table("completeness", rows)
