"""The index of a site. Every row is in its HTML, and its script sorts and filters them."""

import json
from collections import Counter
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from astropy.table import Table

from ...vetting.html_page import document
from ...vetting.panels import verdict_color
from ...vetting.words import FAILURES
from .folder import (
    INDEX,
    THUMBNAIL_SIZE,
    has_page,
    is_page,
    prepare_site,
    remove_scratch_files,
    set_notice,
    thumbnail_of,
    write_text,
)
from .listing import MAIN_COLUMNS, VERDICT_ORDER, Listing

# A browser lays out this many rows at once without a pause.
ROWS_AT_ONCE = 100
_SHARED = "This may be contamination: the same period and epoch were found on {}."
_CONTROLS = """<form id="controls" onsubmit="return false">
<div id="verdicts">{verdicts}</div>
<label>With flag <select id="with">{flags}</select></label>
<label>Without flag <select id="without">{flags}</select></label>
<label>Add a column <select id="add"></select></label>
<button type="button" id="reset">Reset</button>
<button type="button" id="export">Save decisions as CSV</button>
<p>Click a heading to sort. Under it, type words, or a limit such as <code>&gt;10</code>,
<code>&lt;=2.5</code> or <code>1..4</code>.</p><p id="problem" role="alert"></p></form>"""
_VIEWER = """<dialog id="viewer" aria-label="Report"><div id="tools">
<button id="close">← List</button><button id="before">Previous</button>
<span id="place" role="status"></span><button id="after">Next</button><span id="siblings"></span>
<label>Decision <select id="decision"></select></label>
<label id="noting">Note <input id="note"></label>
<small id="keys"></small></div><iframe title="Report" id="frame"></iframe></dialog>"""
_LEGEND = """<details><summary>What the ranking, the columns and the flags mean</summary>
<p>Rows are ranked by verdict, in the order of the boxes below, then by p_planet, then by S/N. A
signal that another star shares comes last within its verdict. Each picture shows the folded dip,
with odd transits in blue and even ones in orange. Open a report to decide on it. Your decisions and
notes are kept in this browser only, so save them as a CSV file when you are done.</p>
<dl>{columns}</dl><h2>Flags</h2><dl>{flags}</dl></details>"""
FLAGS = FAILURES | {"contamination": "Another star of this run shows the same signal."}
_PAGER = """<p id="pager"><button id="previous">Previous</button> <span id="status" role="status">
</span> <button id="next">Next</button></p>
<noscript><style>#pager,label,button{display:none}</style></noscript>"""


def write_index(table: Table, site: str | Path) -> Path:
    """List a table's rows, with links to the pages that its ``report`` column names."""
    site, listing = prepare_site(site), Listing.of(table)
    pages = [page if has_page(site, page) else "" for page in listing.pages]
    for page, others in zip(pages, listing.values.get("shares_ephemeris_with", []), strict=False):
        if page:
            set_notice(site, page, _SHARED.format(others) if others else "")
    remove_scratch_files(site)
    headings = "".join(f"<th>{escape(_heading(name))}</th>" for name in listing.shown)
    rows = [_row(listing, number, page) for number, page in enumerate(pages)]
    first, rest = "\n".join(rows[:ROWS_AT_ONCE]), "\n".join(rows[ROWS_AT_ONCE:])
    title = f"Transit signals in {site.name}"
    parts = [
        f"<style>{_asset('index.css')}{_verdict_styles()}</style><h1>{escape(title)}</h1>",
        _legend(listing),
        _controls(listing),
        f'<div id="rows"><table><thead><tr><th>Transit</th>{headings}</tr></thead>',
        f"<tbody>\n{first}</tbody></table></div>",
        # A browser that runs the script reads these as plain text, which is many times faster.
        f'<noscript id="rest"><table>{rest}</table></noscript>',
        _PAGER,
        _VIEWER,
        f'<script type="application/json" id="listing">{_as_json(listing, pages)}</script>',
        f"<script>{''.join(map(_asset, ('decisions.js', 'index.js', 'viewer.js')))}</script>",
    ]
    write_text(site / INDEX, document(title, "\n".join(parts)))
    return site / INDEX


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _heading(name: str) -> str:
    return MAIN_COLUMNS[name][0] if name in MAIN_COLUMNS else name


def _verdict_class(verdict: str) -> str:
    return f"v{VERDICT_ORDER.index(verdict)}"


def _verdict_styles() -> str:
    colors = {_verdict_class(verdict): verdict_color(verdict) for verdict in VERDICT_ORDER}
    return "".join(
        f".{name}{{color:light-dark({color},color-mix(in srgb,{color},white))}}"
        for name, color in colors.items()
    )


def _legend(listing: Listing) -> str:
    def entries(meanings: dict[str, str]) -> str:
        return "".join(f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in meanings.items())

    shown = (MAIN_COLUMNS[name] for name in listing.shown if name in MAIN_COLUMNS)
    columns = {heading: meaning for heading, _, meaning in shown}
    return _LEGEND.format(columns=entries(columns), flags=entries(FLAGS))


def _controls(listing: Listing) -> str:
    verdicts = Counter(listing.values["verdict"])
    flags = Counter(
        flag for cell in listing.values.get("flags", []) for flag in (cell or "").split()
    )
    boxes = "".join(
        f'<label class="{_verdict_class(verdict)}"><input type="checkbox" value="{verdict}">'
        f"<b>{verdicts[verdict]:,}</b> {verdict}</label>"
        for verdict in VERDICT_ORDER
        if verdicts[verdict]
    )
    options = '<option></option><option value="*">any</option>' + "".join(
        f'<option value="{escape(flag)}">{escape(flag)} ({count:,})</option>'
        for flag, count in sorted(flags.items())
    )
    return _CONTROLS.format(verdicts=boxes, flags=options)


def _row(listing: Listing, number: int, page: str) -> str:
    def linked(content: str) -> str:
        return f'<a href="{page}">{content}</a>' if page else content

    width, height = THUMBNAIL_SIZE
    size = f'width="{width}" height="{height}"'
    picture = page and f'<img loading="lazy" alt="The fold" {size} src="{thumbnail_of(page)}">'
    cells = [f"<td>{linked(picture)}</td>"]
    for name in listing.shown:
        value = listing.values[name][number]
        text = escape(_as_text(name, value))
        if name == "period" and value and "single" in listing.values:
            text = f"at least {value:.4g}" if listing.values["single"][number] else text
        if name == "verdict":
            error = listing.values["error"][number] if "error" in listing.values else None
            text += f"<small>{escape(error)}</small>" if error else ""
            cells.append(f'<td class="{_verdict_class(value)}">{text}</td>')
        else:
            cells.append(f"<td>{linked(text) if name == 'name' else text}</td>")
    return f"<tr>{''.join(cells)}</tr>"


def _as_text(name: str, value: Any) -> str:
    if value is None:
        return ""
    if name in MAIN_COLUMNS and not isinstance(value, str):
        return format(value, MAIN_COLUMNS[name][1])
    return str(value)


def _as_json(listing: Listing, pages: list[str]) -> str:
    columns = [{"name": name, "values": values} for name, values in listing.values.items()]
    content = {"columns": columns, "shown": listing.shown, "rowsAtOnce": ROWS_AT_ONCE}
    content |= {"pages": pages, "stars": [page * is_page(page) for page in listing.star_pages]}
    # With no "<" in it, nothing in a user's text can end the script element.
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
