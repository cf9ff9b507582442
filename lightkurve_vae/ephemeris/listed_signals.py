"""Reading each star once, and preparing its signals with the others left out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lightkurve import LightCurveCollection

from ..inputs.curves.curve import Curve, read_curve
from ..inputs.curves.files import read_light_curve
from ..inputs.curves.given_units import GivenUnits
from ..inputs.lists.signal_list import Entry
from ..inputs.signal import Signal
from ..inputs.star import SIZE_KEYS
from ..output.text import without_folders
from .matching import same_body
from .prepare import prepare

T = TypeVar("T")


def by_star(entries: list[Entry]) -> list[list[Entry]]:
    stars = defaultdict(list)
    for entry in entries:
        if not entry.error:
            stars[entry.star].append(entry)
    return list(stars.values())


class ListedStar:
    """The entries that share one light curve."""

    def __init__(self, entries: list[Entry], detrend: str | None) -> None:
        self.detrend = detrend
        self.curve = read_star(entries, flat=detrend is None)
        self.known: dict[int, Signal] = {}
        for entry in entries:
            if len(entries) > 1 and entry.period is not None and not self.curve.bin_width:
                # A faulty row is reported when its own turn comes.
                with suppress(ValueError):
                    self.known[entry.row] = self._prepare(entry, [])

    def signal(self, entry: Entry) -> Signal:
        if entry.excluded:
            return self._prepare(entry, list(entry.excluded))
        own = self.known.get(entry.row)
        others = [other for row, other in self.known.items() if row != entry.row]
        # Excluding an alias would erase a signal, and excluding its secondary would hide a binary.
        apart = [x for x in others if not (own and same_body(own, x, x.duration / 2))]
        signal = self._prepare(entry, [other.ephemeris for other in apart])
        if len(apart) == len(others):
            return signal
        note = "Another listed signal has this period or these transits, and was not excluded."
        return replace(signal, warnings=signal.warnings | {"not excluded": note})

    def _prepare(self, entry: Entry, exclude: list[Any]) -> Signal:
        period, epoch_time, duration = entry.ephemeris
        return prepare(
            with_stellar(self.curve, entry.stellar),
            period,
            epoch_time,
            duration,
            self.detrend,
            exclude,
            progress=False,
        )


def read_star(entries: list[Entry], flat: bool) -> Curve:
    """The light curve that these entries share. A bad file among good ones gives a warning."""
    options = {}
    for name in ("time_format", "flux_unit"):
        stated = {value.lower() for entry in entries if (value := getattr(entry, name))}
        if len(stated) > 1:
            raise ValueError(f"The rows of this file disagree on {name}: {sorted(stated)}.")
        options[name] = stated.pop() if stated else None
    assumed = next(filter(None, (entry.assumed_time_format for entry in entries)), None)
    units = GivenUnits(
        **options, assumed_time_format=assumed, assumed_flux_unit=entries[0].assumed_flux_unit
    )
    if not (paths := entries[0].paths):
        return read_curve(entries[0].source, flux_unit=units.flux(None), flat=flat)
    curves, faults = {}, []
    for path in paths:
        try:
            curves[path] = read_light_curve(path, units)
        except (ValueError, OSError) as error:
            faults.append(str(error))
    join = partial(read_curve, flux_unit=units.flux_unit, flat=flat)
    try:
        curve = join(LightCurveCollection(list(curves.values())))
    except ValueError as error:
        usable = _usable(curves, units, faults) if len(curves) > 1 else []
        if not usable:
            raise ValueError(" ".join(faults) or str(error)) from error
        curve = join(LightCurveCollection(usable))
    said = without_folders(" ".join(faults), *(path.parent for path in paths))
    unread = {"unread": f"Some of the star's files are not used. {said}"}
    return replace(curve, warnings=curve.warnings | unread) if faults else curve


def _usable(curves: dict[Path, Any], units: GivenUnits, faults: list[str]) -> list[Any]:
    """The light curves that can be joined. Why the others cannot is added to ``faults``."""
    usable = []
    for path, lc in curves.items():
        try:
            if not read_curve(lc, flux_unit=units.flux_unit).time_system.labelled:
                raise ValueError("It does not say how it counts time. Give time_format.")
            usable.append(lc)
        except ValueError as error:
            faults.append(f"{path}: {error}")
    return usable


def with_stellar(curve: Curve, stellar: dict[str, Any]) -> Curve:
    """A row's star in place of the header's. A radius and a logg go together, so never mix."""
    replaced = {*stellar, *(f"{key}_ERR" for key in stellar)}
    if replaced.intersection(SIZE_KEYS):
        replaced.update(SIZE_KEYS)
    kept = {key: value for key, value in curve.meta.items() if key not in replaced}
    return replace(curve, meta=kept | stellar)


def each_signal(
    entries: list[Entry], detrend: str | None, use: Callable[[Entry, Signal], T]
) -> Iterator[T]:
    """Apply ``use`` in the order of the rows, where one bad row must stop everything."""
    stars = {group[0].star: group for group in by_star(entries)}
    star, current = None, None
    for entry in entries:
        try:
            if entry.error:
                raise ValueError(entry.error)
            if star is None or entry.star != current:
                star, current = ListedStar(stars[entry.star], detrend), entry.star
            result = use(entry, star.signal(entry))
        except ValueError as error:
            raise ValueError(
                f"Signal {entry.row + 1} of {len(entries)} cannot be used: {error}"
            ) from error
        yield result
