import pickle

import astropy.units as u
import numpy as np
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.checks.density import check_density
from lightkurve_vae.checks.radius import check_radius
from lightkurve_vae.classifier.probabilities import Classifier, Position
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.star import Star, chosen_star
from lightkurve_vae.transit.limb_darkening import limb_darkening
from lightkurve_vae.transit.planet import Planet, deepest_secondary
from lightkurve_vae.views.fold import fold

SUN = Star(radius=1, logg=4.438, teff=5772)


def fitted(**signal):
    lc = lkv.simulate("tess", seed=3, **signal)
    return lc.fit_transit(lc.ephemeris)


@pytest.fixture(scope="module")
def jupiter():
    return fitted(period=3.5, depth=0.0118, duration=3.0 * u.hour)


def test_a_star_is_the_same_in_any_unit():
    star = Star(radius=695_700 * u.km, logg=274.2 * u.m / u.s**2, teff=5.772 * u.kK)
    assert star.solar_densities.value == pytest.approx(1, rel=1e-3)
    assert star.teff.value == pytest.approx(5772)
    assert Star(logg=4.4 * u.dex).logg == Star(logg=4.4 * u.dex(u.cm / u.s**2)).logg == 4.4
    assert pickle.loads(pickle.dumps(SUN)) == SUN


@pytest.mark.parametrize("name", ["radius", "logg", "teff"])
@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, 7e8, "big", [1, 2], 3 * u.day, True])
def test_an_absurd_value_is_refused_from_a_user_and_unknown_from_a_header(name, value):
    with pytest.raises(ValueError, match=name):
        Star(**{name: value})
    assert getattr(Star.from_meta({name.upper(): value}), name) is None


@pytest.mark.parametrize(
    "values",
    [
        {"radius": 109, "logg": 4.44},
        {"radius": 9.7, "logg": 4.44, "teff": 5772},
        {"radius": 1, "logg": 2.44},
        {"radius": 0.1, "teff": 5772},
    ],
)
def test_values_that_no_star_has_together_are_never_used(values):
    with pytest.raises(ValueError, match="units"):
        Star(**values)
    star = Star.from_meta({name.upper(): value for name, value in values.items()})
    assert star == Star()
    assert "ignored" in star.warnings_by_topic["star"]


@pytest.mark.parametrize(
    "values", [(0.12, 5.24, 2560), (0.013, 7.9, 4700), (0.2, 5.6, 30_000), (25, 1.7, 4300)]
)
def test_real_stars_far_from_the_sun_are_accepted(values):
    assert Star(*values).solar_densities.value > 0


def test_the_users_star_comes_before_the_headers():
    assert chosen_star(SUN, {"RADIUS": 2.0}) is SUN
    assert chosen_star(None, {"RADIUS": 2.0, "TEFF": None}) == Star(radius=2)
    with pytest.raises(ValueError, match="must be a Star"):
        chosen_star({"radius": 1}, {})


def test_a_hot_jupiter_has_its_textbook_values(jupiter):
    planet = Planet.of(jupiter, SUN, {})
    assert planet.radius.to_value(u.R_earth) == pytest.approx(10.9, rel=0.03)
    assert float(planet.radius_err / planet.radius) == pytest.approx(0.08, abs=0.01)
    assert planet.semi_major_axis.to_value(u.au) == pytest.approx(0.0451, rel=0.01)
    assert planet.equilibrium_temperature.to_value(u.K) == pytest.approx(1310, rel=0.01)
    assert planet.insolation.value == pytest.approx(491, rel=0.02)
    assert abs(planet.density_ratio - 1) < planet.density_ratio_err
    assert check_radius(jupiter, SUN, planet).passed
    assert check_density(jupiter, SUN, planet).passed


def test_only_sap_flux_is_corrected_for_crowding(jupiter):
    sap, pdcsap = (
        Planet.of(jupiter, SUN, {"CROWDSAP": 0.25, "FLUX_ORIGIN": origin}).radius
        for origin in ("sap_flux", "pdcsap_flux")
    )
    assert pdcsap == Planet.of(jupiter, SUN, {}).radius
    assert float(sap / pdcsap) == pytest.approx(2)


def test_a_companion_as_large_as_a_star_fails():
    fit, star = fitted(period=3.5, depth=0.06, duration=5.5 * u.hour), Star(2, 4.0, 6500)
    assert check_radius(fit, star, Planet.of(fit, star, {})).failed


@pytest.mark.parametrize("star", [Star(radius=109), Star(8, 2.8, 4800)])
def test_a_star_that_the_transit_contradicts_condemns_no_planet(jupiter, star):
    planet = Planet.of(jupiter, star, {})
    assert check_density(jupiter, star, planet).failed
    assert check_radius(jupiter, star, planet).passed is None


