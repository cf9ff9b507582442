"""Bad rows change nothing, and real eclipses are never taken for them."""

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from helpers import curve, warned

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.curves.curve import read_curve

pytestmark = pytest.mark.filterwarnings("error")
CADENCE = 1 / 48
TIME = 1325 + np.arange(1300) * CADENCE
SIGNAL = {"period": 3.3, "epoch_time": 1326.0, "duration": 0.12}
UNITS = {
    "relative": lambda flux: flux * u.one,
    "around zero": lambda flux: (flux - 1) * u.one,
    "electrons": lambda flux: flux * 3e4 * u.electron / u.s,
    "ppm": lambda flux: (flux - 1) * 1e6 * u.Unit(1e-6),
    "magnitudes": lambda flux: (11 - 2.5 * np.log10(flux)) * u.mag,
}


def noise(seed=0, sigma=4e-4):
    return sigma * np.random.default_rng(seed).standard_normal(len(TIME))


@pytest.fixture(scope="module")
def flux():
    star = lkv.simulate(**SIGNAL, cadence=CADENCE, noise=0, variability=0, seed=0)
    return np.interp(TIME, star.time.value, star.flux.value) + noise()


def assert_same_answer(lc, clean):
    found, expected = lc.vet(**SIGNAL), clean.vet(**SIGNAL)
    assert found.verdict == expected.verdict
    assert found.snr == pytest.approx(expected.snr, rel=0.05)
    assert found.fit.depth == pytest.approx(expected.fit.depth, rel=0.02)
    return found


@pytest.mark.parametrize("value", [0.5, 0.99, 1.5, -3.0, 1e30])
@pytest.mark.parametrize("row", [0, 48, 127, 1299])
def test_one_bad_point_changes_nothing(flux, value, row):
    spoiled = flux.copy()
    spoiled[row] = value
    clean = curve(np.delete(TIME, row), np.delete(flux, row))
    report = assert_same_answer(curve(TIME, spoiled), clean)
    assert value == 1.5 or warned(report, "1 row was left out")


def test_deep_points_at_unrelated_phases_go_too(flux):
    spoiled = flux.copy()
    spoiled[[48, 400, 777]] = 0.7
    assert warned(
        assert_same_answer(curve(TIME, spoiled), curve(TIME, flux)[spoiled > 0.9]), "3 rows were"
    )


@pytest.mark.parametrize(
    ("unit", "sentinel"),
    [(unit, -999) for unit in UNITS]
    + [("magnitudes", 99.99), ("magnitudes", 0), ("relative", -1), ("electrons", -99)],
)
def test_runs_of_sentinels_are_missing_values(flux, unit, sentinel):
    bad = np.arange(len(TIME)) % 100 < 7
    spoiled = UNITS[unit](flux).astype("f4")
    spoiled.value[bad] = sentinel
    cleaned = read_curve(curve(TIME, spoiled))
    np.testing.assert_allclose(cleaned.flux, flux[~bad] / np.median(flux[~bad]), atol=3e-6)
    assert "91 rows were left out" in cleaned.warnings["sentinels"]


@pytest.mark.parametrize("cadences", [0.7, 1, 2])
@pytest.mark.parametrize("period", [1.37, 2.5, 11.3])
def test_brief_eclipses_keep_every_point(cadences, period):
    phase = (TIME - 1326 + period / 2) % period - period / 2
    covered = np.clip((cadences + 1) / 2 - np.abs(phase) / CADENCE, 0, min(cadences, 1))
    lc = curve(TIME, 1 - 0.2 * covered + noise())
    kept = prepare(lc, period, 1326, cadences * CADENCE).curve
    assert np.isin(TIME[covered > 0].round(6), kept.time.round(6)).all()


@pytest.mark.parametrize("stray", [0, -999, 99999])
def test_a_stray_time_is_left_out(flux, stray):
    cleaned = read_curve(curve(np.r_[stray, TIME, stray], np.r_[1, flux, 1]))
    assert cleaned.span == pytest.approx(np.ptp(TIME)) and "stray times" in cleaned.warnings


def test_a_quality_column_is_applied_unless_the_user_chose_a_mask(flux):
    lc = curve(TIME, flux, MISSION="TESS")
    lc["quality"] = np.resize([0, 0, 0, 32, 4096], len(lc))
    assert len(read_curve(lc).time) == 0.8 * len(lc)
    lc.meta["QUALITY_BITMASK"] = "none"
    assert len(read_curve(lc).time) == len(lc)


@pytest.mark.parametrize("order", [1, -1])
def test_the_better_of_two_products_is_used(flux, order):
    good = curve(TIME, flux, AUTHOR="K2SFF", MISSION="K2", TARGETID=201)
    rolling = flux + 4e-3 * (TIME % 0.245) / 0.245
    raw = curve(TIME + 1e-4, rolling, AUTHOR="K2", MISSION="K2", TARGETID="EPIC 201")
    report = assert_same_answer(lk.LightCurveCollection([good, raw][::order]), good)
    assert warned(report, "(K2, 30 min)")
    stitched = lk.LightCurveCollection([good, raw][::order]).stitch(corrector_func=None)
    assert warned(assert_same_answer(stitched, good), "a product with less noise")


@pytest.mark.parametrize(
    "rows", [np.r_[:1300:2, 1:1300:2], np.r_[:1300, :1300:3], np.r_[600:1300, :600]]
)
def test_rows_in_another_order_are_no_second_product(flux, rows):
    assert len(read_curve(curve(TIME[rows], flux[rows])).time) == 1300


def test_a_product_is_kept_where_the_better_one_has_no_data(flux):
    month = curve(TIME[:400], 1 + noise(1, 1e-4)[:400])
    joined = read_curve(lk.LightCurveCollection([curve(TIME, flux), month]))
    assert joined.span == pytest.approx(np.ptp(TIME)) and joined.flux[:400].std() < 1.2e-4


@pytest.mark.parametrize("minutes", [10, 43])
def test_a_timedel_that_is_not_the_cadence_is_ignored(flux, minutes):
    view = curve(TIME, flux, TIMEDEL=minutes / 1440).fold_global(**SIGNAL)
    assert view.meta["TIMEDEL"] == pytest.approx(CADENCE)


def test_a_ready_made_fold_keeps_its_timedel_and_its_narrow_transit():
    phase, flux = (np.arange(1300) + 0.5) / 1300 - 0.5, 1 + noise()
    flux[650] = 0.98
    fold = curve(1400 + 90 * phase, flux, TIMEDEL=0.02)
    view = fold.fold_global(90, 1400, 0.1, detrend=None)
    assert view.meta["TIMEDEL"] == 0.02 and view["count"].sum() == 1300


def test_a_curve_binned_before_folding_is_still_detrended(flux):
    binned = curve(TIME, flux * (1 + 0.02 * np.sin(TIME))).bin(time_bin_size=1 * u.hour)
    folded = binned.fold(3.3, 1326.0).vet(duration=0.12)
    assert folded.snr == pytest.approx(binned.vet(**SIGNAL).snr)
