"""The members of a collection, or of a stitched light curve, as one curve."""

from __future__ import annotations

import re
from collections import ChainMap, defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...numerics.arrays import Bools
from ..star import SIZE_KEYS, TEMPERATURE_KEYS, best_stellar
from ..time_system import common_time_system, mission_of
from ..warnings import Warnings
from .crowding import FLUX_SHARE, aperture_share, flux_share
from .products import rows_to_use, stitched_members

if TYPE_CHECKING:
    from .curve import Curve

# The fields of a curve that have a value at each point.
PER_POINT = ("time", "flux", "centroid", "sap_flux", "flattened_flux")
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
    # Whatever is decided by order from here on, the order is the data's own.
    parts = sorted(parts, key=lambda part: (-len(part.time), part.time[0], part.flux.sum()))
    time_system = common_time_system([part.time_system for part in parts])
    keep = rows_to_use([part.time for part in parts], [part.flux for part in parts])
    used = [part.without(~rows) for part, rows in zip(parts, keep, strict=True) if rows.any()]
    meta = _common_meta(used, parts)
    used = [_at_share(part, meta[FLUX_SHARE]) for part in used]
    exposures = {part.exposure for part in used}
    curve = replace(
        used[0],
        **{name: _end_to_end(used, name) for name in PER_POINT},
        time_system=time_system,
        meta=meta,
        exposure=exposures.pop() if len(exposures) == 1 else None,
        left_out={},
        warnings=dict(ChainMap(*(part.warnings for part in used))) | _product_warnings(parts, keep),
    )
    for part in used:
        for reason, count in part.left_out.items():
            curve = curve.noting(reason, count)
    return curve


def _common_meta(used: list[Curve], parts: list[Curve]) -> dict[str, Any]:
    """Each member's header describes its own flux. Any of them may know the star."""
    metas = [part.meta for part in used + parts]
    stellar = (*SIZE_KEYS, *TEMPERATURE_KEYS)
    # Some products write 0 where they have no magnitude or position.
    stated = ({key: value for key, value in meta.items() if np.any(value != 0)} for meta in metas)
    meta = {key: value for key, value in ChainMap(*stated).items() if key not in stellar}
    # Newer data come with a newer catalogue.
    newest_first = sorted(parts, key=lambda part: -part.time[-1])
    meta |= best_stellar([part.meta for part in newest_first])
    # The centroid check allows for the most crowded aperture.
    meta["CROWDSAP"] = min(filter(None, (aperture_share(part.meta) for part in used)), default=None)
    return meta | {FLUX_SHARE: max(flux_share(part.meta) for part in used)}


def _at_share(part: Curve, share: float) -> Curve:
    """With its dips as deep as in a flux of which the star has this share."""
    gain = share / flux_share(part.meta)
    return part if gain == 1 else replace(part, flux=1 + gain * (part.flux - 1))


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
        f"from {part.time_system.time(part.time[~rows][0]).value:.1f} "
        f"({part.meta.get('AUTHOR', 'unnamed')}, {part.cadence * 1440:.3g} min)"
        for part, rows in zip(parts, keep, strict=True)
        if not rows.all()
    ]
    sentence = (
        "Several products cover the same days, and there the one with the least noise is used. "
        f"Left out: the light curve {', '.join(unused)}."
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
