"""The transits one by one: their times, the refined ephemeris, and what they say of the period."""

import pickle
from dataclasses import replace

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from astropy.time import Time
from helpers import curve, warned

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.drift import Drift
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.transit.aliases import shortest_period
from lightkurve_vae.transit.ephemeris_fit import fit_line
from lightkurve_vae.transit.measurement import Measurement
from lightkurve_vae.transit.model import with_depth

pytestmark = pytest.mark.filterwarnings("error")
STEP, PERIOD, EPOCH, DURATION = 10 / 1440, 3.7, 1401.2, 0.11


def observing(*starts, days=25):
    return np.concatenate([np.arange(start, start + days, STEP) for start in starts])


def dips(time, period=PERIOD, epoch=EPOCH, depth=4e-3, duration=DURATION):
    return eclipses(time, with_depth(period, duration, depth), epoch, STEP)


def star(time, flux, noise=3e-4, seed=0):
    return curve(time, flux + np.random.default_rng(seed).normal(0, noise, len(time)))


def test_each_transit_has_its_time_depth_and_coverage():
    time = observing(1400)
    time = time[np.abs(time - (EPOCH + 2 * PERIOD + 0.2)) > 0.2]
    transits = star(time, dips(time)).measure_transits(PERIOD, EPOCH, DURATION)
    table = pickle.loads(pickle.dumps(transits)).table
    assert list(table["used"]) == [True, True, False, True, True, True, True]
    assert table["coverage"][2] == pytest.approx(0.5, abs=0.07) and table["time"].mask[2]
    used, truth = table[table["used"]], EPOCH + PERIOD * np.array([0, 1, 3, 4, 5, 6])
    assert (np.abs(used["time"].value - truth) < 4 * used["time_err"].value).all()
    assert (np.abs(used["depth"] - 4e-3) < 4 * used["depth_err"]).all()
    assert abs(transits.ephemeris.period - PERIOD * u.day) < 4 * transits.ephemeris.period_err
    assert "O-C" in transits.plot().get_title()


@pytest.mark.parametrize(("depth", "timed"), [(3e-3, True), (1.6e-4, False)])
def test_the_periods_error_is_honest_for_clear_and_for_faint_transits(depth, timed):
    time, misses = observing(1400, days=150), []
    flux = dips(time, depth=depth)
    for seed in range(60):
        transits = star(time, flux, seed=seed).measure_transits(PERIOD, EPOCH + 0.005, DURATION)
        assert (transits.used.mean() > 0.5) == timed
        found = transits.ephemeris
        misses.append(abs(found.period.value - PERIOD) / found.period_err.value)
    assert 0.55 < np.mean(np.less(misses, 1)) < 0.85


@pytest.mark.parametrize("durations", [-3.5, 0.3, 2])
def test_an_old_epoch_and_new_data_refine_the_period(durations):
    time = observing(1400 + 200 * PERIOD)
    lc, stale = star(time, dips(time)), PERIOD + durations * DURATION / 203
    report = lc.vet(stale, EPOCH, DURATION)
    assert report.verdict == "planet candidate" and report.refined and warned(report, "refined")
    assert report.ephemeris.period.value == pytest.approx(PERIOD, abs=1e-5)
    held = lc.vet(stale, EPOCH, DURATION, refine=False)
    assert held.ephemeris.period.value == stale and not held.refined
    assert held.checks["ephemeris"].passed is False and held.snr < report.snr


@pytest.mark.parametrize("method", [lkv.fold_global, lkv.transit_likeness, lkv.to_vae_embedding])
def test_the_papers_methods_keep_a_drifted_ephemeris_and_say_so(method):
    time = observing(1400, 2100)
    result = method(star(time, dips(time)), PERIOD + 60 * u.s.to(u.day), EPOCH, DURATION)
    assert result.ephemeris.period.value == PERIOD + 60 / 86400 and warned(result, "has drifted")


def test_a_good_ephemeris_is_kept_with_its_errors():
    time = observing(1400)
    given = lkv.Ephemeris(PERIOD, EPOCH, DURATION, period_err=1 * u.s, epoch_time_err=1e-4)
    report = star(time, dips(time)).vet(given)
    assert not report.refined and report.flags == () and report.ephemeris.period_err == 1 * u.s


def test_one_very_late_transit_is_timed_and_found_with_the_others():
    time = observing(1400, days=40)
    lc = star(time, dips(time - 0.3 * (np.abs(time - EPOCH - 6 * PERIOD) < 1), depth=0.01))
    for report in (lc.vet(PERIOD, EPOCH, DURATION), *lc.find_transits(progress=False)):
        assert report.flags == ("timing",) and report.transits.used.all()
        assert report.transits.o_minus_c.max() == pytest.approx(0.3, abs=0.03)


