import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor

import astropy.units as u
import numpy as np
import pytest
from scipy.special import logit

import lightkurve_vae as lkv

BINARY = {"period": 2.2, "duration": 4 * u.hour, "depth": 0.1, "impact": 0.95, "seed": 0}


@pytest.mark.parametrize("mission", ["kepler", "k2", "tess"])
def test_verdicts(mission):
    planet = lkv.simulate(mission, period=5.2, depth=0.002, seed=0)
    binary = lkv.simulate(mission, secondary_depth=0.03, **BINARY)
    empty = lkv.simulate(mission, depth=0, seed=0)
    reports = [star.vet(star.ephemeris) for star in (planet, binary, empty)]
    assert [r.verdict for r in reports] == [
        "planet candidate",
        "likely false positive",
        "no signal",
    ]
    assert (
        reports[0].p_planet > 0.5 > reports[1].p_planet
        and reports[1].p_transit > 0.5 > reports[2].p_transit
    )
    assert any("secondary eclipse" in reason for reason in reports[1].reasons)


def test_a_binary_at_half_its_period_is_caught_by_odd_and_even_depths():
    binary = lkv.simulate(secondary_depth=0.08, **BINARY)
    report = binary.vet(1.1, binary.ephemeris.epoch_time, 4 * u.hour)
    assert report.tests.odd_even_differ and report.verdict == "likely false positive"


def test_the_parts_are_those_of_the_single_methods(lc, signal):
    report = lc.vet(**signal, refine=False)
    assert report.likeness.lpp == lc.transit_likeness(**signal).lpp
    assert report.fit.radius_ratio == lc.fit_transit(**signal).radius_ratio
    assert np.array_equal(report.embedding.mu, lc.to_vae_embedding(**signal, model="multiview").mu)
    assert lc.vet(**signal, detrend=None).likeness.detrend is None


def test_priors_rescale_the_odds(lc, signal):
    even, wary = lc.vet(**signal), lc.vet(**signal, prior=(0.01, 0.2))
    assert logit(wary.p_transit) - logit(even.p_transit) == pytest.approx(logit(0.01))
    assert logit(wary.p_planet_if_transit) - logit(even.p_planet_if_transit) == pytest.approx(
        logit(0.2)
    )
    assert wary.p_planet == pytest.approx(wary.p_transit * wary.p_planet_if_transit)
    with pytest.raises(ValueError, match="prior must be"):
        lc.vet(**signal, prior=1)


def test_results_are_frozen_pickle_and_show_themselves(lc, signal):
    report = pickle.loads(pickle.dumps(lc.vet(**signal)))
    assert "cannot see a blend" in repr(report) and report.plot().axes
    for result in (report, report.likeness, report.embedding, report.fit):
        assert "\n" not in repr(result) and "<table>" in result._repr_html_()
        assert result.ephemeris.period == report.ephemeris.period
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.warnings = ()


def test_threads_agree_with_single_calls():
    stars = [lkv.simulate("k2", period=3 + seed, seed=seed) for seed in range(8)]

    def numbers(star):
        report = star.vet(star.ephemeris)
        return np.r_[report.likeness.lpp, report.p_planet, report.fit.depth, report.embedding.mu]

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(
            list(pool.map(numbers, stars)), [numbers(star) for star in stars]
        )