def test_an_unknown_star_is_not_tested(jupiter):
    planet = Planet.of(jupiter, Star(), {})
    assert planet.radius is None
    assert check_radius(jupiter, Star(), planet).passed is None
    assert check_density(jupiter, Star(), planet).passed is None


def test_only_a_hot_planet_may_show_a_secondary(jupiter):
    assert deepest_secondary(jupiter, SUN) < 0.015
    # WASP-18 b's secondary is 3.6% of its transit in TESS's band.
    hot = fitted(period=0.9415, depth=0.0105, duration=2.2 * u.hour)
    assert 0.036 < deepest_secondary(hot, Star(1.26, 4.37, 6400)) < 0.2


def test_cool_stars_have_darker_limbs_and_tess_sees_less_of_it():
    cool, hot = Star(teff=4500), Star(teff=8000)
    assert limb_darkening(cool)[0] > limb_darkening(cool, "TESS")[0] > limb_darkening(hot)[0]


def vetted(star=None, **signal):
    lc = lkv.simulate("tess", seed=4, **signal)
    return lc.vet(lc.ephemeris, star=star)


def test_the_same_dip_is_a_planet_of_a_dwarf_and_a_star_beside_a_subgiant():
    signal = {"period": 4.0, "depth": 0.022, "cadence": 10 * u.min}
    dwarf = vetted(Star(0.8, 4.55, 5100), duration=2.8 * u.hour, **signal)
    subgiant = vetted(Star(2.6, 3.8, 6300), duration=6.5 * u.hour, **signal)
    assert (dwarf.verdict, subgiant.verdict) == ("planet candidate", "likely false positive")
    assert subgiant.flags == ("radius",)
    assert subgiant.p_planet < min(0.1, subgiant.odds.planet_on_any_star)


@pytest.mark.parametrize("star", [Star(radius=109), Star(radius=9.7), Star(8, 2.8, 4800)])
def test_a_wrong_star_gives_no_confident_verdict(star):
    assert vetted(star, depth=0.01).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("star", "signal"),
    [
        (Star(0.4, 4.85, 3400), {"period": 3.0, "depth": 0.07, "duration": 1.75 * u.hour}),
        (
            Star(1.26, 4.37, 6400),
            {"period": 0.94, "depth": 0.01, "duration": 2.2 * u.hour, "secondary_depth": 3.5e-4},
        ),
    ],
)
def test_giants_of_small_stars_and_glowing_planets_are_candidates(star, signal):
    assert vetted(star, **signal).verdict == "planet candidate"


def test_the_lobes_that_flatten_leaves_are_no_secondary_eclipse():
    lc = lkv.simulate("tess", period=2.7, depth=0.012, noise=2e-3, seed=0)
    assert lc.flatten(401, sigma=10).vet(lc.ephemeris).checks["secondary"].passed


def test_the_report_says_what_the_probabilities_could_not_use():
    assert "size is not known" in repr(vetted())
    assert "size is not known" not in repr(vetted(SUN))


def test_the_position_of_the_dip_moves_the_odds():
    lc = lkv.simulate("tess", period=1.1, depth=0.002, impact=0.85, seed=0)
    folded = fold(prepare(lc, lc.ephemeris), "lightkurve")
    elsewhere, untested, here = (
        Classifier.load().judge(folded, (0.5, 0.5), SUN, position).result().planet
        for position in (Position("centroid", False), None, Position("centroid", True))
    )
    assert elsewhere < min(untested, 0.5) and untested < here


def test_one_shallow_transit_among_three_condemns_nothing():
    lc = lkv.simulate("tess", period=8.0, depth=0.004, noise=3e-4, variability=0, seed=0)
    second = np.abs(lc.time.value - lc.ephemeris.epoch_time.value - 8) < 0.5
    lc.flux[second] = 1 + 0.6 * (lc.flux[second] - 1)
    report = lc[lc.time.value < lc.time.value[0] + 22].vet(lc.ephemeris)
    assert report.flags == ("consistency",) and report.verdict == "inconclusive"


def test_a_mass_or_a_density_serves_in_place_of_the_gravity():
    by_mass = lkv.Star(0.5, mass=0.5, radius_err=0.01, mass_err=0.01)
    assert by_mass.solar_densities == pytest.approx((4, np.hypot(0.02, 0.06)))
    by_density = lkv.Star(0.5, density=4 * 1.41 * u.g / u.cm**3, density_err=0.04)
    assert by_density.solar_densities == pytest.approx((4, 0.01), rel=1e-3)
    assert by_density.solar_masses.value == pytest.approx(0.5, rel=1e-3)
    assert lkv.Star(mass=0.5, density=4).solar_radii.value == pytest.approx(0.5)
    with pytest.raises(ValueError, match="bare density"):
        lkv.Star(1, mass=1, density=1.41)
    with pytest.raises(ValueError, match="no such star"):
        lkv.Star(0.3, teff=3300, mass=5)
