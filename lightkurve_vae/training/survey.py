"""A user's signals as training examples."""

from typing import Any

import numpy as np
from tqdm import tqdm

from ..ephemeris.listed_signals import each_signal
from ..inputs.lists.signal_list import Entry
from ..inputs.signal import Signal
from ..views.fold import GLOBAL_BINS, fold
from .examples import Example, Examples, read_example, with_copies

LEAST_SIGNALS = 32


def read_examples(
    entries: list[Entry],
    detrend: str | None,
    module: Any,
    select: bool,
    progress: bool,
    rng: np.random.Generator,
) -> Examples:
    _require_enough(len(entries), "were given")
    stars = {
        star: number for number, star in enumerate(dict.fromkeys(entry.star for entry in entries))
    }
    kind, bins = module.settings["kind"], module.settings.get("bins", GLOBAL_BINS)

    def example(entry: Entry, signal: Signal) -> Example:
        name = entry.name or signal.curve.name or f"signal {entry.row + 1}"
        known = {"disposition": ""} | entry.labels | {"name": name, "star": stars[entry.star]}
        found = read_example(folded := fold(signal, detrend), known, kind, bins, select)
        return with_copies(found, folded, rng) if kind == "multiview" else found

    rows = each_signal(entries, detrend, example)
    examples = Examples.of(tqdm(rows, "Folding", len(entries), unit="signal", disable=not progress))
    _require_enough(int(examples.metadata.selected.sum()), "passed the selection")
    return examples


def _require_enough(count: int, how: str) -> None:
    if count < LEAST_SIGNALS:
        raise ValueError(
            f"Too few signals to train on: {count} {how}, and at least {LEAST_SIGNALS} are needed. "
            "A useful model takes a thousand or more."
        )


def hold_out(
    examples: Examples, share: float, rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """Split by star, so that validation sees no light curve that training did."""
    metadata = examples.metadata
    group = (
        metadata.star
        if metadata.star[metadata.selected].nunique() >= 10
        else metadata.index.to_series()
    )
    candidates = group[metadata.selected].unique()
    held = group.isin(rng.permutation(candidates)[: max(round(share * len(candidates)), 1)])
    return examples[~held], examples[held]
