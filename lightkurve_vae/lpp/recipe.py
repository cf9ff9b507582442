"""Every tunable of the LPP metric."""

from dataclasses import dataclass

from ..inputs.quantities import whole_number

_CHOICES = {
    "binning": ("dr24", "dr25"),
    "empty_bins": ("interpolate", "zero"),
    "weights": ("binary", "heat"),
    "fit_on": ("reference", "all"),
}


@dataclass(frozen=True)
class LPPRecipe:
    """How a map bins, projects and scores.

    Attributes
    ----------
    binning : {"dr24", "dr25"}
        The 141 bins of Thompson et al. (2015), or the 99 of Thompson et al. (2018), whose width
        depends on the S/N.
    inner_bins, outer_bins : int
        For "dr24": the bins across the transit and elsewhere. Their sum is the paper's N.
    inner_span : float
        For "dr24": the inner bins reach this many durations to each side.
    empty_bins : {"interpolate", "zero"}
    sort_bins : bool
        Order all bins by phase, as the paper does. Otherwise the inner bins stay together, so
        that a column means the same for every duty cycle.
    n_components, n_neighbors, weights
        Passed to `LocalityPreservingProjection`: the paper's n and k.
    fit_on : {"reference", "all"}
        Fit the projection to the known transits or, as the paper does, to every signal whose S/N
        is above ``min_snr``.
    k : int
        The score is the mean distance to this many nearest reference transits.
    minkowski : float
        The order of that distance.
    contrast : float
        Divide the score by this power, from 0 to 1, of the like distance to the known
        non-transits. The paper has 0.
    count_self : bool
        Whether a reference transit counts as its own neighbour when the threshold is set.
    sigmas : float
        The threshold is the reference scores' median plus this many standard deviations.
    """

    binning: str = "dr24"
    inner_bins: int = 51
    outer_bins: int = 90
    inner_span: float = 5.0
    empty_bins: str = "interpolate"
    sort_bins: bool = True
    n_components: int = 20
    n_neighbors: int = 15
    weights: str = "binary"
    fit_on: str = "reference"
    min_snr: float = 8.0
    k: int = 15
    minkowski: float = 2.0
    contrast: float = 0.0
    count_self: bool = False
    sigmas: float = 3.0

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        for name, least in {
            "inner_bins": 3,
            "outer_bins": 4,
            "n_components": 1,
            "n_neighbors": 1,
            "k": 1,
        }.items():
            object.__setattr__(self, name, whole_number(getattr(self, name), name, least))
        if not 0 <= self.contrast <= 1:
            raise ValueError(f"contrast must be from 0 to 1, not {self.contrast}.")
        if self.outer_bins % 2:
            raise ValueError(f"outer_bins must be even, not {self.outer_bins}.")
        if not (self.inner_span > 0 and self.minkowski >= 1 and self.sigmas > 0):
            raise ValueError("inner_span and sigmas must be positive, and minkowski at least 1.")


NASA_DR24 = LPPRecipe(empty_bins="zero", weights="heat", fit_on="all", minkowski=3, count_self=True)
