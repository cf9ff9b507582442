"""Findings as the columns of a result table."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from astropy.table import MaskedColumn, Table

from ..inputs.ephemeris import Ephemeris
from ..numerics.arrays import Floats
from ..result import epoch_bjd
from ..thresholds import CHECK_NAMES
from ..views.fold import GLOBAL_BINS
from .findings import Findings
from .methods import Methods

Row = dict[str, Any]
SEPARATOR = " | "
_BLANKS = {float: np.nan, int: -1, bool: False, str: ""}


class Column(NamedTuple):
    """``read`` takes the column's value from a part of the findings. None leaves it masked."""

    kind: type
    read: Callable[[Any], Any]
    unit: str | None = None


def _field(path: str, kind: type = float, unit: str | None = None) -> Column:
    return Column(kind, attrgetter(path), unit)


def _fields(*names: str) -> dict[str, Column]:
    return {name: _field(name) for name in names}


def _with_error(name: str, path: str, unit: str | None) -> dict[str, Column]:
    return {name + end: _field(path + end, unit=unit) for end in ("", "_err")}


def _outcome(name: str) -> Column:
    return Column(str, lambda found: found.checks[name].outcome if name in found.checks else "")


def _as_numbers(ephemeris: Ephemeris) -> str:
    """The period, the epoch and the duration, in days."""
    epoch = epoch_bjd(ephemeris) or ephemeris.epoch_time.value
    assert ephemeris.duration is not None
    return f"{ephemeris.period.value} {epoch} {ephemeris.duration.value}"


_EPHEMERIS = {
    "period": _field("ephemeris.period", unit="d"),
    "period_err": _field("ephemeris.period_err", unit="d"),
    "epoch_time": _field("ephemeris.epoch_time"),
    "epoch_time_err": _field("ephemeris.epoch_time_err", unit="d"),
    "time_format": Column(
        str, lambda found: found.ephemeris.epoch_time.format if epoch_bjd(found.ephemeris) else ""
    ),
    "epoch_bjd": Column(float, lambda found: epoch_bjd(found.ephemeris)),
    "duration_hours": Column(float, lambda found: found.ephemeris.duration.value * 24, "h"),
    "single": _field("ephemeris.single", bool),
    "alias_periods": Column(
        str, lambda found: " ".join(f"{alias.value:.12g}" for alias in found.ephemeris.aliases)
    ),
    "searched_span": _field("ephemeris.searched_span", unit="d"),
}
_SIGNAL = {
    "name": _field("target", str),
    **_EPHEMERIS,
    "excluded": Column(str, lambda found: SEPARATOR.join(map(_as_numbers, found.excluded))),
}
_VERDICT = {
    "verdict": _field("verdict", str),
    "reasons": Column(str, lambda found: SEPARATOR.join(found.reasons)),
}
_TESTS = {
    "flags": Column(str, lambda found: " ".join(found.flags)),
    "snr": _field("snr"),
    "false_alarm_probability": _field("false_alarm_probability"),
    "events": _field("tests.events", int),
    "odd_even_sigma": _field("tests.odd_even_sigma"),
    "odd_even_differ": _field("tests.odd_even_differ", bool),
    "secondary_sigma": Column(
        float, lambda found: found.secondary.sigma if found.secondary else found.tests.second_sigma
    ),
    "secondary_found": Column(bool, lambda found: "secondary" in found.warnings_by_topic),
}
_CHECKS = {
    "refined": _field("refined", bool),
    "suggested_period": _field("suggested_period", unit="d"),
    **_with_error("secondary_depth", "secondary_depth", None),
    **{f"check_{name}": _outcome(name) for name in CHECK_NAMES},
}
_TRANSITS = {
    **_with_error("fit_period", "ephemeris.period", "d"),
    "fit_epoch_bjd": _SIGNAL["epoch_bjd"],
    "fit_epoch_err": _SIGNAL["epoch_time_err"],
    "aliases": Column(int, lambda transits: len(transits.ephemeris.aliases)),
    "transits_timed": Column(int, lambda transits: transits.used.sum()),
}
_LIKENESS = {
    **_fields("lpp", "threshold"),
    "is_transit_like": _field("is_transit_like", bool),
    **_fields("percentile", "normalized"),
    "lpp_map": _field("model", str),
}
_ODDS = {
    "p_transit": _field("transit"),
    "p_planet": _field("planet"),
    "p_planet_if_transit": _field("planet_if_transit"),
    "classifier": _field("model", str),
}
_FIT = {
    **_fields("radius_ratio", "radius_ratio_err", "impact", "impact_err", "depth", "depth_err"),
    **_fields("smse", "reduced_chi2"),
    "fit_duration_hours": _field("duration", unit="h"),
    "fit_converged": _field("converged", bool),
}
_PLANET = {
    **_with_error("planet_radius", "radius", "earthRad"),
    **_with_error("a_over_rstar", "a_over_rstar", None),
    **_with_error("density_ratio", "density_ratio", None),
    **_with_error("equilibrium_temperature", "equilibrium_temperature", "K"),
    **_with_error("insolation", "insolation", None),
}
_EMBEDDING = {"anomaly": _field("anomaly"), "embedding_model": _field("model", str)}
_WARNINGS = {"warnings": Column(str, lambda found: SEPARATOR.join(found.warnings))}
UNITS = {
    name: column.unit
    for group in (_SIGNAL, _CHECKS, _TRANSITS, _FIT, _PLANET)
    for name, column in group.items()
    if column.unit
}


