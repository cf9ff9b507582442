"""The members of a collection, or of a stitched light curve, as one curve."""

from __future__ import annotations

import re
from collections import ChainMap, defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..numerics.arrays import Bools
from .products import rows_to_use, stitched_members
from .time_system import common_time_system, mission_of
from .warnings import Warnings

if TYPE_CHECKING:
    from .curve import Curve

# The fields of a curve that have a value at each point.
PER_POINT = ("time", "flux", "centroid", "sap_flux")
_LARGEST_MISSION_ID = 10**11


def best_of_stitched(curve: Curve) -> Curve:
    """``stitch()`` puts two products of one sector in one table, one after the other."""
    members = [rows[np.argsort(curve.time[rows])] for rows in stitched_members(curve.time)]
    keep = rows_to_use(*([values[rows] for rows in members] for values in (curve.time, curve.flux)))
    unused = np.concatenate([rows[~kept] for rows, kept in zip(members, keep, strict=True)])
    return curve.without(unused, "stitched products")


def joined(parts: list[Curve]) -> Curve:
    if any(part.folded_at for part in parts):
        raise ValueError("A collection must hold light curves, not folds.")
    _require_one_star(parts)
    time_system = common_time_system([part.time_system for part in parts])
    keep = rows_to_use([part.time for part in parts], [part.flux for part in parts])
    used = [part.without(~rows) for part, rows in zip(parts, keep, strict=True) if rows.any()]
    exposures = {part.exposure for part in used}
    curve = replace(
        used[0],
        **{name: _end_to_end(used, name) for name in PER_POINT},
        time_system=time_system,
        meta=dict(ChainMap(*(part.meta for part in used + parts))),
        exposure=exposures.pop() if len(exposures) == 1 else None,
        left_out={},
        warnings=dict(ChainMap(*(part.warnings for part in used))) | _product_warnings(parts, keep),
    )
    for part in used:
        for reason, count in part.left_out.items():
            curve = curve.noting(reason, count)
    return curve


def _require_one_star(parts: list[Curve]) -> None:
    stars = defaultdict(set)
    for part in parts:
        # One file says 1234, the next "1234" or "TIC 0001234".
        number = re.search(r"\d+", str(part.meta.get("TARGETID")))
        if number and (mission := mission_of(part.meta)):
            # TGLC and CDIPS may go by a Gaia number, which says nothing about a TIC number.
            stars[mission, int(number[0]) > _LARGEST_MISSION_ID].add(int(number[0]))
    for numbers in stars.values():
        if len(numbers) > 1:
            raise ValueError(
                f"The collection holds several stars ({', '.join(map(str, sorted(numbers)))}). "
                "Pass one star's light curves, or use vet_catalog."
            )


def _product_warnings(parts: list[Curve], keep: list[Bools]) -> Warnings:
    unused = [
        f"number {number} ({part.meta.get('AUTHOR', 'unnamed')}, {part.cadence * 1440:.3g} min)"
        for number, (part, rows) in enumerate(zip(parts, keep, strict=True), 1)
        if not rows.all()
    ]
    sentence = (
        "Several products cover the same days, and there the one with the least noise is used. "
        f"Left out: light curve {', '.join(unused)}."
    )
    return {"products": sentence} if unused else {}


def _end_to_end(parts: list[Curve], name: str) -> Any:
    """One field of all the parts, with NaN for those that lack it. None if they all do."""
    columns = [getattr(part, name) for part in parts]
    shapes = [column.shape[1:] for column in columns if column is not None]
    if not shapes:
        return None
    return np.concatenate(
        [
            np.full((len(part.time), *shapes[0]), np.nan) if column is None else column
            for part, column in zip(parts, columns, strict=True)
        ]
    )
