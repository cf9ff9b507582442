import astropy.units as u
import batman
import numpy as np
import pytest
from helpers import curve, warned

import lightkurve_vae as lkv
from lightkurve_vae.transit.model import Transit, with_depth


def batman_curve(ratio, impact, seconds, noise, orbit=9.0, seed=0):
    """Made by batman directly, with its own supersampling."""
    time, exposure = np.arange(0, 40, seconds / 86400), seconds / 86400
    body = batman.TransitParams()
    body.t0, body.per, body.rp, body.a, body.ecc, body.w = 1.0, 3.137, ratio, orbit, 0, 90
    body.inc, body.u, body.limb_dark = (
        np.degrees(np.arccos(impact / orbit)),
        [0.4, 0.26],
        "quadratic",
    )
    flux = batman.TransitModel(
        body, time, supersample_factor=31, exp_time=exposure * 30 / 31
    ).light_curve(body)
    duration = (
        3.137 / np.pi * np.arcsin(np.sqrt(((1 + ratio) ** 2 - impact**2) / (orbit**2 - impact**2)))
    )
    return curve(time, flux + np.random.default_rng(seed).normal(0, noise, len(time))), duration


def test_exposure_averaging_agrees_with_batman():
    lc, duration = batman_curve(0.1, 0.5, 1800, 0)
    model = Transit(3.137, duration, 0.1, 0.5).observed(lc.time.value[:120] - 1, 1800 / 86400)
    np.testing.assert_allclose(model, lc.flux.value[:120], atol=3e-6)


@pytest.mark.parametrize("seconds", [120, 1800])
@pytest.mark.parametrize(("ratio", "impact"), [(0.03, 0.2), (0.1, 0.7), (0.45, 0.3)])
def test_the_fit_recovers_the_planet_from_a_rough_ephemeris(ratio, impact, seconds):
    lc, duration = batman_curve(ratio, impact, seconds, 5e-5)
    fit = lc.fit_transit(3.137, 1 + 0.05 * duration, 1.2 * duration)
    assert fit.converged and fit.radius_ratio == pytest.approx(ratio, rel=0.03)
    assert fit.duration.to_value(u.day) == pytest.approx(duration, rel=0.04)
    assert fit.epoch_time.value == pytest.approx(1, abs=0.01 * duration)
    assert fit.smse < 0.1 and len(fit.model) == 300


def test_a_grazing_eclipse_is_fitted_and_flagged():
    lc, duration = batman_curve(0.4, 1.1, 120, 1e-4)
    fit = lc.fit_transit(3.137, 1, duration)
    assert fit.converged and warned(fit, "grazing") and fit.smse < 0.01
    assert fit.depth == pytest.approx(1 - lc.flux.value.min(), rel=0.03)


def test_the_stated_errors_cover_the_truth():
    sigmas = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        depth, impact = 10 ** rng.uniform(-3.2, -2.2), rng.uniform(0, 1)
        star = lkv.simulate("k2", period=rng.uniform(2, 9), depth=depth, impact=impact, seed=seed)
        fit, known = star.fit_transit(star.ephemeris), star.ephemeris
        truth = with_depth(known.period.value, known.duration.value, depth, impact).radius_ratio
        sigmas.append(abs(fit.radius_ratio - truth) / fit.radius_ratio_err)
    # The error is widened for the long tail of grazing shapes, so it covers more than 68%.
    assert 0.6 <= np.mean(np.less(sigmas, 1)) <= 0.9 and np.mean(np.greater(sigmas, 3)) <= 0.02


def test_a_fit_to_nothing_says_so():
    star = lkv.simulate(depth=0, seed=0)
    fit = star.fit_transit(star.ephemeris)
    assert not fit.converged and warned(fit, "did not converge")


def test_plots(lc, signal):
    fit = lc.fit_transit(**signal)
    assert "Rp/R*" in fit.plot().get_title()
    axes = fit.plot_comparison(lc.to_vae_embedding(**signal))
    assert [ax.get_title().split(" (")[0] for ax in axes[0]] == [
        "Data",
        "Auto-encoder",
        "Mandel-Agol fit",
    ]


def test_a_simulation_is_seeded_and_has_its_missions_sampling():
    first, second = lkv.simulate("kepler", seed=5), lkv.simulate("kepler", seed=5)
    assert np.array_equal(first.flux, second.flux) and first.time.format == "bkjd"
    steps = np.diff(first.time.value)
    assert np.median(steps) == pytest.approx(0.0204336) and steps.max() > 1
    with pytest.raises(ValueError, match="depth must be a fraction"):
        lkv.simulate(depth=3000)
