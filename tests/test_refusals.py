"""Bad input gets an error that names the cause, and doubtful input a warning."""

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from astropy.time import Time
from astropy.timeseries import TimeSeries
from helpers import curve, warned

import lightkurve_vae as lkv

METHODS = [
    lkv.fold_global,
    lkv.fold_local,
    lkv.transit_likeness,
    lkv.to_vae_embedding,
    lkv.fit_transit,
    lkv.vet,
]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"period": 0}, "period must be positive"),
        ({"period": np.inf}, "period must be finite"),
        ({"period": 3 * u.m}, "unit of time"),
        ({"period": [1, 2]}, "one number"),
        ({"period": None}, "period is missing"),
        ({"duration": -0.1}, "duration must be positive"),
        ({"duration": 4 * u.day}, "shorter than the period"),
        ({"duration": 3.2}, "probably hours"),
        ({"epoch_time": np.nan}, "epoch_time must be finite"),
        ({"epoch_time": None}, "epoch_time is missing"),
        ({"epoch_time": 58326.4}, "half a day"),
        ({"period": 200, "epoch_time": 1400}, "no data in transit"),
        ({"bins": 100_001}, "limit of 100,000"),
        ({"bins": 2.5}, "whole number"),
        ({"detrend": "spline"}, "detrend must be one of"),
        ({"flux_unit": "apples"}, "not a unit"),
        ({"exclude": 3.0}, "exclude takes"),
        ({"exposure_time": 120}, "probably seconds"),
    ],
)
def test_bad_arguments(lc, signal, change, words):
    with pytest.raises(ValueError, match=words):
        lc.fold_global(**signal | change)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda t, f: curve(t, f)[:0], "empty"),
        (lambda t, f: curve(t, f * np.nan), "NaN"),
        (lambda t, f: curve(t, f * 0 + 1), "constant"),
        (lambda t, f: curve(t[:5], f[:5]), "too few usable points: 5"),
        (lambda t, f: curve(t, (f - 1) * 1e6), "flux_unit"),
        (lambda t, f: curve(t, (f - 1) * 1e3), "flux_unit"),
        (lambda t, f: curve(t, (f - 1) * 1e4 * u.electron / u.s), "not clearly above zero"),
        (lambda t, f: lk.LightCurve(time=t, flux=f), "Label the times"),
        (lambda t, f: TimeSeries(time=Time(t, format="btjd"), data={"sap": f}), "'sap'"),
        (lambda t, f: f, "Expected a LightCurve"),
        (
            lambda t, f: lk.LightCurveCollection(
                [curve(t, f, MISSION="TESS", TARGETID=n) for n in (1, 2)]
            ),
            "several stars",
        ),
    ],
)
def test_bad_light_curves(lc, signal, make, words):
    with pytest.raises(ValueError, match=words):
        lkv.transit_likeness(
            make(lc.time.value, lc.flux.value), **signal | {"epoch_time": 2458326.4071}
        )


def test_too_many_points(lc, signal, monkeypatch):
    monkeypatch.setattr("lightkurve_vae.inputs.curves.curve.MAX_POINTS", 1000)
    with pytest.raises(ValueError, match="the limit is 1,000"):
        lc.fold_global(**signal)


def test_unusable_folds(lc, signal):
    with pytest.raises(ValueError, match="no epoch"):
        lc.fold(3.5123).transit_likeness()
    with pytest.raises(ValueError, match="does not cover the period"):
        lc.fold_local(**signal).to_vae_embedding()
    with pytest.raises(ValueError, match="does not cover the period"):
        lc.fold_global(**signal)[100:200].transit_likeness()
    folded = lc.fold(3.5123, 1326.4071)
    with pytest.raises(ValueError, match="does not cover the period"):
        folded[np.abs(folded.time.value) < 0.5].to_vae_embedding()
    with pytest.raises(ValueError, match="no PERIOD"):
        lk.FoldedLightCurve(time=folded.time.value, flux=folded.flux).vet()
    for method in (lkv.to_vae_embedding, lkv.transit_likeness, lkv.fold_global):
        with pytest.raises(ValueError, match="too coarse"):
            method(lc.fold_global(**signal, bins=40))
    with pytest.raises(ValueError, match="cannot be folded again"):
        lc.fold_global(**signal).fold_global(period=2.0)


@pytest.mark.parametrize("method", METHODS)
def test_every_result_warns_of_a_dip_elsewhere(lc, signal, method):
    result = method(lc, **signal | {"epoch_time": 1326.4071 + 1.2})
    assert warned(result, "No dip at this epoch") and warned(result, "elsewhere, at phase 0.6")
    assert isinstance(result, lk.LightCurve) or "No dip at this epoch" in repr(result)


def test_no_dip_is_never_transit_like_and_never_nan():
    flat = lkv.simulate(noise=0, variability=0, seed=0)
    report = flat.vet(3.5, flat.ephemeris.epoch_time + 1 * u.day, 0.1)
    assert not report.likeness.is_transit_like and report.verdict == "no signal"
    assert np.isfinite([report.likeness.lpp, report.p_transit, *report.embedding.mu]).all()


def test_another_missions_offset_is_recognised():
    star = lkv.simulate(period=4.3, epoch_time=1326.0, seed=0)
    assert warned(star.transit_likeness(4.3, 1326.0 + 2167, 0.12), "BKJD where")


def test_warnings_about_the_data(lc, signal):
    assert lc.vet(**signal).warnings == ()
    assert warned(lc[:900].transit_likeness(**signal), "two transits")
    assert warned(lc.fold_global(**signal, bins=20_000), "Most bins are empty")
    assert warned(lc.fold_global(**signal, bins=15), "narrower than a bin")
    assert warned(
        lc.fold_global(**signal | {"epoch_time": Time(2458326.4071, format="jd")}), "69 s"
    )


def test_wrong_periods_and_binaries_are_flagged(lc, signal):
    assert warned(lc.fold_global(**signal | {"period": 3.5123 / 2}), "Odd and even depths differ")
    assert warned(
        lc.fold_global(**signal | {"period": 3.5123 * 2}), "secondary eclipse shows at phase 0.500"
    )


def test_a_signal_outside_the_training_range_is_flagged():
    star = lkv.simulate(period=0.21, duration=0.03, seed=0)
    assert warned(star.to_vae_embedding(star.ephemeris), "period in days (0.21) is outside")
