"""From the classifiers' odds to probabilities that hold, for even prior odds."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from lightkurve_vae.classifier.probabilities import calibrated, given_position
from lightkurve_vae.networks.classifier import Classifiers, Ensemble
from lightkurve_vae.networks.export import arguments
from lightkurve_vae.networks.tensors import Batch
from lightkurve_vae.numerics.arrays import Floats
from lightkurve_vae.training.examples import Examples
from lightkurve_vae.training.loop import in_batches

from ..metrics import calibration_error, error_by_chance
from .labels import labelled
from .vetted import parts_by_star

# In the calibration for ready-made folds, the two missions weigh the same.
CATALOGUE_SHARES = {"kepler folds": 0.5, "qlp folds": 0.25, "spoc folds": 0.25}
# For the slope, the intercept and the share of lookalikes.
_START, _BOUNDS = (0.8, 0.0, 0.1), ((0.1, 3), (-4, 4), (0, 0.6))
_PARTS = 10


def log_odds(ensemble: Ensemble, data: Batch) -> Tensor:
    return in_batches(ensemble.eval(), arguments(ensemble.forward, data))


def calibration(module: Classifiers, validation: Examples, signals: pd.DataFrame) -> dict[str, Any]:
    """The arguments of `calibrated`, by the kind of input and the question.

    Injected binaries are far easier to tell from planets than the false positives that users meet.
    So planets on light curves are calibrated on real ``signals``, by their out-of-fold ``odds``.
    """
    folds = validation[validation.metadata["product"].isin(CATALOGUE_SHARES)]

    def line(question: str, examples: Examples, shares: Any = None) -> list[float]:
        data = labelled(examples, question, shares)
        odds = log_odds(getattr(module, question), data)
        fitted = LogisticRegression(C=100).fit(odds, data["target"], data["weight"])
        return [float(fitted.coef_[0, 0]), float(fitted.intercept_[0])]

    return {
        "light curve": {"transit": line("transit", validation), "planet": _fitted(_tess(signals))},
        "fold": {name: line(name, folds, CATALOGUE_SHARES) for name in ("transit", "planet")},
    }


def cross_validation(signals: pd.DataFrame) -> dict[str, dict[str, float]]:
    """How well calibrated each signal is by a curve that was fitted without its star."""
    part, chance = parts_by_star(signals.star, _PARTS), np.empty(len(signals))
    for number in range(_PARTS):
        curve = _fitted(_tess(signals[part != number]))
        chance[part == number] = expit(_planet_odds(signals[part == number], curve))
    found, rng = {}, np.random.default_rng(0)
    for mission in ("tess", "kepler"):
        own = (signals.mission == mission).to_numpy()
        pair = chance[own], (signals.label == "planet").to_numpy()[own]
        found[mission] = {
            "planets": int(pair[1].sum()),
            "others": int((~pair[1]).sum()),
            "error": round(calibration_error(*pair), 3),
            "by_chance": round(error_by_chance(*pair, rng), 3),
        }
    return found


def _tess(signals: pd.DataFrame) -> pd.DataFrame:
    """Most users bring TESS data, whose false positives are the harder ones."""
    return signals[signals.mission == "tess"]


def _planet_odds(signals: pd.DataFrame, curve: Any) -> Floats:
    odds = calibrated(signals.odds.to_numpy(), *curve)
    return np.array(list(map(given_position, odds, signals.position)))


def _fitted(signals: pd.DataFrame) -> list[float]:
    is_planet = (signals.label == "planet").to_numpy()
    sign, weight = np.where(is_planet, -1, 1), 1 / np.bincount(is_planet)[is_planet * 1]

    def log_loss(curve: Floats) -> float:
        return weight @ np.logaddexp(0, sign * _planet_odds(signals, curve))

    return minimize(log_loss, _START, bounds=_BOUNDS).x.tolist()
