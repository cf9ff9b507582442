"""What a report says, in the order in which it says it. Every format shows these same words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..checks.check import Check
from ..inputs.ephemeris import Ephemeris
from ..inputs.star import Star
from ..result import describe_ephemeris, with_error
from ..thresholds import DEFAULT
from .verdict import FALSE_POSITIVE, NO_SIGNAL, WRONG_PERIOD

if TYPE_CHECKING:
    from .report import Report

Rows = dict[str, str]
NEIGHBOURS_TITLE = "Most alike among catalogued signals"
NOT_VALIDATED_TITLE = "What validation still needs"
_OUTCOME_ORDER = ("fail", "pass", "not tested")
_MOST_ALIASES, _NEIGHBOURS = 4, 5
# Below this, a false-alarm probability is an extrapolation from the trials on real noise.
_RAREST = 0.003
# What each check means by failing.
FAILURES = {
    "snr": "The dip is too weak to trust.",
    "shape": "It is shaped unlike known transits.",
    "sinusoid": "It is the trough of a smooth wave.",
    "ephemeris": "The transits have drifted off the given times.",
    "period": "It repeats at another period, or not at all.",
    "events": "Too few transits have data.",
    "consistency": "The depths differ from one transit to the next.",
    "timing": "The transits come early and late.",
    "odd_even": "Alternate transits differ in depth, as a binary's eclipses do.",
    "odd_even_timing": "Alternate transits come late, as an eccentric binary's eclipses do.",
    "secondary": "A second eclipse is deeper than a planet's could be.",
    "radius": "The companion is too large for a planet.",
    "density": "The transit is too long or too short for the star.",
    "centroid": "The centre of light moves in transit, so the dip may be on another star.",
    "pixels": "The pixels put the dip on another star.",
}
# The title of the plot that shows what each check found.
_PLOTS = {
    **dict.fromkeys(("snr", "sinusoid", "period"), "Global view"),
    **dict.fromkeys(("ephemeris", "timing", "odd_even_timing"), "Transit times"),
    **dict.fromkeys(("radius", "density"), "Fit"),
    **{"shape": "LPP", "events": "The transits one by one", "consistency": "Transit depths"},
    **{"odd_even": "Odd and even", "secondary": "Secondary", "pixels": "Pixels"},
}
# Few planets are deeper than this, larger in Earth radii, or have a shorter period in days.
_DEEP, _LARGE, _SHORT = 0.02, 18.0, 1.0


class CheckLine(NamedTuple):
    """``noteworthy`` marks one that did not fail, but whose message is a warning."""

    outcome: str
    names: str
    message: str
    noteworthy: bool


@dataclass(frozen=True)
class Words:
    """``lead`` and ``warnings`` leave out the sentences that stand in ``checks``."""

    lead: list[str]
    checks: list[CheckLine]
    warnings: list[str]
    numbers: dict[str, Rows]
    small_print: list[str]
    not_validated: tuple[str, ...]

    @classmethod
    def of(cls, report: "Report") -> "Words":
        checks = list(report.checks.values())
        said = " ".join(check.message for check in checks)
        reasons = [reason for reason in report.reasons if reason not in said]
        said = " ".join([said, *reasons])
        models = ", ".join([report.likeness.model, report.embedding.model, report.model])
        return cls(
            lead=list(filter(None, (_tally(checks), " ".join(reasons), _against(report)))),
            checks=_check_lines(checks),
            warnings=[warning for warning in report.warnings if warning not in said],
            numbers={title: rows for title, rows in _numbers(report).items() if rows},
            small_print=[f"{report.odds.caveat}.", f"Models: {models}."],
            not_validated=report.shown_validation.reasons if report.shown_validation else (),
        )

    def as_text(self) -> str:
        width = max(len(line.outcome) for line in self.checks)
        parts = {
            "Checks": [f"{c.outcome:{width}}  {c.names}: {c.message}" for c in self.checks],
            "Warnings": [f"- {warning}" for warning in self.warnings],
            **{title: _lines(rows) for title, rows in self.numbers.items()},
            NOT_VALIDATED_TITLE: [f"- {reason}" for reason in self.not_validated],
        }
        blocks = ["\n".join(f"  {line}" for line in self.lead)]
        blocks += ["\n  ".join([title, *lines]) for title, lines in parts.items() if lines]
        return "\n\n".join([*blocks, "\n".join(self.small_print)])


def neighbour_rows(report: "Report") -> list[tuple[str, ...]]:
    """A table, from its header on. It is empty if there is no dip to compare."""
    if not report.tests.present:
        return []
    rows = [
        (
            str(row["name"]),
            row["disposition"].lower(),
            f"{row['period']:.4g}",
            f"{row['depth_ppm']:.0f}",
            f"{row['distance']:.2f}",
        )
        for row in report.neighbors(_NEIGHBOURS)
    ]
    return [("Name", "Disposition", "Period (d)", "Depth (ppm)", "Distance"), *rows]


def describe_false_alarm(chance: float) -> str:
    return f"{chance:.2g}" if chance > _RAREST else f"below {_RAREST:g}"


def _lines(rows: Rows) -> list[str]:
    return [f"{name}: {value}" for name, value in rows.items()]


def _tally(checks: list[Check]) -> str:
    failed = ", ".join(check.name for check in checks if check.failed) or "none"
    passed, untested = (sum(check.passed is state for check in checks) for state in (True, None))
    return f"Failed checks: {failed}. Passed: {passed}. Not tested: {untested}."


def _against(report: "Report") -> str:
    """What speaks against the signal: its failed checks, or else what makes it a false positive."""
    failed = " ".join(FAILURES[name] for name in report.flags)
    is_explained = set(report.flags) & {*DEFAULT.rejecting, "pixels"}
    if report.verdict != FALSE_POSITIVE or is_explained or not report.fit.converged:
        return failed
    fit, radius, second = report.fit, report.planet_radius, report.secondary
    signs = {
        "it is V-shaped": fit.impact + fit.radius_ratio > 1 - fit.impact_err,
        f"it is {fit.depth:.1%} deep": fit.depth > _DEEP,
        "the companion is larger than most planets": radius is not None and radius.value > _LARGE,
        "its period is under a day": report.ephemeris.period.value < _SHORT,
        "a second eclipse shows": second and second.sigma > DEFAULT.secondary_sigma,
    }
    if found := [sign for sign, holds in signs.items() if holds]:
        return f"Against a planet: {', and '.join(found)}. {failed}".strip()
    return failed or "No one feature speaks against a planet, but its shape and size do."


def _check_lines(checks: list[Check]) -> list[CheckLine]:
    """Failures first. Checks that went untested for one reason share a line."""
    groups: dict[tuple[str, str, bool], list[str]] = {}
    for check in checks:
        noteworthy = check.noteworthy and not check.failed
        message = check.message
        if check.failed and check.name in _PLOTS:
            message += f' See the plot "{_PLOTS[check.name]}".'
        groups.setdefault((check.outcome, message, noteworthy), []).append(check.name)
    lines = [
        CheckLine(outcome, ", ".join(names), message, noteworthy)
        for (outcome, message, noteworthy), names in groups.items()
    ]
    return sorted(lines, key=lambda line: (_OUTCOME_ORDER.index(line.outcome), not line.noteworthy))


def _numbers(report: "Report") -> dict[str, Rows]:
    """A fit to noise, or to a fold at a wrong period, gives numbers that must not be quoted."""
    fitted = report.fit.converged and report.verdict not in (NO_SIGNAL, WRONG_PERIOD)
    fitted = fitted and report.tests.present
    image, validation = report.difference_image, report.shown_validation
    return {
        "Ephemeris": _ephemeris_rows(report),
        "Signal": _signal_rows(report),
        "Transit fit": _fit_rows(report) if fitted else {},
        "Planet, if it is one": report.planet.rows() if fitted else {},
        "Star": _star_rows(report.star),
        "Validation": validation.rows() if validation else {},
        "Source in the pixels": image.rows() if image is not None and image.is_clear else {},
    }


def _ephemeris_rows(report: "Report") -> Rows:
    best = report.ephemeris
    rows = describe_ephemeris(best)
    if report.fit.converged:
        rows["Duration"] = with_error(report.fit.duration, report.fit.duration_err, ".2f") + " h"
    if (suggested := report.suggested_period) is not None:
        rows = {"Suggested period": f"{suggested.value:.8g} d"} | rows
    if best.aliases:
        rows["Aliases"] = _aliases(best)
    return rows


def _fit_rows(report: "Report") -> Rows:
    """The duration stands with the ephemeris."""
    return {name: text for name, text in report.fit.rows().items() if name != "Fitted duration"}


def _aliases(ephemeris: Ephemeris) -> str:
    periods = sorted(float(alias.value) for alias in ephemeris.aliases)
    if len(periods) > _MOST_ALIASES:
        return f"{len(periods)}, from {periods[0]:.7g} to {periods[-1]:.7g} d"
    return ", ".join(f"{period:.7g}" for period in periods) + " d"


def _signal_rows(report: "Report") -> Rows:
    rows = {"S/N": f"{report.snr:.1f}"}
    if (chance := report.false_alarm_probability) is not None:
        rows["False-alarm probability"] = describe_false_alarm(chance)
    if report.transits is not None:
        rows["Transits timed"] = str(report.transits.used.sum())
    return rows | {
        "p_transit, p_planet": f"{report.p_transit:.3f}, {report.p_planet:.3f}",
        "Priors": f"{report.prior[0]:g}, {report.prior[1]:g}",
    }


def _star_rows(star: Star) -> Rows:
    known = {
        "radius": ("Radius", " solar radii"),
        "mass": ("Mass", " solar masses"),
        "density": ("Density", " times the Sun's"),
        "logg": ("log g", ""),
        "teff": ("Temperature", " K"),
    }
    return {
        label: with_error(value, getattr(star, f"{name}_err"), ".4g")
        + unit
        + " (error assumed)" * (name in star.assumed_errors)
        for name, (label, unit) in known.items()
        if (value := getattr(star, name)) is not None
    }
