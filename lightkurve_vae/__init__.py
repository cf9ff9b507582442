"""Judge transit signals in Kepler, K2 and TESS light curves.

Importing this package adds ``fold_global``, ``fold_local``, ``transit_likeness``,
``to_vae_embedding``, ``fit_transit``, ``measure_transits``, ``vet``, ``find_ephemeris`` and
``find_transits`` to lightkurve's light curves.
"""

from importlib import import_module
from typing import Any

from . import quiet_import  # isort: skip  # noqa: F401 (it must come first)
from . import accessors
from .api import (
    find_ephemeris,
    fit_transit,
    fold_global,
    fold_local,
    load_model,
    measure_transits,
    to_vae_embedding,
    transit_likeness,
    vet,
)
from .checks.check import Check
from .inputs.ephemeris import Ephemeris
from .inputs.star import Star
from .lpp.likeness import TransitLikeness
from .lpp.map import LPPMap
from .lpp.recipe import LPPRecipe
from .thresholds import Thresholds
from .vae.autoencoder import Autoencoder
from .vae.embedding import Embedding
from .version import __version__
from .vetting.find_transits import find_transits

# These bring in scikit-learn, batman or joblib, so they are imported on first use.
_LAZY = {
    "Completeness": "vetting.completeness",
    "LocalityPreservingProjection": "lpp.projection",
    "Posterior": "posterior.result",
    "SystemPosterior": "posterior.result",
    "Report": "vetting.report",
    "Validation": "validation.result",
    "DifferenceImage": "position.result",
    "System": "vetting.system",
    "sample_anomalies": "catalog.sample",
    "sample_neighbors": "catalog.sample",
    "Planet": "transit.planet",
    "Transits": "transit.transits",
    "TransitFit": "transit.result",
    "inject_and_recover": "vetting.completeness",
    "read": "inputs.curves.files",
    "search_catalog": "catalog.search_stars",
    "simulate": "simulation.simulate",
    "train": "training.train",
    "vet_catalog": "catalog.vet_list",
}
__all__ = [
    "Autoencoder",
    "Check",
    "Embedding",
    "Ephemeris",
    "LPPMap",
    "LPPRecipe",
    "Star",
    "Thresholds",
    "TransitLikeness",
    "__version__",
    "find_ephemeris",
    "find_transits",
    "fit_transit",
    "fold_global",
    "fold_local",
    "load_model",
    "measure_transits",
    "to_vae_embedding",
    "transit_likeness",
    "vet",
    *_LAZY,
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(__all__)


accessors.attach()
