"""The models and options with which signals are vetted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..classifier.probabilities import Classifier, checked_prior
from ..detrend.detrenders import checked_name
from ..lpp.map import LPPMap
from ..thresholds import DEFAULT, Thresholds
from ..vae.autoencoder import Autoencoder

DEFAULT_RESULTS = ("likeness", "probabilities", "embedding", "fit")
ALL_RESULTS = (*DEFAULT_RESULTS, "view")
Prior = float | Sequence[float]


@dataclass(frozen=True)
class Methods:
    """``detrend`` serves every part but the LPP metric, which has ``lpp_detrend``."""

    results: tuple[str, ...]
    prior: tuple[float, float]
    lpp_map: LPPMap
    network: Autoencoder
    classifier: Classifier
    detrend: str | None
    lpp_detrend: str | None
    refine: bool = True
    thresholds: Thresholds = DEFAULT

    @classmethod
    def chosen(
        cls,
        prior: Prior,
        lpp_map: str | Path | LPPMap,
        model: str | Path | Autoencoder,
        detrend: str | None,
        results: str | Sequence[str] = DEFAULT_RESULTS,
        refine: bool = True,
        thresholds: Thresholds | None = None,
    ) -> "Methods":
        names = [results] if isinstance(results, str) else list(results)
        if not names or not set(names) <= set(ALL_RESULTS):
            raise ValueError(f"results must be one or more of {ALL_RESULTS}, not {results!r}.")
        if not isinstance(thresholds, Thresholds | None):
            raise ValueError(f"thresholds must be a lightkurve_vae.Thresholds, not {thresholds!r}.")
        detrenders = (
            ("lightkurve", "adaptive-median")
            if detrend == "default"
            else (checked_name(detrend),) * 2
        )
        return cls(
            tuple(name for name in ALL_RESULTS if name in names),
            checked_prior(prior),
            LPPMap.load(lpp_map),
            Autoencoder.load(model),
            Classifier.load(),
            *detrenders,
            refine=bool(refine),
            thresholds=thresholds or DEFAULT,
        )

    @property
    def models_transit(self) -> bool:
        """Whether a transit is fitted and timed. The papers' methods alone need neither."""
        return "fit" in self.results or "probabilities" in self.results

    @property
    def gives_verdict(self) -> bool:
        return "likeness" in self.results and "probabilities" in self.results

    @property
    def description(self) -> dict[str, Any]:
        """All that decides the numbers."""
        models = [self.lpp_map.label, self.network.label, self.classifier.label]
        return {
            "results": list(self.results),
            "prior": list(self.prior),
            "models": models,
            "detrend": [str(self.detrend), str(self.lpp_detrend)],
            "refine": self.refine,
            "thresholds": repr(self.thresholds),
        }
