import pickle
from dataclasses import replace

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from helpers import curve, warned
from reproduce import coverage, long_chain
from stars import noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.posterior import sampling
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.transit.model import SOLAR_ORBIT, Transit
from lightkurve_vae.transit.shapes import Shapes

PERIOD, EPOCH, STEP = 3.21, 1401.3, 10 / 1440
SUN = lkv.Star(1, teff=5772, mass=1, radius_err=0.02, teff_err=50, mass_err=0.04)


def planet(ratio=0.08, impact=0.5, period=PERIOD, density=1.0):
    orbit = SOLAR_ORBIT * np.cbrt(density * period**2)
    chord = np.sqrt(((1 + ratio) ** 2 - impact**2) / (orbit**2 - impact**2))
    return Transit(period, period / np.pi * np.arcsin(chord), ratio, impact)


def vetted(body=None, star=None, noise=4e-4, share=1.0, **meta):
    body, time = body or planet(), sectors()
    lc = noisy(time, 1 + share * (eclipses(time, body, EPOCH, STEP) - 1), noise=noise, **meta)
    return lc.vet(body.period, EPOCH, body.duration, star=star)


def holds(posterior, name, truth):
    low, high = np.percentile(np.asarray(posterior.samples[name]), (0.5, 99.5))
    return low < truth < high


def width(posterior, name):
    return np.ptp(np.percentile(np.asarray(posterior.samples[name]), (16, 84))) / 2


@pytest.fixture(scope="module")
def report():
    return vetted(star=SUN, LABEL="HD 1_2 & co")


@pytest.mark.parametrize("ratio", [0.005, 0.03, 0.15, 0.7, 1.5])
def test_the_table_of_shapes_agrees_with_batman(ratio):
    phase = np.linspace(-0.6, 0.6, 501)
    for impact in (0, 0.6, abs(1 - ratio / 2), 1 + ratio / 2):
        body = Transit(12, 1, ratio, impact, (0.5, 0.1))
        exact = 1 - body.flux(phase[:, None] + np.linspace(-0.0098, 0.0098, 50)).mean(1)
        found = Shapes(ratio, impact, (0.5, 0.1), 1 / 12).dimming(phase, 0.02)
        np.testing.assert_allclose(found, exact, atol=3e-3 * body.depth)


def test_the_draws_hold_the_truth_and_all_that_follows(report):
    found, body = report.posterior(), planet()
    truths = {
        "period": PERIOD,
        "radius_ratio": 0.08,
        "impact": 0.5,
        "duration": 24 * body.duration,
        "depth": body.depth,
        "a_over_rstar": body.a_over_rstar,
        "inclination": body.inclination,
        "planet_radius": 0.08 * 109.08,
        "semi_major_axis": (PERIOD / 365.25) ** (2 / 3),
        "insolation": (PERIOD / 365.25) ** (-4 / 3),
        "epoch_time": EPOCH + PERIOD * round((report.ephemeris.epoch_time.value - EPOCH) / PERIOD),
    }
    assert [name for name, truth in truths.items() if not holds(found, name, truth)] == []
    assert found.effective_draws > 1000 and found.samples["planet_radius"].unit == u.R_earth
    assert width(found, "planet_radius") == pytest.approx(0.025 * 8.7, rel=0.4)
    assert width(found, "period") == pytest.approx(report.ephemeris.period_err.value, rel=0.4)


def test_the_same_seed_gives_the_same_draws_even_after_pickling(report):
    first = report.posterior(seed=3)
    again = pickle.loads(pickle.dumps(report)).posterior(seed=3)
    assert np.array_equal(first.samples["impact"], again.samples["impact"])
    assert not np.array_equal(first.samples["impact"], report.posterior().samples["impact"])
    assert repr(pickle.loads(pickle.dumps(first))) == repr(first)


