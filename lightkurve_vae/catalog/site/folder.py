"""The files of a site: where each goes, and which may be written over."""

import hashlib
import re
import unicodedata
from dataclasses import replace
from html import escape
from pathlib import Path, PurePosixPath

from ...output.atomic import replacing, require_folder_for
from ...output.text import as_unicode
from ...plots.files import as_thumbnail
from ...vetting.html_page import GENERATOR, document, report_html
from ...vetting.panels import thumbnail_chart
from ...vetting.report import Report

INDEX, PAGES = "index.html", "pages"
# In pixels.
THUMBNAIL_SIZE = (132, 48)
_LONGEST_STEM, _HASH_DIGITS = 40, 12
_PAGE = re.compile(rf"{PAGES}/[A-Za-z0-9-]+-[0-9a-f]{{{_HASH_DIGITS}}}\.html")
# What `replacing` leaves of a page or a thumbnail if the run is killed.
_SCRATCH = re.compile(rf"\..+-[0-9a-f]{{{_HASH_DIGITS}}}\.\d+\.part\.(html|svg)")
_HEAD_BYTES = 200
_BACK_LINK = f'<nav><a href="../{INDEX}">← All signals</a></nav>'
_NOTICE = '<aside style="background:#fff7dc;margin:.5em 0;font-weight:600">{}</aside>'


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


def write_page(report: Report, site: Path, key: str, name: str = "") -> str:
    """Write a signal's page and thumbnail, and return the page's path within the site.

    A page is named by its content, so no run changes a page that another's table points to.
    ``key`` tells equal signals of one run apart. ``name`` heads the page in place of the light
    curve's own.
    """
    report = replace(report, target=as_unicode(name or report.target))
    text = document(report.headline, _BACK_LINK + _NOTICE.format("") + report_html(report))
    digest = hashlib.sha256((key + text).encode(errors="surrogatepass")).hexdigest()[:_HASH_DIGITS]
    page = f"{PAGES}/{_plain_stem(report.target)}-{digest}.html"
    _require_ours(site / page)
    # The page comes last, so that one that exists has its thumbnail.
    write_text(site / thumbnail_of(page), as_thumbnail(thumbnail_chart(report), *THUMBNAIL_SIZE))
    write_text(site / page, text)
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
    new = re.sub(_NOTICE.format("[^<]*"), lambda _: notice, old, count=1)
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
