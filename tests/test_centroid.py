"""The centroid check, on light curves whose dip has a known source."""

import pickle

import lightkurve as lk
import numpy as np
import pytest
from helpers import curve
from reproduce.centroids import outcomes

from lightkurve_vae.checks.centroid import check_centroid
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.position.centroid import measure_centroid
from lightkurve_vae.transit.model import with_depth
from lightkurve_vae.views.fold import fold

PERIOD, EPOCH, DURATION = 3.21, 1401.3, 0.125


def star(source=0j, depth=3e-3, noise=2e-4, jitter=3e-4, start=1400, at=500 + 300j, seed=0, **meta):
    """27 days in which the dip is ``source`` pixels (column + 1j * row) from the centroid."""
    rng = np.random.default_rng([seed, start])
    time = np.arange(start, start + 27, 1 / 48)
    phase = (time - EPOCH + PERIOD / 2) % PERIOD - PERIOD / 2
    flux = with_depth(PERIOD, DURATION, depth).observed(phase, 1 / 48)
    drift = 0.02 * np.sin(time / 4) + jitter * rng.normal(size=(len(time), 2)) @ [1, 1j]
    centroid = at + drift - source * (1 - flux) / flux
    lc = curve(time, flux + rng.normal(0, noise, len(time)), **meta)
    lc["centroid_col"], lc["centroid_row"] = centroid.real, centroid.imag
    return lc


def folded(lc, detrend="lightkurve", epoch=EPOCH):
    return fold(prepare(lc, PERIOD, epoch, DURATION), detrend)


def checked(lc, **options):
    one = folded(lc, **options)
    return check_centroid(one, measure_centroid(one))


@pytest.mark.parametrize(("source", "depth"), [(1.0, 3e-3), (-2 + 1.5j, 3e-3), (0.8j, 0.3)])
def test_a_dip_on_a_neighbour_fails_at_its_distance(source, depth):
    check = checked(star(source, depth))
    assert check.failed
    assert check.value == pytest.approx(abs(source), rel=0.1)
    assert check.value > check.threshold


def test_dips_on_the_target_pass():
    assert all(checked(star(seed=seed)).passed for seed in range(30))


def test_the_stated_error_is_the_scatter():
    found = [measure_centroid(folded(star(1.5, seed=seed))) for seed in range(40)]
    assert 0.6 < np.std([(one.offset - 1.5) / one.offset_err for one in found]) < 1.2
    assert pickle.loads(pickle.dumps(found[0])) == found[0]


@pytest.mark.parametrize(
    "join", [lk.LightCurveCollection, lambda parts: parts[0].append(parts[1:])]
)
def test_axes_that_turn_between_sectors_do_not_cancel(join):
    parts = [star(1j**i, start=1400 + 28 * i, at=500 + 40 * i + 300j) for i in range(4)]
    found = measure_centroid(folded(join(parts)))
    assert found.segments == 4
    assert found.offset == pytest.approx(1, abs=0.1)


def test_noise_in_many_sectors_adds_up_to_no_offset():
    parts = [star(jitter=8e-3, start=1400 + 28 * i, at=9 * i) for i in range(30)]
    assert checked(lk.LightCurveCollection(parts)).passed


@pytest.mark.parametrize(("crowdsap", "passed"), [(0.5, True), (1.0, False), (np.nan, False)])
def test_crowding_explains_an_offset(crowdsap, passed):
    assert checked(star(0.7, CROWDSAP=crowdsap)).passed is passed


def test_a_detrender_that_eats_the_dip_does_not_exaggerate_the_offset():
    lc = star(0.2)
    assert checked(lc, detrend="mena2021").value == pytest.approx(checked(lc).value, rel=0.05)


def test_a_flattened_curve_takes_its_depth_from_the_aperture_flux():
    lc = star(0.25)
    lc["sap_flux"] = 1e4 * lc.flux
    assert checked(lc.flatten(15, sigma=np.inf)).value == pytest.approx(0.25, abs=0.08)


def test_without_it_a_flattened_curve_cannot_fail():
    lc = star(0.25)
    assert checked(lc).passed
    check = checked(lc.flatten(15, sigma=np.inf))
    assert check.passed is None and "flattening" in check.message


def test_the_roll_of_k2_is_noise_unless_the_pointing_is_known():
    lc = star(1.5j)
    roll = lc.time.value % 0.245 / 0.245
    lc["centroid_col"] += roll
    assert checked(lc).passed is None
    lc["pos_corr1"], lc["pos_corr2"] = roll, 0 * roll
    assert checked(lc).failed


@pytest.mark.parametrize("days", [3, 27])
def test_one_wild_centroid_in_transit_is_no_shift(days):
    lc = star()[: 48 * days]
    lc["centroid_row"][np.abs(lc.time.value - EPOCH).argmin()] += 5
    assert not checked(lc).failed


def test_missing_centroids_are_skipped():
    lc = star(1.0)
    lc["centroid_col"][::7] = np.nan
    assert checked(lc).failed


def constant(lc):
    lc["centroid_col"], lc["centroid_row"] = np.ones((2, len(lc)))
    return lc


@pytest.mark.parametrize(
    ("lc", "words"),
    [
        (star(1.0)["time", "flux"], "no centroid_col"),
        (star(1.0, KEPMAG=9.7), "saturated"),
        (star(1.0, TESSMAG=5.1), "saturated"),
        (star(jitter=0.03), "too noisy"),
        (star(depth=1e-6), "no dip"),
        (constant(star()), "constant"),
    ],
)
def test_what_the_data_cannot_tell_is_not_tested(lc, words):
    check = checked(lc)
    assert check.passed is None
    assert words in check.message


def test_real_off_target_signals_fail_and_planets_do_not(data):
    found = outcomes(data, ("kepler",))
    for column in ("outcome", "from_columns"):
        failed = (found[column] == "fail").groupby(found.kind).mean()
        assert failed["off target"] >= 0.65
        assert failed["planets"] <= 0.01
