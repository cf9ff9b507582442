"""Inside the package, a folder imports only from those below it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import lightkurve_vae

PACKAGE = Path(lightkurve_vae.__file__).parent
TOP_TO_BOTTOM = [
    *("__main__", "cli", "__init__", "training", "accessors", "catalog", "api"),
    *(
        "vetting",
        "validation",
        "posterior",
        "checks",
        "simulation",
        "lpp",
        "vae",
        "ephemeris",
        "classifier",
        "search",
        "position",
        "transit",
        "plots",
    ),
    *("result", "views", "detrend", "noise", "inputs", "models", "networks", "output", "numerics"),
    "thresholds",
    "version",
    "quiet_import",
]


def imported_layers(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        for top, layer, *_ in (f"{name}.__init__".split(".") for name in names):
            if top == PACKAGE.name:
                yield layer if layer in TOP_TO_BOTTOM else "__init__"


def test_no_import_points_upwards():
    upwards = [
        f"{path.relative_to(PACKAGE)} imports {layer}"
        for path in PACKAGE.rglob("*.py")
        for layer in imported_layers(path)
        if TOP_TO_BOTTOM.index(layer)
        < TOP_TO_BOTTOM.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert upwards == []
