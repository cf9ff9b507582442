"""What keeps a signal from being validated, and what would settle it."""

from collections.abc import Iterator

from ..thresholds import Thresholds
from .judged import Judged
from .result import BOUND, FIELD, NEARBY, TARGET, Validation
from .scenarios import PLANET
from .sky import APERTURE

_NAMED_STARS = 3
_CURES = {
    TARGET: "a binary on the target, which two radial velocities would show",
    BOUND: "a bound companion's eclipse, which a sharper image or a spectrum would show",
    FIELD: "an unseen star's eclipse, which a contrast curve from a sharp image would rule out",
    NEARBY: "a nearby star's eclipse, which photometry from the ground would show",
}


def missing(report: Judged, found: Validation, limits: Thresholds) -> Iterator[str]:
    if report.verdict != "planet candidate":
        yield f'The verdict is "{report.verdict}", and only a planet candidate is validated.'
    if (radius := report.planet.radius) is None:
        yield "The transit could not be fitted, so the planet's size is not known."
    elif radius.value >= limits.validated_radius:
        yield (
            f"At {radius.value:.3g} Earth radii it could be a brown dwarf or a small star, whose "
            "transits look the same. It needs a mass, from radial velocities."
        )
    if report.ephemeris.aliases or any(report.checks[name].failed for name in ("period", "events")):
        yield "The period is not secure. It needs three transits, and no alias: observe another."
    if report.snr < limits.validated_snr:
        yield (
            f"Its S/N of {report.snr:.1f} is under {limits.validated_snr:g}, where noise can make "
            "a dip. It needs more transits."
        )
    sky = found.sky
    covered = sky.cone is not None and sky.cone.separation.max() > APERTURE * sky.pixel
    if not (covered or sky.exclusion_radius or report.checks["pixels"].passed):
        yield (
            "Nothing pins the source to the target. Give pixels= to vet, an exclusion_radius, or "
            f"nearby_stars that reach beyond {APERTURE * sky.pixel:.0f} arcseconds."
        )
    rivals = found.scenarios[
        (found.scenarios["host"] != TARGET) | (found.scenarios["kind"] != PLANET)
    ]
    if found.fpp >= limits.fpp:
        host = max(_CURES, key=lambda name: rivals["probability"][rivals["host"] == name].sum())
        yield (
            f"The FPP of {found.fpp:.2g} is not under {limits.fpp:g}. Most of it is {_CURES[host]}."
        )
    if found.nfpp >= limits.nfpp and found.nearby_stars is not None:
        stars = found.nearby_stars[1:]
        likeliest = stars[(-stars["probability"]).argsort()[:_NAMED_STARS]]
        names = ", ".join(
            f"{row['name']} ({row['separation'].value:.0f} arcsec, {row['needed_depth']:.1%} deep)"
            for row in likeliest[likeliest["probability"] > found.nfpp / 20]
        )
        yield (
            f"The NFPP of {found.nfpp:.2g} is not under {limits.nfpp:g}. Watch a transit from the "
            f"ground, for an eclipse on {names}."
        )
