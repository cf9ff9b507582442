"""Compiling the search's inner loops. Only a search imports this module, and so numba."""

from collections.abc import Callable
from typing import Any

import numba

from ..numerics.arrays import Floats

# Sums may be reordered, which lets them run in vector registers. NaN and infinity keep their rules.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the code beside the package or else in the user's cache."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither place can be written to, so each process compiles for itself.
        return numba.njit(**_OPTIONS)(function)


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
