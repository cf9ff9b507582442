"""What ``lc.vet(catalogue ephemeris)`` says of real planets, binaries and false positives."""

from typing import Any

import numpy as np
import pandas as pd

from lightkurve_vae.api import vet
from lightkurve_vae.classifier.probabilities import Classifier
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.vetting.verdict import CANDIDATE, FALSE_POSITIVE, NO_SIGNAL, NOT_A_TRANSIT

from .data_folder import DataFolder, survey_ephemeris
from .metrics import calibration_error, error_by_chance, f1_scores
from .output import Output

CLEAR_SNR = 13
REJECTED = (FALSE_POSITIVE, NOT_A_TRANSIT, NO_SIGNAL)


def clear_signals(data: DataFolder) -> pd.DataFrame:
    """The confirmed planets, binaries and false positives that show plainly in their curves."""
    rows = data.survey[data.survey.label.isin(["planet", "binary", "false_positive"])]
    return rows[rows.dip_seen & (rows.rough_snr >= CLEAR_SNR)]


def vetted(data: DataFolder, rows: pd.DataFrame) -> pd.DataFrame:
    """``rows`` with what their reports say, under the default settings."""

    def outcome(row: Any) -> dict[str, Any]:
        report = vet(data.survey_curve(row.star), survey_ephemeris(row))
        return {
            "verdict": report.verdict,
            "flags": report.flags,
            "p_planet": report.p_planet,
            "p_if": report.p_planet_if_transit,
        }

    return rows.join(pd.DataFrame(map(outcome, rows.itertuples()), index=rows.index))


def rates(table: pd.DataFrame) -> dict[str, Rate]:
    planets, others = table[table.label == "planet"], table[table.label != "planet"]
    return {
        "Planets that pass": Rate.of(planets.verdict == CANDIDATE),
        "Planets rejected": Rate.of(planets.verdict.isin(REJECTED)),
        "Binaries and false positives that pass": Rate.of(others.verdict == CANDIDATE),
    }


def evaluate(data: DataFolder, output: Output) -> None:
    table = vetted(data, clear_signals(data))
    tess, kepler = (table[table.mission == mission] for mission in ("tess", "kepler"))
    unseen = tess[tess.split != "train"]
    groups = {
        "TESS, outside train": unseen,
        **{f"Of those, {product}": rows for product, rows in unseen.groupby("product")},
        "TESS, test alone": tess[tess.split == "test"],
        "TESS, train": tess[tess.split == "train"],
        "Kepler, outside train": kepler[kepler.split != "train"],
    }
    output.table("verdicts", [{"Stars": name} | rates(rows) for name, rows in groups.items()])
    output.table(
        "verdicts-probabilities",
        [_scores(name, groups[name]) for name in ("TESS, outside train", "Kepler, outside train")],
    )
    output.table(
        "probabilities-cross-validation",
        [
            {
                "Mission": name,
                "Planets": scores["planets"],
                "Others": scores["others"],
                "Calibration error": scores["error"],
                "By chance, up to": scores["by_chance"],
            }
            for name in ("TESS", "Kepler")
            for scores in [Classifier.load().recipe["cross_validation"][name.lower()]]
        ],
    )
    output.table("verdicts-checks", _failures(tess))


def _scores(name: str, table: pd.DataFrame) -> dict[str, Any]:
    is_planet, odds = (table.label == "planet").to_numpy(), table.p_if.to_numpy()
    return {
        "Stars": name,
        "Planets": is_planet.sum(),
        "Others": (~is_planet).sum(),
        "Macro-F1 of p_planet": f"{f1_scores(is_planet, table.p_planet > 0.5)['F1-Ma']:.1f}",
        "Calibration error": calibration_error(odds, is_planet),
        "By chance, up to": error_by_chance(odds, is_planet, np.random.default_rng(0)),
    }


def _failures(table: pd.DataFrame) -> list[dict[str, Any]]:
    """How often each check fails, on all splits."""
    labels = {"planet": "Planets", "false_positive": "False positives", "binary": "Binaries"}
    return [
        {"Check": check}
        | {
            title: Rate.of([check in flags for flags in table["flags"][table.label == label]])
            for label, title in labels.items()
        }
        for check in sorted(table["flags"].explode().dropna().unique())
    ]
