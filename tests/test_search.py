import astropy.units as u
import numpy as np
import pytest
from helpers import curve, warned
from reproduce import false_alarms, search
from stars import START, dimmed, noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import read_curve


def period_of(lc, **options):
    return lc.find_ephemeris(progress=False, **options).period.value


@pytest.mark.parametrize(
    ("mission", "star"),
    [
        ("tess", {"period": 0.47, "depth": 1e-3}),
        ("tess", {"period": 9.1, "depth": 2e-3}),
        ("k2", {"period": 7.7, "depth": 3e-3, "variability": 0.01, "rotation_period": 6}),
        ("k2", {"period": 2.3, "depth": 0.2, "secondary_depth": 0.02}),
        ("kepler", {"period": 143.2, "depth": 6e-4}),
    ],
)
def test_the_search_finds_the_ephemeris(mission, star):
    lc = lkv.simulate(mission, seed=0, **star)
    score, truth = lc.transit_likeness(), lc.ephemeris
    found = score.ephemeris
    assert found.period.value == pytest.approx(star["period"], rel=5e-4)
    cycles = (found.epoch_time.value - truth.epoch_time.value) / star["period"]
    assert abs(cycles - round(cycles)) * star["period"] < 0.25 * truth.duration.value
    assert found.duration.value == pytest.approx(truth.duration.value, rel=0.2)
    assert score.is_transit_like and warned(score, "comes from a search")


def test_excluding_one_planet_finds_the_next():
    outer, inner = (
        lkv.simulate("k2", period=11.3, depth=4e-3, seed=0),
        lkv.simulate("k2", period=3.1, depth=8e-4, seed=0, noise=0),
    )
    both = curve(outer.time.value, outer.flux.value * inner.flux.value, "bkjd")
    first = both.find_ephemeris()
    assert first.period.value == pytest.approx(11.3, rel=1e-3)
    assert both.find_ephemeris(exclude=first).period.value == pytest.approx(3.1, rel=1e-3)


def test_limits(lc):
    assert lc.find_ephemeris(minimum_period=5 * u.day).period.value == pytest.approx(
        2 * 3.5123, rel=2e-3
    )
    with pytest.raises(ValueError, match="Cannot search"):
        lc[:40].vet()


def test_a_search_of_noise_is_no_candidate():
    verdicts = [lkv.simulate(depth=0, seed=seed).vet().verdict for seed in range(10)]
    assert "planet candidate" not in verdicts


@pytest.mark.parametrize(
    ("period", "hours", "depth", "time"),
    [
        (0.13, 0.45, 1.5e-3, sectors(minutes=2)),
        (17.3, 4, 3e-3, sectors()),
        (26.9, 27, 2e-3, sectors(range(4), 30)),
    ],
    ids=["ultra-short", "two transits", "giant star"],
)
def test_periods_and_durations_at_the_ends_of_the_range(period, hours, depth, time):
    found = noisy(time, dimmed(time, period, START + 3, hours, depth)).find_ephemeris()
    assert found.period.value == pytest.approx(period, rel=1.5e-3)
    assert found.duration.to_value(u.hour) == pytest.approx(hours, rel=0.2)


@pytest.mark.parametrize(
    "fault", ["ramps", "noisy orbit", "pulsations", "spots", "flares", "jumps"]
)
def test_a_faint_planet_shows_through(fault):
    time, rng = sectors((0, 1)), np.random.default_rng(5)
    since = (time - START + 1e-6) % 13.7
    after = (time - START) % 4.1
    star = {
        "ramps": 1 - 0.03 * np.exp(-since / 0.2) + 0.05 * np.exp((since - 12.6) / 0.3),
        "noisy orbit": 1 + 6e-3 * rng.standard_normal(len(time)) * (time < START + 13),
        "pulsations": 1 + sum(2e-3 * np.sin(2 * np.pi * f * time) for f in (7.3, 11.9, 12.4, 23.1)),
        "spots": 1
        + 0.02 * np.sin(2 * np.pi * time / 0.71)
        + 0.006 * np.cos(4 * np.pi * time / 0.71),
        "flares": 1 + 0.03 * np.exp(-after / 0.04),
        "jumps": 1 + 4e-3 * np.cumsum(rng.standard_normal(20))[((time - START) / 3).astype(int)],
    }[fault]
    lc = noisy(time, star * dimmed(time, 3.217, START + 1.1, 2.5, 6e-4))
    assert period_of(lc) == pytest.approx(3.217, rel=1e-3)


@pytest.mark.parametrize("secondary", [0.003, 0.04, 0.08])
def test_a_binary_is_found_at_its_orbital_period(secondary):
    lc = lkv.simulate(period=2.71, depth=0.1, secondary_depth=secondary, cadence=10 * u.min, seed=2)
    found = lc.find_ephemeris()
    assert found.period.value == pytest.approx(2.71, rel=1e-3)
    cycles = (found.epoch_time.value - lc.ephemeris.epoch_time.value) / 2.71
    assert cycles == pytest.approx(round(cycles), abs=0.01)


def test_a_single_transit_has_the_shortest_period_that_the_data_allow():
    time = sectors()
    lc = noisy(time, dimmed(time, 200, START + 8, 7, 4e-3))
    found = lc.find_ephemeris()
    assert found.single and found.period_err is None
    assert found.epoch_time.value == pytest.approx(START + 8, abs=0.01)
    assert 18 < found.period.value < 20
    assert lc.vet().verdict == "single transit"
    assert not lc.find_ephemeris(maximum_period=10).single


