"""The static site of a run: its files, and its index in a browser."""

import json
import re
from html import unescape
from urllib.parse import unquote

import numpy as np
import pytest
from astropy.table import MaskedColumn, Table
from browser import needs_chromium, shown_page

import lightkurve_vae as lkv
from lightkurve_vae.catalog.site.folder import has_page, prepare_site, write_page
from lightkurve_vae.catalog.site.index import write_index

HOSTILE = "</script><img src=x onerror=\"document.title='ran'\">"
VERDICTS = np.array(["no signal", "likely false positive", "planet candidate", "inconclusive"])


@pytest.fixture(scope="module")
def report():
    star = lkv.simulate(cadence=10 / 1440, noise=3e-4, seed=1)
    return star.vet(star.ephemeris)


def results(count):
    """Made-up rows, with a column of the user's own at the end."""
    rng, number = np.random.default_rng(0), np.arange(count)
    return Table(
        {
            "name": np.array([f"Star {n}" for n in number], "U99"),
            "verdict": VERDICTS[number % 4],
            "flags": np.where(number % 5 == 0, "odd_even_timing radius", "odd_even"),
            "p_planet": rng.random(count).round(3),
            "snr": MaskedColumn(rng.uniform(3, 200, count), mask=number % 7 == 3),
            "period": rng.uniform(0.3, 30, count),
            "lpp": rng.random(count),
            "report": np.full(count, "", "U99"),
            "error": np.full(count, "", "U99"),
            HOSTILE: number % 3,
        }
    )


def listed_names(page):
    rows = re.findall(r"<tr><td>.*?</td><td>\d+</td><td>(.*?)</td>", page)
    return [unescape(re.sub("<.*?>", "", name)) for name in rows]


@pytest.mark.parametrize("name", ["../../up", "a/b\\c:*?", HOSTILE, "星", "", "-rf", "x" * 999])
def test_any_name_makes_a_plain_file_inside_the_site(report, tmp_path, name):
    site = prepare_site(tmp_path / "new" / "site")
    page = write_page(report, site, name, name)
    assert re.fullmatch(r"pages/\w[\w-]{12,60}\.html", page, re.ASCII) and has_page(site, page)
    assert {path.parent for path in tmp_path.rglob("*.*")} == {site / "pages"}
    assert "<img src=x" not in (site / page).read_text(encoding="utf-8")


def test_a_rerun_replaces_a_page_and_signals_of_one_name_keep_their_own(report, tmp_path):
    site = prepare_site(tmp_path)
    first = write_page(report, site, "1", "Star")
    content = (site / first).read_bytes()
    assert write_page(report, site, "1", "Star") == first != write_page(report, site, "2", "Star")
    assert (site / first).read_bytes() == content and len(list(site.glob("pages/*.html"))) == 2


def test_the_users_files_are_never_written_over(report, tmp_path):
    site = prepare_site(tmp_path)
    page = write_page(report, site, "key")
    for path in (site / page, site / "index.html", site / "pages" / ".notes.part.html"):
        path.write_text("mine")
    for call in (lambda: write_page(report, site, "key"), lambda: prepare_site(site)):
        with pytest.raises(ValueError, match="will not be written over"):
            call()
    with pytest.raises(ValueError, match="Choose another folder"):
        prepare_site(site / "index.html")
    (site / "index.html").rename(site / "home.html")
    write_index(results(3), site)
    assert [path.read_text() for path in site.rglob("*.html")].count("mine") == 3


def test_the_index_ranks_counts_and_links(report, tmp_path):
    site, table = prepare_site(tmp_path), results(40)
    table["report"][2] = page = write_page(report, site, "key")
    table["report"][6], table["error"][0] = "javascript:alert(1)", "The file is empty."
    scratch = site / "pages" / f".{page[6:-5]}.123.part.html"
    scratch.touch()
    index = write_index(table, site).read_text(encoding="utf-8")
    best = table[table["verdict"] == "planet candidate"]
    assert listed_names(index)[:10] == list(best["name"][np.argsort(-best["p_planet"])])
    assert listed_names(index)[-1] == "Star 0" and "The file is empty." in index
    assert "<b>10</b> planet candidate" in index and "<b>1</b> failed" in index
    links = set(re.findall(r'(?:href|src)="(?!data:)([^"]*)"', index))
    assert links == {page, page.replace(".html", ".svg")} and "://" not in index
    assert not scratch.exists()


