"""``p_transit`` and ``p_planet``, on folds and from unfolded light curves."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure

from lightkurve_vae.classifier.inputs import classifier_inputs
from lightkurve_vae.classifier.probabilities import Classifier
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.inputs.star import Star
from lightkurve_vae.models.runner import run_together
from lightkurve_vae.networks.classifier import ensemble_inputs
from lightkurve_vae.numerics.arrays import Bools, Floats
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.simulate import simulate
from lightkurve_vae.training.examples import Examples
from lightkurve_vae.views.fold import Fold, fold

from . import raw
from .data_folder import DataFolder
from .metrics import calibration_error, error_by_chance, f1_scores, rejected_at, reliability
from .output import Output
from .rebuild.catalogues import describe, stars_of
from .rebuild.labels import targets
from .rebuild.synthetic import sinusoid

HELD_OUT = ("validation", "test")
_RESAMPLINGS, _SINUSOIDS = 400, 600


def judged(folds: Iterable[Fold], stars: Iterable[Star] | None = None) -> pd.DataFrame:
    """The columns that end in ``alone`` are from the flux alone, whatever the ``stars``."""
    classifier, pairs = Classifier.load(), zip(folds, stars or repeat(Star()), strict=False)
    odds = run_together([classifier.judge(one, (0.5, 0.5), star) for one, star in pairs])
    return pd.DataFrame(
        {
            "p_transit": one.transit,
            "p_if": one.planet_if_transit,
            "p_planet": one.planet,
            "p_if_alone": one.planet_on_any_star,
            "p_planet_alone": one.transit * one.planet_on_any_star,
        }
        for one in odds
    )


def judged_folds(data: DataFolder, rows: pd.DataFrame, folds: list[Fold]) -> pd.DataFrame:
    """The rows of a catalogue with their labels and probabilities, each with its star if known."""
    return pd.DataFrame(map(describe, rows.itertuples())).join(judged(folds, stars_of(data, rows)))


def _junk_rejected(table: pd.DataFrame, distance: Floats) -> Rate:
    keep, share = (
        (table.planet, 0.99) if table.source[0] == "kepler" else (table.kind == "transit", 0.97)
    )
    return rejected_at(distance, keep.to_numpy(), (table.kind == "junk").to_numpy(), share)


def labelled(table: pd.DataFrame, question: str, values: Any) -> tuple[Floats, Bools]:
    """The values of the rows that can answer the question, and the answers."""
    truth = targets(table, question).to_numpy()
    return np.asarray(values)[~np.isnan(truth)], truth[~np.isnan(truth)] == 1


def macro_f1(table: pd.DataFrame, is_planet: Any) -> float:
    predicted, truth = labelled(table, "planet", is_planet)
    return f1_scores(truth, predicted > 0.5)["F1-Ma"]


def _planet_rows(survey: str, table: pd.DataFrame, both: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """``table`` holds the ``test`` folds, and ``both`` the ``validation`` ones as well."""
    rng = np.random.default_rng(0)
    for star, ending in (("where known", ""), ("left out", "_alone")):
        odds, truth = labelled(table, "planet", table[f"p_planet{ending}"])
        if_transit = labelled(table, "planet", table[f"p_if{ending}"])[0]
        resampled = [
            f1_scores(truth[rows], odds[rows] > 0.5)["F1-Ma"]
            for rows in rng.integers(len(truth), size=(_RESAMPLINGS, len(truth)))
        ]
        low, high = np.percentile(resampled, [2.5, 97.5])
        score = macro_f1(table, table[f"p_planet{ending}"])
        unseen = labelled(both, "planet", both[f"p_if{ending}"])
        yield {
            "Folds": survey,
            "Star": star,
            "Planets": truth.sum(),
            "Others": (~truth).sum(),
            "Macro-F1 of p_planet": f"{score:.1f} ({low:.1f} to {high:.1f})",
            "Calibration error": calibration_error(if_transit, truth),
            "Planets outside train": unseen[1].sum(),
            "Calibration error there": calibration_error(*unseen),
            "By chance, up to": error_by_chance(*unseen, rng),
        }


def evaluate(data: DataFolder, output: Output) -> None:
    planet_rows: list[dict[str, Any]] = []
    rows, figure = [], Figure((9, 4.2), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for survey, catalogue in (
        ("Kepler", data.kepler),
        ("TESS QLP", data.qlp),
        ("TESS SPOC", data.spoc),
    ):
        test = catalogue[catalogue.split == "test"]
        folds = list(data.folds(test))
        table = judged_folds(data, test, folds)
        pair = labelled(table, "transit", table.p_transit)
        rows.append(
            {
                "Folds": survey,
                "Transits over 0.5": Rate.of(pair[0][pair[1]] > 0.5),
                "Junk over 0.5": Rate.of(pair[0][~pair[1]] > 0.5),
                "Junk rejected at the cut": _junk_rejected(table, -table.p_transit.to_numpy()),
                "Calibration error": calibration_error(*pair),
            }
            | _spread_over_seeds(table, folds)
        )
        validation = catalogue[catalogue.split == "validation"]
        more = judged_folds(data, validation, list(data.folds(validation)))
        both = pd.concat([table, more], ignore_index=True)
        planet_rows.extend(_planet_rows(survey, table, both))
        for ax, shown in zip(axes, (pair, labelled(table, "planet", table.p_if)), strict=True):
            ax.plot(*reliability(*shown), "o-", ms=4, label=survey)
    output.table("probabilities-planet", planet_rows)
    output.table("probabilities-folds", rows)
    for ax, title in zip(axes, ("p_transit", "p_planet_if_transit"), strict=True):
        ax.plot([0, 1], [0, 1], color="0.6", lw=1, zorder=0)
        ax.set(xlabel=f"Stated {title}")
    axes[0].set_ylabel("Observed share, classes balanced")
    axes[0].legend(frameon=False)
    output.plot("calibration", figure)
    _from_light_curves(data, output)


def _spread_over_seeds(table: pd.DataFrame, folds: list[Fold]) -> dict[str, str]:
    """The range of the same figures over the ensemble's single networks."""
    module = Classifier.load().to_torch()
    inputs = Examples.of((classifier_inputs(one, Star()), {}) for one in folds).inputs
    first, second = (ensemble_inputs(inputs, question) for question in ("transit", "planet"))
    with torch.no_grad():
        junk = [
            100 * _junk_rejected(table, -net(**first).numpy()).value
            for net in module.transit.members
        ]
        f1 = [macro_f1(table, net(**second).sigmoid().numpy()) for net in module.planet.members]
    ranges = (f"{min(values):.1f} to {max(values):.1f}" for values in (junk, f1))
    return {"Single CNNs: junk rejected; macro-F1": "; ".join(ranges)}


