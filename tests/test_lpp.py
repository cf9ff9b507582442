import pickle

import astropy.units as u
import numpy as np
import pytest
from helpers import curve
from scipy import linalg
from scipy.io import savemat
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import parametrize_with_checks

import lightkurve_vae as lkv
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.lpp.recipe import NASA_DR24
from lightkurve_vae.lpp.view import lpp_view
from lightkurve_vae.views.fold import fold


@parametrize_with_checks(
    [lkv.LocalityPreservingProjection(), lkv.LocalityPreservingProjection(2, 3, "heat")]
)
def test_the_projection_is_a_scikit_learn_transformer(estimator, check):
    check(estimator)


def test_the_projection_solves_the_papers_eigenproblem():
    X = np.random.default_rng(0).normal(size=(80, 6)) * np.arange(1, 7)
    centred, graph = X - X.mean(0), np.zeros((80, 80))
    np.put_along_axis(graph, np.argsort(cdist(X, X))[:, 1:6], 1, axis=1)
    graph = np.maximum(graph, graph.T)
    degree = np.diag(graph.sum(1))
    expected, vectors = linalg.eigh(
        centred.T @ (degree - graph) @ centred, centred.T @ degree @ centred
    )
    fitted = lkv.LocalityPreservingProjection(3, 5).fit(X)
    np.testing.assert_allclose(fitted.eigenvalues_, expected[:3])
    np.testing.assert_allclose(np.abs(fitted.components_), np.abs(vectors[:, :3].T), atol=1e-10)


def test_the_view_is_the_papers(lc, signal):
    duty = signal["duration"].value / 3.5123
    phase, flux = (
        ((lc.time.value - 1326.4071) / 3.5123 + 0.5) % 1,
        lc.flux.value / np.median(lc.flux.value) - 1,
    )
    bins = [(centre, 0.0125) for centre in np.r_[3:48, 53:98] / 100]
    bins += [(0.5 + 0.2 * duty * step, 0.15 * duty) for step in range(-25, 26)]
    medians = np.array([np.median(flux[np.abs(phase - centre) < reach]) for centre, reach in bins])
    expected = (medians / -medians[90:].min())[np.argsort([centre for centre, _ in bins])]
    np.testing.assert_allclose(
        lpp_view(fold(prepare(lc, **signal), None), NASA_DR24).flux, expected, atol=1e-9
    )


@pytest.mark.parametrize("lpp_map", ["kepler", "tess"])
@pytest.mark.parametrize("mission", ["kepler", "k2", "tess"])
def test_planets_pass_and_their_mirror_images_fail(mission, lpp_map):
    star = lkv.simulate(mission, seed=4)
    score = star.transit_likeness(star.ephemeris, lpp_map=lpp_map)
    assert (
        score.is_transit_like is True and score.lpp < score.threshold and 0 <= score.percentile < 95
    )
    assert score.model.startswith(f"{lpp_map}@") and score.normalized > 0
    assert not (2 - star).transit_likeness(star.ephemeris, lpp_map=lpp_map).is_transit_like


def test_random_sinusoids_are_not_transit_like():
    rng, reports = np.random.default_rng(0), []
    for trial in range(200):
        time = np.arange(0, 80, 0.0204) if trial % 2 else np.arange(0, 27, 10 / 1440)
        period, duty, amplitude = np.exp(rng.uniform(*np.log([[0.3, 0.02, 2e-4], [8, 0.4, 0.03]])))
        flux = 1 - amplitude * np.cos(2 * np.pi * time / period) + rng.normal(0, 1e-4, len(time))
        reports.append(curve(time, flux).vet(period, 0, duty * period * u.day))
    assert np.mean([report.likeness.is_transit_like for report in reports]) <= 0.01
    assert np.mean([report.p_transit > 0.5 for report in reports]) <= 0.01
    assert {report.verdict for report in reports} <= {
        "no signal",
        "not transit-like",
        "inconclusive",
    }


@pytest.mark.parametrize("detrend", ["median", "lightkurve", "penalized"])
def test_no_detrender_carves_a_transit_out_of_a_sinusoid(detrend):
    time = np.arange(0, 80, 0.0204)
    flux = 1 - 0.02 * np.cos(2 * np.pi * time / 1.3)
    star = curve(time, flux + np.random.default_rng(0).normal(0, 1e-4, len(time)))
    for duty in (0.05, 0.1, 0.2, 0.3):
        assert not star.transit_likeness(1.3, 0, duty * 1.3, detrend=detrend).is_transit_like


