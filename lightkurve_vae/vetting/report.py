"""The result of ``vet``."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import astropy.units as u
from astropy.table import Table
from pandas import DataFrame

from ..classifier.probabilities import Probabilities
from ..inputs.pixels.stamps import Stamp
from ..inputs.signal import Signal
from ..inputs.star import Star
from ..lpp.likeness import TransitLikeness
from ..posterior.observed import Observed
from ..thresholds import DEFAULT, Thresholds
from ..transit.measurement import Measurement
from ..transit.planet import Planet
from ..transit.result import TransitFit
from ..vae.embedding import Embedding
from .evidence import Evidence
from .findings import Findings, examine
from .methods import Methods
from .saving import Saveable
from .verdict import CANDIDATE
from .words import Words

if TYPE_CHECKING:
    from ..plots.sheet import Sheet
    from ..posterior.result import Posterior
    from ..validation.contrast import ContrastSource
    from ..validation.result import Validation


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Findings, Saveable):
    """Every result and check for one signal.

    ``p_transit`` and ``p_planet`` rank signals. They are not validation probabilities.

    Attributes
    ----------
    verdict : str
        "planet candidate", "single transit", "inconclusive", "wrong period", "likely false
        positive", "not transit-like" or "no signal".
    reasons : tuple of str
    checks : dict
        Each `Check` by its name.
    prior : (float, float)
    likeness, embedding, fit, transits
        As `transit_likeness`, `to_vae_embedding`, `fit_transit` and `measure_transits` give them.
        ``transits`` is None for a ready-made fold.
    star : Star
    planet : Planet
        The companion's radius, orbit and temperature, as far as the star is known.
    difference_image : DifferenceImage or None
        Where the light was lost, if pixels were given.
    refined : bool
        Whether the transits had clearly drifted off the ephemeris that was given.
    false_alarm_probability : float or None
        That a search of noise alone gives as high a peak. None unless a search found the signal.
    excluded : tuple of Ephemeris
        The star's other signals, whose transits were left out.
    validation : Validation or None
        Shown on the page, in place of one without follow-up. `Validation.report` sets it.
    tests : Dips
        The measurements behind the checks ``snr`` and ``odd_even``.
    """

    likeness: TransitLikeness
    embedding: Embedding
    odds: Probabilities
    fit: TransitFit
    planet: Planet
    prior: tuple[float, float]
    evidence: Evidence
    observed: Observed
    validation: "Validation | None" = None

    @classmethod
    def of(
        cls,
        signal: Signal,
        methods: Methods,
        star: Star | None = None,
        stamps: tuple[Stamp, ...] = (),
        earlier: Measurement | None = None,
    ) -> "Report":
        findings, measured = examine(signal, methods, star, stamps, earlier)
        evidence, observed = Evidence.of(measured), Observed.of(measured)
        return cls(**vars(findings), prior=methods.prior, evidence=evidence, observed=observed)

    @property
    def neighborhood(self) -> Embedding:
        """The embedding from which `neighbors` come, which is ``embedding``."""
        return self.embedding

    @property
    def p_transit(self) -> float:
        """That the signal is a transit or an eclipse, and not noise or variability."""
        return self.odds.transit

    @property
    def p_planet_if_transit(self) -> float:
        """That a transit like this is of a planet, and not a false positive."""
        return self.odds.planet_if_transit

    @property
    def p_planet(self) -> float:
        """The product of `p_transit` and `p_planet_if_transit`."""
        return self.odds.planet

    @property
    def model(self) -> str:
        """The classifiers' name and hash."""
        return self.odds.model

    @property
    def headline(self) -> str:
        """The star's name and the verdict."""
        return f"{self.target or 'Signal'}: {self.verdict}"

    def posterior(
        self,
        *,
        seed: int = 0,
        draws: int = 2000,
        orbit: Literal["eccentric", "circular"] | None = None,
        density_prior: bool = True,
        dilution: float | None = None,
        dilution_err: float | None = None,
        limb_darkening: tuple[float, float] | None = None,
        limb_darkening_err: float | None = None,
    ) -> "Posterior":
        """Draws of the transit's parameters, and of all that follows from them and the star.

        Parameters
        ----------
        seed : int
            The same seed gives the same draws.
        draws : int
            The rows of ``samples``. They are worth over half as many independent draws.
        orbit : {"eccentric", "circular"}, optional
            By default it is eccentric where the star's density is a prior, and else circular.
        density_prior : bool
            Whether the star's density is a prior where it is known. It never is if the transit
            has failed the ``density`` check.
        dilution, dilution_err : float, optional
            The share of the light curve's flux that comes from other stars, and its error. By
            default it is what the header says is still there, and the error is a tenth of all the
            other stars' light in the aperture.
        limb_darkening : (float, float), optional
            The quadratic coefficients to expect. By default they follow the star's temperature.
        limb_darkening_err : float, optional
            The width of the prior on q1 and q2. Zero holds them, and ``inf`` leaves them free.

        Raises
        ------
        ValueError
            If there is no clear dip or no known period, or if the draws do not converge.
        """
        from ..posterior.draw import posteriors

        return posteriors(
            [self],
            seed,
            draws,
            density_prior,
            orbit=orbit,
            dilution=dilution,
            dilution_err=dilution_err,
            limb_darkening=limb_darkening,
            limb_darkening_err=limb_darkening_err,
        )[0]

    def validate(
        self,
        *,
        nearby_stars: Table | DataFrame | str | Path | None = None,
        contrast_curve: "ContrastSource | list[str | Path] | None" = None,
        contrast_band: str | float | u.Quantity | None = None,
        exclusion_radius: float | u.Quantity | None = None,
        seed: int = 0,
        thresholds: Thresholds | None = None,
    ) -> "Validation":
        """The probability that the signal is no planet of this star, and whether it is validated.

        Parameters
        ----------
        nearby_stars : Table, DataFrame or path, optional
            A cone search of the TIC or of Gaia around the target, with the target in it.
        contrast_curve : path, list of paths, Table or pair of arrays, optional
            Separations in arcseconds, and the magnitudes below the target at which a companion
            would have shown there.
        contrast_band : str, float or Quantity, optional
            Its filter, such as "K", or its wavelength. By default the file's header or name says.
        exclusion_radius : float or Quantity, optional
            The arcseconds from the target beyond which you have ruled out the source.
        seed : int
            The same seed gives the same numbers, and another moves them by about ``fpp_err``.
        thresholds : Thresholds, optional
            The limits that ``validated`` asks for.

        Raises
        ------
        ValueError
            If the star's radius is not known, if there is no dip, or if an input is not valid.
        """
        from ..validation.follow_up import sky_of
        from ..validation.weigh import validate

        sky, warnings = sky_of(self, nearby_stars, contrast_curve, contrast_band, exclusion_radius)
        return validate(self, sky, warnings, seed, thresholds or DEFAULT)

    @cached_property
    def shown_validation(self) -> "Validation | None":
        """That of the page. A planet candidate of a known star has one without any follow-up."""
        if self.validation or self.verdict != CANDIDATE:
            return self.validation
        with suppress(ValueError):
            return self.validate()
        return None

    def to_text(self) -> str:
        """The verdict, the checks, the warnings and the numbers, for a terminal."""
        return f"{self.headline}\n{Words.of(self).as_text()}"

    def _sheet(self) -> "Sheet":
        from .page import report_sheet

        return report_sheet(self)

    def _repr_html_(self) -> str:
        from .html_page import report_html

        return report_html(self)

    def one_line(self) -> str:
        return (
            f"{self.verdict}, p_transit={self.p_transit:.3f}, p_planet={self.p_planet:.3f}, "
            f"S/N {self.snr:.1f}, {self.model}. {self.odds.caveat}"
        )

    def rows(self) -> dict[str, str]:
        numbers = Words.of(self).numbers
        return {f"{title}: {name}": rows[name] for title, rows in numbers.items() for name in rows}
