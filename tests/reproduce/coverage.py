"""How often the posterior's intervals hold the truth, for planets injected into real stars."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import batman
import numpy as np
import pandas as pd

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.numerics.arrays import wrap
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.injection import log_uniform
from lightkurve_vae.transit.eccentricity import transiting_orbits
from lightkurve_vae.transit.limb_darkening import limb_darkening
from lightkurve_vae.transit.model import SOLAR_ORBIT

from .data_folder import DataFolder
from .output import Output
from .rebuild.synthetic import hosts

_RATIOS, _PERIODS, _SNRS, _DENSITIES = (0.01, 0.2), (1.0, 12.0), (15, 300), (0.3, 3.0)
_DENSITY_ERR, _DARKENING_ERR, _SUBSAMPLES = 0.1, 0.08, 15
HIGH_IMPACT = 0.85
NAMES = ("radius_ratio", "duration", "period")


def planet_of(rng: np.random.Generator, eccentric: bool) -> tuple[batman.TransitParams, dict]:
    """Its orbit as batman takes it, and its true values. It is central, grazing or in between."""
    body, density = batman.TransitParams(), log_uniform(_DENSITIES, rng)
    body.per, body.rp = log_uniform(_PERIODS, rng), log_uniform(_RATIOS, rng)
    body.a, impact = SOLAR_ORBIT * np.cbrt(density * body.per**2), rng.uniform(0, 1 + body.rp / 2)
    orbit = transiting_orbits().at(rng.random(1))
    body.ecc = min(orbit.eccentricity[0], 1 - 2 / body.a) * eccentric
    body.w = np.degrees(orbit.omega[0])
    nearness = (1 + body.ecc * np.sin(orbit.omega[0])) / (1 - body.ecc**2)
    body.inc = np.degrees(np.arccos(impact * nearness / body.a))
    teff = rng.uniform(4000, 6500)
    darkening = limb_darkening(lkv.Star(teff=teff)) + rng.normal(0, _DARKENING_ERR, 2)
    body.limb_dark, body.u, body.t0 = "quadratic", list(darkening), 0.0
    fine = np.linspace(-1, 1, 8001) * min(2 * body.per / body.a, body.per / 4)
    duration = np.ptp(fine[batman.TransitModel(body, fine).light_curve(body) < 1])
    truth = {"radius_ratio": body.rp, "duration": 24 * duration, "period": body.per}
    return body, truth | {"impact": impact, "density": density, "teff": teff}


def injected(curve: Curve, rng: np.random.Generator, knows_star: bool) -> tuple[lkv.Report, dict]:
    """By batman's own light curve. Where the star is known, the orbit is eccentric."""
    noise, exposure = white_noise(curve.flux, order=2), curve.cadence
    for _ in range(200):
        body, truth = planet_of(rng, knows_star)
        epoch, days = curve.time[0] + rng.uniform(0, body.per), truth["duration"] / 24
        phase, flux = wrap(curve.time - epoch, body.per), np.ones(len(curve.time))
        near = np.abs(phase) < days + exposure
        if len(np.unique(np.rint((curve.time[near] - epoch) / body.per))) < 3:
            continue
        flux[near] = batman.TransitModel(
            body,
            phase[near],
            supersample_factor=_SUBSAMPLES,
            exp_time=exposure * (1 - 1 / _SUBSAMPLES),
        ).light_curve(body)
        if _SNRS[0] < np.linalg.norm(1 - flux) / noise < _SNRS[1]:
            break
    else:
        raise ValueError("No planet would show on this star.")
    density = truth["density"] * np.exp(rng.normal(0, _DENSITY_ERR))
    star = lkv.Star(teff=truth["teff"], density=density, density_err=_DENSITY_ERR * density)
    # The ephemeris is as rough as a catalogue's.
    given = (
        body.per,
        curve.time_system.time(epoch + 0.05 * days * rng.normal()),
        days * rng.uniform(0.85, 1.2),
    )
    with_planet = replace(curve, flux=curve.flux * flux)
    return lkv.vet(with_planet, *given, star=star if knows_star else None), truth


def outcome(curve: Curve, seed: int) -> dict[str, Any] | None:
    """The share of the draws below each true value. There is none where the posterior refuses."""
    try:
        report, truth = injected(curve, np.random.default_rng(seed), knows_star := seed % 2 == 1)
    except ValueError:
        return None
    fit = report.fit
    row = {"impact": truth["impact"], "knows_star": knows_star, "snr": report.snr, "seed": seed}
    if fit.converged:
        row["fit_sigma"] = (fit.radius_ratio - truth["radius_ratio"]) / fit.radius_ratio_err
    try:
        samples = report.posterior(draws=1000).samples
    except ValueError as refusal:
        return row | {"refusal": str(refusal)}
    return row | {name: np.mean(np.asarray(samples[name]) < truth[name]) for name in NAMES}


def outcomes(data: DataFolder, splits: tuple[str, ...], each: int) -> Iterator[dict[str, Any]]:
    for number, (mission, curves) in enumerate(hosts(data, splits).items()):
        # There are few stars with four years of data, and they are slow.
        for trial in range(each // 4 if "full" in mission else each):
            if row := outcome(curves[trial % len(curves)], 10_000 * number + trial):
                yield row | {"mission": mission.split(",")[0]}


def covered(table: pd.DataFrame, name: str, level: float) -> Rate:
    return Rate.of((table[name].dropna() - 0.5).abs() < level / 2)


def groups(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        "all": table,
        **dict(list(table.groupby("mission"))),
        "star known": table[table.knows_star],
        f"impact over {HIGH_IMPACT}": table[table.impact > HIGH_IMPACT],
    }


def evaluate(data: DataFolder, output: Output) -> None:
    table = pd.DataFrame(outcomes(data, ("test",), 400))
    output.table(
        "posterior-coverage",
        [
            {"Planets": group, "Interval": f"{level:.0%}"}
            | {name: covered(rows, name, level) for name in NAMES}
            for group, rows in groups(table).items()
            for level in (0.683, 0.954)
        ],
    )
    output.table(
        "fit-coverage",
        [
            {
                "Planets": group,
                "Within 1 sigma": Rate.of(rows.fit_sigma.dropna().abs() < 1),
                "Over 3 sigma off": Rate.of(rows.fit_sigma.dropna().abs() > 3),
                "No posterior": Rate.of(rows.period.isna()),
            }
            for group, rows in groups(table).items()
        ],
    )
