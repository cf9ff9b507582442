"""A share with its count and its 95% interval."""

from typing import Any, NamedTuple

import numpy as np
from astropy.stats import binom_conf_interval


class Rate(NamedTuple):
    """``passed`` out of ``total``."""

    passed: int
    total: int

    @classmethod
    def of(cls, outcomes: Any) -> "Rate":
        return cls(int(np.count_nonzero(outcomes)), len(outcomes))

    @property
    def value(self) -> float:
        return self.passed / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        low, high = binom_conf_interval(self.passed, self.total, 0.95, "wilson")
        return max(float(low), 0.0), min(float(high), 1.0)

    def __str__(self) -> str:
        if not self.total:
            return "none"
        low, high = self.interval
        return f"{self.value:.1%} ({self.passed}/{self.total}; {100 * low:.1f} to {100 * high:.1f})"
