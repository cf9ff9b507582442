"""The ``lightkurve-vae`` command."""

import re
import sys
from collections.abc import Sequence

from ..output.text import show
from .options import make_parser

# A name, and its equals sign, outside any path or quoted column name.
_ARGUMENT = re.compile(r"(?<![\w/\\'.-])([a-z_]+)(?![\w/\\'-]|\.\w)(=)?")


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(make_parser().parse_args(argv))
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
    show(_in_options(printed, flags))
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
