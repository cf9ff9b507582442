"""Every accepted form of input gives the answer of a clean one."""

import copy
import warnings

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from astropy.table import MaskedColumn
from astropy.time import Time
from astropy.timeseries import TimeSeries
from astropy.utils.masked import Masked
from helpers import curve, depth_of, values, warned

import lightkurve_vae as lkv

pytestmark = pytest.mark.filterwarnings("error")
EPOCH_BJD = 2458326.4071


def assert_same_view(candidate, lc, signal, tolerance=1e-9, **changes):
    expected = values(lc.fold_global(**signal).flux)
    np.testing.assert_allclose(
        values(lkv.fold_global(candidate, **signal | changes).flux),
        expected,
        atol=tolerance,
        rtol=0,
    )


FLUXES = {
    "electrons": lambda f: f * 5e4 * u.electron / u.s,
    "bare counts": lambda f: f * 5e4,
    "tiny physical unit": lambda f: f * 1e-14,
    "percent": lambda f: f * 100 * u.percent,
    "percent around 0": lambda f: (f - 1) * 100 * u.percent,
    "ppt around 0": lambda f: (f - 1) * 1e3 * u.Unit(1e-3),
    "ppm": lambda f: f * 1e6 * u.Unit(1e-6),
    "ppm around 0": lambda f: (f - 1) * 1e6 * u.Unit(1e-6),
    "fraction around 0": lambda f: f - 1,
    "magnitudes": lambda f: (12 - 2.5 * np.log10(f)) * u.mag,
    "big-endian": lambda f: f.astype(">f8"),
}


@pytest.mark.parametrize("form", FLUXES)
def test_flux_unit_does_not_matter(lc, signal, form):
    assert_same_view(curve(lc.time.value, FLUXES[form](lc.flux.value)), lc, signal)


def test_float32_and_stated_units(lc, signal):
    time, flux = lc.time.value, lc.flux.value
    assert_same_view(curve(time, flux.astype("f4")), lc, signal, 1e-6)
    assert_same_view(curve(time, (flux - 1) * 1e6), lc, signal, flux_unit="ppm")
    assert_same_view(curve(time, 9 - 2.5 * np.log10(flux)), lc, signal, flux_unit="mag")
    assert_same_view(lc.normalize("ppm"), lc, signal)


@pytest.mark.parametrize("filler", [np.nan, np.inf, 0.0, "masked", "masked column"])
def test_missing_values_are_as_if_absent(lc, signal, filler):
    bad = np.random.default_rng(0).random(len(lc)) < 0.1
    flux = np.where(bad, -7.0 if isinstance(filler, str) else filler, lc.flux.value)
    if filler == "masked column":
        broken = TimeSeries(time=lc.time, data={"flux": MaskedColumn(flux, mask=bad)})
    else:
        broken = curve(lc.time.value, Masked(flux * u.one, bad) if filler == "masked" else flux)
    assert_same_view(broken, lc[~bad], signal)


def test_order_and_repeats_do_not_matter(lc, signal):
    rows = np.random.default_rng(0).permutation(np.r_[: len(lc), : len(lc) : 3])
    assert_same_view(lc[rows], lc, signal)


@pytest.mark.parametrize("detrend", ["lightkurve", "median", "penalized", None])
def test_quarters_at_different_levels(lc, signal, detrend):
    late = lc.time.value > 1338.5
    joined = curve(lc.time.value, lc.flux.value * np.where(late, 7e4, 5e4))
    tolerance = 3e-4 if detrend is None else 2e-5
    for candidate in (joined, lk.LightCurveCollection([joined[late], joined[~late]])):
        assert_same_view(candidate, lc, signal | {"detrend": detrend}, tolerance)


@pytest.mark.parametrize("detrend", ["lightkurve", "median", "penalized"])
def test_mixed_cadences_and_years_of_gap(detrend):
    star = {"period": 3.0, "duration": 0.125, "depth": 0.005, "noise": 1e-4, "span": 12, "seed": 0}
    parts = [lkv.simulate(cadence=c / 86400, epoch_time=1326.0, **star) for c in (20, 120, 1800)]
    time = np.concatenate(
        [part.time.value + shift for part, shift in zip(parts, (0, 12, 1200), strict=True)]
    )
    mixed = curve(time, np.concatenate([part.flux.value for part in parts]))
    assert depth_of(mixed.fold_global(3.0, 1326.0, 0.125, detrend=detrend)) == pytest.approx(
        0.005, rel=0.06
    )
    assert mixed.fit_transit(3.0, 1326.0, 0.125).depth == pytest.approx(0.005, rel=0.03)


def test_the_callers_object_is_untouched(lc, signal):
    before = copy.deepcopy(lc)
    lc.flux.flags.writeable = False
    lc.vet(**signal)
    assert np.array_equal(lc.flux, before.flux) and lc.meta.keys() == before.meta.keys()


TIMES = {
    "bkjd": lambda t, f: curve(t + 2167, f, "bkjd"),
    "jd": lambda t, f: curve(t + 2457000, f, "jd"),
    "mjd": lambda t, f: curve(t + 56999.5, f, "mjd"),
    "default label": lambda t, f: lk.LightCurve(time=t, flux=f, meta={"MISSION": "TESS"}),
    "CDIPS": lambda t, f: curve(t + 2457000, f, "btjd"),
    "KEPSEISMIC": lambda t, f: curve(t + 57000, f, "mjd", AUTHOR="KEPSEISMIC"),
}