def test_a_pair_across_two_years_lists_its_aliases():
    time = sectors((0, 27))
    period = (27.4 * 27 + 2) / 19
    found = noisy(time, dimmed(time, period, START + 6, 5, 4e-3)).find_ephemeris()
    allowed = u.Quantity([found.period, *found.aliases]).value
    assert len(allowed) > 5 and np.abs(allowed - period).min() < 1e-3


def test_the_cycles_across_years_are_counted_right():
    time = sectors((0, 28, 41))
    found = noisy(time, dimmed(time, 1.8371, START + 1, 1.6, 5e-3)).find_ephemeris()
    assert found.period.value == pytest.approx(1.8371, abs=3e-6) and not found.aliases


def test_the_errors_cover_the_truth():
    time, pulls = sectors(), []
    for seed in range(30):
        period = 2 + seed / 11
        found = noisy(time, dimmed(time, period, START + 1, 2.4, 1e-3), seed).find_ephemeris()
        late = (found.epoch_time.value - START - 1 + period / 2) % period - period / 2
        pulls += [(found.period.value - period) / found.period_err.value]
        pulls += [late / found.epoch_time_err.value]
    assert 0.7 < np.std(pulls) < 1.4


def test_the_false_alarm_probability_falls_as_the_signal_grows():
    time = sectors()
    reports = [noisy(time, dimmed(time, 4.4, START + 1, 3, d)).vet() for d in (1e-6, 4e-4, 2e-3)]
    none, faint, clear = (report.false_alarm_probability for report in reports)
    assert none > 0.1 > faint > clear > 0 and clear < 1e-3
    assert [reports[0].verdict, reports[2].verdict] == ["no signal", "planet candidate"]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_found_in_ragged_data_can_be_vetted(seed):
    rng = np.random.default_rng(seed)
    nights = START + np.sort(rng.choice(40, rng.integers(2, 20), replace=False))
    steps = np.arange(rng.integers(15, 150)) * rng.uniform(1, 30) / 1440
    time = np.unique(np.add.outer(nights, steps[steps < 0.9]))
    flux = (
        1 + 1e-4 * np.cumsum(rng.standard_normal(len(time))) + 3e-4 * rng.standard_t(3, len(time))
    )
    assert curve(time, flux).vet().false_alarm_probability <= 1


def test_scraps_of_data_give_a_clear_refusal_or_an_ephemeris_that_can_be_vetted():
    verdicts = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        time = START + np.cumsum(0.001 + 10 * rng.random(150) * (rng.random(150) < 0.3))
        lc = noisy(time, 1.0, seed)
        try:
            found = lc.find_ephemeris()
        except ValueError as refusal:
            assert "found no dip" in str(refusal)
        else:
            verdicts.append(lc.vet(found).verdict)
    assert len(verdicts) >= 5 and "planet candidate" not in verdicts


def test_noise_free_data_are_searched():
    lc = lkv.simulate(period=3.3, noise=0, variability=0, cadence=10 * u.min, seed=0)
    assert period_of(lc) == pytest.approx(3.3, rel=1e-4)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"minimum_period": 5, "maximum_period": 3}, "Cannot search"),
        ({"minimum_period": 40}, "Cannot search"),
        ({"maximum_period": -1}, "maximum_period"),
    ],
)
def test_impossible_limits_are_refused(lc, limits, words):
    with pytest.raises(ValueError, match=words):
        lc.find_ephemeris(**limits)


@pytest.mark.parametrize(("hours", "depth"), [(0.8, 4e-3), (3, 1e-3), (3, 0.1), (14, 2e-3)])
def test_a_missing_duration_is_measured_on_a_spotted_star(hours, depth):
    time = sectors(minutes=2)
    lc = noisy(time, dimmed(time, 6.1, START + 2, hours, depth) * (1 + 0.01 * np.sin(time)))
    found = lc.fold_global(6.1, START + 2).ephemeris.duration
    assert found.to_value(u.hour) == pytest.approx(hours, rel=0.1)


def test_scrambling_destroys_a_period_and_inverting_a_dip(lc):
    star, rng = read_curve(lc), np.random.default_rng(0)
    for make in false_alarms.KINDS.values():
        null = make(star, rng)
        assert (np.diff(null.time) > 0).all() and len(null.time) == len(star.time)
        report = curve(null.time, null.flux).vet()
        right = report.ephemeris.period.value == pytest.approx(3.5123, rel=1e-3)
        assert not (right and report.verdict == "planet candidate")


@pytest.mark.parametrize(
    ("star", "period"),
    [("TIC 410214986", 8.138), ("TIC 299798795", 4.178), ("TIC 278683844", 5.541)],
)
def test_hard_real_stars(data, star, period):
    assert period_of(data.light_curve(star)) == pytest.approx(period, rel=3e-3)


@pytest.fixture(scope="module")
def share_right(data):
    return search.right_periods(data, search.clear_signals(data)).mean()


def test_most_real_stars_get_the_right_period(share_right):
    assert share_right >= 0.88


@pytest.mark.xfail(reason="Most misses are two or three transits under scattered light.")
def test_nearly_all_real_stars_get_the_right_period(share_right):
    assert share_right >= 0.95


@pytest.mark.parametrize("period", [21.27, 21.33, 21.39])
def test_long_transits_beside_the_gaps_keep_their_period(period):
    time = sectors(range(4), 30)
    found = noisy(time, dimmed(time, period, START + 4.7, 18, 3e-3)).find_ephemeris()
    assert found.period.value == pytest.approx(period, abs=0.02)
    assert found.duration.to_value(u.hour) == pytest.approx(18, rel=0.1)


@pytest.mark.xfail(reason="The filter carved two dips beside flares, as deep as the two transits.")
def test_a_flattened_curve_of_a_flaring_star(data):
    assert period_of(data.survey_curve("TIC 410214986")) == pytest.approx(8.138, rel=1e-3)
