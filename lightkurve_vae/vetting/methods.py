"""Running the chosen methods on a signal, for `vet` and for catalogues alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..detrend.detrenders import checked_name
from ..inputs.signal import Signal
from ..inputs.warnings import Warnings
from ..lpp.likeness import TransitLikeness
from ..lpp.map import LPPMap
from ..models.runner import Deferred, run_together
from ..transit.result import TransitFit
from ..vae.autoencoder import Autoencoder
from ..vae.embedding import Embedding
from ..views.fold import Fold, fold
from .probabilities import Classifier, checked_prior

DEFAULT_RESULTS = ("likeness", "probabilities", "embedding", "fit")
ALL_RESULTS = (*DEFAULT_RESULTS, "view")
Parts = dict[str, Any]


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

    @classmethod
    def chosen(
        cls,
        prior: Any,
        lpp_map: Any,
        model: Any,
        detrend: str | None,
        results: Any = DEFAULT_RESULTS,
    ) -> "Methods":
        names = [results] if isinstance(results, str) else list(results)
        if not names or not set(names) <= set(ALL_RESULTS):
            raise ValueError(f"results must be one or more of {ALL_RESULTS}, not {results!r}.")
        detrenders = (
            ("lightkurve", "median") if detrend == "default" else (checked_name(detrend),) * 2
        )
        return cls(
            tuple(name for name in ALL_RESULTS if name in names),
            checked_prior(prior),
            LPPMap.load(lpp_map),
            Autoencoder.load(model),
            Classifier.load(),
            *detrenders,
        )

    @property
    def description(self) -> dict[str, Any]:
        """All that decides the numbers."""
        models = [self.lpp_map.label, self.network.label, self.classifier.label]
        return {
            "results": list(self.results),
            "prior": list(self.prior),
            "models": models,
            "detrend": [str(self.detrend), str(self.lpp_detrend)],
        }

    def start(self, signal: Signal) -> tuple[Fold, Parts]:
        """The main fold, and each result by name. Those of networks wait for `finish`."""
        folded = cache(lambda detrend: fold(signal, detrend))
        main = folded(self.lpp_detrend if self.results == ("likeness",) else self.detrend)
        makers = {
            "likeness": lambda: TransitLikeness.of(folded(self.lpp_detrend), self.lpp_map),
            "probabilities": lambda: self.classifier.judge(main, self.prior),
            "embedding": lambda: Embedding.of(main, self.network),
            "fit": lambda: TransitFit.of(main),
            "view": main.global_view,
        }
        return main, {name: makers[name]() for name in self.results}


def finish(batch: Sequence[Parts]) -> None:
    """Run each network once for a batch of signals, and put its results in place."""
    for name in ALL_RESULTS:
        waiting = [parts for parts in batch if isinstance(parts.get(name), Deferred)]
        if waiting:
            for parts, result in zip(
                waiting, run_together([p[name] for p in waiting]), strict=True
            ):
                parts[name] = result


def all_warnings(own: Warnings, parts: Parts) -> Warnings:
    found = dict(own)
    for part in parts.values():
        found |= getattr(part, "warnings_by_topic", {})
    return found
