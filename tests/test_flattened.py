"""Light curves that went through a filter before they were vetted."""

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.views.fold import fold


def warned(result):
    return any("flattened already" in warning for warning in result.warnings)


def depth(lc, ephemeris, detrend):
    return fold(prepare(lc, ephemeris), detrend).dips.depth


def planet(seed=0, **changes):
    settings = {"period": 3.7, "depth": 1.2e-3, "duration": 0.13, "noise": 1e-3, "seed": seed}
    return lkv.simulate("tess", **settings | changes)


@pytest.mark.parametrize("window", [101, 401])
@pytest.mark.parametrize("method", ["vet", "fit_transit", "fold_global"])
def test_a_flattened_curve_gets_a_warning(window, method):
    lc = planet(depth=3e-3)
    result = getattr(lc.flatten(window), method)(lc.ephemeris)
    found = result.meta["WARNINGS"] if method == "fold_global" else result.warnings
    assert any("flattened already" in warning for warning in found)


@pytest.mark.parametrize("variability", [0, 2e-3])
def test_an_untouched_curve_gets_none(variability):
    curves = [planet(seed, variability=variability) for seed in range(20)]
    assert not any(warned(lc.fit_transit(lc.ephemeris)) for lc in curves)


def test_a_transit_that_fills_much_of_the_orbit_has_no_shoulders():
    lc = planet(period=0.5, duration=0.1, depth=1e-3, variability=0)
    assert not warned(lc.fit_transit(lc.ephemeris))


def test_a_window_far_longer_than_the_transit_gets_none():
    lc = planet(variability=0)
    assert not warned(lc.flatten(3001).fit_transit(lc.ephemeris))


def test_the_shoulders_give_back_most_of_the_depth():
    kept, left = [], []
    for lc in map(planet, range(5)):
        whole, flat = depth(lc, lc.ephemeris, "lightkurve"), lc.flatten(401)
        kept.append(depth(flat, lc.ephemeris, "lightkurve") / whole)
        left.append(depth(flat, lc.ephemeris, None) / whole)
    assert np.mean(left) < 0.7 and np.mean(kept) == pytest.approx(1, abs=0.1)


def test_a_transit_that_the_filter_cut_more_is_no_sign_of_a_binary():
    lc = planet(period=8.0, depth=4e-3, noise=3e-4, variability=0)
    lc = lc[lc.time.value < lc.time.value[0] + 22]
    flat = lc.flatten(401, mask=lc.flux < 0.999)
    second = np.abs(flat.time.value - lc.ephemeris.epoch_time.value - 8) < 0.5
    flat.flux[second] = 1 + 0.3 * (flat.flux[second] - 1)
    report = flat.vet(lc.ephemeris)
    assert report.checks["odd_even"].passed is None and report.verdict == "planet candidate"


@pytest.mark.parametrize(("least", "passed"), [(0.2, None), (0.0, False)])
def test_a_filter_explains_unequal_depths_but_no_missing_transit(least, passed):
    lc = planet(depth=4e-3, noise=3e-4, variability=0)
    flat = lc.flatten(401, mask=lc.flux < 0.999)
    cycle = np.rint((flat.time.value - lc.ephemeris.epoch_time.value) / 3.7).astype(int)
    kept = np.array([1, least, 0.15, 1, 1, 0.2, 0.15])[cycle % 7]
    flat.flux += (1 - kept) * (1 - planet(depth=4e-3, noise=0, variability=0).flux)
    assert flat.vet(lc.ephemeris).checks["consistency"].passed is passed


def test_a_flattened_binary_with_many_eclipses_is_still_caught():
    lc = planet(period=3.0, depth=0.02, secondary_depth=0.012, duration=0.07, impact=0.9)
    assert "odd_even" in lc.flatten(901).vet(1.5, lc.ephemeris.epoch_time, 0.07).flags


def from_the_archive(seed=0, errors=True, **changes):
    lc = planet(seed, **{"depth": 3e-3} | changes)
    lc.flux, lc.flux_err = (
        5e4 * column.value * u.electron / u.s for column in (lc.flux, lc.flux_err)
    )
    lc["pdcsap_flux"], lc.meta["FLUX_ORIGIN"] = lc.flux, "pdcsap_flux"
    if errors:
        lc["pdcsap_flux_err"] = lc.flux_err
    return lc


@pytest.mark.parametrize("errors", [True, False])
def test_the_original_flux_is_used_in_the_rows_that_the_user_kept(errors):
    lc = from_the_archive(errors=errors)
    flat, kept = lc.flatten(), lc.time.value < lc.time.value[0] + 20
    flat.flux[~kept] = np.nan
    expected = lc[kept].fit_transit(lc.ephemeris)
    for data in (flat, flat[kept], flat.fold(1.3), lk.LightCurveCollection([flat])):
        fit = data.fit_transit(lc.ephemeris)
        assert (fit.depth, fit.depth_err) == pytest.approx(
            (expected.depth, expected.depth_err), 1e-3
        )
        assert "was undone" in str(fit.warnings)
    assert flat.find_transits()[0].fit.depth == pytest.approx(expected.depth, rel=0.02)
    assert flat.fit_transit(lc.ephemeris, detrend=None).depth < 0.6 * expected.depth


@pytest.mark.parametrize("errors", [True, False])
@pytest.mark.parametrize("window", [None, 901])
def test_a_transit_that_the_user_injected_stays(errors, window):
    lc, model = from_the_archive(errors=errors, depth=0), planet(noise=0, variability=0, depth=3e-3)
    in_flux = lc.copy()
    in_flux.flux *= model.flux.value
    for injected in (in_flux, lc * model.flux.value):
        data = injected.flatten(window) if window else injected.normalize()
        assert data.fit_transit(model.ephemeris).depth > 2e-3


def test_a_correction_of_the_users_stays():
    lc = from_the_archive(variability=0)
    clean, lc["pdcsap_flux"] = lc.copy(), lc.flux * (1 + 0.01 * np.sin(20 * lc.time.value))
    for data in (lc.normalize(), lc.flatten(3001)):
        found, expected = (each.vet(lc.ephemeris).snr for each in (data, clean))
        assert found == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("window", [101, 201, 401])
def test_without_the_original_the_errors_allow_for_the_loss(window):
    lc = planet(depth=6e-3)
    cut, whole = (data.fit_transit(lc.ephemeris) for data in (lc.flatten(window), lc))
    assert whole.depth - cut.depth < 3 * cut.depth_err and whole.depth_err < 0.03 * whole.depth
    assert whole.radius_ratio - cut.radius_ratio < 3 * cut.radius_ratio_err