def test_the_stars_density_narrows_the_impact_parameter_most_for_a_circular_orbit():
    faint = vetted(planet(0.03, 0.6), SUN)
    free, eccentric, circular = (
        faint.posterior(**options)
        for options in ({"density_prior": False}, {}, {"orbit": "circular"})
    )
    assert (
        width(circular, "impact") < 0.7 * width(eccentric, "impact") < 0.7 * width(free, "impact")
    )
    assert "eccentricity" in eccentric.samples.colnames and holds(circular, "impact", 0.6)


def test_a_transit_too_long_for_a_circular_orbit_shows_its_eccentricity():
    slow = vetted(planet(density=0.35, impact=0.1), SUN)
    assert np.percentile(slow.posterior().samples["eccentricity"], 1) > 0.2
    assert warned(slow.posterior(orbit="circular"), "No circular orbit")


def test_a_star_that_does_not_suit_the_transit_is_no_prior():
    found = vetted(star=lkv.Star(8, 2.7, 4800)).posterior()
    assert warned(found, "no prior") and holds(found, "impact", 0.5)


def test_a_grazing_planet_keeps_its_long_tail():
    report = vetted(planet(0.12, 1.0))
    found, summary = report.posterior(), report.posterior().summary().loc["radius_ratio"]
    assert found.p_grazing > 0.5 and warned(found, "grazes") and holds(found, "radius_ratio", 0.12)
    assert summary["upper_err"] > 2 * summary["lower_err"]
    assert abs(report.fit.radius_ratio - 0.12) < 3 * report.fit.radius_ratio_err


def test_dilution_enlarges_the_planet_and_its_error():
    diluted = vetted(share=0.6)
    known, unsure = (diluted.posterior(dilution=0.4, dilution_err=error) for error in (0, 0.05))
    assert holds(known, "radius_ratio", 0.08) and holds(known, "depth", diluted.fit.depth)
    assert width(unsure, "radius_ratio") > 1.5 * width(known, "radius_ratio")
    from_header = vetted(share=0.6, CROWDSAP=0.6, FLUX_ORIGIN="sap_flux").posterior()
    assert np.median(from_header.samples["dilution"]) == pytest.approx(0.4, abs=0.01)


def test_each_exposure_is_modelled_as_it_is():
    body, rng = planet(0.1, 0.7), np.random.default_rng(0)
    parts = [(sectors([0], 2), 2 / 1440, 6e-4), (sectors([1], 30), 30 / 1440, 1.5e-4)]
    time = np.concatenate([part[0] for part in parts])
    flux = [rng.normal(eclipses(t, body, EPOCH, step), noise) for t, step, noise in parts]
    found = curve(time, np.concatenate(flux)).vet(PERIOD, EPOCH, body.duration).posterior()
    assert holds(found, "impact", 0.7) and holds(found, "duration", 24 * body.duration)
    assert [ax.get_title() for ax in found.plot().axes[:2]] == ["2 min", "30 min"]


def test_varying_times_are_aligned_and_widen_the_period():
    body, time = planet(0.1, 0.3), sectors(range(3))
    late = 0.04 * np.sin(np.rint((time - EPOCH) / PERIOD) / 3)
    found = noisy(time, eclipses(time - late, body, EPOCH, STEP)).vet(PERIOD, EPOCH).posterior()
    assert holds(found, "impact", 0.3) and holds(found, "period", PERIOD) and warned(found, "vary")


def test_no_dip_a_single_transit_and_a_wrong_period_are_refused():
    time, body = sectors(), planet()
    lone = noisy(time, eclipses(time, replace(body, period=60), 1405, STEP))
    for report, words in (
        (noisy(time, 1.0).vet(PERIOD, EPOCH, 0.1), "S/N"),
        (lone.find_transits(progress=False)[0], "Only one event"),
        (lone.vet(60, 1405, body.duration), "single transit"),
        (
            noisy(time, eclipses(time, body, EPOCH, STEP)).vet(PERIOD / 3, EPOCH, 0.1),
            "period should",
        ),
    ):
        with pytest.raises(ValueError, match=words):
            report.posterior()
    known = lone.vet(lkv.Ephemeris(60, 1405, body.duration, period_err=1e-3)).posterior()
    assert width(known, "period") == pytest.approx(1e-3, rel=0.1)