def test_the_penalized_detrender_has_its_own_threshold(lc, signal):
    default, penalized = (
        lc.transit_likeness(**signal),
        lc.transit_likeness(**signal, detrend="penalized"),
    )
    assert penalized.is_transit_like and penalized.threshold != default.threshold


@pytest.fixture(scope="module")
def survey():
    stars = [
        lkv.simulate("k2", period=2 + i / 7, depth=0.002 * (i < 40), span=30, seed=i)
        for i in range(60)
    ]
    return [(star, star.ephemeris) for star in stars], np.arange(60) < 40


@pytest.mark.parametrize(
    "recipe",
    [
        {},
        {"binning": "dr25"},
        {"fit_on": "all", "weights": "heat", "minkowski": 3},
        {"contrast": 0.8},
    ],
)
def test_a_users_map_separates_and_survives_saving(survey, recipe, lc, signal, tmp_path):
    made = lkv.LPPMap.from_signals(*survey, n_components=4, k=5, name="mine", **recipe)
    made.save(tmp_path / "mine.lpp")
    direct, loaded = (
        lc.transit_likeness(**signal, lpp_map=m) for m in (made, tmp_path / "mine.lpp")
    )
    assert (direct.lpp, direct.model) == (loaded.lpp, loaded.model)
    assert (
        direct.lpp
        < (2 - lc).transit_likeness(**signal, lpp_map=pickle.loads(pickle.dumps(made))).lpp
    )


def test_bad_requests_for_a_map(survey):
    with pytest.raises(ValueError, match="at least 17 known transits"):
        lkv.LPPMap.from_signals(survey[0][:5])
    with pytest.raises(ValueError, match="one True or False"):
        lkv.LPPMap.from_signals(survey[0], [True])
    with pytest.raises(ValueError, match="binning must be"):
        lkv.LPPMap.from_signals(survey[0], binning="dr26")


def test_a_matlab_map_is_applied_with_nasas_recipe(lc, signal, tmp_path):
    rng = np.random.default_rng(0)
    matrix, mean, mapped, good = (
        rng.normal(size=(141, 20)),
        rng.normal(size=141),
        rng.normal(size=(90, 20)),
        np.arange(90) % 3 > 0,
    )
    savemat(
        tmp_path / "map.mat",
        {
            "map": {
                "mapping": {"M": matrix, "mean": mean},
                "mapped": mapped,
                "knnGood": good,
                "knn": 15,
            }
        },
    )
    score = lc.transit_likeness(**signal, lpp_map=tmp_path / "map.mat")
    distances = (np.abs((score.view.flux - mean) @ matrix - mapped[good]) ** 3).sum(1) ** (1 / 3)
    assert score.lpp == pytest.approx(np.sort(distances)[:15].mean()) and score.normalized is None


def test_completeness_rises_with_snr():
    star = lkv.simulate("k2", depth=0, seed=0)
    faint, clear = (
        lkv.inject_and_recover(star, 5.0, snr=s, n=30, seed=0, progress=False)
        for s in (2, (15, 40))
    )
    assert (
        faint.recovered.value < 0.3
        and clear.recovered.value > 0.9
        and clear.false_alarms.passed <= 1
    )
    assert clear.recovered.interval[0] < clear.recovered.value and "/30" in repr(clear)
    assert [ax.get_xlabel() for ax in clear.plot()] == ["S/N", "Period (days)"]


def test_an_injections_snr_is_the_one_that_is_measured():
    star = lkv.simulate("k2", depth=0, variability=0, noise=3e-4, gaps=False, seed=0)
    table = lkv.inject_and_recover(
        [star, star], 4.0, duration=0.2, depth=1e-3, n=4, seed=0, progress=False
    ).table
    np.testing.assert_allclose(table["snr"], 0.85e-3 / 3e-4 * np.sqrt(20 * 0.2 / 0.0204), rtol=0.15)
    with pytest.raises(ValueError, match="shorter periods"):
        lkv.inject_and_recover(star, 70, n=1, min_transits=3, progress=False)
