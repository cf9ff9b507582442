"""Is the dip shaped like known transits, by the LPP metric?"""

from ..lpp.likeness import TransitLikeness
from ..views.fold import Fold
from .check import Check, without_dip


def check_shape(fold: Fold, likeness: TransitLikeness) -> Check:
    if not fold.dips.present:
        return without_dip("shape")
    passed = likeness.view.has_dip and likeness.lpp <= likeness.threshold
    return Check(
        name="shape",
        passed=passed,
        value=likeness.lpp,
        threshold=likeness.threshold,
        message=f"Its shape is {'like' if passed else 'unlike'} that of known transits "
        f"(LPP {likeness.lpp:.3g}, threshold {likeness.threshold:.3g}).",
    )
