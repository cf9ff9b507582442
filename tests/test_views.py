import pickle
from itertools import product

import astropy.units as u
import bottleneck
import lightkurve as lk
import numpy as np
import pytest
from helpers import curve, depth_of, values
from hypothesis import given
from hypothesis import strategies as st

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.numerics.arrays import window_sums
from lightkurve_vae.numerics.running_median import short_running_median
from lightkurve_vae.views.binning import binned_median
from lightkurve_vae.views.fold import fold


@given(st.integers(0, 2**32), st.integers(0, 300), st.floats(0.001, 0.7))
def test_binning_agrees_with_a_plain_loop(seed, points, width):
    rng = np.random.default_rng(seed)
    x, y, lower = np.sort(rng.random(points) ** 4), rng.normal(size=points), rng.random(25) - 0.1
    medians, counts = binned_median(x, y, lower, lower + width)
    members = [y[(x >= edge) & (x < edge + width)] for edge in lower]
    np.testing.assert_array_equal(counts, [len(member) for member in members])
    np.testing.assert_allclose(medians, [np.median(m) if len(m) else np.nan for m in members])


@pytest.mark.parametrize("method", [lkv.fold_global, lkv.fold_local])
def test_views_agree_with_a_plain_fold(lc, signal, method):
    reach = 3.5123 / 2 if method is lkv.fold_global else 4 * signal["duration"].value
    phase = (lc.time.value - 1326.4071 + 3.5123 / 2) % 3.5123 - 3.5123 / 2
    index = np.digitize(phase, np.linspace(-reach, reach, 102)) - 1
    flux = lc.flux.value / np.median(lc.flux.value)
    view = method(lc, **signal, bins=101, detrend=None)
    np.testing.assert_allclose(
        values(view.flux), [np.median(flux[index == i]) for i in range(101)], rtol=1e-12
    )
    np.testing.assert_array_equal(view["count"], [np.sum(index == i) for i in range(101)])


@pytest.mark.parametrize(("hours", "seconds"), list(product([1, 2, 5, 24], [20, 120, 600, 1800])))
def test_default_detrending_keeps_depth_and_shape(hours, seconds):
    duration = hours / 24
    for durations, depth, turn in product([10, 20, 37.3], [5e-4, 0.2], [0, 1.6, 4]):
        period = durations * duration
        clean = lkv.simulate(
            period=period,
            duration=duration,
            depth=depth,
            cadence=seconds * u.s,
            span=4 * period,
            noise=0,
            variability=0,
            gaps=False,
        )
        wave = 1 + 0.01 * np.sin(2 * np.pi * clean.time.value / (20 * duration) + turn)
        options = {"bins": 31, "durations": 1}
        kept = values((clean * wave).fold_local(clean.ephemeris, **options).flux)
        truth = values(clean.fold_local(clean.ephemeris, detrend=None, **options).flux)
        assert abs(np.nanmin(kept) - np.nanmin(truth)) < 0.05 * depth
        assert np.sqrt(np.nanmean((kept - truth) ** 2)) < 0.05 * depth


@pytest.mark.parametrize("end", [-0.1, 0.4, 1.0])
def test_a_transit_at_the_end_of_the_data_does_not_spoil_the_view(end):
    star = {
        "period": 0.55,
        "duration": 0.055,
        "depth": 5e-4,
        "noise": 0,
        "variability": 0,
        "gaps": False,
    }
    clean = lkv.simulate(
        epoch_time=1325.5, span=0.2 + 3 * 0.55 + end * 0.055, cadence=900 * u.s, **star
    )
    truth = values(clean.fold_local(clean.ephemeris, bins=31, durations=1, detrend=None).flux)
    for turn in range(6):
        spotted = clean * (1 + 0.01 * np.sin(2 * np.pi * clean.time.value / 1.1 + turn))
        kept = values(spotted.fold_local(clean.ephemeris, bins=31, durations=1).flux)
        assert np.sqrt(np.nanmean((kept - truth) ** 2)) < 0.05 * 5e-4


def test_the_default_is_lightkurves_own_flatten(lc, signal, monkeypatch):
    calls, flatten = [], lk.LightCurve.flatten
    monkeypatch.setattr(
        lk.LightCurve, "flatten", lambda *a, **k: calls.append(k) or flatten(*a, **k)
    )
    lc.fold_global(**signal)
    assert len(calls) == 1


@pytest.mark.parametrize("detrend", ["lightkurve", "median", "penalized"])
def test_deep_eclipses_and_their_secondaries_keep_their_depth(detrend):
    star = lkv.simulate(depth=0.2, secondary_depth=0.02, variability=0.005, noise=2e-4, seed=0)
    view = star.fold_global(star.ephemeris, detrend=detrend)
    assert 1 - view.flux.value.min() == pytest.approx(0.2, rel=0.01)
    assert 1 - view.flux.value[0] == pytest.approx(0.02, rel=0.06)


