"""Reading each star once, and preparing its signals with the others left out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from lightkurve import LightCurveCollection

from ..inputs.curve import Curve, read_curve
from ..inputs.files import read
from ..inputs.signal import Signal
from ..inputs.signal_list import Entry
from .prepare import prepare

T = TypeVar("T")


def by_star(entries: list[Entry]) -> list[list[Entry]]:
    stars = defaultdict(list)
    for entry in entries:
        if not entry.error:
            stars[entry.star].append(entry)
    return list(stars.values())


class Star:
    """The entries that share one light curve."""

    def __init__(self, entries: list[Entry], detrend: str | None) -> None:
        self.detrend = detrend
        self.curve = _read(entries)
        self.known: dict[int, Signal] = {}
        for entry in entries:
            if len(entries) > 1 and entry.period is not None and not self.curve.bin_width:
                # A faulty row is reported when its own turn comes.
                with suppress(ValueError):
                    self.known[entry.row] = self._prepare(entry, [])

    def signal(self, entry: Entry) -> Signal:
        own = self.known.get(entry.row)
        others = [other for row, other in self.known.items() if row != entry.row]
        apart = [other for other in others if not (own and _same_body(own, other))]
        signal = self._prepare(entry, [other.ephemeris for other in apart])
        if len(apart) == len(others):
            return signal
        note = "Another listed signal has this period or these transits, and was not excluded."
        return replace(signal, warnings=signal.warnings | {"not excluded": note})

    def _prepare(self, entry: Entry, exclude: list[Any]) -> Signal:
        ephemeris = (entry.period, entry.epoch_time, entry.duration)
        return prepare(self.curve, *ephemeris, self.detrend, exclude, progress=False)


def _read(entries: list[Entry]) -> Curve:
    options = {}
    for name in ("time_format", "flux_unit"):
        stated = {value.lower() for entry in entries if (value := getattr(entry, name))}
        if len(stated) > 1:
            raise ValueError(f"The rows of this file disagree on {name}: {sorted(stated)}.")
        options[name] = stated.pop() if stated else None
    source = entries[0].source
    if isinstance(source, tuple):
        source = LightCurveCollection([read(path, flux_only=True, **options) for path in source])
    return read_curve(source, flux_unit=options["flux_unit"])


def _same_body(own: Signal, other: Signal) -> bool:
    """Excluding an alias would erase a signal, and excluding its secondary would hide a binary."""
    inside = own.near_transit(0.5)
    covered = other.near_transit()[inside].sum() > 0.9 * inside.sum()
    drift = abs(own.period - other.period) * own.curve.span / own.period
    return bool(covered or drift < own.duration)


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
                star, current = Star(stars[entry.star], detrend), entry.star
            result = use(entry, star.signal(entry))
        except ValueError as error:
            raise ValueError(
                f"Signal {entry.row + 1} of {len(entries)} cannot be used: {error}"
            ) from error
        yield result
