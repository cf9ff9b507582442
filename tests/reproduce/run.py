"""Every table of ``docs/results`` that needs no other tool."""

from collections.abc import Sequence
from pathlib import Path

from . import (
    autoencoders,
    blind,
    centroids,
    coverage,
    false_alarms,
    fits,
    flattened,
    literature,
    long_chain,
    lpp_folds,
    lpp_raw,
    neighbours,
    own_priors,
    pixels,
    probabilities,
    search,
    survey,
    transit_times,
    validation,
    variable_stars,
    verdicts,
)
from .data_folder import DataFolder
from .output import Output

PARTS = {
    "lpp-folds": lpp_folds.evaluate,
    "lpp-tunables": lpp_folds.tunables,
    "lpp-raw": lpp_raw.evaluate,
    "fits": fits.evaluate,
    "coverage": coverage.evaluate,
    "emcee": long_chain.evaluate,
    "literature": literature.evaluate,
    "flattened": flattened.evaluate,
    "transits": transit_times.evaluate,
    "search": search.evaluate,
    "blind": blind.evaluate,
    "variable-stars": variable_stars.evaluate,
    "false-alarms": false_alarms.evaluate,
    "significance": false_alarms.calibrate,
    "centroids": centroids.evaluate,
    "pixels": pixels.evaluate,
    "probabilities": probabilities.evaluate,
    "verdicts": verdicts.evaluate,
    "neighbours": neighbours.evaluate,
    "vespa": validation.beside_vespa,
    "impostors": validation.impostors,
    "fpp-calibration": own_priors.calibration,
    "brute-force": own_priors.beside_brute_force,
    "known": survey.known,
    "completeness": survey.completeness,
    "reconstruction": autoencoders.reconstruction,
    "representation": autoencoders.representation,
}


def evaluate(data: Path, output: Path, only: Sequence[str] = tuple(PARTS)) -> None:
    if unknown := set(only) - set(PARTS):
        raise ValueError(f"There is no part {sorted(unknown)}. The parts are {list(PARTS)}.")
    folder = DataFolder(data)
    for name in only:
        PARTS[name](folder, Output(output))
