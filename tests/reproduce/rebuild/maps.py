"""The bundled LPP maps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from lightkurve_vae.inputs.curves.curve import Curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.lpp.map import LPPMap
from lightkurve_vae.lpp.recipe import LPPRecipe
from lightkurve_vae.lpp.view import lpp_view
from lightkurve_vae.views.fold import fold

from ..data_folder import DataFolder
from .synthetic import Maker, hosts, nothing, perturbed, planet, upside_down, variable

TESS_RECIPE = LPPRecipe(binning="dr25", sort_bins=False, contrast=0.8, sigmas=2.0)
_INJECTIONS = 1200


def _synthetic(
    stars: list[list[Curve]], maker: Maker, count: int, rng: np.random.Generator
) -> Iterator[Signal]:
    for trial in range(count):
        group = stars[trial % len(stars)]
        with suppress(ValueError):
            signal = maker(group[rng.integers(len(group))], rng)
            signal = perturbed(signal, rng) if rng.random() < 0.5 else signal
            if fold(signal, "median").dips.present or maker is not planet:
                yield signal


def kepler_map(data: DataFolder, seed: int) -> LPPMap:
    """Kepler's known transits, and planets injected into stars of all three missions."""
    rng, stars = np.random.default_rng(seed), list(hosts(data, ("train",)).values())
    known = data.kepler[(data.kepler.split == "train") & (data.kepler.kind == "transit")]
    injected = [fold(signal, "median") for signal in _synthetic(stars, planet, _INJECTIONS, rng)]
    source = f"{len(known)} Kepler DR24 transits, {len(injected)} injections; train; seed {seed}"
    fitted = LPPMap.from_folds(
        chain(data.folds(known), injected), None, LPPRecipe(), "kepler", source
    )
    return _with_other_thresholds(fitted, stars, rng)


def tess_map(data: DataFolder, seed: int) -> LPPMap:
    """The labelled QLP and SPOC signals, and planets and junk made from TESS stars."""
    rng, stars = np.random.default_rng(seed), [hosts(data, ("train",))["tess"]]
    rows = pd.concat([data.qlp, data.spoc])
    rows = rows[(rows.split == "train") & (rows.kind != "unknown")]
    injected = list(_synthetic(stars, planet, _INJECTIONS, rng))
    junk = [
        s
        for maker in (nothing, upside_down, variable)
        for s in _synthetic(stars, maker, _INJECTIONS // 3, rng)
    ]
    folds = chain(data.folds(rows), (fold(signal, "median") for signal in injected + junk))
    labels = [*(rows.kind == "transit"), *[True] * len(injected), *[False] * len(junk)]
    source = f"{len(rows)} QLP and SPOC signals, {len(injected + junk)} made; train; seed {seed}"
    return _with_other_thresholds(
        LPPMap.from_folds(folds, labels, TESS_RECIPE, "tess", source), stars, rng
    )


def _with_other_thresholds(
    fitted: LPPMap, stars: list[list[Curve]], rng: np.random.Generator
) -> LPPMap:
    """A masking detrender's threshold keeps as many fresh injections as the median's does."""
    signals = list(_synthetic(stars, planet, _INJECTIONS, rng))

    def scores(detrend: str) -> np.ndarray:
        views = []
        for signal in signals:
            with suppress(ValueError):
                views.append(lpp_view(fold(signal, detrend), fitted.recipe).flux)
        return fitted.score(np.array(views))

    kept = np.mean(scores("median") <= fitted.threshold)
    thresholds = {
        name: float(np.quantile(scores(name), kept)) for name in ("penalized", "lightkurve")
    }
    return replace(fitted, detrend_thresholds=thresholds)
