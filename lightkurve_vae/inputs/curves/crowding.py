"""How much of a light curve's flux is its star's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# The key in the meta of a collection whose members have been brought to one share.
FLUX_SHARE = "FLUX_SHARE"


def aperture_share(meta: Mapping[str, Any]) -> float | None:
    """The star's share of the light in the pipeline's aperture, if the header states it."""
    stated = meta.get("CROWDSAP")
    return (
        float(stated) if isinstance(stated, int | float | np.number) and 0 < stated <= 1 else None
    )


def flux_share(meta: Mapping[str, Any]) -> float:
    """The star's share of the flux. Only SAP flux still holds its neighbours' light."""
    uncorrected = str(meta.get("FLUX_ORIGIN")).lower() == "sap_flux"
    return meta.get(FLUX_SHARE) or (uncorrected and aperture_share(meta)) or 1.0
