"""What each command does. Its arguments are the options that the user gave."""

from pathlib import Path
from typing import Any

import astropy.units as u
import lightkurve as lk

import lightkurve_vae as lkv

# What a command prints, and its exit status.
Outcome = tuple[str, int]
STAR_UNITS = {"radius": "in solar radii", "logg": "in log cm/s2", "teff": "in kelvin"}


def demo(output: Path = Path("lightkurve-vae-demo")) -> Outcome:
    stars = {
        "planet": lkv.simulate("tess", period=3.5, depth=0.003, seed=1),
        "spots": lkv.simulate(
            "tess", period=1.3, depth=0, variability=0.004, rotation_period=1.3, seed=2
        ),
    }
    output.mkdir(parents=True, exist_ok=True)
    shown = []
    for name, lc in stars.items():
        lc.meta["LABEL"] = f"Simulated star with {'a planet' if name == 'planet' else name}"
        first_turn = lc[lc.time.value < lc.time.value[0] + 1.3]
        minimum = (1.3, first_turn.time[first_turn.flux.argmin()], 5 * u.hour)
        report = lc.vet(lc.ephemeris) if name == "planet" else lc.vet(*minimum)
        shown.append(_shown(report, output / f"{name}.png"))
    return "\n\n".join(shown), 0


def vet(
    files: list[Path], output: Path | None = None, time_format: str | None = None, **options: Any
) -> Outcome:
    from ..inputs.lists.protect import checked_target
    from ..vetting.saving import checked_report_path

    if output:
        checked_target(checked_report_path(output), files)
    if "duration" in options:
        options["duration"] *= u.hour
    options["exclude"] = [
        (period, epoch, hours * u.hour) for period, epoch, hours in options.get("exclude", [])
    ]
    if star := {
        name: options.pop(f"star_{name}") for name in STAR_UNITS if f"star_{name}" in options
    }:
        options["star"] = lkv.Star(**star)
    products = [
        lkv.read(path, time_format=time_format, flux_unit=options.get("flux_unit"), flux_only=True)
        for path in files
    ]
    curves = [product for product in products if isinstance(product, lk.LightCurve)]
    pixels = [product for product in products if not isinstance(product, lk.LightCurve)]
    if curves:
        report = lkv.vet(lk.LightCurveCollection(curves), pixels=pixels or None, **options)
    else:
        report = lkv.vet(lk.TargetPixelFileCollection(pixels), **options)
    return _shown(report, output), 0


def _shown(report: Any, output: Path | None) -> str:
    if not output:
        return report.to_text()
    report.save(output)
    return f"{report.to_text()}\n\nSaved {output}"


def catalog(signals: Path, output: Path, **options: Any) -> Outcome:
    return _closing_lines(
        lkv.vet_catalog(signals, output, summary=False, **options), output, options.get("reports")
    )


def search(files: list[Path], output: Path, **options: Any) -> Outcome:
    table = lkv.search_catalog(files, output, summary=False, **options)
    return _closing_lines(table, output, options.get("reports"))


def _closing_lines(table: Any, output: Path, site: Path | None) -> Outcome:
    from ..catalog.summary import summary_of

    if all(table["error"]):
        return summary_of(table), 1
    browse = f"\nOpen {site / 'index.html'} in a browser." if site else ""
    return f"Saved {output}: {summary_of(table)}{browse}", 0


def train(signals: Path, output: Path, **options: Any) -> Outcome:
    model = lkv.train(signals, output, **options)
    loss = model.recipe["history"][-1]["validation"]
    return f"Saved {output}: {model.label}, validation loss {loss:.3f}.", 0
