"""A report as HTML, for a notebook or a file. It holds its own styles and pictures."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

from ..plots.chart import Panel
from ..plots.files import as_img
from ..plots.layout import PAGE_WIDTH, row_widths
from ..result import html_list, html_table
from .panels import CURVE_HEIGHT, PANEL_HEIGHT, light_curve_rows, panel_rows, verdict_color
from .words import NEIGHBOURS_TITLE, NOT_VALIDATED_TITLE, CheckLine, Words, neighbour_rows

if TYPE_CHECKING:
    from .report import Report

# By this line in its head, a page is known to be ours, and may be written over.
GENERATOR = '<meta name="generator" content="lightkurve_vae">'
_OPENING_WIDTH = 460
# A notebook keeps light plots under any theme. A file of its own follows the browser's.
_DARK = (
    "@media screen and (prefers-color-scheme:dark){html,html body .lkv{color-scheme:dark}"
    "img{filter:invert(.93) hue-rotate(180deg)}}"
)
_MARKS = {"pass": "✓", "fail": "✗", "not tested": "○"}


def document(title: str, body: str) -> str:
    """A whole file around ``body``, which is HTML. The title is plain text."""
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">{GENERATOR}\n'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>body{{font-family:system-ui,sans-serif;"
        f"max-width:{PAGE_WIDTH}px;margin:1.5rem auto;padding:0 1rem}}{_DARK}</style></head>\n"
        f"<body>{body}</body></html>\n"
    )


def report_html(report: "Report") -> str:
    words = Words.of(report)
    numbers = "".join(_section(title, html_table(rows)) for title, rows in words.numbers.items())
    small_print = " ".join(words.small_print)
    warnings = html_list(words.warnings)
    (transit, whole), *others = panel_rows(report)
    parts = [
        f'<header style="--tone:{verdict_color(report.verdict)}">',
        f"<div><h2>{escape(report.headline)}</h2>",
        *(f"<p>{escape(line)}</p>" for line in words.lead),
        f"</div>{as_img(transit.chart, _OPENING_WIDTH, PANEL_HEIGHT)}</header>",
        _section("Checks", f'<table class="checks">{"".join(map(_check, words.checks))}</table>'),
        _section("Warnings", warnings and f'<div class="warnings">{warnings}</div>'),
        f'<div class="numbers">{numbers}</div>',
        _section(NOT_VALIDATED_TITLE, html_list(words.not_validated)),
        *(row_html(row, CURVE_HEIGHT) for row in light_curve_rows(report)),
        row_html([whole._replace(share=1.0)], CURVE_HEIGHT),
        *(row_html(row, PANEL_HEIGHT, "charts panels") for row in others),
        _section(NEIGHBOURS_TITLE, _neighbours(neighbour_rows(report))),
        f'<p class="small-print">{escape(small_print)}</p>',
    ]
    return styled("\n".join(parts))


def styled(content: str) -> str:
    """The styles apply inside this element alone, so a notebook keeps its own."""
    return f'<div class="lkv"><style>{_styles()}</style>\n{content}</div>'


def row_html(row: list[Panel], height: float, classes: str = "charts") -> str:
    widths = zip(row, row_widths(row), strict=True)
    images = (as_img(panel.chart, width, height) for panel, width in widths)
    return f'<div class="{classes}">{"".join(images)}</div>'


@cache
def _styles() -> str:
    return (files(__package__) / "page.css").read_text(encoding="utf-8")


def _section(title: str, content: str) -> str:
    return content and f"<section><h3>{escape(title)}</h3>{content}</section>"


def _check(line: CheckLine) -> str:
    classes = line.outcome.replace(" ", "-") + " noteworthy" * line.noteworthy
    return (
        f'<tr class="{classes}"><td>{_MARKS[line.outcome]} {line.outcome}</td>'
        f"<th>{escape(line.names)}</th><td>{escape(line.message)}</td></tr>"
    )


def _neighbours(rows: list[tuple[str, ...]]) -> str:
    body = "".join(
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
        for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
    )
    return body and f'<table class="neighbours">{body}</table>'
