import pickle

import astropy.units as u
import numpy as np
import pytest
from stars import START, dimmed, noisy, sectors

import lightkurve_vae as lkv

# The outer two lie within 2% of a resonance.
PLANETS = [(1.37, 1.7, 9e-4), (4.31, 2.5, 3e-3), (8.77, 3.2, 2e-3)]


def periods(system):
    return [report.ephemeris.period.value for report in system]


@pytest.fixture(scope="module")
def star():
    time = sectors((0, 1))
    flux = np.prod([dimmed(time, p, START + p / 3, *shape) for p, *shape in PLANETS], axis=0)
    return noisy(time, flux, LABEL="<b>$star")


@pytest.fixture(scope="module")
def system(star):
    return star.find_transits()


def test_every_planet_is_found_strongest_first(system):
    assert sorted(periods(system)) == pytest.approx([p for p, *_ in PLANETS], rel=1e-3)
    assert [report.snr for report in system] == sorted((r.snr for r in system), reverse=True)
    assert all(report.false_alarm_probability < 0.01 for report in system)
    assert system.leftover.false_alarm_probability > 0.03 and not system.warnings


def test_each_is_vetted_without_the_others(system):
    assert [report.verdict for report in system] == ["planet candidate"] * 3
    by_period = sorted(system, key=lambda report: report.ephemeris.period)
    depths = [report.fit.depth for report in by_period]
    assert depths == pytest.approx([depth for *_, depth in PLANETS], rel=0.1)
    assert not any(report.tests.second_present for report in system)


def test_each_periodogram_peaks_at_its_signal(system):
    peaks = [each.period[each.snr.argmax()] for each in system.periodograms]
    assert peaks == pytest.approx(periods(system), rel=0.01)


def test_the_table_and_the_pages(system, tmp_path):
    table = pickle.loads(pickle.dumps(system)).to_table()
    assert list(table["period"]) == periods(system) and table["period"].unit == u.day
    for name, start in (("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.html", b"<!DOCTYPE")):
        system.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    page = system.to_html()
    assert "<b>$star" not in page and page.count("<details>") == 3
    assert sum(ax.get_xlabel() == "Period (days)" for ax in system.plot().axes) == 4
    assert "3 signals" in repr(system) and len(system[1:]) == 2


def test_limits_and_known_signals(star):
    few = star.find_transits(max_signals=1, exclude=(4.31, START + 4.31 / 3, 0.12))
    assert len(few) == 1 and abs(periods(few)[0] - 4.31) > 1
    assert "max_signals=1" in few.warnings[0]


@pytest.mark.parametrize("option", [{"max_signals": 0}, {"false_alarm_limit": 5}])
def test_bad_options_are_named(star, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        star.find_transits(**option)


def test_a_quiet_star_has_an_empty_system(tmp_path):
    system = noisy(sectors(), 1.0).find_transits()
    assert not system and len(system.to_table()) == 0 and "period" in system.to_table().colnames
    system.save(tmp_path / "a.png")
    assert "no significant signal" in system.to_html()


@pytest.mark.parametrize("phase", [0.5, 0.37])
def test_a_secondary_eclipse_is_not_another_planet(phase):
    time = sectors()
    flux = dimmed(time, 3.9, START + 1, 3, 0.06) * dimmed(
        time, 3.9, START + 1 + 3.9 * phase, 3, 0.02
    )
    system = noisy(time, flux).find_transits()
    assert periods(system) == pytest.approx([3.9], rel=1e-3)
    assert system[0].verdict == "likely false positive" and system[0].tests.second_present


def test_timing_variations_leave_no_second_planet():
    time = sectors(range(6), 30)
    late = 0.07 * np.sin(2 * np.pi * np.rint((time - START - 2) / 7.3) * 7.3 / 90)
    system = noisy(time, dimmed(time - late, 7.3, START + 2, 3, 4e-3)).find_transits()
    assert periods(system) == pytest.approx([7.3], rel=2e-3)


def test_a_single_transit_beside_a_planet():
    time = sectors()
    flux = dimmed(time, 2.9, START + 1, 2, 2e-3) * dimmed(time, 300, START + 19.7, 7, 6e-3)
    single, planet = noisy(time, flux).find_transits()
    assert (single.verdict, planet.verdict) == ("single transit", "planet candidate")
    assert single.ephemeris.period.value > 19
    assert single.fit.depth == pytest.approx(6e-3, rel=0.05)


def test_the_three_planets_of_k2_3(data_path):
    system = lkv.read(data_path / "files" / "EPIC201367065.csv", time_format="bkjd").find_transits()
    assert periods(system)[:2] == pytest.approx([10.054, 24.646], abs=0.005)
    third = system[2].ephemeris
    assert np.abs(u.Quantity([third.period, *third.aliases]).value - 44.56).min() < 0.02


def test_completeness_with_the_search():
    star = noisy(sectors(), 1.0)
    faint, clear = (
        lkv.inject_and_recover(star, (2, 6), snr=snr, n=6, search=True, seed=0, progress=False)
        for snr in (1.5, 30)
    )
    assert faint.found.passed == faint.recovered.passed == 0
    assert clear.found.passed == 6 and clear.recovered.passed >= 5
    assert clear.false_alarms.passed == 0 and "found" in repr(clear)
    assert len(clear.plot()[1].get_legend().get_texts()) == 3
    with pytest.raises(ValueError, match="search=True"):
        lkv.inject_and_recover(star, maximum_period=5)


def test_two_transits_among_the_spots_and_flares_of_au_mic(data_path):
    name = "tess2018206045859-s0001-0000000441420236-0120-s_lc.fits"
    found = lkv.read(data_path / "files" / name).find_transits()[0].ephemeris
    assert found.period.value == pytest.approx(8.463, abs=0.01)
    assert found.duration.to_value(u.hour) == pytest.approx(3.55, rel=0.1)
