"""The commands' options and their help."""

import argparse
from pathlib import Path
from typing import Any

from ..detrend.detrenders import DETRENDERS
from ..vae.autoencoder import KINDS
from ..version import __version__
from . import commands


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lightkurve-vae", description="Judge transit signals.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, summary: str) -> Any:
        # An option that is not given is not passed, so the library's defaults are the only ones.
        sub = subparsers.add_parser(
            function.__name__,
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

    demo = command(commands.demo, "Vet a simulated planet and a spotted star.")
    demo("-o", "--output", type=Path, help="folder for the plots (default: lightkurve-vae-demo)")

    vet = command(commands.vet, "Report on one star.")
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
    for name, unit in commands.STAR_UNITS.items():
        vet(f"--star-{name}", type=float, help=f"{unit} (default: from the file)")
    vet("-o", "--output", type=Path, help="save the report as .png, .pdf or .html")

    search = command(
        commands.search, "Find and vet the signals of many stars. Repeat the command to resume."
    )
    search(
        "files", nargs="+", type=Path, metavar="FILE_OR_FOLDER", help="FITS or text light curves"
    )
    search("--minimum-period", type=float, metavar="DAYS", help="default: 0.1")
    search("--maximum-period", type=float, metavar="DAYS", help="default: the span of the data")
    search("--stars", type=Path, metavar="TABLE", help="stellar values in place of the headers'")
    search("--max-signals", type=int, metavar="N", help="the most for one star")
    search(
        "--false-alarm-limit", type=float, metavar="P", help="the highest that a signal may have"
    )

    catalog = command(commands.catalog, "Vet a list of signals. Repeat the command to resume.")
    train = command(
        commands.train, "Train an auto-encoder on a list of signals. Repeat the command to resume."
    )
    for add in (catalog, train):
        add(
            "signals",
            type=Path,
            metavar="SIGNALS.csv",
            help="file, period, epoch_time and duration_hours; or an archive's table",
        )
        add("--folder", type=Path, help="where the light curves are (default: beside the list)")
    for add in (search, catalog, train):
        kind = "the model file" if add is train else ".ecsv, .csv, .fits or .parquet"
        add("-o", "--output", type=Path, required=True, help=kind)
        add("-q", "--quiet", dest="progress", action="store_false", help="no progress bar")
    catalog("--results", nargs="+", help="any of likeness, probabilities, embedding, fit and view")
    for add in (search, catalog):
        add("--known", type=Path, nargs="+", metavar="TABLE", help="TOIs, planets or binaries")
        add("--reports", type=Path, metavar="SITE", help="a folder for the pages and their index")
        add("--validate", action="store_true", help="add false-positive probabilities")
        add("-j", "--jobs", dest="n_jobs", type=int, metavar="N", help="workers; -1 for all cores")
    for add in (vet, search, catalog):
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
    for add in (vet, search, catalog, train):
        add("--model", help=f"{', '.join(KINDS)}, or a file")
        add(
            "--detrend",
            choices=[str(name).lower() for name in DETRENDERS],
            help="how to remove the star's variability",
        )
    train("--bins", type=int, help="of the global view (default: 300)")
    train("--latent", type=int, help="the size of the embedding (default: 16)")
    train("--epochs", type=int, help="passes over the data (default: the schedule's)")
    train("--schedule", choices=["fast", "paper"], help="'paper' takes hours on a CPU")
    train(
        "--no-time-channel", dest="time_channel", action="store_false", help="feed the flux alone"
    )
    train("--fine-tune", action="store_true", help="start from the weights of --model")
    train("--select", action="store_true", help="apply the paper's data selection")
    train("--device", help="a torch device (default: a GPU where there is one)")

    train("--seed", type=int, help="of the random numbers")
    return parser
