"""``p_transit`` and ``p_planet``, on folds and from unfolded light curves."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure

from ..inputs.signal import Signal
from ..models.runner import run_together
from ..numerics.arrays import Bools, Floats
from ..numerics.rates import Rate
from ..training.examples import Examples, read_example
from ..vetting.probabilities import Classifier
from ..views.fold import Fold, fold
from . import raw
from .data_folder import DataFolder
from .metrics import calibration_error, f1_scores, rejected_at, reliability
from .output import Output
from .rebuild.catalogues import describe
from .rebuild.classifiers import targets

HELD_OUT = ("validation", "test")


def judged(folds: Iterable[Fold]) -> pd.DataFrame:
    classifier = Classifier.load()
    odds = run_together([classifier.judge(one, (0.5, 0.5)) for one in folds])
    return pd.DataFrame(
        {"p_transit": one.transit, "p_if": one.planet_if_transit, "p_planet": one.planet}
        for one in odds
    )


def _junk_rejected(table: pd.DataFrame, distance: Floats) -> Rate:
    keep, share = (
        (table.planet, 0.99) if table.source[0] == "kepler" else (table.kind == "transit", 0.97)
    )
    return rejected_at(distance, keep.to_numpy(), (table.kind == "junk").to_numpy(), share)


def _labelled(table: pd.DataFrame, question: str, values: Floats) -> tuple[Floats, Bools]:
    truth = targets(table, question).to_numpy()
    return values[~np.isnan(truth)], truth[~np.isnan(truth)] == 1


def _macro_f1(table: pd.DataFrame, is_planet: Floats) -> float:
    predicted, truth = _labelled(table, "planet", is_planet)
    return f1_scores(truth, predicted > 0.5)["F1-Ma"]


def evaluate(data: DataFolder, output: Output) -> None:
    rows, figure = [], Figure((9, 4.2), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for survey, catalogue in (
        ("Kepler", data.kepler),
        ("TESS QLP", data.qlp),
        ("TESS SPOC", data.spoc),
    ):
        test = catalogue[catalogue.split == "test"]
        folds = list(data.folds(test))
        table = pd.DataFrame(map(describe, test.itertuples())).join(judged(folds))
        row = {
            "Folds": survey,
            "Junk rejected by p_transit": str(_junk_rejected(table, -table.p_transit.to_numpy())),
            "Macro-F1 of p_planet": f"{_macro_f1(table, table.p_planet.to_numpy()):.1f}",
        }
        for ax, question, column in zip(
            axes, ("transit", "planet"), ("p_transit", "p_if"), strict=True
        ):
            pair = _labelled(table, question, table[column].to_numpy())
            row[f"Calibration error, {question}"] = f"{calibration_error(*pair):.3f}"
            ax.plot(*reliability(*pair), "o-", ms=4, label=survey)
        rows.append(row | _spread_over_seeds(table, folds))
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
    module, inputs = (
        Classifier.load().to_torch(),
        Examples.of(read_example(one, {}) for one in folds).inputs,
    )
    first, second = (part.member_inputs(inputs) for part in (module.transit, module.planet))
    with torch.no_grad():
        junk = [
            100 * _junk_rejected(table, -net(**first).numpy()).value
            for net in module.transit.members
        ]
        f1 = [_macro_f1(table, net(**second).sigmoid().numpy()) for net in module.planet.members]
    ranges = (f"{min(values):.1f} to {max(values):.1f}" for values in (junk, f1))
    return {"Single seeds: junk; F1": "; ".join(ranges)}


def _from_light_curves(data: DataFolder, output: Output) -> None:
    planets, junk = (
        rows[rows.split.isin(HELD_OUT)]
        for rows in (raw.clear_planets(data), raw.full_mission_junk(data))
    )
    made = [injection for _, injection in raw.injections(data, HELD_OUT, 334)]
    groups: dict[str, list[Signal]] = {
        "Planets": raw.signals(data, planets),
        "Of those, TESS planets": raw.signals(data, planets[planets.mission == "tess"]),
        "Injected planets": [injection.signal for injection in made],
        "The same ephemerides alone": [injection.control for injection in made],
        "Junk on full-mission stars": raw.signals(data, junk),
    }
    rows = []
    for name, signals in groups.items():
        table = judged(fold(signal, "lightkurve") for signal in signals)
        rows.append(
            {"Signals": name}
            | {f"{p} over 0.5": str(Rate.of(table[p] > 0.5)) for p in ("p_transit", "p_planet")}
        )
    output.table("probabilities-raw", rows)
