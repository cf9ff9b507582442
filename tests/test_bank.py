"""The bank of shapes, and the numbers that the classifiers take from it."""

from dataclasses import replace

import numpy as np
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.classifier.inputs import STAR_NUMBERS, classifier_inputs
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.transit.bank import SHAPES, WIDTHS, match_bank
from lightkurve_vae.views.fold import fold

SUN = lkv.Star(1.0, 4.44, 5772)


def signal_of(mission="tess", **changes):
    settings = {"period": 1.37, "depth": 0.01, "duration": 0.08, "noise": 5e-4, "variability": 0}
    lc = lkv.simulate(mission, seed=0, **settings | changes)
    return prepare(lc, lc.ephemeris)


def impact(match):
    return match.weight.sum(1) @ SHAPES[:, 1]


@pytest.mark.parametrize("mission", ["tess", "k2"])
@pytest.mark.parametrize("true_impact", [0.4, 0.8, 0.97])
def test_a_long_exposure_does_not_pass_for_a_long_ingress(mission, true_impact):
    signal = signal_of(mission, impact=true_impact, noise=2e-4)
    match = match_bank(fold(signal, "lightkurve"))
    assert impact(match) == pytest.approx(true_impact, abs=0.12)
    assert match.weight.sum(0) @ WIDTHS == pytest.approx(1, abs=0.06)
    assert np.sum(match.weight * match.depth) == pytest.approx(0.01, rel=0.05)


def test_a_faint_dip_leaves_its_shape_open():
    match = match_bank(fold(signal_of(depth=1.5e-4), "lightkurve"))
    assert match.weight.sum(1).max() < 0.3


def test_one_bad_cadence_does_not_choose_the_shape():
    signal = signal_of("k2", period=30.0, duration=0.25, depth=2e-3, noise=1e-4, impact=0.2)
    flux = signal.curve.flux.copy()
    flux[signal.distance.argmin()] -= 0.01
    match = match_bank(fold(replace(signal, curve=replace(signal.curve, flux=flux)), "lightkurve"))
    assert np.sum(match.weight * match.depth) == pytest.approx(2e-3, rel=0.15)


def test_the_numbers_of_the_dip_do_not_reveal_its_depth():
    signal = signal_of(depth=2e-3)
    fainter = replace(signal.curve, flux=1 + (signal.curve.flux - 1) / 10)
    first, second = (
        classifier_inputs(fold(one, None), SUN)["dip"]
        for one in (signal, replace(signal, curve=fainter))
    )
    np.testing.assert_allclose(first, second, atol=0.01)


def test_an_unknown_star_gives_zeros():
    folded = fold(signal_of(), "lightkurve")
    known, unknown = (classifier_inputs(folded, star)["star"] for star in (SUN, lkv.Star()))
    assert len(known) == STAR_NUMBERS and known.any() and not unknown.any()
