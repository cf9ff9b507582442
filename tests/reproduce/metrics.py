"""The measures of Mena et al. (2021), and those for rankings and probabilities."""

from itertools import combinations

import numpy as np
from scipy.signal import welch
from scipy.special import entr
from sklearn.feature_selection import mutual_info_regression
from sklearn.metrics import precision_recall_fscore_support

from lightkurve_vae.numerics.arrays import Bools, Floats
from lightkurve_vae.numerics.rates import Rate

_DRAWS = 1000


def reconstruction_metrics(views: Floats, reconstructions: Floats) -> dict[str, float]:
    """Averages over curves, each in units of its view's standard deviation."""
    scale = views.std(1, keepdims=True)
    residual = (views - reconstructions) / scale
    return {
        "RMSE": float(np.sqrt(np.mean(residual**2, axis=1)).mean()),
        "MAE": float(np.abs(residual).mean()),
        **smoothness(reconstructions / scale),
        "Spectral-H": spectral_entropy(residual),
    }


def smoothness(curves: Floats) -> dict[str, float]:
    early, late = (x - x.mean(1, keepdims=True) for x in (curves[:, :-1], curves[:, 1:]))
    norm = np.sqrt(np.sum(early**2, axis=1) * np.sum(late**2, axis=1))
    # A flat curve has no autocorrelation to speak of.
    varies = norm > 1e-12
    return {
        "Auto-C": float(np.mean(np.sum(early * late, axis=1)[varies] / norm[varies])),
        "Diff-M": float(np.abs(np.diff(curves)).mean()),
    }


def spectral_entropy(curves: Floats) -> float:
    power = welch(curves, nperseg=min(256, curves.shape[1]))[1]
    return float(entr(power / power.sum(1, keepdims=True)).sum(1).mean() / np.log(power.shape[1]))


def disentanglement(features: Floats) -> dict[str, float]:
    """Averages over the pairs of different features."""
    count = features.shape[1]
    pairs = tuple(np.array(list(combinations(range(count), 2))).T)
    correlation = np.atleast_2d(np.corrcoef(features.T))[pairs]
    information = np.array(
        [mutual_info_regression(features, column, random_state=0) for column in features.T]
    )
    own = information.diagonal()
    return {
        "Pcorr": float(correlation.mean()),
        "Pcorr-A": float(np.abs(correlation).mean()),
        "MI": float(information[pairs].mean()),
        "N-MI": float((information / np.sqrt(np.outer(own, own)))[pairs].mean()),
    }


def f1_scores(is_planet: Bools, predicted: Bools) -> dict[str, float]:
    """Precision, recall and F1 in percent for each class, and the macro average of F1."""
    table = 100 * np.array(
        precision_recall_fscore_support(is_planet, predicted, zero_division=0)[:3]
    )
    scores = {
        f"{kind} {name}": float(table[row, column])
        for column, kind in enumerate(("Non-planet", "Planet"))
        for row, name in enumerate(("P", "R", "F1"))
    }
    return scores | {"F1-Ma": float(table[2].mean())}


def rejected_at(distance: Floats, keep: Bools, junk: Bools, share: float) -> Rate:
    """The junk beyond the lowest cut that keeps at least ``share`` of ``keep``."""
    return Rate.of(distance[junk] > np.quantile(distance[keep], share, method="inverted_cdf"))


def reliability(probability: Floats, truth: Bools, bins: int = 10) -> tuple[Floats, Floats]:
    """Mean probability and observed share in bins of equal weight, with the classes balanced."""
    order = np.argsort(probability)
    probability, truth = probability[order], truth[order]
    weight = np.where(truth, 0.5 / truth.sum(), 0.5 / (~truth).sum())
    index = ((np.cumsum(weight) - weight / 2) * bins).astype(int)
    total = np.bincount(index, weight)
    stated, observed = (
        np.bincount(index, weight * x)[total > 0] / total[total > 0] for x in (probability, truth)
    )
    return stated, observed


def calibration_error(probability: Floats, truth: Bools) -> float:
    stated, observed = reliability(probability, truth)
    return float(np.abs(stated - observed).mean())


def error_by_chance(probability: Floats, truth: Bools, rng: np.random.Generator) -> float:
    """The calibration error that these probabilities would stay under 19 times in 20, if exact."""
    weight = np.where(truth, 1 / truth.sum(), 1 / (~truth).sum())
    classes = [(truth.sum(), weight * probability), ((~truth).sum(), weight * (1 - probability))]
    drawn = [rng.choice(probability, (_DRAWS, n), p=share / share.sum()) for n, share in classes]
    labels = np.arange(len(truth)) < truth.sum()
    return float(np.quantile([calibration_error(row, labels) for row in np.hstack(drawn)], 0.95))
