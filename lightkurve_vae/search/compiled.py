"""Compiling the search's inner loops. Only a search imports this module, and so numba."""

from collections.abc import Callable
from typing import Any

import numba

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
