"""Compiling inner loops. This module, and so numba, is imported only when one is needed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

from .arrays import Floats

# Sums may be reordered, which lets them run in vector registers. NaN and infinity keep their rules.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,
}


class _OptionalCache(FunctionCache):
    """A cache only saves time, so one that is full or damaged must not stop anything."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the code beside the package or else in the user's cache."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # If neither can be written to, each process compiles for itself.
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


@compiled
def middle(values: Floats, count: int) -> float:
    """The median of the first ``count`` values, which it reorders. Zero if there are none.

    Numba's own median would add seconds to the compiling.
    """
    low, high, wanted = 0, count - 1, count // 2
    while low < high:
        pivot, left, right = values[wanted], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if right < wanted:
            low = left
        if wanted < left:
            high = right
    return float(values[wanted]) if count else 0.0
