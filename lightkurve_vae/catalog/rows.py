"""A worker's job: from the entries of a few stars to rows of plain values."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..checks.fold_checks import fold_warnings
from ..inputs.signal_list import Entry, Row
from ..search.listed_signals import Star
from ..vetting.methods import Methods, Parts, all_warnings, finish
from ..vetting.verdict import decide
from ..views.dips import Dips
from ..views.fold import GLOBAL_BINS, Fold

_LIKENESS = {
    "lpp": float,
    "threshold": float,
    "is_transit_like": bool,
    "percentile": float,
    "normalized": float,
}
_FIT = dict.fromkeys(
    ("radius_ratio", "radius_ratio_err", "impact", "impact_err", "depth", "depth_err", "smse"),
    float,
)
_TESTS = {"snr": float, "events": int, "odd_even_sigma": float, "odd_even_differ": bool}


def columns(methods: Methods) -> dict[str, type]:
    """The table's columns and their types, which do not depend on which rows succeed."""
    latent = range(methods.network.latent)
    own: dict[str, dict[str, type]] = {
        "likeness": {**_LIKENESS, "lpp_map": str},
        "probabilities": {
            **dict.fromkeys(("p_transit", "p_planet", "p_planet_if_transit"), float),
            "classifier": str,
        },
        "fit": {**_FIT, "fit_duration_hours": float, "fit_converged": bool},
        "embedding": {
            "anomaly": float,
            "embedding_model": str,
            **{f"{name}_{i}": float for name in ("mu", "sigma") for i in latent},
        },
        "view": {f"view_{i}": float for i in range(GLOBAL_BINS)},
    }
    table: dict[str, type] = {"name": str, "file": str, "period": float, "epoch_time": float}
    table |= {"time_format": str, "duration_hours": float}
    table |= {"verdict": str} if _has_verdict(methods.results) else {}
    table |= _TESTS | {"secondary_sigma": float, "secondary_found": bool}
    for name, its_columns in own.items():
        table |= its_columns if name in methods.results else {}
    return table | {"warnings": str, "error": str}


def _has_verdict(results: Any) -> bool:
    return "likeness" in results and "probabilities" in results


def vet_stars(stars: list[list[Entry]], methods: Methods) -> dict[int, Row]:
    """Rows by their number. Whatever goes wrong with one is written in it, and stops no other."""
    rows: dict[int, Row] = {}
    started = {}
    for entries in stars:
        try:
            star = Star(entries, methods.detrend)
        except Exception as error:
            rows |= {entry.row: _failure(error) for entry in entries}
            continue
        for entry in entries:
            try:
                main, parts = methods.start(star.signal(entry))
                # Only the figures of a fold are kept, so that a batch holds no light curves.
                started[entry.row] = (_signal_row(main), main.dips, fold_warnings(main), parts)
            except Exception as error:
                rows[entry.row] = _failure(error)
    with suppress(ValueError):
        finish([parts for *_, parts in started.values()])
    for number, (row, dips, warnings, parts) in started.items():
        try:
            finish([parts])  # does nothing unless the batch failed
            rows[number] = row | _result_row(parts, dips, row["period"])
            rows[number]["warnings"] = " | ".join(all_warnings(warnings, parts).values())
        except Exception as error:
            rows[number] = _failure(error)
    return rows


def _failure(error: Exception) -> Row:
    return {
        "error": " ".join((str(error) if isinstance(error, ValueError) else repr(error)).split())
    }


def _signal_row(fold: Fold) -> Row:
    signal, epoch = fold.signal, fold.signal.ephemeris.epoch_time
    return {
        "name": signal.curve.name,
        "period": signal.period,
        "epoch_time": float(epoch.value),
        "time_format": epoch.format if signal.curve.time_system.labelled else "",
        "duration_hours": signal.duration * 24,
        "secondary_sigma": fold.dips.second_sigma,
        "secondary_found": fold.dips.second_present,
    } | {name: getattr(fold.dips, name) for name in _TESTS}


def _result_row(parts: Parts, dips: Dips, period: float) -> Row:
    row: Row = {}
    if score := parts.get("likeness"):
        row |= {name: getattr(score, name) for name in _LIKENESS} | {"lpp_map": score.model}
    if odds := parts.get("probabilities"):
        row |= {"p_transit": odds.transit, "p_planet": odds.planet, "classifier": odds.model}
        row["p_planet_if_transit"] = odds.planet_if_transit
    if fit := parts.get("fit"):
        row |= {name: getattr(fit, name) for name in _FIT}
        row |= {"fit_duration_hours": float(fit.duration.value), "fit_converged": fit.converged}
    if z := parts.get("embedding"):
        row |= {"anomaly": z.anomaly, "embedding_model": z.model}
        row |= _numbered("mu", z.mu) | _numbered("sigma", z.sigma)
    if view := parts.get("view"):
        row |= _numbered("view", view.flux)
    if _has_verdict(parts):
        row["verdict"] = decide(dips, period, parts["likeness"], parts["probabilities"], fit)[0]
    return row


def _numbered(name: str, values: np.ndarray) -> Row:
    return {f"{name}_{i}": value for i, value in enumerate(values.tolist()) if not np.isnan(value)}
