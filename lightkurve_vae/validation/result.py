"""The result of ``report.validate()``."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from astropy.table import QTable, Table

from ..numerics.arrays import Bools
from ..result import Result, html_list
from .scenarios import PLANET
from .sky import Sky

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TARGET, BOUND, FIELD, NEARBY = HOSTS = ("target", "bound companion", "field star", "nearby star")
# Below this, a probability says more of the priors' tails than of the star.
_LEAST_STATED = 1e-6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Result):
    """How probable it is that a signal is no planet of its star.

    Attributes
    ----------
    scenarios : astropy.table.Table
        The ``probability`` of each ``kind`` of system on each ``host``. A nearby one has its name
        under ``star``.
    nearby_stars : astropy.table.QTable or None
        The target and the listed stars around it. Each has its ``flux_share`` of the aperture, the
        ``needed_depth`` of an eclipse on it, whether it is ``cleared`` and by what, and the
        ``probability`` that it is the source. That of the target includes the unseen stars.
    fpp_err : float
        The numerical error of `fpp`. The priors' own errors are far larger: see `sensitivity`.
    reasons : tuple of str
        What keeps the signal from being validated, and what would settle it.
    """

    scenarios: Table
    nearby_stars: QTable | None
    fpp_err: float
    reasons: tuple[str, ...]
    sky: Sky
    vetted: Any

    @property
    def fpp(self) -> float:
        """The false-positive probability: that the signal is not a planet of the target."""
        return self._share(self._is_false)

    @property
    def nfpp(self) -> float:
        """That it is on one of the nearby stars. Zero if none were given."""
        return self._share(self.scenarios["host"] == NEARBY)

    @property
    def p_binary(self) -> float:
        """That it is an eclipsing binary, on any star."""
        return self._share(self.scenarios["kind"] != PLANET)

    @property
    def validated(self) -> bool:
        """Whether there are no `reasons` against it."""
        return not self.reasons

    @property
    def model(self) -> str:
        """What was weighed."""
        return "planets and binaries on the target, its companions, field stars and nearby stars"

    @property
    def sensitivity(self) -> Table:
        """The `fpp` if each ``prior`` is ``halved`` or ``doubled``."""
        host, is_planet = self.scenarios["host"], self.scenarios["kind"] == PLANET
        scaled = {
            "planets": is_planet,
            "close binaries": ~is_planet,
            "bound companions": host == BOUND,
            "field stars": host == FIELD,
        }
        rows = [
            (name, *(self._share(self._is_false, np.where(rows, x, 1)) for x in (0.5, 2)))
            for name, rows in scaled.items()
        ]
        table = Table(rows=rows, names=("prior", "halved", "doubled"))
        table["halved"].format = table["doubled"].format = ".3g"
        return table

    @property
    def report(self) -> Any:
        """The `Report`, with this validation on its page."""
        return replace(self.vetted, validation=self)

    @property
    def _is_false(self) -> Bools:
        return (self.scenarios["host"] != TARGET) | (self.scenarios["kind"] != PLANET)

    def _share(self, rows: Bools, factor: Any = 1.0) -> float:
        weight = np.asarray(self.scenarios["probability"]) * factor
        return float(weight[rows].sum() / (weight[rows].sum() + weight[~rows].sum()))

    def plot(self) -> "Figure":
        """The probability of each scenario and, if they were given, the nearby stars."""
        from .plots import validation_figure

        return validation_figure(self)

    def one_line(self) -> str:
        status = "validated" if self.validated else f"not validated. {' '.join(self.reasons)}"
        return f"FPP {_stated(self.fpp)}, NFPP {_stated(self.nfpp)}, {status}".removesuffix(".")

    def rows(self) -> dict[str, str]:
        both = np.array([self.sensitivity[name] for name in ("halved", "doubled")])
        return {
            "Validated": "yes" if self.validated else "no",
            "FPP": _stated(self.fpp),
            "With a prior halved or doubled": f"{_stated(both.min())} to {_stated(both.max())}",
            "NFPP": "no stars were given" if self.nearby_stars is None else _stated(self.nfpp),
            "A binary anywhere": _stated(self.p_binary),
        }

    def _repr_html_(self) -> str:
        return super()._repr_html_() + html_list(self.reasons)


def _stated(probability: float) -> str:
    return f"{probability:.2g}" if probability > _LEAST_STATED else f"under {_LEAST_STATED:g}"