def _numbered(name: str, count: int, read: Callable[[Any], Floats]) -> dict[str, Column]:
    def at(index: int) -> Column:
        return Column(float, lambda part: read(part)[index])

    return {f"{name}_{index}": at(index) for index in range(count)}


def _groups(methods: Methods) -> Sequence[tuple[str | None, dict[str, Column]]]:
    """The columns that these methods fill, by the part of the findings that they read."""
    wanted, latent = methods.results, methods.network.latent
    embedding = _EMBEDDING | _numbered("mu", latent, attrgetter("mu"))
    embedding |= _numbered("sigma", latent, attrgetter("sigma"))
    view = _numbered("view", GLOBAL_BINS * ("view" in wanted), attrgetter("flux"))
    groups = [
        (True, None, _SIGNAL),
        (methods.gives_verdict, None, _VERDICT),
        (True, None, _TESTS),
        (methods.models_transit, None, _CHECKS),
        (methods.models_transit, "transits", _TRANSITS),
        ("likeness" in wanted, "likeness", _LIKENESS),
        ("probabilities" in wanted, "odds", _ODDS),
        ("fit" in wanted, "fit", _FIT),
        ("fit" in wanted, "planet", _PLANET),
        ("embedding" in wanted, "embedding", embedding),
        (True, "view", view),
        (True, None, _WARNINGS),
    ]
    return [(part, group) for is_filled, part, group in groups if is_filled]


def columns(methods: Methods) -> dict[str, type]:
    """Each column's type. They do not depend on which rows succeed."""
    return {name: column.kind for _, group in _groups(methods) for name, column in group.items()}


def ephemeris_row(ephemeris: Ephemeris) -> Row:
    """The columns of a peak that was not vetted."""
    return _cells(_EPHEMERIS, SimpleNamespace(ephemeris=ephemeris))


def in_one_cell(texts: Sequence[str]) -> str:
    """Each once, and none that is empty."""
    return SEPARATOR.join(filter(None, dict.fromkeys(texts)))


def _cells(group: dict[str, Column], part: Any) -> Row:
    row = {}
    for name, column in group.items():
        value = column.read(part)
        value = getattr(value, "value", value)
        if value is not None and not (column.kind is float and np.isnan(value)):
            row[name] = column.kind(value)
    return row


def as_row(findings: Findings, methods: Methods) -> Row:
    """Plain Python values. A column that has none is left out."""
    row: Row = {}
    for name_of_part, group in _groups(methods):
        if (part := getattr(findings, name_of_part) if name_of_part else findings) is not None:
            row |= _cells(group, part)
    return row


def as_table(rows: Sequence[Row], columns: dict[str, type], meta: dict[str, Any]) -> Table:
    """A number that a row lacks is masked. Text is empty."""
    table = Table(meta=meta)
    for name, kind in columns.items():
        cells = [row.get(name) for row in rows]
        values: np.ndarray = np.array(
            [_BLANKS[kind] if cell is None else cell for cell in cells], dtype=kind
        )
        missing = [cell is None for cell in cells]
        table[name] = (
            MaskedColumn(values, mask=missing) if kind is not str and any(missing) else values
        )
        table[name].unit = UNITS.get(name)
    return table
