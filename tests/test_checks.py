"""The verdict, the reasons, the warnings and the table all tell what the checks found."""

import astropy.units as u
import numpy as np
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.vetting.findings import CHECK_NAMES


@pytest.fixture(scope="module")
def binary():
    return lkv.simulate(
        period=2.2, duration=4 * u.hour, depth=0.1, impact=0.95, secondary_depth=0.04, seed=0
    )


def test_every_check_is_a_record_and_says_why_it_was_not_tested(lc, signal):
    checks = lc.vet(**signal).checks
    assert tuple(checks) == CHECK_NAMES and all(check.message for check in checks.values())
    assert {name for name, check in checks.items() if check.passed is not True} == {
        *("radius", "density", "centroid", "pixels")
    }
    assert checks["snr"].value > checks["snr"].threshold and checks["radius"].passed is None


def test_a_failed_check_is_a_flag_a_reason_a_warning_and_a_column(binary):
    report = binary.vet(binary.ephemeris)
    (row,) = lkv.vet_catalog([(binary, binary.ephemeris)], progress=False)
    message = report.checks["secondary"].message
    assert "secondary" in report.flags and message in report.reasons and message in report.warnings
    assert tuple(row["flags"].split()) == report.flags and row["check_secondary"] == "fail"
    assert tuple(row["reasons"].split(" | ")) == report.reasons
    assert tuple(row["warnings"].split(" | ")) == report.warnings
    assert row["epoch_bjd"] == pytest.approx(report.ephemeris.epoch_time.jd, abs=1e-8)
    assert row["fit_period_err"] == report.transits.ephemeris.period_err.value


def test_two_detrenders_do_not_warn_of_one_thing_twice(binary):
    warnings = binary.vet(binary.ephemeris).warnings
    assert sum("secondary eclipse" in warning for warning in warnings) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_running_median_makes_no_secondary_at_short_periods(seed):
    period = np.random.default_rng(seed).uniform(0.25, 0.7)
    star = lkv.simulate(period=period, duration=1.2 * u.hour, variability=0, seed=seed)
    assert not any("secondary" in text for text in star.transit_likeness(star.ephemeris).warnings)


@pytest.mark.parametrize("period", [2.2, 11])
@pytest.mark.parametrize("variability", [0.001, 0.02])
def test_a_binarys_primary_is_seen_from_its_secondary(period, variability):
    """The shoulders that a trend leaves beside a deep eclipse must not pass for a ramp."""
    star = lkv.simulate(
        period=period, depth=0.1, secondary_depth=0.004, variability=variability, seed=0
    )
    known = star.ephemeris
    report = star.vet(period, known.epoch_time.value + period / 2, known.duration)
    assert "secondary" in report.flags and report.tests.second_depth > 0.05
