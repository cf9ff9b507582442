"""The checks on the transits one by one."""

from ..thresholds import DEFAULT, Thresholds
from ..transit.measurement import Measurement
from .check import Check, on_ready_fold, without_dip
from .consistency import check_consistency
from .odd_even_timing import check_odd_even_timing
from .period import check_period
from .timing import check_timing

_CHECKS = {
    "consistency": check_consistency,
    "odd_even_timing": check_odd_even_timing,
    "timing": check_timing,
}


def transit_checks(measured: Measurement, thresholds: Thresholds = DEFAULT) -> list[Check]:
    if measured.signal.curve.is_fold:
        return [on_ready_fold(name) for name in ("period", *_CHECKS)]
    present = measured.fold.dips.present
    others = [
        test(measured, thresholds) if present else without_dip(name)
        for name, test in _CHECKS.items()
    ]
    return [check_period(measured), *others]
