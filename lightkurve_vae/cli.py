"""The ``lightkurve-vae`` command."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import astropy.units as u
import lightkurve as lk

import lightkurve_vae as lkv

from .detrend.detrenders import DETRENDERS
from .vae.autoencoder import KINDS

# What a command prints, and its exit status.
Outcome = tuple[str, int]
# A name, and its equals sign, outside any path or quoted column name.
_ARGUMENT = re.compile(r"(?<![\w/\\'.-])([a-z_]+)(?![\w/\\'-]|\.\w)(=)?")
_STAR = {"radius": "in solar radii", "logg": "in log cm/s2", "teff": "in kelvin"}


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(argv))
    command, flags = options.pop("command"), options.pop("flags")
    if options.get("detrend") == "none":
        options["detrend"] = None
    try:
        printed, status = command(**options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"lightkurve-vae: {_in_options(str(error), flags)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lightkurve-vae: interrupted.", file=sys.stderr)
        return 130
    print(_in_options(printed, flags))
    return status


def _in_options(message: str, flags: dict[str, str]) -> str:
    """The library's messages name Python arguments, where this user needs the option."""

    def option(match: re.Match[str]) -> str:
        name, equals = match.groups()
        has_value = bool(equals) and message[match.end() :][:1] not in " .,:"
        # A plain word such as "period" is an argument only where it is given a value.
        is_argument = name in flags and (equals or "_" in name)
        return flags[name] + " " * has_value if is_argument else match[0]

    return _ARGUMENT.sub(option, message)


def _demo(output: Path = Path("lightkurve-vae-demo")) -> Outcome:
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


def _vet(
    files: list[Path], output: Path | None = None, time_format: str | None = None, **options: Any
) -> Outcome:
    from .inputs.protect import checked_target
    from .vetting.report import checked_report_path

    if output:
        checked_target(checked_report_path(output), files)
    if "duration" in options:
        options["duration"] *= u.hour
    options["exclude"] = [
        (period, epoch, hours * u.hour) for period, epoch, hours in options.get("exclude", [])
    ]
    if star := {name: options.pop(f"star_{name}") for name in _STAR if f"star_{name}" in options}:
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


def _catalog(signals: Path, output: Path, **options: Any) -> Outcome:
    return _closing_lines(
        lkv.vet_catalog(signals, output, summary=False, **options), output, options.get("reports")
    )


def _closing_lines(table: Any, output: Path, site: Path | None) -> Outcome:
    from .catalog.summary import summary_of

    browse = f"\nOpen {site / 'index.html'} in a browser." if site else ""
    return f"Saved {output}: {summary_of(table)}{browse}", int(all(table["error"]))


def _train(signals: Path, output: Path, **options: Any) -> Outcome:
    model = lkv.train(signals, output, **options)
    loss = model.recipe["history"][-1]["validation"]
    return f"Saved {output}: {model.label}, validation loss {loss:.3f}.", 0


def _evaluate(**options: Any) -> Outcome:
    from .reproduce.run import evaluate

    evaluate(**options)
    return f"Saved the results in {options['output']}.", 0


def _rebuild(**options: Any) -> Outcome:
    from .reproduce.rebuild.bundled import rebuild

    rebuild(**options)
    return f"Saved the models in {options['output']}.", 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lightkurve-vae", description="Judge transit signals.")
    parser.add_argument("--version", action="version", version=lkv.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, summary: str) -> Any:
        # An option that is not given is not passed, so the library's defaults are the only ones.
        sub = commands.add_parser(
            function.__name__[1:],
            help=summary,
            description=summary,
            argument_default=argparse.SUPPRESS,
        )
        flags: dict[str, str] = {}
        sub.set_defaults(command=function, flags=flags)

        def add(*names: str, **details: Any) -> None:
            action = sub.add_argument(*names, **details)
            if action.option_strings and action.const is not False:
                flags[action.dest] = next(name for name in names if name.startswith("--"))

        return add

    demo = command(_demo, "Vet a simulated planet and a spotted star.")
    demo("-o", "--output", type=Path, help="folder for the plots (default: lightkurve-vae-demo)")

    vet = command(_vet, "Report on one star.")
    vet(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="the star's light curves (FITS or text), its pixel files, or both",
    )
    vet("--period", type=float, help="in days; without it, a search finds the signal")
    vet("--epoch-time", "--epoch", type=float, help="a full BJD, or in the file's own time format")
    vet(
        "--duration-hours",
        dest="duration",
        type=float,
        metavar="HOURS",
        help="estimated if left out",
    )
    vet(
        "--exclude",
        nargs=3,
        type=float,
        action="append",
        metavar=("PERIOD", "EPOCH", "HOURS"),
        help="another signal of the star",
    )
    for name, unit in _STAR.items():
        vet(f"--star-{name}", type=float, help=f"{unit} (default: from the file)")
    vet("-o", "--output", type=Path, help="save the report as .png, .pdf or .html")

    catalog = command(_catalog, "Vet a list of signals. Repeat the command to resume.")
    train = command(
        _train, "Train an auto-encoder on a list of signals. Repeat the command to resume."
    )
    for add, output in ((catalog, ".ecsv, .csv, .fits or .parquet"), (train, "the model file")):
        add(
            "signals",
            type=Path,
            metavar="SIGNALS.csv",
            help="file, period, epoch_time and duration_hours; or a KOI, TCE or TOI table",
        )
        add("-o", "--output", type=Path, required=True, help=output)
        add("--folder", type=Path, help="where the light curves are (default: beside the list)")
        add("-q", "--quiet", dest="progress", action="store_false", help="no progress bar")
    catalog("--results", nargs="+", help="any of likeness, probabilities, embedding, fit and view")
    catalog(
        "--reports", type=Path, metavar="SITE", help="a folder for a page per signal, and an index"
    )
    catalog("-j", "--jobs", dest="n_jobs", type=int, help="workers; -1 for all cores")
    for add in (vet, catalog):
        add(
            "--no-refine",
            dest="refine",
            action="store_false",
            help="keep a stale ephemeris as it is",
        )
        add("--time-format", help="where a file does not say: bkjd, btjd, mjd or jd")
        add(
            "--flux-unit",
            help="where a file does not say: relative, e-/s, mag, ppm, ppt or percent",
        )
        add("--prior", type=float, nargs="+", help="of a transit and, if it differs, of a planet")
        add("--lpp-map", help="a bundled map's name, or a file")
    for add in (vet, catalog, train):
        add("--model", help=f"{', '.join(KINDS)}, or a file")
        add("--detrend", choices=[str(name).lower() for name in DETRENDERS])
    for name in ("bins", "latent", "epochs", "seed"):
        train(f"--{name}", type=int)
    train("--schedule", choices=["fast", "paper"])
    train("--no-time-channel", dest="time_channel", action="store_false")
    train("--fine-tune", action="store_true", help="start from the weights of --model")
    train("--select", action="store_true", help="apply the paper's data selection")
    train("--device", help="a torch device (default: a GPU where there is one)")

    evaluate = command(_evaluate, "Measure the bundled models against both papers.")
    rebuild = command(_rebuild, "Make the bundled models again.")
    for add in (evaluate, rebuild):
        add("data", type=Path, metavar="DATA", help="the data folder")
        add("-o", "--output", type=Path, required=True, help="a folder")
        add("--only", nargs="+", metavar="NAME", help="only these parts or models")
    rebuild("--seed", type=int)
    return parser