@pytest.mark.parametrize("system", TIMES)
@pytest.mark.parametrize("epoch", [EPOCH_BJD, Time(1326.4071, format="btjd"), "own"])
def test_time_system_does_not_matter(lc, signal, system, epoch):
    other = TIMES[system](lc.time.value, lc.flux.value)
    if isinstance(epoch, str):
        epoch = 1326.4071 + other.time.value[0] - lc.time.value[0]
    assert_same_view(other, lc, signal, 1e-7, epoch_time=epoch)


@pytest.mark.parametrize(
    "epoch",
    [
        1326.4071 * u.day,
        1326.4071 - 4000 * 3.5123,
        Time(EPOCH_BJD, format="jd", scale="tdb").tt,
        Time(Time(EPOCH_BJD, format="jd", scale="tdb"), format="isot"),
        Time(np.ma.array([1326.4071, 1], mask=[False, True]), format="btjd")[0],
    ],
)
def test_forms_of_the_epoch(lc, signal, epoch):
    assert_same_view(lc, lc, signal, 1e-7, epoch_time=epoch)


def test_forms_of_the_ephemeris(lc, signal):
    expected = lc.transit_likeness(**signal).lpp
    hours = signal["duration"].to(u.hour)
    assert lc.transit_likeness(3.5123 * 24 * u.hour, 1326.4071, hours).lpp == pytest.approx(
        expected
    )
    assert lc.transit_likeness(lkv.Ephemeris(**signal)).lpp == pytest.approx(expected)
    assert (
        lkv.transit_likeness(TimeSeries(time=lc.time, data={"flux": lc.flux}), **signal).lpp
        == expected
    )


@pytest.mark.parametrize("system", TIMES)
def test_a_bls_periodogram_is_an_ephemeris(lc, system):
    other = TIMES[system](lc.time.value, lc.flux.value)
    periodogram = other.flatten(151).to_periodogram("bls", period=np.linspace(3.4, 3.6, 300))
    assert other.transit_likeness(periodogram).is_transit_like


@pytest.mark.parametrize(
    "options", [{}, {"normalize_phase": True, "epoch_phase": 0.25}, {"epoch_phase": 1.0}]
)
def test_a_fold_is_unfolded(lc, signal, options):
    folded = lc.fold(3.5123, 1326.4071, **options)
    assert_same_view(folded, lc, signal, period=None, epoch_time=None)


@pytest.mark.parametrize("options", [{}, {"normalize_phase": True, "epoch_phase": 0.25}])
def test_a_binned_fold_is_used_as_it_is(lc, signal, options):
    with warnings.catch_warnings(action="ignore"):  # lightkurve warns of its own doing
        binned = lc.fold(3.5123, 1326.4071, **options).bin(bins=400)
    view = binned.fold_global(bins=100, duration=signal["duration"])
    assert warned(view, "binned fold") and view.meta["DETREND"] is None
    assert abs(np.nanargmin(values(view.flux)) - 49.5) < 2


@pytest.mark.parametrize("options", [{}, {"normalize_phase": True}])
def test_a_fold_that_was_saved_is_still_a_fold(lc, signal, options, tmp_path):
    with warnings.catch_warnings(action="ignore"):  # lightkurve warns of its own doing
        lc.fold(3.5123, 1326.4071, **options).to_fits(tmp_path / "fold.fits")
        saved = lk.read(tmp_path / "fold.fits")
    view = saved.fold_global(duration=signal["duration"])
    expected = lc.fold_global(**signal, detrend=None)
    np.testing.assert_allclose(values(view.flux), values(expected.flux), atol=3e-4)


def test_masked_times_are_dropped(lc, signal):
    bad = np.arange(len(lc)) % 7 == 0
    time = Time(np.ma.array(lc.time.value, mask=bad), format="btjd")
    assert_same_view(TimeSeries(time=time, data={"flux": lc.flux}), lc[~bad], signal)


@pytest.mark.parametrize("period", [5.317, 2 * 3.5123, 1.5 * 3.5123])
def test_an_excluded_planet_leaves_no_trace(lc, signal, period):
    other = lkv.simulate(
        period=period,
        epoch_time=1327.3,
        depth=0.02,
        cadence=10 / 1440,
        noise=0,
        variability=0,
        seed=1,
    )
    both = curve(lc.time.value, lc.flux.value * other.flux.value)
    for exclude in (
        other.ephemeris,
        [(period, 1327.3, other.ephemeris.duration)],
        {"period": period, "epoch_time": 1327.3},
    ):
        assert_same_view(both, lc, signal, 4e-4, exclude=exclude)


@pytest.mark.parametrize("hours", [1.2, 3, 9])
@pytest.mark.parametrize("mission", ["tess", "k2"])
def test_a_missing_duration_is_estimated(mission, hours):
    star = lkv.simulate(mission, period=5.1, duration=hours * u.hour, seed=2)
    found = star.fold_global(5.1, star.ephemeris.epoch_time).ephemeris.duration
    assert found.to_value(u.hour) == pytest.approx(hours, rel=0.15)
