"""Validation against its own priors: by systems drawn from them, and by a brute-force sum."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import qmc

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.inputs.star import SOLAR_LOGG
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.injection import log_uniform
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.transit.eccentricity import transiting_orbits
from lightkurve_vae.transit.likelihood import Likelihood
from lightkurve_vae.transit.model import SOLAR_ORBIT, Transit, orbit_of
from lightkurve_vae.transit.planet import EARTH_RADII_PER_SOLAR
from lightkurve_vae.transit.shapes import SUN_LIKE_LIMB_DARKENING, Shapes, light_lost
from lightkurve_vae.validation import priors, weigh
from lightkurve_vae.validation.blends import Fits
from lightkurve_vae.validation.follow_up import sky_of
from lightkurve_vae.validation.hosts import Target
from lightkurve_vae.validation.result import BOUND, FIELD, TARGET
from lightkurve_vae.validation.scenarios import BINARY, KINDS, PLANET, TWIN, Systems, systems_of
from lightkurve_vae.validation.sky import Sky
from lightkurve_vae.validation.stars import TESS_BAND

from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .rebuild.synthetic import hosts

_PERIODS, _LEAST_SNR, _DEEPEST, _RADII = (1.5, 8.0), 12, 0.04, (0.6, 24.0)
_DRAWS, _WIDEST_IMPACT = 20_000, 2.0


def candidates(
    target: Target, sky: Sky, period: float, rng: Any
) -> Iterator[tuple[str, str, Systems]]:
    for host in (TARGET, BOUND, FIELD):
        for kind in KINDS:
            closest, points = priors.closest_companion(period, kind), rng.random((_DRAWS, 5))
            stars = weigh.hosts_of(
                weigh.Scenario(host, kind), target, sky, points[:, 1:], closest, 1e-4
            )
            yield host, kind, systems_of(kind, stars, period, sky.band, points[:, 0])


def drawn_system(curve: Curve, star: lkv.Star, sky: Sky, rng: Any) -> tuple[str, str, Any, Any]:
    """One of the systems that would show as a dip of up to 4%, with its flux and ephemeris."""
    period, noise, pools = log_uniform(_PERIODS, rng), white_noise(curve.flux, order=2), []
    for host, kind, systems in candidates(Target(star, 1.0, 0.04, None), sky, period, rng):
        stars, rate = systems.hosts.stars, systems.rate
        if kind == PLANET:
            radius = np.exp(rng.uniform(*np.log(_RADII), _DRAWS))
            ratio = radius / EARTH_RADII_PER_SOLAR / stars.radius
            rate = rate * priors.planet_rate(radius, period, stars.teff) * np.ptp(np.log(_RADII))
        else:
            ratio = np.exp(systems.log_ratio + 0.1 * rng.normal(size=_DRAWS))
        eccentric = rng.random(_DRAWS) < priors.eccentric_share(
            systems.period, BINARY if kind == TWIN else kind
        )
        orbits, impact = (
            transiting_orbits().at(rng.random(_DRAWS)),
            rng.uniform(0, _WIDEST_IMPACT, _DRAWS),
        )
        density = systems.density * np.exp(systems.hosts.density_err * rng.normal(size=_DRAWS))
        orbit = (
            SOLAR_ORBIT
            * np.cbrt(density * systems.period**2)
            * np.exp(eccentric * orbits.log_speed)
        )
        chord = ((1 + ratio) ** 2 - impact**2).clip(0) / (orbit**2 - impact**2).clip(1e-9)
        duration = systems.period / np.pi * np.arcsin(np.sqrt(chord).clip(max=0.7))
        depth = systems.share * light_lost(ratio, impact, *SUN_LIKE_LIMB_DARKENING)
        snr = 0.8 * depth / noise * np.sqrt(len(curve.time) * duration / period)
        shows = (snr > _LEAST_SNR) & (depth < _DEEPEST) & (duration > curve.cadence)
        secondary = np.zeros(_DRAWS) if kind == PLANET else systems.secondary
        # A search lists a circular binary at half its period if its eclipses are nearly alike.
        alike = ~eccentric & (np.abs(secondary - 1) < 0.3)
        shows &= alike if kind == TWIN else ~alike
        phase = 0.5 + 2 / np.pi * eccentric * orbits.eccentricity * np.cos(orbits.omega)
        secondary = secondary * ~(eccentric & (rng.random(_DRAWS) < priors.ONE_ECLIPSE))
        columns = [systems.share, duration, ratio, impact, secondary, phase]
        pools.append((host, kind, rate * shows, systems.period, np.array(columns)))
    rates = np.concatenate([pool[2] for pool in pools])
    place, row = divmod(rng.choice(len(rates), p=rates / rates.sum()), _DRAWS)
    host, kind, _, own_period, columns = pools[place]
    share, duration, ratio, impact, secondary, phase = columns[:, row]
    transit, epoch = (
        Transit(own_period, duration, ratio, impact),
        curve.time[0] + rng.uniform(0, period),
    )
    flux = eclipses(curve.time, transit, epoch, curve.cadence, secondary * transit.depth, phase)
    given = lkv.Ephemeris(period, curve.time_system.time(epoch), duration)
    return host, kind, curve.flux * (1 + share * (flux - 1)), given


def outcome(curve: Curve, seed: int) -> dict[str, Any] | None:
    rng = np.random.default_rng(seed)
    mass = rng.uniform(0.6, 1.3)
    star = lkv.Star(
        mass, SOLAR_LOGG - np.log10(mass), 5772 * mass**0.6, magnitude=rng.uniform(9, 13)
    )
    sky = Sky(
        **dict.fromkeys(("cone", "exclusion_radius", "image", "centroid")),
        **{"band": TESS_BAND, "pixel": 21.0, "longitude": 60.0, "latitude": 0.0},
        magnitude=star.magnitude,
        contrasts=(),
    )
    with suppress(ValueError):
        host, kind, flux, given = drawn_system(curve, star, sky, rng)
        found = lkv.vet(
            replace(curve, flux=flux, meta={"MISSION": "TESS"}), given, star=star
        ).validate()
        return {"host": host, "kind": kind, "fpp": found.fpp, "p_binary": found.p_binary}
    return None


def misses(stated: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean distance from the true share, in ten bins of equal count.

    Unlike a classifier's, these probabilities hold their priors, so the classes are not balanced.
    """
    bins = np.array_split(np.argsort(stated), 10)
    return sum(np.abs((stated[rows] - truth[..., rows]).sum(-1)) for rows in bins) / len(stated)