def test_faint_transits_that_wander_keep_their_depth():
    time = observing(1400, days=150)
    late = 0.15 * np.sin(np.rint((time - EPOCH) / PERIOD) / 4)
    report = star(time, dips(time - late, depth=5e-4)).vet(PERIOD, EPOCH, DURATION)
    assert "timing" in report.flags and report.fit.depth == pytest.approx(5e-4, rel=0.2)


@pytest.mark.parametrize("hours", [(-2.5, 2.5), (-0.5, 2.5)])
def test_a_night_from_the_ground_sharpens_the_period(hours):
    sector, night = observing(1400), EPOCH + 60 * PERIOD + np.arange(*hours, 1 / 30) / 24
    alone = star(sector, dips(sector, depth=0.012))
    slope = 1 + 0.03 * (night - night.mean())
    both = lk.LightCurveCollection([alone, star(night, dips(night, depth=0.012) * slope, 1e-3)])
    before, after = (data.vet(PERIOD, EPOCH, DURATION) for data in (alone, both))
    assert len(after.transits) == len(before.transits) + 1
    assert after.ephemeris.period_err < before.ephemeris.period_err / 2
    assert abs(after.ephemeris.period.value - PERIOD) < 3 * after.ephemeris.period_err.value


def test_two_planets_at_two_to_one_are_two_planets():
    time = observing(1400, 1427)
    lc = star(time, dips(time) * dips(time, 2 * PERIOD, EPOCH + 1.1, 2e-3, 0.13))
    periods = [report.ephemeris.period.value for report in lc.find_transits(progress=False)]
    assert periods == pytest.approx([PERIOD, 2 * PERIOD], rel=1e-3)


def test_the_stars_density_chooses_among_aliases():
    time = np.concatenate([observing(1400, days=4), observing(1456, days=4)])
    lc = star(time, dips(time, 56, 1402, duration=0.29))
    sun = lkv.Star(1, 4.44, 5772, radius_err=0.02, logg_err=0.02)
    (known,), (unknown,) = (lc.find_transits(star=one, progress=False) for one in (sun, None))
    assert unknown.ephemeris.period.value < 10 < 25 < known.ephemeris.period.value


def test_a_secondary_on_a_phase_curve_keeps_its_depth():
    time, period = observing(1400, 1427), 1.5
    hidden = dips(time, period, EPOCH + period / 2) < 1 - 1e-3
    glow = 6e-4 * (1 - np.cos(2 * np.pi * (time - EPOCH) / period)) / 2
    report = star(time, dips(time, period) + glow * ~hidden, 1e-4).vet(period, EPOCH, DURATION)
    assert (
        report.secondary_depth == pytest.approx(6e-4, rel=0.1) and report.secondary_depth_err < 3e-5
    )


def test_a_sparse_survey_keeps_its_depth():
    rng = np.random.default_rng(0)
    time = np.sort(1400 + rng.choice(1000, 700) + rng.uniform(-0.15, 0.15, 700))
    lc = star(time, dips(time, 1.7, depth=0.1), 0.01)
    assert lc.vet(1.7, EPOCH, DURATION).fit.depth == pytest.approx(0.1, rel=0.12)


def test_refining_does_not_jump_to_a_neighbouring_planets_transit():
    time = observing(1400)
    neighbour = dips(time, period=40, epoch=EPOCH + 2 * PERIOD + 0.35, depth=0.02)
    report = star(time, dips(time, depth=8e-4) * neighbour).vet(PERIOD, EPOCH, DURATION)
    assert not report.refined and report.tests.depth == pytest.approx(7e-4, rel=0.25)


@pytest.mark.parametrize("factor", [1 / 5, 1 / 2, 2 / 3, 3 / 2, 2, 4])
@pytest.mark.parametrize("depth", [1e-3, 1e-2])
def test_a_wrong_multiple_of_the_period_is_named(factor, depth):
    time = observing(1400, days=75)
    report = star(time, dips(time, depth=depth)).vet(factor * PERIOD, EPOCH, DURATION)
    assert report.verdict == "wrong period" and "period" in report.flags
    assert report.suggested_period.to_value(u.day) == pytest.approx(PERIOD, rel=1e-4)


def test_a_lone_event_is_a_single_transit_at_the_shortest_period_left():
    time = observing(1400)
    lc = star(time, dips(time, period=300, epoch=1409.0, duration=0.25))
    report = lc.vet(4.5, 1409.0, 0.25)
    assert report.verdict == "single transit" and report.suggested_period is None
    assert report.ephemeris.period.value == pytest.approx(16, abs=0.2) and report.ephemeris.single
    assert report.ephemeris.epoch_time.value == pytest.approx(1409, abs=0.005)
    with pytest.raises(ValueError, match="lower limit"):
        report.ephemeris.predict(1500, 1600)
    assert lc.vet(4.5, 1409.0, 0.25, refine=False).verdict == "wrong period"
    # A period that the data allow is the user's knowledge, and stays.
    assert lc.vet(300, 1409.0, 0.25).ephemeris.period.value == 300


