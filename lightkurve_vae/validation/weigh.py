"""From a report and its sky to the probability of each scenario."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from astropy.table import Table
from scipy.stats import qmc

from ..inputs.curves.crowding import flux_share
from ..inputs.quantities import whole_number
from ..inputs.warnings import Warnings
from ..numerics.arrays import Floats
from ..thresholds import Thresholds
from ..transit.fit import weak_prior
from ..transit.likelihood import Likelihood
from ..transit.limb_darkening import darkening_prior
from . import priors
from .blends import Blends
from .eclipses import Eclipses
from .follow_up import nearby_table
from .hosts import HOST_AXES, Hosts, Target, bound_companions, field_stars, listed_star, the_target
from .judged import Judged
from .reasons import missing
from .result import BOUND, FIELD, NEARBY, TARGET, Validation
from .scenarios import KINDS, PLANET, SYSTEM_AXES, Evidence, systems_of
from .sky import Sky

# Each scenario is summed in this many independent batches, whose scatter is its error.
_BATCHES = 6
# The points in a batch: at first, at first for a listed star, and at most.
_POINTS, _POINTS_IF_LISTED, _MOST_POINTS = 512, 64, 32_768
# A scenario gets four times the points while its error is over this share of the FPP, unless that
# is too small to matter.
_PRECISION, _NEGLIGIBLE = 0.012, 2e-5
# A depth is off by about this share, through the aperture and the detrending.
_DEPTH_ERR = 0.04


class Scenario(NamedTuple):
    """``row`` is a nearby star's in the cone, and 0 for the other hosts."""

    host: str
    kind: str
    row: int = 0


_PLANET_OF_TARGET = Scenario(TARGET, PLANET)


def validate(
    report: Judged, sky: Sky, warnings: Warnings, seed: int, thresholds: Thresholds
) -> Validation:
    rng, target = np.random.default_rng(whole_number(seed, "seed", least=0)), target_of(report, sky)
    nearby = nearby_table(sky, report.fit.depth / target.share)
    rows = [] if nearby is None else (np.flatnonzero(nearby["needed_depth"][1:] < 1) + 1).tolist()
    evidence = evidence_of(report, target.share * max([1.1, *(2 * sky.light[row] for row in rows)]))
    sums = _weighed(evidence, target, sky, rows, rng)
    totals = np.sum(list(sums.values()), axis=0)
    if not totals.all():
        raise ValueError("No scenario makes this dip on any star. Check the star and the signal.")
    names = dict(enumerate(sky.cone.name[1:], 1)) if sky.cone else {}
    scenarios = Table(
        rows=[
            (host, names.get(row, ""), kind, own.sum() / totals.sum())
            for (host, kind, row), own in sums.items()
        ],
        names=("host", "star", "kind", "probability"),
    )
    scenarios["probability"].format = ".3g"
    if nearby is not None:
        np.add.at(nearby["probability"], [one.row for one in sums], scenarios["probability"])
    found = Validation(
        ephemeris=report.ephemeris,
        warnings_by_topic=warnings | report.star.warnings_by_topic,
        target=report.target,
        scenarios=scenarios,
        nearby_stars=nearby,
        fpp_err=_error(sums[_PLANET_OF_TARGET] / totals),
        reasons=(),
        sky=sky,
        vetted=report,
    )
    return replace(found, reasons=tuple(missing(report, found, thresholds)))


def _weighed(
    evidence: Evidence, target: Target, sky: Sky, rows: Sequence[int], rng: np.random.Generator
) -> dict[Scenario, Floats]:
    """The evidence in each batch."""
    axes = HOST_AXES + SYSTEM_AXES
    sequences = [qmc.Sobol(axes, seed=rng) for _ in range(_BATCHES)]
    least_share = float(np.exp(evidence.blends.log_share[0]))

    @cache
    def first(count: int) -> Floats:
        return np.vstack([one.reset().random(count) for one in sequences]).clip(1e-9)

    def summed(scenario: Scenario, count: int) -> Floats:
        points, closest = first(count), priors.closest_companion(evidence.period, scenario.kind)
        hosts = hosts_of(scenario, target, sky, points[:, SYSTEM_AXES:], closest, least_share)
        systems = systems_of(scenario.kind, hosts, evidence.period, sky.band, points[:, 0])
        each = evidence.of(scenario.kind, systems, points[:, 1], scenario.host == TARGET)
        return each.reshape(_BATCHES, -1).mean(1)

    counts = {Scenario(host, kind): _POINTS for host in (TARGET, BOUND, FIELD) for kind in KINDS}
    counts |= {Scenario(NEARBY, kind, row): _POINTS_IF_LISTED for row in rows for kind in KINDS}
    sums = {scenario: summed(scenario, count) for scenario, count in counts.items()}
    while True:
        planet = sums[_PLANET_OF_TARGET].mean()
        rivals = sum(own.mean() for own in sums.values()) - planet
        noisy = [
            scenario
            for scenario, own in sums.items()
            if counts[scenario] < _MOST_POINTS
            and _error(own) > _PRECISION * (planet if scenario == _PLANET_OF_TARGET else rivals)
        ]
        if not noisy or min(planet, rivals) < _NEGLIGIBLE * max(planet, rivals):
            return sums
        for scenario in noisy:
            counts[scenario] *= 4
            sums[scenario] = summed(scenario, counts[scenario])


def _error(batches: Floats) -> float:
    return float(batches.std(ddof=1) / np.sqrt(len(batches)))


def hosts_of(
    scenario: Scenario, target: Target, sky: Sky, points: Floats, closest: float, least_share: float
) -> Hosts:
    if scenario.host == TARGET:
        return the_target(target, sky, points, closest)
    if scenario.host == BOUND:
        return bound_companions(target, sky, points, closest)
    if scenario.host == FIELD:
        return field_stars(target, sky, points, least_share)
    return listed_star(target, sky, points, scenario.row)


def target_of(report: Judged, sky: Sky) -> Target:
    if not (report.star.solar_radii and report.star.solar_masses):
        raise ValueError(
            "Validation needs the star's radius, and this one's is not known. Vet the signal with "
            "star=Star(radius=..., logg=..., teff=...)."
        )
    error = float(np.hypot(_DEPTH_ERR, report.observed.flattening_loss))
    parallax = sky.cone.parallax[0] if sky.cone and sky.cone.parallax[0] > 0 else None
    return Target(report.star, flux_share(report.observed.meta), error, parallax)


def evidence_of(report: Judged, most_share: float) -> Evidence:
    observed = report.observed
    if not observed.folded.dips.present:
        raise ValueError(f"There is no dip to validate (S/N {report.snr:.1f}). Check the epoch.")
    data = Likelihood.of(observed.folded, observed.reach)
    prior = weak_prior(darkening_prior(report.star, observed.meta.get("MISSION")))
    blends = Blends.of(data, prior, most_share, max(report.snr, 1))
    return Evidence(blends, Eclipses.of(report), data.period)
