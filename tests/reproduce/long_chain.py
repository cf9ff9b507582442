"""The posterior beside a long run of emcee, on batman's own light curve under the same model."""

from typing import Any

import astropy.units as u
import batman
import emcee
import numpy as np
import pandas as pd

import lightkurve_vae as lkv
from lightkurve_vae.transit.likelihood import Likelihood
from lightkurve_vae.transit.model import SOLAR_ORBIT
from lightkurve_vae.transit.ridge import (
    DRIFT,
    LARGE_PLANET,
    OFFSET,
    Q1,
    Q2,
    SHARE,
    WIDTH,
    trace_ridge,
)

from .data_folder import DataFolder
from .output import Output

NAMES = ("period", "epoch_time", "radius_ratio", "impact", "duration", "q1", "q2")
FILES = {
    "WASP-126 b": "hlsp_tess-data-alerts_tess_phot_00025155310-s01_tess_v1_lc.fits",
    "Kepler-686 b": "kplr003935914-2009259160929_llc.fits",
    "K2-3 b": "hlsp_k2sff_k2_lightcurve_201367065-c01_kepler_v1_llc.fits",
}
_WALKERS, _SUBSAMPLES = 24, 9


def long_chain(report: lkv.Report, posterior: lkv.Posterior, steps: int) -> pd.DataFrame:
    """For a circular orbit with no dilution. It moves in the parameters that the priors are of."""
    data = Likelihood.of(report.observed.bins, report.observed.reach)
    prior = posterior.assumptions.prior(report.observed, data)
    excess, known = trace_ridge(data, prior).excess, posterior.assumptions.density
    cycle, epoch = data.pivot + data.lever * data.spread, report.ephemeris.epoch_time.value
    subsamples = (np.arange(_SUBSAMPLES) - _SUBSAMPLES // 2) / _SUBSAMPLES
    times = data.duration * (data.phase[:, None] + data.smear[:, None] * subsamples)
    edges = np.cumsum([len(whitener) for whitener in data.whiteners])[:-1]
    body = batman.TransitParams()
    body.t0, body.ecc, body.w, body.limb_dark = 0.0, 0.0, 90.0, "quadratic"

    def log_posterior(point: np.ndarray) -> float:
        longer, late, log_ratio, impact, log_duration, q1, q2 = point
        body.rp, body.per, duration = np.exp(log_ratio), data.period, np.exp(log_duration)
        if not (0 < impact < 1 + body.rp < 2 and 0 < q1 < 1 and 0 < q2 < 1):
            return -np.inf
        chord = (1 + body.rp) ** 2 - impact**2
        body.a = np.sqrt(chord / np.sin(np.pi * duration / body.per) ** 2 + impact**2)
        body.inc = np.degrees(np.arccos(impact / body.a))
        body.u = [2 * q1**0.5 * q2, q1**0.5 * (1 - 2 * q2)]
        shifted = (times - (late + longer * cycle)[:, None]).ravel()
        flux = batman.TransitModel(body, shifted).light_curve(body)
        lost = np.split(1 - flux.reshape(times.shape).mean(1), edges)
        white = np.concatenate([x @ w for x, w in zip(lost, data.whiteners, strict=True)])
        x = {
            WIDTH: np.log(duration / data.duration),
            OFFSET: (late + longer * data.pivot) / data.duration,
            DRIFT: longer * data.spread / data.duration,
            Q1: q1,
            Q2: q2,
        }
        chi2 = np.sum((white - data.white) ** 2) / excess
        chi2 += sum(((value - prior.mean[i]) / prior.width[i]) ** 2 for i, value in x.items())
        chi2 += 2 * np.log1p((body.rp / LARGE_PLANET) ** 2)
        if known:
            density = (body.a / SOLAR_ORBIT) ** 3 / body.per**2
            chi2 += (np.log(density / known.value) / known.share) ** 2
        return -chi2 / 2

    assert not prior.free[SHARE] and not posterior.assumptions.eccentric
    # The walkers start in a small ball at the default fit, and know nothing of the posterior.
    fit = report.fit
    centre = [
        0,
        0,
        np.log(fit.radius_ratio),
        fit.impact,
        np.log(data.duration),
        *prior.mean[[Q1, Q2]],
    ]
    spread = [1e-6, 1e-5, 1e-3, 1e-3, 1e-3, 1e-2, 1e-2]
    start = np.random.default_rng(0).normal(centre, spread, (_WALKERS, len(centre)))
    moves = [(emcee.moves.DEMove(), 0.7), (emcee.moves.StretchMove(), 0.3)]
    sampler = emcee.EnsembleSampler(_WALKERS, len(centre), log_posterior, moves=moves)
    sampler.run_mcmc(emcee.State(start, random_state=np.random.RandomState(0).get_state()), steps)
    chain = pd.DataFrame(sampler.get_chain(discard=steps // 5, flat=True), columns=NAMES)
    return chain.assign(
        period=chain.period + data.period,
        epoch_time=chain.epoch_time + epoch,
        radius_ratio=np.exp(chain.radius_ratio),
        duration=24 * np.exp(chain.duration),
    )


def compared(report: lkv.Report, steps: int) -> dict[str, tuple[float, float]]:
    """By name: the medians' distance in the chain's sigma, and the ratio of the 68% intervals."""
    posterior = report.posterior(orbit="circular", dilution=0, dilution_err=0)
    chain, found = long_chain(report, posterior, steps), {}
    for name in NAMES:
        ours, theirs = (
            np.percentile(np.asarray(table[name]), (16, 50, 84))
            for table in (posterior.samples, chain)
        )
        found[name] = 2 * (ours[1] - theirs[1]) / np.ptp(theirs), np.ptp(ours) / np.ptp(theirs)
    return found


def vetted_file(data: DataFolder, name: str) -> lkv.Report:
    row: Any = pd.read_csv(data.path / "files" / "index.csv").set_index("file").loc[name]
    lc = lkv.read(data.path / "files" / name)
    return lc.vet(row.period_days, row.epoch_bjd, row.duration_hours * u.hour)


def evaluate(data: DataFolder, output: Output) -> None:
    rows = [
        {"Planet": planet}
        | {
            name: f"{shift:+.2f}, {ratio:.2f}"
            for name, (shift, ratio) in compared(vetted_file(data, file), 4000).items()
        }
        for planet, file in FILES.items()
    ]
    output.table("posterior-emcee", rows)