def test_one_glitch_among_many_faint_transits_is_no_single_transit():
    time = observing(1400, days=100)
    glitch = dips(time, period=500, epoch=EPOCH + 7 * PERIOD, depth=0.03)
    report = star(time, dips(time, depth=4e-4) * glitch).vet(PERIOD, EPOCH, DURATION)
    assert report.ephemeris.period.value == pytest.approx(PERIOD, rel=1e-4)
    assert "period" not in report.flags and "consistency" in report.flags


def test_a_lone_transits_repeats_may_hide_in_gaps():
    time = np.r_[np.arange(0, 10, STEP), np.arange(13, 20, STEP)]
    assert shortest_period(time, 2.0, 0.1) == pytest.approx(9, abs=0.1)


def test_aliases_are_the_periods_that_a_gap_leaves_open():
    time, true = observing(1400, 1700), 300 / 7
    lc = star(time, dips(time, period=true, epoch=1412.0, duration=0.2))
    found = lc.measure_transits(true, 1412.0, 0.2).ephemeris
    counts = sorted(round(300 / period.value) for period in found.aliases)
    assert counts == [n for n in range(1, 23) if n != 7]
    windows = found.predict(1800, 1900, aliases=True)
    assert len(set(windows["period"].value)) > 15
    assert star(time, dips(time)).measure_transits(PERIOD, EPOCH, DURATION).ephemeris.aliases == ()


def test_times_that_wander_by_several_durations_are_followed():
    time = observing(1400, days=400)
    late = 3 * DURATION * np.sin(np.rint((time - EPOCH) / PERIOD) / 15) ** 3
    report = star(time, dips(time - late, depth=2e-3)).vet(PERIOD, EPOCH, DURATION)
    assert report.verdict == "planet candidate" and report.flags == ("timing",)
    assert report.fit.depth == pytest.approx(2e-3, rel=0.04) and report.transits.used.mean() > 0.95


def test_a_duration_estimated_on_a_smeared_fold_is_estimated_again():
    time = observing(1400, 2100)
    report = star(time, dips(time)).vet(PERIOD + 1.5 * DURATION / 192, EPOCH)
    assert report.ephemeris.duration.value == pytest.approx(DURATION, rel=0.15) and report.refined


def test_varying_times_are_flagged_and_aligned():
    time = observing(1400, days=200)
    late = 0.05 * np.sin(np.rint((time - EPOCH) / PERIOD) / 5)
    lc = star(time, dips(time - late))
    aligned, held = (lc.vet(PERIOD, EPOCH, DURATION, refine=refine) for refine in (True, False))
    assert aligned.verdict == "planet candidate" and aligned.flags == ("timing",)
    assert aligned.fit.depth == pytest.approx(4e-3, rel=0.03) and "timing" in held.flags
    assert held.fit.duration > 1.3 * aligned.fit.duration
    assert np.nanmax(aligned.transits.o_minus_c) == pytest.approx(0.05, rel=0.25)


@pytest.mark.parametrize(("depth", "days"), [(4e-3, 50), (2.2e-4, 1000)])
def test_alternate_dips_that_come_late_are_a_binarys(depth, days):
    time = observing(1400, days=days)
    pair = [dips(time, 2 * PERIOD, epoch, depth) for epoch in (EPOCH, EPOCH + PERIOD + 0.03)]
    report = star(time, pair[0] * pair[1]).vet(PERIOD, EPOCH + 0.015, DURATION)
    assert "odd_even_timing" in report.flags and report.verdict == "likely false positive"


