"""The warnings that any fold carries."""

from ..inputs.warnings import Warnings
from ..numerics.arrays import wrap
from ..views.fold import Fold

_MISTAKEN_OFFSETS = {
    "BKJD where the light curve has BTJD": -2167.0,
    "BTJD where the light curve has BKJD": 2167.0,
    "MJD taken for BJD - 2400000": 0.5,
    "BJD - 2400000 taken for MJD": -0.5,
}


def fold_warnings(fold: Fold) -> Warnings:
    signal, dips = fold.signal, fold.dips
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
    return signal.curve.warnings | signal.warnings | {str(i): x for i, x in enumerate(found)}
