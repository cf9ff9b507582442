"""The units that a user gives for a file."""

from dataclasses import dataclass
from typing import Any

from ..time_system import ZEROS
from .flux import parse_unit


@dataclass(frozen=True)
class GivenUnits:
    """Those given for one file overrule it. Those assumed for many yield to what each states."""

    time_format: str | None = None
    flux_unit: Any = None
    assumed_time_format: str | None = None
    assumed_flux_unit: Any = None

    def __post_init__(self) -> None:
        for name in ("time_format", "assumed_time_format"):
            if given := getattr(self, name):
                if str(given).lower() not in ZEROS:
                    raise ValueError(f"time_format must be one of {list(ZEROS)}, not {given!r}.")
                object.__setattr__(self, name, given.lower())
        self.flux(None)

    def flux(self, stated: Any) -> Any:
        """The unit of a flux column for which the file states this one, or None."""
        if self.flux_unit:
            return parse_unit(self.flux_unit)
        return stated or (parse_unit(self.assumed_flux_unit) if self.assumed_flux_unit else None)