@pytest.mark.parametrize("detrend", ["lightkurve", "median", "penalized"])
@pytest.mark.parametrize("gap", [0.1, 1.0])
def test_a_jump_across_a_gap_leaves_no_dip(detrend, gap):
    time = np.r_[np.arange(0, 10, 0.002), np.arange(10 + gap, 20, 0.002)]
    flux = np.where(time > 10, 1.05, 1) + np.random.default_rng(0).normal(0, 1e-4, len(time))
    view = curve(time, flux).fold_global(30, 5, 0.1, bins=1000, detrend=detrend)
    assert np.nanmin(values(view.flux)) > 1 - 4e-4


@pytest.mark.parametrize("detrend", ["lightkurve", "median", "penalized"])
def test_spots_and_flares_do_not_hide_a_transit(detrend):
    star = lkv.simulate(period=6.1, variability=0.025, rotation_period=4.3, noise=3e-4, seed=3)
    time, flux = star.time.value, star.flux.value.copy()
    for start in np.random.default_rng(0).choice(time, 25):
        flux += 0.01 * np.exp(-np.abs(time - start) / 0.01) * (time >= start)
    score = curve(time, flux).transit_likeness(star.ephemeris, detrend=detrend)
    assert score.is_transit_like


def test_the_papers_detrending_eats_long_transits():
    def kept(hours):
        star = lkv.simulate("k2", period=6, duration=hours * u.hour, noise=1e-4, seed=0)
        return depth_of(star.fold_local(star.ephemeris, bins=41, detrend="mena2021")) / 0.003

    assert kept(3) > 0.8 > 0.5 > kept(9)


def test_a_view_behaves_like_any_fold(lc, signal, tmp_path):
    view = lc.fold_global(**signal)
    assert isinstance(view, lk.FoldedLightCurve) and len(view) == 300
    assert {
        "PERIOD",
        "EPOCH_TIME",
        "EPOCH_PHASE",
        "WRAP_PHASE",
        "NORMALIZE_PHASE",
        "TARGETID",
    } <= set(view.meta)
    assert view.meta["DETREND"] == "lightkurve" and view.meta["DURATION"] == signal["duration"]
    assert view.plot().lines and len(view.bin(bins=30)) == 30
    assert np.array_equal(pickle.loads(pickle.dumps(view)).flux, view.copy().flux)
    view.to_fits(tmp_path / "view.fits")
    assert (tmp_path / "view.fits").stat().st_size > 0


def test_a_views_errors_match_its_scatter(lc, signal):
    view = lc.fold_global(**signal)[np.r_[:120, 180:300]]
    assert np.std((view.flux.value - 1) / view.flux_err.value) == pytest.approx(1, abs=0.2)


@given(st.integers(0, 2**32), st.integers(1, 40))
def test_window_sums_agree_with_a_plain_loop(seed, points):
    rng = np.random.default_rng(seed)
    numbers, start = rng.normal(size=points), rng.integers(0, points, 12)
    stop = rng.integers(start + 1, points + 1)
    expected = [numbers[first:last].sum() for first, last in zip(start, stop, strict=True)]
    np.testing.assert_allclose(window_sums(numbers, start, stop), expected, atol=1e-12)


@given(st.integers(0, 2**32), st.integers(130, 3000), st.integers(1, 128), st.floats(0, 0.9))
def test_the_compiled_running_median_is_bottlenecks(seed, points, window, missing):
    rng = np.random.default_rng(seed)
    flux = 1 + 0.01 * rng.normal(size=points).round(1)
    flux[rng.random(points) < missing] = np.nan
    expected = bottleneck.move_median(flux, window, min_count=1)
    np.testing.assert_allclose(short_running_median(flux, window), expected, atol=1e-8)


@pytest.mark.parametrize("trimmed", [1, 2, 3, 7])
def test_trimming_a_curve_leaves_the_trend_of_the_rest_as_it_was(trimmed):
    lc = lkv.simulate("k2", span=30, variability=0, seed=2)
    whole, rest = (fold(prepare(one, lc.ephemeris), "lightkurve") for one in (lc, lc[trimmed:]))
    assert whole.depth_noise < 1.5, "The trend is to be a stretched one."
    since = whole.signal.curve.time[-900]
    late, again = (one.flux[one.signal.curve.time[one.order] > since] for one in (whole, rest))
    np.testing.assert_allclose(late, again, atol=1e-7)
