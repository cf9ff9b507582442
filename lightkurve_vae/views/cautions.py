"""The warnings that go with an answer, in plain words."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Bools, Ints, wrap
from ..inputs.signal import Signal
from .dips import Dips

_MISTAKEN_OFFSETS = {
    "BKJD where the light curve has BTJD": -2167.0,
    "BTJD where the light curve has BKJD": 2167.0,
    "MJD taken for BJD - 2400000": 0.5,
    "BJD - 2400000 taken for MJD": -0.5,
}


def cautions(signal: Signal, dips: Dips) -> tuple[str, ...]:
    found = []
    elsewhere = f"phase {dips.second_phase / signal.period % 1:.3f}"
    if not dips.present:
        message = f"No dip at this epoch (S/N {dips.snr:.1f})."
        if dips.snr < -10:
            message += " The flux rises here: if these are magnitudes, pass flux_unit='mag'."
        elif dips.second_present:
            message += f" There is one elsewhere, at {elsewhere} ({dips.second_sigma:.0f} sigma)."
            for mistake, offset in _MISTAKEN_OFFSETS.items():
                if abs(wrap(offset - dips.second_phase, signal.period)) < signal.duration / 2:
                    message += f" That fits another time offset: an epoch in {mistake}."
        found.append(message)
    if dips.present and dips.odd_even_differ:
        found.append(
            f"Odd and even depths differ ({dips.odd_depth * 1e6:.0f} and "
            f"{dips.even_depth * 1e6:.0f} ppm, {dips.odd_even_sigma:.1f} sigma): the true period "
            "may be double this one, as for an eclipsing binary."
        )
    if dips.present and dips.second_present:
        causes = "another planet, or a binary on an eccentric orbit"
        if abs(dips.second_phase) > signal.period / 2 - signal.duration:
            causes = "a binary or a hot planet, or the true period may be half this one"
        found.append(
            f"A secondary eclipse shows at {elsewhere} ({dips.second_depth * 1e6:.0f} ppm, "
            f"{dips.second_sigma:.1f} sigma): this may be {causes}."
        )
    if dips.events <= 2 and not signal.curve.bin_width:
        count = "one transit has" if dips.events == 1 else "two transits have"
        found.append(f"Only {count} data, so the period is not confirmed.")
    return tuple(found)


def view_cautions(signal: Signal, count: Ints | Bools, width: float) -> tuple[str, ...]:
    """For a view of equal bins ``width`` days wide."""
    found = []
    if (empty := int(np.sum(count == 0))) > len(count) / 2:
        found.append(f"Most bins are empty ({empty} of {len(count)}).")
    if signal.duration < width:
        found.append(
            f"The transit ({signal.duration * 24:.2g} h) is narrower than a bin of the global view "
            f"({width * 24:.2g} h), which dilutes or hides it there."
        )
    return tuple(found)


def range_cautions(
    model: str, ranges: dict[str, list[float]], signal: Signal, dips: Dips
) -> tuple[str, ...]:
    """For a signal unlike any from which a model learned."""
    return tuple(
        f"The {name} ({value:.3g}) is outside the range on which {model} was trained "
        f"({ranges[name][0]:.3g} to {ranges[name][1]:.3g})."
        for name, value in scales(signal, dips).items()
        if name in ranges and dips.present and not ranges[name][0] <= value <= ranges[name][1]
    )


def scales(signal: Signal, dips: Dips) -> dict[str, float]:
    return {
        "period in days": signal.period,
        "depth in ppm": dips.depth * 1e6,
        "noise over depth": 1 / max(dips.snr, 1e-3),
    }


def scale_ranges(rows: Iterable[dict[str, float]]) -> dict[str, list[float]]:
    """The span of each of the `scales` in a training set, without its few extremes."""
    table = list(rows)
    ranges = {}
    for name in table[0]:
        values = [row[name] for row in table if row["noise over depth"] < 1] or [0.0]
        low, high = np.percentile(values, [0.1, 99.9])
        ranges[name] = [float(f"{low / 1.1:.3g}"), float(f"{high * 1.1:.3g}")]
    return ranges