def test_draws_that_do_not_converge_are_an_error(report, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_TRIES_PER_DRAW", 1)
    with pytest.raises(ValueError, match="did not converge"):
        report.posterior()


@pytest.mark.parametrize(
    "option",
    [{"orbit": "oval"}, {"dilution": 1.5}, {"limb_darkening": (2, 1)}, {"draws": 3}, {"seed": -1}],
)
def test_a_bad_option_is_named(report, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        report.posterior(**option)


def test_the_table_and_the_figures_for_a_paper(report):
    found = report.posterior(limb_darkening=(0.4, 0.26), limb_darkening_err=0)
    latex, limit = found.to_latex(), found.summary().loc["secondary_depth"]["upper_limit"]
    assert r"HD 1\_2 \& co" in latex and latex.count("$") % 2 == 0 and "assumed" not in latex
    assert f"$<{float(f'{limit * 1e6:.2g}'):.0f}$" in latex and "$0.4$" in latex
    assert len(found.plot().axes) == 2 and len(found.plot_corner().axes) == 36
    assert "Radius ratio" in found._repr_html_()


def test_assumed_errors_are_marked():
    report = vetted(star=lkv.Star(1, 4.44, 5772, radius_err=0.03))
    assert report.star.assumed_errors == ("logg", "teff")
    assert report.to_text().count("(error assumed)") == 2
    assert "logg, teff are assumed" in report.posterior().to_latex()


def test_the_planets_of_a_system_share_one_star():
    time, bodies = sectors(range(2)), [planet(0.09, 0.2), planet(0.035, 0.75, period=5.37)]
    flux = np.prod([eclipses(time, body, EPOCH + n, STEP) for n, body in enumerate(bodies)], axis=0)
    system = noisy(time, flux).find_transits(progress=False)
    found = system.posterior()
    first, second = found
    assert np.array_equal(first.samples["stellar_density"], second.samples["stellar_density"])
    assert holds(first, "stellar_density", 1) and holds(second, "impact", 0.75)
    assert width(second, "impact") < width(system[1].posterior(), "impact") / 3
    assert "impact_1" in found.samples.colnames and set(found.summary()["signal"]) == {0, 1}
    assert r"\multicolumn{2}" in found.to_latex() and len(found.plot().axes) == 4
    assert len(found.plot_corner().axes) == 25
    with pytest.raises(ValueError, match="signals="):
        system.posterior([0, 5])


def test_planets_of_two_different_stars_are_refused():
    time, bodies = sectors(range(2)), [planet(0.1, 0.1), planet(0.1, 0.1, 5.37, density=0.2)]
    flux = np.prod([eclipses(time, body, EPOCH + n, STEP) for n, body in enumerate(bodies)], axis=0)
    with pytest.raises(ValueError, match="one star"):
        noisy(time, flux).find_transits(progress=False).posterior([0, 1])


def test_emcee_on_batmans_own_light_curve_agrees(data):
    report = long_chain.vetted_file(data, long_chain.FILES["Kepler-686 b"])
    for shift, ratio in long_chain.compared(report, 1000).values():
        assert abs(shift) < 0.3 and 0.75 < ratio < 1.25


def test_the_intervals_cover_planets_injected_into_real_stars(real_hosts):
    curves = [one for own in real_hosts.values() for one in own[:40] if one.span < 100]
    table = pd.DataFrame(filter(None, (coverage.outcome(x, n) for n, x in enumerate(curves))))
    for name in coverage.NAMES:
        for level in (0.683, 0.954):
            low, high = coverage.covered(table, name, level).interval
            assert low - 0.03 < level < high + 0.03
    assert (table.fit_sigma.abs() > 3).mean() <= 0.03
