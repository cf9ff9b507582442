"""Planets of stars that vary faster than a smooth trend can follow."""

import numpy as np
import pandas as pd
import pytest
from helpers import curve, values
from reproduce import variable_stars

from lightkurve_vae.noise.autoregression import Autoregression
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.transit.model import with_depth

STEP, PERIOD, EPOCH, DURATION, DEPTH = 10 / 1440, 3.9, 1400.3, 0.11, 3e-3
TIME = np.concatenate([np.arange(1400, 1412.5, STEP), np.arange(1414, 1426, STEP)])
TURN = 2 * np.pi * TIME / 0.47
STARS = {
    "pulsator": sum(2e-3 * np.sin(2 * np.pi * f * TIME + f) for f in (7.3, 11.9, 12.4, 19.1, 26.3)),
    "fast rotator": (1 + 0.2 * np.sin(TIME / 5))
    * (0.015 * np.sin(TURN) + 0.004 * np.sin(2 * TURN)),
    "RR Lyrae": sum(0.2 * 0.55**k * np.sin(k * TURN) for k in range(1, 8)),
}


def star(kind, depth=DEPTH):
    flux = 1 + STARS[kind] + np.random.default_rng(0).normal(0, 3e-4, len(TIME))
    planet = eclipses(TIME, with_depth(PERIOD, DURATION, depth), EPOCH, STEP) if depth else 1
    return curve(TIME, flux * planet)


@pytest.mark.parametrize("kind", STARS)
def test_a_planet_is_found_alone_and_keeps_its_depth(kind):
    (report,) = star(kind).find_transits(progress=False)
    assert report.verdict == "planet candidate"
    assert report.ephemeris.period.value == pytest.approx(PERIOD, rel=1e-3)
    assert report.fit.depth == pytest.approx(DEPTH, rel=0.1)


@pytest.mark.parametrize("kind", STARS)
def test_the_three_methods_see_the_planet(kind):
    lc, signal = star(kind), (PERIOD, EPOCH, DURATION)
    assert lc.transit_likeness(*signal).is_transit_like
    assert np.std(values(lc.fold_global(*signal).flux)[:120]) < DEPTH / 15
    assert np.nanmin(values(lc.to_vae_embedding(*signal).view.flux)) < 1 - DEPTH / 2


@pytest.mark.parametrize("kind", STARS)
def test_the_star_alone_gives_no_candidate(kind):
    lc = star(kind, depth=0)
    reports = [*lc.find_transits(progress=False), lc.vet(PERIOD, EPOCH, DURATION)]
    assert "planet candidate" not in [report.verdict for report in reports]


def test_holes_are_filled_as_dense_algebra_fills_them():
    rng, size = np.random.default_rng(0), 400
    series = np.sin(0.7 * np.arange(size)) + rng.normal(0, 0.05, size)
    run = np.where(np.abs(np.arange(size) - 200) > 5, 195, 0)
    known = (run > 0) & (rng.random(size) > 0.1)
    model = Autoregression.rough(series, known, run).refined(series, known)
    rows = np.array(
        [
            np.roll(np.pad(terms, (0, size - len(terms))), start)
            for terms in (model.whitener, model.whitener[::-1])
            for start in np.flatnonzero(model.unbroken)
        ]
    )
    holes = ~known & (run > 0)
    expected = np.linalg.lstsq(rows[:, holes], -rows[:, known] @ series[known], rcond=None)[0]
    np.testing.assert_allclose(model.filled(series, known)[holes], expected, atol=1e-6)
    np.testing.assert_allclose(model.pull(series), rows.T @ rows @ series, atol=1e-9)


def test_planets_injected_into_real_variable_stars(data):
    stars = list(variable_stars.variable_stars(data))[::3]
    table = pd.DataFrame(variable_stars.outcome(data, row, lc, 0, blind=True) for row, lc in stars)
    given, depth, blind, control = (
        r.passed / r.total for r in variable_stars.rates(table).values()
    )
    assert given >= 0.9 and depth >= 0.9 and blind >= 0.7 and control <= 0.01
