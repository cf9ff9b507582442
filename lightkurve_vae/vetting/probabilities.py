"""``p_transit`` and ``p_planet``: the bundled classifiers' odds, at the user's priors."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..inputs.warnings import Warnings
from ..models.archive import Archive, cached, locate
from ..models.runner import Deferred, Network
from ..numerics.arrays import Floats
from ..views.features import features
from ..views.fold import Fold
from ..views.warnings import range_warnings

CAVEAT = "From the flux alone: they cannot see a blend, and are not validation probabilities"
# A few thousand labels cannot vouch for anything surer than this.
_SUREST = 0.999
_MOST_WITHOUT_DIP = 0.01


class Probabilities(NamedTuple):
    transit: float
    planet_if_transit: float
    model: str
    warnings_by_topic: Warnings

    @property
    def planet(self) -> float:
        return self.transit * self.planet_if_transit


class Classifier(Network):
    @classmethod
    def load(cls, source: Any = "vetter") -> "Classifier":
        return cached(_open, locate(source, "classifier"))

    def judge(self, fold: Fold, prior: tuple[float, float]) -> Deferred[Probabilities]:
        present = fold.dips.present
        warnings = range_warnings(self.recipe["name"], self.recipe["ranges"], fold)

        def finish(odds: Floats) -> Probabilities:
            transit, planet = expit(odds.clip(-logit(_SUREST), logit(_SUREST)) + logit(prior))
            transit = transit if present else min(transit, _MOST_WITHOUT_DIP)
            return Probabilities(float(transit), float(planet), self.label, warnings)

        return Deferred(self, "odds", features(fold), finish)


def checked_prior(prior: Any) -> tuple[float, float]:
    try:
        transit, planet = np.broadcast_to(np.asarray(prior, dtype=float), 2)
    except (TypeError, ValueError):
        transit = planet = np.nan
    if not (0 < transit < 1 and 0 < planet < 1):
        raise ValueError(f"prior must be one number or two, each between 0 and 1, not {prior!r}.")
    return float(transit), float(planet)


def _open(path: Path) -> Classifier:
    return Classifier(Archive.read(path, "classifier"), path)