def _from_light_curves(data: DataFolder, output: Output) -> None:
    planets, junk = (
        rows[rows.split.isin(HELD_OUT)]
        for rows in (raw.clear_planets(data), raw.full_mission_junk(data))
    )
    injected = [injection for _, injection in raw.injections(data, HELD_OUT, 334)]
    groups: dict[str, list[Signal]] = {
        "Planets": raw.signals(data, planets),
        "Of those, TESS planets": raw.signals(data, planets[planets.mission == "tess"]),
        "Injected planets": [injection.signal for injection in injected],
        "The same ephemerides alone": [injection.control for injection in injected],
        "Junk on full-mission stars": raw.signals(data, junk),
        "Sinusoids in white noise": sinusoids(_SINUSOIDS),
    }
    rows = []
    for name, signals in groups.items():
        table = judged(fold(signal, "lightkurve") for signal in signals)
        rows.append(
            {"Signals": name}
            | {f"{p} over 0.5": str(Rate.of(table[p] > 0.5)) for p in ("p_transit", "p_planet")}
        )
    output.table("probabilities-raw", rows)


def sinusoids(count: int) -> list[Signal]:
    """Of any period, amplitude and claimed duration, as K2 and TESS would see them."""
    rng = np.random.default_rng(1)
    stars = (simulate(name, depth=0, variability=0, seed=1) for name in ("k2", "tess"))
    curves = [read_curve(star) for star in stars]
    return [sinusoid(curves[number % 2], rng) for number in range(count)]
