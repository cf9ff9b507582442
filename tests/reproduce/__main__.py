"""``python -m tests.reproduce``, from the top of a clone."""

import argparse
from pathlib import Path

from .rebuild.bundled import rebuild
from .run import evaluate

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m tests.reproduce",
        description="Measure the bundled models, or make them again.",
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("command", choices=["evaluate", "rebuild"])
    parser.add_argument("data", type=Path, metavar="DATA", help="the data folder")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="only these parts or models")
    parser.add_argument("--seed", type=int, help="of the random numbers, for rebuild")
    options = vars(parser.parse_args())
    {"evaluate": evaluate, "rebuild": rebuild}[options.pop("command")](**options)
