"""Completeness in period and radius, and upper limits."""

import astropy.units as u
import numpy as np
import pytest

import lightkurve_vae as lkv

DWARF = lkv.Star(radius=0.25, mass=0.22, teff=3200)


def quiet(**options):
    return lkv.simulate(depth=0, cadence=10 / 1440, seed=0, **options)


def injected(**options):
    return lkv.inject_and_recover(quiet(), seed=0, progress=False, **options)


def test_injections_follow_the_star():
    result = injected(period=3, radius=2 * u.R_earth, star=DWARF, n=6)
    table, orbit = result.table, 4.208 * (0.22 / 0.25**3 * 9) ** (1 / 3)
    chord = np.sqrt((1 + 2 / 109.1 / 0.25) ** 2 - table["impact"] ** 2)
    np.testing.assert_allclose(table["duration"], 72 / np.pi / orbit * chord, rtol=0.01)
    np.testing.assert_allclose(table["transit_probability"], 1 / orbit)
    assert result.recovered.passed >= 5 and "the search and the vetting" in repr(result)


def test_the_whole_range_of_periods_is_injected_whatever_the_workers():
    one, two = (injected(period=(20, 60), depth=5e-3, n=16, n_jobs=n).table for n in (1, 2))
    assert one["period"].max() > 40 and list(one["passed"]) == list(two["passed"])
    hidden = one[one["snr"] == 0]
    assert len(hidden) and not hidden["passed"].any() and one["passed"].any()


def test_the_map_shows_each_cells_share():
    result = injected(period=(1, 9), radius=(0.3, 3), star=DWARF, n=40, search=False)
    shares = result.plot_map().collections[0].get_array()
    assert shares[0].mean() < 60 < shares[1].mean() and "no search" in repr(result)
    assert result.plot_map(transit_probability=True).collections[0].get_array().max() < 10


def test_a_radius_needs_a_star():
    with pytest.raises(ValueError, match="needs the star's"):
        injected(radius=(1, 4))
    with pytest.raises(ValueError, match="needs the star's"):
        quiet().find_transits().upper_limit(3)
    with pytest.raises(ValueError, match="not both"):
        injected(radius=1, depth=1e-3)


def test_an_upper_limit_is_recovered_as_often_as_it_says():
    system = quiet(span=12, gaps=False).find_transits(star=DWARF)
    radius = system.upper_limit(2, recovery=0.7, n=48)
    options = {"radius": radius, "star": DWARF, "n": 40, "seed": 1, "progress": False}
    low, high = lkv.inject_and_recover(quiet(span=12, gaps=False), 2, **options).recovered.interval
    assert not len(system) and low - 0.1 < 0.7 < high + 0.1
    assert np.isinf(system.upper_limit(40, n=30))
