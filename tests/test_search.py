import astropy.units as u
import pytest
from helpers import curve, warned

import lightkurve_vae as lkv


@pytest.mark.parametrize(
    ("mission", "star"),
    [
        ("tess", {"period": 0.47, "depth": 1e-3}),
        ("tess", {"period": 9.1, "depth": 2e-3}),
        ("k2", {"period": 7.7, "depth": 3e-3, "variability": 0.01, "rotation_period": 6}),
        ("k2", {"period": 2.3, "depth": 0.2, "secondary_depth": 0.02}),
        ("kepler", {"period": 143.2, "depth": 6e-4}),
    ],
)
def test_the_search_finds_the_ephemeris(mission, star):
    lc = lkv.simulate(mission, seed=0, **star)
    score, truth = lc.transit_likeness(), lc.ephemeris
    found = score.ephemeris
    assert found.period.value == pytest.approx(star["period"], rel=5e-4)
    cycles = (found.epoch_time.value - truth.epoch_time.value) / star["period"]
    assert abs(cycles - round(cycles)) * star["period"] < 0.25 * truth.duration.value
    assert found.duration.value == pytest.approx(truth.duration.value, rel=0.2)
    assert score.is_transit_like and warned(score, "comes from a search")


def test_excluding_one_planet_finds_the_next():
    outer, inner = (
        lkv.simulate("k2", period=11.3, depth=4e-3, seed=0),
        lkv.simulate("k2", period=3.1, depth=8e-4, seed=0, noise=0),
    )
    both = curve(outer.time.value, outer.flux.value * inner.flux.value, "bkjd")
    first = both.find_ephemeris()
    assert first.period.value == pytest.approx(11.3, rel=1e-3)
    assert both.find_ephemeris(exclude=first).period.value == pytest.approx(3.1, rel=1e-3)


def test_limits(lc):
    assert lc.find_ephemeris(minimum_period=5 * u.day).period.value == pytest.approx(
        2 * 3.5123, rel=2e-3
    )
    with pytest.raises(ValueError, match="Cannot search"):
        lc[:40].vet()


def test_a_search_of_noise_is_no_candidate():
    verdicts = [lkv.simulate(depth=0, seed=seed).vet().verdict for seed in range(10)]
    assert "planet candidate" not in verdicts
