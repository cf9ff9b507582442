"""From reports to their posterior."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from ..checks.check import Check
from ..inputs.curves.crowding import aperture_share
from ..inputs.ephemeris import Ephemeris
from ..inputs.lists.star_folder import star_of_name
from ..inputs.quantities import whole_number
from ..inputs.star import Star
from ..inputs.warnings import Warnings
from ..transit.likelihood import Likelihood
from ..transit.planet import density_range
from ..transit.result import TransitFit
from ..transit.ridge import trace_ridge
from ..transit.secondary import Secondary
from .observed import Observed
from .one_star import with_one_star
from .priors import Assumptions
from .quantities import as_samples, stellar_columns
from .result import Posterior
from .sampling import Draws, resampled, sample, worth

# Below this S/N, no transit at all is a fair fit, and the priors alone would decide.
_LEAST_SNR = 5.0
# The draws are worth this many times the rows that are picked from them.
_SPARE = 1.1
_MORE_SHAPES = 10
_CONFLICT_SIGMA, _OFTEN_GRAZING = 2.5, 0.16


class Vetted(Protocol):
    """What a posterior needs of a `Report`."""

    @property
    def ephemeris(self) -> Ephemeris: ...
    @property
    def warnings_by_topic(self) -> Warnings: ...
    @property
    def target(self) -> str: ...
    @property
    def checks(self) -> dict[str, Check]: ...
    @property
    def star(self) -> Star: ...
    @property
    def snr(self) -> float: ...
    @property
    def fit(self) -> TransitFit: ...
    @property
    def secondary(self) -> Secondary | None: ...
    @property
    def observed(self) -> Observed: ...


def posteriors(
    reports: Sequence[Vetted], seed: int, draws: int, density_prior: bool, **options: Any
) -> list[Posterior]:
    """Of the signals of one star. ``options`` are those of `Assumptions.chosen`."""
    rng = np.random.default_rng(whole_number(seed, "seed", least=0))
    count = whole_number(draws, "draws", least=100)
    for report in reports:
        require_a_transit(report, "a posterior")
    suits_star = not any(report.checks["density"].failed for report in reports)
    assumed = Assumptions.chosen(
        reports[0].star,
        reports[0].observed.meta,
        density_prior=density_prior and suits_star,
        **options,
    )
    wanted = round(count * (_SPARE if len(reports) == 1 else 2))
    weighted = [_weighted(report.observed, assumed, wanted, rng) for report in reports]
    if len(reports) == 1:
        (own,) = weighted
        planets, lead, value = [own.picked(resampled(own.weight, count, rng))], 0, worth(own.weight)
    else:
        planets, lead, value = with_one_star(weighted, assumed, count, rng)
        value = 1 / (1 / value + 1 / wanted)
    stellar = stellar_columns(planets[lead], assumed.star, assumed.density is not None, rng)
    found = []
    for report, planet in zip(reports, planets, strict=True):
        posterior = Posterior(
            ephemeris=report.ephemeris,
            warnings_by_topic={},
            target=report.target,
            samples=as_samples(planet, stellar, report.observed, report.ephemeris, rng),
            effective_draws=1 / (1 / value + 1 / count),
            assumptions=assumed,
            secondary=report.secondary,
            transits=planet.trials,
        )
        warnings = _warnings(report, posterior, density_prior and not suits_star)
        found.append(replace(posterior, warnings_by_topic=warnings))
    return found


def require_a_transit(report: Vetted, purpose: str) -> None:
    """Refuse a signal whose numbers would be narrow and wrong."""
    observed, period = report.observed, report.checks["period"]
    if not observed.bins.dips.present or report.snr < _LEAST_SNR:
        problem = f"The dip has an S/N of {report.snr:.1f}. Check the ephemeris, or add data."
    elif report.ephemeris.single or period.failed:
        problem = f"{period.message} Vet the signal at its true period."
    elif not (observed.has_period or observed.is_fold or observed.known_period_err):
        problem = (
            "The data hold a single transit, which says nothing of the period. If you know that, "
            "vet an Ephemeris with its period_err."
        )
    elif not report.fit.converged:
        problem = report.fit.warnings_by_topic["fit"]
    else:
        return
    raise ValueError(f"There is no periodic transit for {purpose}. {problem}")


def _weighted(
    observed: Observed, assumed: Assumptions, wanted: int, rng: np.random.Generator
) -> Draws:
    data = Likelihood.of(observed.bins, observed.reach)
    ridge = trace_ridge(data, assumed.prior(observed, data)).refined(_MORE_SHAPES)
    return sample(ridge, assumed, observed.reach, wanted, rng)


def _warnings(report: Vetted, posterior: Posterior, dropped_density: bool) -> Warnings:
    found = {topic: text for topic, text in report.warnings_by_topic.items() if topic != "fit"}
    found = {topic: text for topic, text in found.items() if not topic.startswith("range of")}
    assumed, observed = posterior.assumptions, report.observed
    if dropped_density:
        found["density prior"] = "The star's density is no prior, since a transit does not suit it."
    if (known := assumed.density) and not assumed.eccentric:
        low, high = density_range(report.fit, _CONFLICT_SIGMA)
        slack = np.exp(_CONFLICT_SIGMA * known.share)
        if not low / slack < known.value < high * slack:
            found["circular"] = (
                "No circular orbit around this star gives the transit's length, so these intervals "
                "are too narrow. Try orbit='eccentric'."
            )
    if names := assumed.star.assumed_errors:
        found["assumed"] = (
            f"The errors of the star's {', '.join(names)} are assumed. Give your own with star=."
        )
    is_real = star_of_name(report.target) is not None
    if is_real and not any(assumed.dilution) and aperture_share(observed.meta) is None:
        found["dilution"] = (
            "No header says how much of this flux is other stars', so none is assumed. In a plain "
            "sum of pixels they make the radius too small: give dilution and dilution_err."
        )
    if posterior.p_grazing > _OFTEN_GRAZING:
        found["grazing"] = (
            f"The transit grazes with a probability of {posterior.p_grazing:.0%}, so the radius's "
            "upper error rests on its prior."
        )
    if observed.is_fold:
        found["period"] = "A ready-made fold says nothing of the period, which is held as given."
    if observed.times_vary:
        found["varying times"] = "The period and the epoch are means of transit times that vary."
    return found
