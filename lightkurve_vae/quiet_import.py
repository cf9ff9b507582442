"""Imports lightkurve without its warning that oktopus is missing, which nothing here needs."""

import warnings
from importlib import import_module

# catch_warnings would also take back the filters that lightkurve and its dependencies set.
warnings.filterwarnings("ignore", ".*tpfmodel submodule is not available", UserWarning)
_ours = warnings.filters[0]
try:
    import_module("lightkurve")
finally:
    warnings.filters.remove(_ours)  # type: ignore[attr-defined]
