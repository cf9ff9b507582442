"""Whether an embedding describes a TESS signal's object, and not its photometry."""

from typing import Any

import numpy as np
import pandas as pd
from lightkurve import LightCurveCollection
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.numerics.arrays import Bools, Floats
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.views.fold import Fold, fold

from .autoencoders import TITLES, embed
from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .verdicts import clear_signals

_VOTERS, _NEAREST, _THINNING, _RESAMPLINGS = 15, 5, 3, 1000
_IMPOSTORS = ["FALSE POSITIVE", "ECLIPSING BINARY"]


def survey_folds(data: DataFolder, rows: pd.DataFrame, step: int = 1) -> list[Fold]:
    """At the catalogue's ephemeris, of one point in ``step``."""

    def folded(row: Any) -> Fold:
        curves = LightCurveCollection([lc[::step] for lc in data.survey_curve(row.star)])
        return fold(prepare(curves, survey_ephemeris(row, refined=True)), "lightkurve")

    return list(map(folded, rows.itertuples()))


def share_of_planets(points: Floats, others: Floats, is_planet: Bools, own: Bools) -> Floats:
    """Among the nearest ``others`` of each point, but for those of its ``own`` star."""
    distance = np.where(own, np.inf, cdist(points, others))
    return is_planet[np.argsort(distance)[:, :_VOTERS]].mean(1)


def finds_itself(thinned: Floats, whole: Floats, places: Any) -> Bools:
    """``places`` says which row of ``whole`` is each thinned signal's own."""
    return (np.argsort(cdist(thinned, whole))[:, :_NEAREST] == places[:, None]).any(1)


def measured(data: DataFolder, models: list[str]) -> list[dict[str, Any]]:
    rows = clear_signals(data).query("mission == 'tess'")
    unseen, is_planet = (rows.split != "train").to_numpy(), (rows.label == "planet").to_numpy()
    whole, thinned = survey_folds(data, rows), survey_folds(data, rows[unseen], _THINNING)
    stars, truth, found = rows.star.to_numpy(), is_planet[unseen], []
    own = stars[unseen, None] == stars[~unseen]
    for model in models:
        embeddings = embed(whole, model)
        mu = np.array(embeddings)
        by_survey = share_of_planets(mu[unseen], mu[~unseen], is_planet[~unseen], own)
        named = [embeddings[n].neighbors(_VOTERS)["disposition"] for n in np.flatnonzero(unseen)]
        impostors = np.isin(named, _IMPOSTORS)
        itself = finds_itself(np.array(embed(thinned, model)), mu, np.flatnonzero(unseen))
        found.append(
            {
                "Model": TITLES[model],
                "AUC, by the survey's signals": _Area(truth, by_survey),
                "AUC, by `neighbors`": _Area(truth, -impostors.mean(1)),
                "Impostors among the five `neighbors` of a planet": Rate.of(
                    impostors[truth, :_NEAREST].ravel()
                ),
                "Thinned signals that find themselves": Rate.of(itself),
            }
        )
    return found


class _Area:
    """The area under the ROC curve, which prints with its bootstrap interval."""

    def __init__(self, truth: Bools, score: Floats) -> None:
        self.value, rng = roc_auc_score(truth, score), np.random.default_rng(0)
        draws = rng.integers(len(truth), size=(_RESAMPLINGS, len(truth)))
        self.interval = np.percentile(
            [roc_auc_score(truth[n], score[n]) for n in draws], [2.5, 97.5]
        )

    def __str__(self) -> str:
        return "{:.2f} ({:.2f} to {:.2f})".format(self.value, *self.interval)


def evaluate(data: DataFolder, output: Output) -> None:
    output.table("neighbours", measured(data, ["multiview", "s-vrae"]))
