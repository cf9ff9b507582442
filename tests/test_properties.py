"""What must hold for any input."""

import astropy.units as u
import numpy as np
import pytest
from helpers import curve
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.views.dips import NoDataInTransit

pytestmark = pytest.mark.filterwarnings("error")
DETRENDERS = st.sampled_from(["lightkurve", "median", "penalized", "mena2021", None])
ZEROS = {"btjd": 0, "bkjd": 2167, "jd": 2457000, "mjd": 56999.5}


def numbers(report):
    fit = report.fit
    return np.r_[
        report.likeness.lpp,
        report.likeness.normalized,
        report.p_transit,
        report.p_planet,
        report.snr,
        fit.radius_ratio,
        fit.radius_ratio_err,
        fit.depth,
        fit.smse,
        report.embedding.mu,
    ]


@given(
    seed=st.integers(0, 10**6),
    mission=st.sampled_from(["tess", "k2"]),
    scale=st.sampled_from([1e-12, 3e5, 1e6 * u.Unit(1e-6), 42 * u.electron / u.s]),
    time_format=st.sampled_from(list(ZEROS)),
    cycles=st.integers(-300, 3000),
)
@settings(max_examples=25)
def test_results_do_not_change_with_unit_format_order_or_epoch(
    seed, mission, scale, time_format, cycles
):
    rng = np.random.default_rng(seed)
    period = rng.uniform(1, 8)
    star = lkv.simulate(mission, period=period, epoch_time=1326 + rng.random(), seed=seed)
    time, epoch, duration = (
        star.time.value,
        star.ephemeris.epoch_time.value,
        star.ephemeris.duration,
    )
    rows = rng.permutation(len(star))
    other = curve(time[rows] + ZEROS[time_format], star.flux.value[rows] * scale, time_format)
    expected = curve(time, star.flux.value).vet(period, epoch, duration)
    found = other.vet(period, epoch + ZEROS[time_format] + cycles * period, duration)
    np.testing.assert_allclose(numbers(found), numbers(expected), rtol=1e-3, atol=1e-4)
    assert found.verdict == expected.verdict


def answer_or_refusal(lc, *ephemeris, **options):
    try:
        report = lkv.vet(lc, *ephemeris, **options)
    except ValueError as error:
        # NumPy's and SciPy's own errors are ValueErrors too, and explain nothing.
        assert type(error) in (ValueError, NoDataInTransit)
        assert str(error).endswith(".") and len(str(error)) > 24
    else:
        assert np.isfinite(numbers(report)).all()


@given(
    st.data(),
    st.integers(0, 80),
    st.tuples(st.floats(), st.floats(), st.none() | st.floats()),
    DETRENDERS,
)
@settings(max_examples=150)
def test_arbitrary_numbers_give_a_result_or_a_refusal(data, size, ephemeris, detrend):
    time = data.draw(arrays(float, size, elements=st.floats(-1e8, 1e8), unique=True))
    answer_or_refusal(curve(time, data.draw(arrays(float, size))), *ephemeris, detrend=detrend)


def odd_light_curve(rng):
    """Drawn so that most pass the checks at the door and reach the arithmetic."""
    size, cadence = int(10 ** rng.uniform(1.3, 3.3)), 10 ** rng.uniform(-4, 0)
    steps = [
        np.ones(size),
        rng.exponential(size=size),
        rng.pareto(1, size),
        rng.choice([1, 1, 1, 40, 3000], size),
    ]
    time = 1000 + cadence * np.cumsum(steps[rng.integers(4)])
    noises = [
        rng.normal(size=size),
        rng.standard_cauchy(size),
        rng.random(size) < 0.02,
        np.cumsum(rng.normal(size=size)),
    ]
    return time, 1 + 10 ** rng.uniform(-9, 0.5) * noises[rng.integers(4)] * rng.choice([-1, 1])


@given(st.integers(0, 10**9))
def test_a_search_of_a_curve_that_can_be_read_never_raises(seed):
    lc = curve(*odd_light_curve(np.random.default_rng(seed)))
    try:
        read_curve(lc)
    except ValueError:
        assume(False)
    assert "no signal" not in [report.verdict for report in lc.find_transits(progress=False)]


@given(st.integers(0, 10**9), DETRENDERS)
@settings(max_examples=300)
def test_odd_light_curves_give_a_result_or_a_refusal(seed, detrend):
    rng = np.random.default_rng(seed)
    time, flux = odd_light_curve(rng)
    period = np.ptp(time) * 10 ** rng.uniform(-3, 1)
    duration = None if rng.random() < 0.2 else period * 10 ** rng.uniform(-3.5, 0) * u.day
    answer_or_refusal(curve(time, flux), period, rng.choice(time), duration, detrend=detrend)