def test_contamination_reaches_the_page_once(report, tmp_path):
    site, table = prepare_site(tmp_path), results(1)
    table["report"][0] = page = write_page(report, site, "key")
    table.add_column([r"<b>\1 Other"], name="shares_ephemeris_with", index=0)
    for _ in range(2):
        write_index(table, site)
    assert (site / page).read_text(encoding="utf-8").count(r"found on &lt;b&gt;\1 Other") == 1


def test_a_run_with_no_rows_has_an_index(tmp_path):
    assert listed_names(write_index(results(0), tmp_path).read_text(encoding="utf-8")) == []


# Each step is a statement. After it, the names on show and the status line are noted.
_DRIVER = """<script>
const one = (selector) => document.querySelector(selector);
const head = (words) =>
  [...document.querySelectorAll("th")].find((th) => th.firstChild.textContent === words);
const set = (element, value) => {
  element.value = value;
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type));
};
const seen = STEPS.map((step) => {
  eval(step);
  const names = [...one("tbody").rows].map((row) => row.cells[2].textContent);
  return [names, one("#status").textContent, location.hash];
});
document.body.textContent = encodeURIComponent(JSON.stringify([seen, document.title]));
</script>"""


def driven(index, steps, address=""):
    driver = _DRIVER.replace("STEPS", json.dumps(steps))
    copy = index.with_name("driven.html")
    page = index.read_text(encoding="utf-8").replace("</body>", driver + "</body>")
    copy.write_text(page, encoding="utf-8")
    body = re.search(r"<body>(\S*)", shown_page(copy.as_uri() + address))[1]
    return json.loads(unquote(body.split("<")[0]))


@needs_chromium
def test_ten_thousand_rows_sort_and_filter_in_a_browser(tmp_path):
    table = results(10_000)
    table["name"][2], table["p_planet"][2] = HOSTILE, 1.5
    index = write_index(table, tmp_path)
    assert len(listed_names(index.read_text(encoding="utf-8"))) == 10_000

    def first(keep, by):
        return list(table["name"][keep][np.lexsort([-table["p_planet"][keep], by[keep]])][:100])

    snr, period = table["snr"].filled(np.nan), table["period"]
    candidate = table["verdict"] == "planet candidate"
    flagged = candidate & (table["flags"] == "odd_even")
    short = flagged & (period >= 1) & (period <= 4)
    steps = {
        'head("S/N").firstChild.click()': first(snr > 0, snr),
        'head("S/N").firstChild.click();': first(snr > 0, -snr),
        "one(\"[value='planet candidate']\").click()": first(candidate, -snr),
        'set(one("#with"), "odd_even")': first(flagged, -snr),
        'set(head("Period (d)").lastChild, "1..4")': first(short, -snr),
        'set(one("#add"), "lpp"); set(head("lpp").lastChild, "< 0.5")': first(
            short & (table["lpp"] < 0.5), -snr
        ),
    }
    more = ['one("#reset").click()', 'one("#next").click()', 'set(head("Name").lastChild, "r 999")']
    seen, title = driven(index, [*steps, *more])
    assert [names for names, _, _ in seen[:-3]] == list(steps.values())
    reset, second_page, by_name = seen[-3:]
    assert reset[0][0] == HOSTILE and title != "ran"
    assert second_page[1] == "Rows 101 to 200 of 10,000" and len(by_name[0]) == 11
    # The address alone brings the same view back.
    assert driven(index, [""], seen[-4][2])[0][0] == seen[-4]