def test_depths_that_disagree_withhold_the_verdict():
    time = observing(1400, days=50)
    strength = np.random.default_rng(1).choice([0.1, 0.5, 2], 20)[
        ((time - 1399) // PERIOD).astype(int)
    ]
    report = star(time, 1 + strength * (dips(time) - 1)).vet(PERIOD, EPOCH, DURATION)
    assert "consistency" in report.flags and report.verdict != "planet candidate"


def test_one_cleanly_absent_transit_of_four_is_not_forgiven():
    time = observing(1400, days=14)
    flux = np.where(np.abs(time - EPOCH - 2 * PERIOD) < 1, 1, dips(time))
    assert "consistency" in star(time, flux).vet(PERIOD, EPOCH, DURATION).flags


@pytest.mark.parametrize("fault", ["scattered light", "lost pointing", "half in a gap"])
def test_one_spoiled_transit_does_not_fail_a_planet(fault):
    time, rng = observing(1400), np.random.default_rng(3)
    since, flux = time - (EPOCH + 3 * PERIOD), dips(time)
    if fault == "scattered light":
        flux *= 1 + 2 * np.exp(-np.abs(since - 0.15) / 0.1)
    elif fault == "lost pointing":
        flux -= (np.abs(since) < 0.6) * rng.exponential(0.03, len(time))
    else:
        flux *= 1 - 0.01 * np.exp(-np.abs(since) / 0.1)
        time, flux = (x[(since < -1) | (since > 0)] for x in (time, flux))
    report = star(time, flux).vet(PERIOD, EPOCH, DURATION)
    assert report.verdict == "planet candidate" and report.flags == ()
    assert report.fit.depth == pytest.approx(4e-3, rel=0.1)


def test_scattered_light_that_peaks_inside_a_transit_leaves_that_transit_out():
    time = observing(1400)
    flux = dips(time) * (1 + 0.05 * np.exp(-(((time - EPOCH - 3 * PERIOD) / 0.02) ** 2)))
    report = star(time, flux).vet(PERIOD, EPOCH, DURATION)
    assert warned(report, "One transit was left out")
    assert report.tests.depth == pytest.approx(
        star(time, dips(time)).vet(PERIOD, EPOCH, DURATION).tests.depth, rel=0.05
    )


def test_a_trial_ephemeris_without_data_leaves_the_given_one(monkeypatch):
    time = observing(1400)
    kept = np.abs((time - EPOCH) % PERIOD - 0.4) > 0.15
    into_the_gaps = Drift(offset=0.4, per_cycle=0.0, worst=0.4, snr=50.0)
    monkeypatch.setattr("lightkurve_vae.ephemeris.settle.find_drift", lambda _: into_the_gaps)
    report = star(time[kept], dips(time)[kept]).vet(PERIOD, EPOCH, DURATION)
    assert report.verdict == "planet candidate" and not report.refined


def test_a_second_transit_without_weight_gives_no_period():
    time = observing(1400, days=8)
    events = Measurement(prepare(star(time, dips(time)), PERIOD, EPOCH, DURATION), None).events
    share = np.where(np.arange(len(events.cycle)) == 0, 1, 1e-6)[:, None]
    line = fit_line(replace(events, match=events.match * share, weight=events.weight * share))
    assert line.slope == 0 and line.slope_err is None and abs(line.offset) < DURATION / 10


def test_a_fit_that_misses_the_data_says_so():
    time = observing(1400)
    lopsided = dips(time) * dips(time, epoch=EPOCH + 0.04, duration=0.04)
    assert warned(star(time, lopsided).fit_transit(PERIOD, EPOCH, DURATION), "misses the data")


def test_a_ready_made_fold_has_no_single_transits(lc, signal):
    view = lc.fold_global(**signal)
    with pytest.raises(ValueError, match="Pass the light curve itself"):
        view.measure_transits()
    report = view.vet()
    assert report.transits is None and report.checks["timing"].passed is None


@pytest.mark.parametrize(
    "limits",
    [
        (1500, 1510),
        (2458500.0, 2458510.0),
        ("2019-01-16 12:00", "2019-01-26 12:00"),
        Time([1500, 1510], format="btjd"),
    ],
)
def test_predicted_windows_widen_with_the_errors(limits):
    known = lkv.Ephemeris(4, Time(1401, format="btjd"), 0.1, period_err=4e-4, epoch_time_err=0.0075)
    table = known.predict(*limits)
    assert list(table["number"]) == [25, 26, 27] and table["time"][0].value == pytest.approx(1501)
    assert table["time_err"][0].to_value(u.day) == pytest.approx(0.0125)
    assert table["start"][0].value == pytest.approx(1501 - 0.05 - 3 * 0.0125)


def test_predictions_claim_no_error_and_guess_no_time_system():
    bare = lkv.Ephemeris(4, 1401)
    assert np.isnan(bare.predict(1500, 1510)["time_err"]).all() and bare.period_err is None
    for limits, words in ((("2027-01-01", "2027-02-01"), "bare number"), ((1510, 1500), "after")):
        with pytest.raises(ValueError, match=words):
            bare.predict(*limits)


def test_the_stated_errors_hold_on_real_stars(data):
    pytest.importorskip("torch")
    from reproduce.transit_times import injected_misses

    rows = list(injected_misses(data, ("test",), 100))
    for misses in (np.concatenate([row["times"] for row in rows]), [row["period"] for row in rows]):
        assert 0.6 <= np.mean(np.abs(misses)[np.isfinite(misses)] < 1) <= 0.76
