"""The files of a site: where each goes, and which may be written over."""

import hashlib
import re
import unicodedata
from dataclasses import replace
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ...output.atomic import replacing, require_folder_for
from ...output.text import as_unicode
from ...plots.files import as_thumbnail
from ...vetting.html_page import GENERATOR, document, report_html
from ...vetting.panels import thumbnail_chart
from ...vetting.report import Report
from ...vetting.system import System
from ...vetting.system_page import system_html

INDEX, PAGES = "index.html", "pages"
# In pixels.
THUMBNAIL_SIZE = (132, 48)
_LONGEST_STEM, _HASH_DIGITS = 40, 12
_PAGE = re.compile(rf"{PAGES}/[A-Za-z0-9-]+-[0-9a-f]{{{_HASH_DIGITS}}}\.html")
# What `replacing` leaves of a page or a thumbnail if the run is killed.
_SCRATCH = re.compile(rf"\..+-[0-9a-f]{{{_HASH_DIGITS}}}\.\d+\.part\.(html|svg)")
_HEAD_BYTES = 200
# Inside the index's viewer, a page hands its keys to the index, which has the links too.
_NAV = (
    f'<nav><a href="../{INDEX}">← All signals</a>{{}}</nav><script>if (parent !== window) '
    '(document.querySelector("nav").hidden = true), addEventListener("keydown", (event) => '
    'event.ctrlKey || event.metaKey || event.altKey || parent.postMessage(event.key, "*"))</script>'
)
_NOTICE = (
    '<aside style="background:light-dark(#fff7dc,#3a3110);margin:.5em 0;font-weight:600">{}</aside>'
)


def site_path(path: str | Path) -> Path:
    return Path(path).expanduser().absolute()


def prepare_site(path: str | Path) -> Path:
    """Make the folder, and refuse before any long work one that a run could not fill."""
    site = site_path(path)
    _require_ours(site / INDEX)
    try:
        (site / PAGES).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(
            f"Cannot make the folder {site / PAGES} for the reports: {error.strerror}. "
            "Choose another folder."
        ) from error
    for folder in (site, site / PAGES):
        require_folder_for(folder / INDEX)
    return site


def write_page(report: Report, site: Path, key: str, name: str = "", star_page: str = "") -> str:
    """Write a signal's page and thumbnail, and return the page's path within the site.

    A page is named by its content, so no run changes a page that another's table points to.
    ``key`` tells equal signals of one run apart. ``name`` heads the page in place of the light
    curve's own.
    """
    report = replace(report, target=as_unicode(name or report.target))
    link = star_page and f' · <a href="../{star_page}">This star and its search</a>'
    text = document(report.headline, _NAV.format(link) + _NOTICE.format("") + report_html(report))
    page = _place_of(text, site, key, report.target)
    # The page comes last, so that one that exists has its thumbnail.
    write_text(site / thumbnail_of(page), as_thumbnail(thumbnail_chart(report), *THUMBNAIL_SIZE))
    write_text(site / page, text)
    return page


def write_star_page(system: System, site: Path, key: str, name: str = "") -> str:
    """A star's light curve, and the periodogram of each of its signals."""
    system = replace(system, target=as_unicode(name or system.target))
    link = f' · <a href="../{INDEX}#where.name={quote(system.target)}">The signals of this star</a>'
    text = document(system.headline, _NAV.format(link) + system_html(system, with_reports=False))
    write_text(site / (page := _place_of(text, site, key, system.target)), text)
    return page


def _place_of(text: str, site: Path, key: str, name: str) -> str:
    digest = hashlib.sha256((key + text).encode(errors="surrogatepass")).hexdigest()[:_HASH_DIGITS]
    _require_ours(site / (page := f"{PAGES}/{_plain_stem(name)}-{digest}.html"))
    return page


def is_page(cell: str) -> bool:
    """Whether a table's cell is a path that `write_page` gives, and so safe to link to."""
    return bool(_PAGE.fullmatch(cell))


def has_page(site: Path, page: str) -> bool:
    return is_page(page) and (site / page).is_file() and (site / thumbnail_of(page)).is_file()


def thumbnail_of(page: str) -> str:
    return str(PurePosixPath(page).with_suffix(".svg"))


def set_notice(site: Path, page: str, sentence: str) -> None:
    """Put at the top of a page what only the whole run can know."""
    _require_ours(site / page)
    old = (site / page).read_text(encoding="utf-8")
    notice = _NOTICE.format(escape(sentence))
    new = re.sub("<aside[^>]*>[^<]*</aside>", lambda _: notice, old, count=1)
    if new != old:
        write_text(site / page, new)


def remove_scratch_files(site: Path) -> None:
    for path in (site / PAGES).iterdir():
        if _SCRATCH.fullmatch(path.name):
            path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        # A file's name may hold bytes that are no text.
        scratch.write_text(text, encoding="utf-8", errors="replace")


def _plain_stem(name: str) -> str:
    """Letters, digits and hyphens, which mean nothing to a shell, a URL or a file system."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[A-Za-z0-9]+", plain))[:_LONGEST_STEM] or "signal"


def _require_ours(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if GENERATOR.encode() in file.read(_HEAD_BYTES):
                return
    if path.exists() or path.is_symlink():
        raise ValueError(
            f"{path} was not written by lightkurve_vae, and will not be written over. "
            "Move it away, or choose another folder for the reports."
        )
