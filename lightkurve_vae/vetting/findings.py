"""Every check and result for one signal, assembled once for `vet` and for catalogues alike."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any

import astropy.units as u
from astropy.table import Table

from ..checks.centroid import beside_pixels, check_centroid
from ..checks.check import Check, warnings_of
from ..checks.density import check_density
from ..checks.events import check_events
from ..checks.fold_checks import fold_checks, input_warnings
from ..checks.odd_even import check_odd_even
from ..checks.pixels import check_pixels
from ..checks.radius import check_radius
from ..checks.refinement import check_refinement
from ..checks.secondary import check_secondary
from ..checks.shape import check_shape
from ..checks.sinusoid import check_sinusoid
from ..checks.snr import check_snr
from ..checks.transit_checks import transit_checks
from ..classifier.probabilities import Position, Probabilities
from ..ephemeris.settle import has_moved, settle
from ..inputs.ephemeris import Ephemeris
from ..inputs.pixels.stamps import Stamp
from ..inputs.signal import Signal
from ..inputs.star import Star, chosen_star
from ..lpp.likeness import TransitLikeness
from ..position.centroid import measure_centroid
from ..position.difference import difference_image
from ..position.result import DifferenceImage
from ..result import Result
from ..thresholds import CHECK_NAMES, Thresholds
from ..transit.measurement import Measurement
from ..transit.planet import Planet, deepest_secondary
from ..transit.result import TransitFit
from ..transit.secondary import Secondary
from ..transit.transits import Transits
from ..vae.embedding import Embedding
from ..views.dips import Dips
from ..views.fold import View
from .methods import Methods
from .verdict import Case, decide


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings(Result):
    """What a `Report` holds, less whatever a catalogue run was not asked for."""

    checks: dict[str, Check]
    tests: Dips
    star: Star
    refined: bool
    false_alarm_probability: float | None
    excluded: tuple[Ephemeris, ...]
    secondary: Secondary | None
    verdict: str = ""
    reasons: tuple[str, ...] = ()
    likeness: TransitLikeness | None = None
    embedding: Embedding | None = None
    odds: Probabilities | None = None
    fit: TransitFit | None = None
    planet: Planet | None = None
    transits: Transits | None = None
    difference_image: DifferenceImage | None = None
    view: View | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        """The names of the checks that failed."""
        return tuple(name for name, check in self.checks.items() if check.failed)

    @property
    def snr(self) -> float:
        """The mean depth over its noise, for all transits together."""
        return self.tests.snr

    @property
    def suggested_period(self) -> u.Quantity | None:
        """The multiple or fraction of the period at which the dip really repeats, if any."""
        check = self.checks.get("period")
        if check and check.failed and check.value and check.value < inf:
            return self.ephemeris.period * check.value
        return None

    @property
    def secondary_depth(self) -> float | None:
        """The fraction of the flux lost at the secondary eclipse, whether or not one is detected.

        It is measured at phase 0.5, or where a dip shows that an eccentric orbit could explain.
        None if there are no data at that phase.
        """
        return None if self.secondary is None else self.secondary.depth

    @property
    def secondary_depth_err(self) -> float | None:
        """The 1 sigma error of `secondary_depth`."""
        return None if self.secondary is None else self.secondary.depth_err

    @property
    def planet_radius(self) -> u.Quantity | None:
        """In Earth radii. None without the star's radius, or without a fit."""
        return self.planet.radius if self.planet else None

    def neighbors(self, k: int = 5) -> Table:
        """The ``k`` most alike catalogued objects, nearest first, each of another star.

        Parameters
        ----------
        k : int
            How many to give.
        """
        if self.embedding is None:
            raise ValueError("There are no neighbours without 'embedding' among the results.")
        return self.embedding.neighbors(k)


