"""``p_transit`` and ``p_planet``: the bundled classifiers' odds, at the user's priors."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..inputs.star import Star
from ..inputs.warnings import Warnings
from ..models.archive import Archive, cached, locate
from ..models.runner import Deferred, Network
from ..numerics.arrays import Floats
from ..views.fold import Fold
from ..views.warnings import range_warnings
from .inputs import classifier_inputs

_CAVEAT = "The probabilities rank signals, and do not validate a planet"
# A few thousand labels cannot vouch for anything surer than this.
_SUREST = 0.999
_MOST_WITHOUT_DIP = 0.01
# The factors on a planet's odds when the dip is found on the star. A centroid misses many blends.
_ON_TARGET = {"centroid": 1.3, "pixels": 2.0}
# A blend is found off its star some 40 times as often as a planet is. And however much the flux
# looks like a planet's, a few in a hundred such signals are blends.
_OFF_TARGET, _SUREST_OF_NO_BLEND = 1 / 40, 0.95
# Of the signals that fail the density check, about this share has wrong stellar values.
_STAR_WRONG = 0.15
_UNKNOWN_STAR = Star()


class Position(NamedTuple):
    """Where the dip was found, by the "centroid" or by the "pixels"."""

    method: str
    on_target: bool


class Probabilities(NamedTuple):
    """``planet_on_any_star`` is ``planet_if_transit`` with the stellar values left out."""

    transit: float
    planet_if_transit: float
    planet_on_any_star: float
    knew_star: bool
    knew_position: bool
    model: str
    warnings_by_topic: Warnings

    @property
    def planet(self) -> float:
        return self.transit * self.planet_if_transit

    def doubting_star(self) -> "Probabilities":
        """For a transit that does not suit its star, whose catalogued size may be what is wrong."""
        doubted = _STAR_WRONG * self.planet_on_any_star + (1 - _STAR_WRONG) * self.planet_if_transit
        return self._replace(planet_if_transit=max(doubted, self.planet_if_transit))

    @property
    def caveat(self) -> str:
        """What the probabilities could not take into account."""
        gaps = [] if self.knew_star else ["The star's size is not known"]
        gaps += [] if self.knew_position else ["Without a position they cannot see a blend"]
        return ". ".join([_CAVEAT, *gaps])


class Classifier(Network):
    @classmethod
    def load(cls, source: Any = "vetter") -> "Classifier":
        return cached(_open, locate(source, "classifier"))

    def judge(
        self,
        fold: Fold,
        prior: tuple[float, float],
        star: Star = _UNKNOWN_STAR,
        position: Position | None = None,
    ) -> Deferred[Probabilities]:
        present, inputs = fold.dips.present, classifier_inputs(fold, star)
        warnings = range_warnings(self.recipe["name"], self.recipe["ranges"], fold)
        lines = self.recipe["calibration"]["fold" if fold.signal.curve.is_fold else "light curve"]

        def finish(odds: Floats) -> Probabilities:
            transit = float(expit(calibrated(odds[0], *lines["transit"]) + logit(prior[0])))
            of_planet = given_position(calibrated(odds[1:], *lines["planet"]), position)
            planet, on_any_star = expit(of_planet + logit(prior[1]))
            return Probabilities(
                transit=transit if present else min(transit, _MOST_WITHOUT_DIP),
                planet_if_transit=float(planet),
                planet_on_any_star=float(on_any_star),
                knew_star=bool(inputs["star"].any()),
                knew_position=position is not None,
                model=self.label,
                warnings_by_topic=warnings,
            )

        return Deferred(self, "odds", inputs, finish)


def calibrated(log_odds: Floats, slope: float, intercept: float, lookalikes: float = 0.0) -> Floats:
    """By Platt's line. The share ``lookalikes`` of the other class shows no difference at all."""
    log_odds = slope * log_odds + intercept
    log_odds = log_odds - np.log1p(lookalikes * np.expm1(log_odds))
    return log_odds.clip(-logit(_SUREST), logit(_SUREST))


def given_position(log_odds: Floats, position: Position | None) -> Floats:
    if position is None:
        return log_odds
    if position.on_target:
        return np.minimum(log_odds + np.log(_ON_TARGET[position.method]), logit(_SUREST))
    return np.minimum(log_odds, logit(_SUREST_OF_NO_BLEND)) + np.log(_OFF_TARGET)


def transit_log_odds(fold: Fold) -> float:
    """That the dip is a transit or an eclipse, at even priors."""
    return float(logit(Classifier.load().judge(fold, (0.5, 0.5)).result().transit))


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
