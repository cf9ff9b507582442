"""The verdict: the first rule that applies to the checks and the odds."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ..checks.check import Check
from ..thresholds import Thresholds

if TYPE_CHECKING:
    from ..classifier.probabilities import Probabilities

NO_SIGNAL = "no signal"
NOT_A_TRANSIT = "not transit-like"
WRONG_PERIOD = "wrong period"
FALSE_POSITIVE = "likely false positive"
UNCLEAR = "inconclusive"
SINGLE = "single transit"
CANDIDATE = "planet candidate"
# From the most promising to the least.
VERDICTS = (CANDIDATE, SINGLE, UNCLEAR, WRONG_PERIOD, FALSE_POSITIVE, NOT_A_TRANSIT, NO_SIGNAL)


class Case(NamedTuple):
    """All that a verdict depends on. The false-alarm probability is 0 for a given ephemeris."""

    checks: Mapping[str, Check]
    odds: "Probabilities"
    false_alarm_probability: float

    def fails(self, *names: str) -> bool:
        return any(self.checks[name].failed for name in names)


class Rule(NamedTuple):
    """``when`` is the rule in the manual's words, and ``reason`` what a report says of it."""

    verdict: str
    when: str
    applies: Callable[[Case], bool]
    reason: str = ""


def rules(limits: Thresholds) -> list[Rule]:
    def any_of(names: tuple[str, ...]) -> str:
        return " or ".join(f"`{name}`" for name in names)

    return [
        Rule(
            NO_SIGNAL,
            "A search found the signal, and its false-alarm probability is above "
            f"{limits.false_alarm_probability:g}.",
            lambda case: case.false_alarm_probability > limits.false_alarm_probability,
            "A search of noise alone gives as high a peak with a probability of {chance:.2g}.",
        ),
        Rule(
            WRONG_PERIOD,
            "`period` fails, because the dips do not repeat at the period of the fold.",
            lambda case: case.fails("period") and case.checks["period"].value is not None,
        ),
        Rule(FALSE_POSITIVE, "`pixels` fails.", lambda case: case.fails("pixels")),
        Rule(
            NO_SIGNAL,
            f"`snr` fails, and `p_transit` is under {limits.p_transit:g}.",
            lambda case: case.fails("snr") and case.odds.transit < limits.p_transit,
        ),
        Rule(
            NOT_A_TRANSIT,
            f"`p_transit` is under {limits.p_transit:g}.",
            lambda case: case.odds.transit < limits.p_transit,
        ),
        Rule(
            FALSE_POSITIVE,
            f"{any_of(limits.rejecting)} fails.",
            lambda case: case.fails(*limits.rejecting),
        ),
        Rule(
            FALSE_POSITIVE,
            f"`p_transit` is at least {limits.p_transit_to_pass:g}, and `p_planet_if_transit` is "
            f"under {limits.p_planet_if_transit:g}.",
            lambda case: (
                case.odds.transit >= limits.p_transit_to_pass
                and case.odds.planet_if_transit < limits.p_planet_if_transit
            ),
            "It is far more like false positives than like planets (p_planet {odds.planet:.3f}).",
        ),
        Rule(
            SINGLE,
            f"Only one event dips, and `p_transit` is at least {limits.p_transit_to_pass:g}.",
            lambda case: case.fails("period") and case.odds.transit >= limits.p_transit_to_pass,
        ),
        Rule(
            UNCLEAR,
            f"`p_transit` is under {limits.p_transit_to_pass:g}, or `p_planet` is under "
            f"{limits.p_planet:g}, or {any_of(limits.doubting)} fails.",
            lambda case: (
                case.odds.transit < limits.p_transit_to_pass
                or case.odds.planet < limits.p_planet
                or case.fails(*limits.doubting)
            ),
            "The evidence is mixed (p_planet {odds.planet:.3f}).",
        ),
        Rule(
            CANDIDATE,
            "None of the above applies.",
            lambda _: True,
            "It is enough like known planets (p_planet {odds.planet:.3f}).",
        ),
    ]


def decide(case: Case, thresholds: Thresholds) -> tuple[str, tuple[str, ...]]:
    """The verdict and its reasons."""
    rule = next(rule for rule in rules(thresholds) if rule.applies(case))
    checks, odds = case.checks, case.odds
    reasons = [checks["period"].message] if rule.verdict in (WRONG_PERIOD, SINGLE) else []
    reasons.append(checks["snr"].message)
    if checks["shape"].passed is not None:
        nature = "a transit or an eclipse" if odds.transit >= 0.5 else "noise or variability"
        reasons.append(checks["shape"].message)
        reasons.append(f"The classifier takes it for {nature} (p_transit {odds.transit:.3f}).")
    if rule.verdict != NO_SIGNAL:
        reasons += [check.message for check in checks.values() if check.failed]
    reasons.append(rule.reason.format(odds=odds, chance=case.false_alarm_probability))
    return rule.verdict, tuple(filter(None, dict.fromkeys(reasons)))