def examine(
    signal: Signal,
    methods: Methods,
    star: Star | None = None,
    stamps: tuple[Stamp, ...] = (),
    earlier: Measurement | None = None,
) -> tuple[Findings, Measurement]:
    """The findings, and the measurement at the ephemeris that they are for.

    A search's ``earlier`` measurement saves work. It knew only the light curve's own star.
    """
    earlier = earlier if star is None else None
    star, wanted = chosen_star(star, signal.curve.meta), methods.results
    detrend = methods.lpp_detrend if wanted == ("likeness",) else methods.detrend
    given = measured = earlier.at(signal) if earlier else Measurement(signal, detrend, star)
    parts: dict[str, Any] = {}
    thresholds, used = methods.thresholds, signal
    if methods.models_transit:
        measured = settle(given) if methods.refine else given
        used = measured.stated(replace(measured.signal, duration=measured.duration))
        if star.position is not None:
            located = used.curve.meta | dict(zip(("RA_OBJ", "DEC_OBJ"), star.position, strict=True))
            used = replace(used, curve=replace(used.curve, meta=located))
        parts = _transit_parts(measured, used, star, stamps)
        checks = _transit_checks(measured, star, parts, bool(stamps), thresholds)
        checks.append(check_refinement(given, measured, methods.refine))
    else:
        parts["secondary"] = Secondary.of_box(measured.fold)
        checks = fold_checks(measured.fold, thresholds)

    main = measured.fold
    if "likeness" in wanted:
        lpp_fold = measured.folds[methods.lpp_detrend]
        parts["likeness"] = TransitLikeness.of(lpp_fold, methods.lpp_map)
        checks += [check_shape(main, parts["likeness"]), check_sinusoid(lpp_fold, thresholds)]
    by_name = {c.name: c for c in sorted(checks, key=lambda c: CHECK_NAMES.index(c.name))}
    if "embedding" in wanted:
        parts["embedding"] = Embedding.of(main, methods.network).result()
    if "probabilities" in wanted:
        judged = methods.classifier.judge(main, methods.prior, star, position_by(by_name)).result()
        parts["odds"] = judged.doubting_star() if by_name["density"].failed else judged
    if "view" in wanted:
        parts["view"] = main.global_view()

    # What is said of the star and its signal comes before what is said of the models.
    shared = warnings_of(by_name.values()) | input_warnings(main) | star.warnings_by_topic
    warnings = dict(shared)
    for name, part in parts.items():
        warnings |= getattr(part, "warnings_by_topic", {})
        if isinstance(part, Result):
            parts[name] = replace(part.with_warnings(shared), ephemeris=used.ephemeris)
    if methods.gives_verdict:
        case = Case(by_name, parts["odds"], used.false_alarm_probability or 0.0)
        parts["verdict"], parts["reasons"] = decide(case, thresholds)
    findings = Findings(
        ephemeris=used.ephemeris,
        warnings_by_topic=warnings,
        target=used.curve.name,
        checks=by_name,
        tests=main.dips,
        star=star,
        refined=measured is not given
        and (used.single != signal.single or has_moved(signal, measured)),
        false_alarm_probability=used.false_alarm_probability,
        excluded=tuple(
            Ephemeris(period, used.curve.time_system.time(epoch), duration * u.day)
            for period, epoch, duration in used.curve.excluded
        ),
        **parts,
    )
    return findings, measured


def position_by(checks: dict[str, Check]) -> Position | None:
    """The pixels decide, where they can tell."""
    check = checks["centroid" if checks["pixels"].passed is None else "pixels"]
    return None if check.passed is None else Position(check.name, check.passed)


def _transit_parts(
    measured: Measurement, used: Signal, star: Star, stamps: tuple[Stamp, ...]
) -> dict[str, Any]:
    fit = TransitFit.of(measured.fold, measured.solution)
    if used.epoch_err is not None:
        # The transits' own times say the epoch, with an error that allows for the period's.
        epoch = used.ephemeris
        fit = replace(fit, epoch_time=epoch.epoch_time, epoch_time_err=epoch.epoch_time_err)
    return {
        "fit": fit,
        "planet": Planet.of(fit, star, used.curve.meta, period_known=not used.single),
        "transits": None if used.curve.is_fold else Transits.of(measured, used),
        "secondary": None if used.single else measured.secondary,
        "difference_image": difference_image(measured.signal, stamps) if stamps else None,
    }


def _transit_checks(
    measured: Measurement, star: Star, parts: dict[str, Any], has_pixels: bool, limits: Thresholds
) -> list[Check]:
    main, fit, planet = measured.fold, parts["fit"], parts["planet"]
    depth, deepest = measured.shape[0].depth, deepest_secondary(fit, star)
    pixels = check_pixels(parts["difference_image"], has_pixels, limits)
    return [
        *(test(main, limits) for test in (check_snr, check_events, check_odd_even)),
        *transit_checks(measured, limits),
        check_secondary(main, parts["secondary"], depth, deepest, limits),
        check_radius(fit, star, planet, limits),
        check_density(fit, star, planet, limits),
        beside_pixels(check_centroid(main, measure_centroid(main), limits), pixels),
        pixels,
    ]
