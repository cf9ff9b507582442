"""The thresholds, the verdict that follows from them, and a report that agrees with itself."""

import re
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from helpers import curve

import lightkurve_vae as lkv
from lightkurve_vae.checks.check import Check
from lightkurve_vae.classifier.probabilities import Probabilities
from lightkurve_vae.thresholds import CHECK_NAMES, DEFAULT
from lightkurve_vae.vetting.verdict import Case, decide, rules

LOWER_LIMITS = ("snr", "events", "sinusoid")


def verdict(*failed, transit=0.99, planet=0.9, factor=None, chance=0.0):
    checks = {
        name: Check(name=name, passed=name not in failed, value=factor, message=name)
        for name in CHECK_NAMES
    }
    odds = Probabilities(transit, planet, planet, True, True, "", {})
    return decide(Case(checks, odds, chance), DEFAULT)[0]


def test_the_manual_shows_the_rules():
    page = (Path(__file__).parents[1] / "docs" / "checks.md").read_text(encoding="utf-8")
    assert "".join(f"| {rule.verdict} | {rule.when} |\n" for rule in rules(DEFAULT)) in page


def test_the_first_rule_that_applies_decides():
    assert verdict() == verdict("shape", "events", "timing") == "planet candidate"
    assert verdict("secondary", chance=0.04) == verdict("snr", transit=0.05) == "no signal"
    assert verdict("period", "odd_even", factor=2) == "wrong period"
    assert verdict("snr", "pixels", transit=0.01) == verdict(planet=0.04) == "likely false positive"
    assert verdict("secondary", transit=0.05) == "not transit-like"
    assert {verdict(name, "period") for name in DEFAULT.rejecting} == {"likely false positive"}
    assert verdict("period", "events") == "single transit"
    assert verdict("period", transit=0.3) == verdict(planet=0.25) == "inconclusive"
    assert verdict(transit=0.45) == "inconclusive" and verdict(planet=0.35) == "planet candidate"
    assert verdict(transit=0.2, planet=0.01) == "inconclusive"
    assert verdict("density") == verdict("snr") == "inconclusive"


def test_thresholds_change_the_verdict_and_no_measurement(lc):
    usual, strict = (lc.vet(lc.ephemeris, thresholds=t) for t in (None, lkv.Thresholds(snr=500)))
    assert (usual.verdict, strict.verdict) == ("planet candidate", "inconclusive")
    assert strict.flags == ("snr",) and "500" in strict.checks["snr"].message
    assert (strict.fit.depth, strict.snr) == (usual.fit.depth, usual.snr)
    harsh = lkv.Thresholds(events=50, rejecting="events")
    (row,) = lkv.vet_catalog([(lc, lc.ephemeris)], thresholds=harsh, progress=False)
    (found,) = lc.find_transits(thresholds=harsh, progress=False)
    assert row["verdict"] == found.verdict == "likely false positive"


@pytest.mark.parametrize(
    "options", [{"snr": "high"}, {"p_planet": 50}, {"radius": np.nan}, {"doubting": ["shap"]}]
)
def test_bad_thresholds_are_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lkv.Thresholds(**options)


@pytest.mark.parametrize("seed", range(12))
def test_a_check_agrees_with_its_numbers(seed):
    rng = np.random.default_rng(seed)
    depth = 10 ** rng.uniform(-3.3, -1)
    lc = lkv.simulate(
        period=rng.uniform(1, 9),
        depth=depth,
        secondary_depth=depth * rng.choice([0, 0.01, 0.1, 0.6]),
        cadence=10 / 1440,
        seed=seed,
    )
    report = lc.vet(lc.ephemeris, star=lkv.Star(rng.uniform(0.7, 1.6), 4.3, 5800))
    for name, check in report.checks.items():
        if None not in (check.passed, check.value, check.threshold) and name != "period":
            sign = -1 if name in LOWER_LIMITS else 1
            assert check.passed is (sign * check.value <= sign * check.threshold), check
    shows = report.secondary_depth > DEFAULT.secondary_sigma * report.secondary_depth_err
    assert report.checks["secondary"].message.startswith("No secondary") is not shows


@pytest.mark.parametrize("given", [True, False])
def test_a_report_has_one_ephemeris_and_one_depth(lc, given):
    report = lc.vet(3.5125, 1326.41, 4 * u.hour) if given else lc.find_transits(progress=False)[0]
    ephemeris, fit, text = report.ephemeris, report.fit, report.to_text()
    for part in (report.transits, fit, report.likeness, report.embedding):
        assert part.ephemeris is ephemeris
    assert fit.epoch_time == ephemeris.epoch_time and ephemeris.period_err > 0
    assert fit.duration.to_value(u.day) == pytest.approx(ephemeris.duration.value, rel=1e-12)
    assert (
        len(re.findall("(?i)duration:", text)) == len(re.findall(r"\d{4}( ± \d+)? ppm", text)) == 1
    )
    again = lc.vet(ephemeris)
    assert again.ephemeris.period == ephemeris.period and again.snr == pytest.approx(
        report.snr, 0.01
    )


def test_a_star_with_nothing_keeps_its_best_peak():
    quiet = lkv.simulate(depth=0, cadence=10 / 1440, seed=3)
    (row,) = lkv.search_catalog([quiet], progress=False)
    assert row["verdict"] == "no signal" and row["false_alarm_probability"] > 0.03
    assert row["period"] == quiet.find_ephemeris(progress=False).period.value


@pytest.mark.parametrize("points", [25, 60, 300])
def test_a_short_curve_gives_an_empty_system(points):
    flux = np.random.default_rng(0).normal(1, 1e-3, points)
    system = curve(1400 + np.arange(points) / 720, flux).find_transits(progress=False)
    assert len(system) == 0 and system.to_text() and system.to_html()
