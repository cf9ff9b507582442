"""What each example teaches the classifiers, and how much it weighs."""

import pandas as pd
import torch

from lightkurve_vae.networks.classifier import ensemble_inputs
from lightkurve_vae.networks.tensors import Batch
from lightkurve_vae.training.examples import Examples

# Each set of folds' share of the loss. Light curves have the rest, shared among the products by
# their numbers. Within a product the two classes weigh the same, so it says nothing of the label.
FOLD_SHARES = {
    "transit": {"kepler folds": 0.33, "qlp folds": 0.3, "spoc folds": 0.07},
    "planet": {"kepler folds": 0.5, "qlp folds": 0.06, "spoc folds": 0.2},
}
# A real signal counts for this many synthetic ones. Kepler's false positives include many that look
# like junk, so its planets count for as many of those.
_TRUST = 3
_IS_PLANET = {"CONFIRMED": 1.0, "FALSE POSITIVE": 0.0, "ECLIPSING BINARY": 0.0}


def targets(metadata: pd.DataFrame, question: str) -> pd.Series:
    """1 or 0 for the examples that can answer the question, and NaN for the rest."""
    if question == "transit":
        return metadata.kind.map({"transit": 1.0, "junk": 0.0})
    metadata = metadata.reindex(columns=["source", "kind", "planet", "disposition", "scale_ppm"])
    # A KOI with no flux scale is nearly always a false positive, which would leak the label.
    labels = metadata.disposition.map(_IS_PLANET).mask(
        (metadata.source == "kepler") & metadata.scale_ppm.isna()
    )
    injected = (metadata.source == "synthetic") & (metadata.kind == "transit")
    return labels.mask(injected, metadata.planet.astype(float))


def labelled(examples: Examples, question: str, shares: dict[str, float] | None = None) -> Batch:
    """An ensemble's inputs, with a ``target`` and a ``weight`` for each row."""
    shares = shares or FOLD_SHARES[question]
    examples = examples[targets(examples.metadata, question).notna()]
    if question == "transit":
        return _weighted(examples, question, shares)
    # Catalogues know the stars of planets best. So each signal appears once with its star
    # blanked and once with it, if it has one, and each of the two sets is balanced on its own.
    star = examples.inputs["star"]
    blanked = Examples(examples.inputs | {"star": 0 * star}, examples.metadata)
    parts = [_weighted(part, question, shares) for part in (blanked, examples[star[:, 0] > 0])]
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def _weighted(examples: Examples, question: str, shares: dict[str, float]) -> Batch:
    metadata = examples.metadata
    target, product = targets(metadata, question), metadata["product"]
    sure = (question == "transit") & (metadata.source == "kepler") & metadata.planet
    trust = 1 + (_TRUST - 1) * (sure | (metadata.source == "raw"))
    of_curves = product[~product.isin(shares)].value_counts(normalize=True)
    share = product.map(shares | (of_curves * (1 - sum(shares.values()))).to_dict())
    weight = share * trust / trust.groupby([product, target]).transform("sum")
    extra = {"target": target, "weight": weight / weight.mean()}
    return ensemble_inputs(examples.inputs, question) | {
        name: torch.tensor(values.to_numpy("float32")) for name, values in extra.items()
    }