def by_chance(stated: np.ndarray, rng: Any) -> np.ndarray:
    return misses(stated, rng.random((1000, len(stated))) < stated)


def calibration_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    binary = (table.kind != PLANET).to_numpy()
    truths = {"fpp": binary | (table.host != TARGET).to_numpy(), "p_binary": binary}
    rng = np.random.default_rng(0)
    return [
        {
            "Probability": f"`{name}`",
            "Systems": len(table),
            "True": int(truth.sum()),
            "Expected": round(table[name].sum()),
            "Calibration error": float(misses(table[name].to_numpy(), truth)),
            "By chance, up to": float(np.quantile(by_chance(table[name].to_numpy(), rng), 0.95)),
            "True, of those under 0.015": Rate.of(truth[table[name] < 0.015]),
        }
        for name, truth in truths.items()
    ]


def calibration(data: DataFolder, output: Output) -> None:
    curves = [curve for own in hosts(data, ("test",)).values() for curve in own if curve.span < 100]
    rows = filter(None, (outcome(curves[seed % len(curves)], seed) for seed in range(700)))
    output.table("validation-calibration", calibration_rows(pd.DataFrame(rows)))


def brute_force(report: lkv.Report, steps: int = 100) -> tuple[float, float]:
    """The FPP and p_binary, from a plain grid of radius ratios, impact parameters and durations.

    It has no ridge, no interpolation and no normal approximation but in the dip's amplitude. The
    epoch and the limb darkening are drawn from their errors and their prior.
    """
    data, rng = (
        Likelihood.of(report.observed.folded, report.observed.reach),
        np.random.default_rng(0),
    )
    fit, (sky, _) = report.fit, sky_of(report)
    mean, width = weigh.darkening_prior(report.star, report.observed.meta.get("MISSION"))
    reach = min(8 * float(fit.duration_err / fit.duration) + 0.03, 0.9)
    ratios = np.geomspace(np.sqrt(fit.depth) / 1.5, 1, 3 * steps)
    cells = []
    for ratio in ratios:
        chord, length, *by_chance = qmc.Sobol(5, seed=rng).random(2 ** round(np.log2(steps**2))).T
        # Half of the impact parameters graze, where the shape changes fast.
        inner, grazes = 1 - ratio, chord > 0.5
        impact = np.where(grazes, inner + 4 * ratio * (chord - 0.5), 2 * inner * chord)
        duration = fit.solution.transit.duration * np.exp(reach * (2 * length - 1))
        sigmas = ndtri(np.clip(by_chance, 1e-9, 1))
        q1, q2 = (mean[:, None] + width[:, None] * sigmas[:2]).clip(0.001, 0.999)
        darkening = 2 * np.sqrt(q1) * q2, np.sqrt(q1) * (1 - 2 * q2)
        late = (
            fit.solution.offset + 1.3 * fit.solution.errors["epoch"] * sigmas[2]
        ) / data.duration
        shapes, none = Shapes(ratio, impact, darkening, duration / data.period), 0 * late
        model = data.residuals(shapes, none + 1, duration / data.duration, late, none) + data.white
        norm = (model**2).sum(1) + 1e-30
        share = (model @ data.white / norm).clip(1e-12)
        chi2 = data.white @ data.white - share**2 * norm + np.log(share**2 * norm)
        chi2 += (np.log(duration / data.duration) / 0.5) ** 2 - sigmas[2] ** 2
        volume = np.where(grazes, 4 * ratio, 2 * inner)
        density = orbit_of(data.period, duration, ratio, impact)[1]
        cells.append(
            np.array(
                [
                    np.log(share),
                    none + np.log(ratio),
                    np.log(density),
                    chi2,
                    volume,
                    share**2 * norm,
                ]
            )[:, chi2 < chi2.min() + 100]
        )
    log_share, log_ratio, log_density, chi2, volume, power = np.concatenate(cells, axis=1)
    excess = max((chi2.min() + data.misfit) / (data.bins - 4), 1) + (report.snr / 300) ** 2
    weight = volume * np.exp(-(chi2 - chi2.min()) / 2 / excess)
    # Each cell's amplitude is drawn from its error, and the cells are sorted by it.
    kept = np.flatnonzero(weight > 1e-9 * weight.max())
    log_share = log_share[kept] + rng.normal(size=len(kept)) * np.sqrt(excess / power[kept])
    step = 0.02
    place = np.rint(log_share / step)
    evidence, target = weigh.evidence_of(report, 1.1), weigh.target_of(report, sky)
    totals: dict[tuple[str, str], float] = {}
    for host, kind, systems in candidates(target, sky, data.period, rng):
        outside, own_place = (
            evidence.outside_the_dip(kind, systems),
            np.rint(np.log(systems.share) / step),
        )
        totals[host, kind] = 0.0
        for value in np.intersect1d(place, own_place[outside > 0]):
            rows, near = np.flatnonzero(own_place == value), kept[place == value]
            total = weight[near].sum()
            some = rng.choice(near, (len(rows), 200), p=weight[near] / total)
            fits = Fits(log_ratio[some], log_density[some], np.full(some.shape, total / 200))
            dip = evidence.of_the_dip(kind, systems, rows, fits, (0.0, 0.0), host == TARGET)
            totals[host, kind] += outside[rows] @ dip.sum(1)
    whole = sum(totals.values())
    binaries = sum(value for (_, kind), value in totals.items() if kind != PLANET)
    return 1 - totals[TARGET, PLANET] / whole, binaries / whole


def beside_brute_force(data: DataFolder, output: Output) -> None:
    planets = data.survey.query("label == 'planet' and dip_seen and split == 'test' and events > 2")
    planets, rows = planets.dropna(subset=["star_radius", "star_logg"]), []
    for snr in (15, 30, 60, 130, 400):
        row = next(planets.iloc[[np.log(planets.rough_snr / snr).abs().argmin()]].itertuples())
        report = data.survey_curve(row.star).vet(survey_ephemeris(row))
        found, (fpp, p_binary) = report.validate(), brute_force(report)
        rows.append(
            {
                "Star": row.star,
                "S/N": round(report.snr),
                "`fpp`": f"{found.fpp:.3g}",
                "By brute force": f"{fpp:.3g}",
                "`p_binary`": f"{found.p_binary:.3g}",
                "The same, by brute force": f"{p_binary:.3g}",
            }
        )
    output.table("validation-brute-force", rows)
