"""Does the dip come once in every period: not less often, not more often, and more than once?"""

from math import inf

from ..transit.measurement import Measurement
from .check import Check, without_dip


def check_period(measured: Measurement) -> Check:
    """The value is the period that the data suggest over the one that was used.

    It is None for a lone event, and infinite for one that was folded with empty cycles.
    """
    found, signal = measured.repetition, measured.signal
    if found.single:
        message = "Only one event dips, so the period is not known."
        if signal.single:
            message += f" The data rule out every period under {signal.period:.4g} d."
        value = None if signal.single else inf
        return Check(name="period", passed=False, value=value, threshold=1, message=message)
    if found.factor == 1:
        if not measured.fold.dips.present:
            return without_dip("period")
        message = "No multiple or fraction of the period fits better."
        return Check(name="period", passed=True, value=1, threshold=1, message=message)
    signs = []
    if found.multiple > 1:
        signs.append(f"only one in {found.multiple} of the predicted transits dips")
    if found.divisor > 1:
        signs.append(f"{found.divisor} equal dips are evenly spaced in each cycle")
    message = f"The period should be {found.factor * signal.period:.8g} d: {', and '.join(signs)}."
    if found.factor == 1 / 2:
        message += " A binary of two equal stars would look the same at the period given."
    return Check(name="period", passed=False, value=found.factor, threshold=1, message=message)
