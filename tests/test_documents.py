"""The tutorials, the README and the manual run as they are written, and read well as files."""

import inspect
import json
import re
from pathlib import Path

import pytest
from notebooks import TUTORIALS, executed

import lightkurve_vae as lkv

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"```python\n(.*?)```", re.DOTALL)
MANUAL = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("docs/results/*.md")),
]
PAGES = [page for page in MANUAL if EXAMPLE.search(page.read_text(encoding="utf-8"))]
CODE = re.compile(r"```.*?```|`[^`]*`", re.DOTALL)
LINK = re.compile(r"\[([^\]]*)\]\(([^)\s]*)\)")


def markdown_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return text
    cells = json.loads(text)["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def links_of(path):
    return LINK.findall(CODE.sub("code", markdown_of(path)))


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", markdown_of(path), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL + TUTORIALS, ids=lambda page: page.name)
def test_a_page_reads_on_a_repository_host(page):
    text = markdown_of(page)
    assert text.startswith("# ")
    assert not re.search(r"^(```|:::)\{|\{\w+\}`", text, re.MULTILINE), "Only Sphinx shows this."
    for words, target in links_of(page):
        assert words.strip() and target, f"An empty link: [{words}]({target})"
        if "://" not in target:
            name, _, anchor = target.partition("#")
            linked = page.parent / name if name else page
            assert linked.exists(), target
            assert not anchor or anchor in anchors_of(linked), target


@pytest.mark.parametrize(
    ("contents", "pattern"),
    [("index", "docs/*.md"), ("results", "docs/results/*.md"), ("tutorials", "tutorials/*.ipynb")],
)
def test_every_page_is_listed(contents, pattern):
    page = ROOT / "docs" / f"{contents}.md"
    listed = {(page.parent / target).resolve() for _, target in links_of(page)} | {page.resolve()}
    assert {path.resolve() for path in ROOT.glob(pattern)} <= listed


@pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)
def test_tutorials_are_stored_with_their_outputs_and_no_local_path(path):
    text = path.read_text(encoding="utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell["outputs"] for cell in cells)
    assert not re.search(r"site-packages|[ \"']/(tmp|home|work)/", text)


def public_calls():
    """The functions, classes and methods in the tables of api.md that take arguments."""
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)", markdown_of(ROOT / "docs/api.md"), re.MULTILINE)
    assert {name for name, _ in rows} == set(lkv.__all__) - {"__version__"}
    for name, members in rows:
        owner = getattr(lkv, name)
        if inspect.isfunction(owner) or "Parameters\n" in owner.__doc__:
            yield name, owner
        for member in re.findall(r"`(\w+)`", members):
            if inspect.isroutine(method := getattr(owner, member, None)) and callable(method):
                yield f"{name}.{member}", method


def test_every_public_argument_is_described():
    undescribed = []
    for name, call in public_calls():
        # A line of names, with an indented line of words below it.
        entries = re.findall(r"^([\w*, ]+)(?: : .*)?\n    \S", inspect.getdoc(call), re.MULTILINE)
        described = {"self", *re.findall(r"\w+", " ".join(entries))}
        arguments = inspect.signature(call).parameters
        undescribed += [f"{name}({each})" for each in arguments if each not in described]
    assert undescribed == []


def skip_without_extras(code):
    for call, module in (
        ("lkv.train(", "torch"),
        ("to_torch(", "torch"),
        ("distributed", "distributed"),
    ):
        if call in code:
            pytest.importorskip(module)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLE.findall(markdown_of(page)))
    skip_without_extras(code)
    exec(compile(code, page.name, "exec"), namespace := {})
    assert "lkv" in namespace


@pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)
def test_tutorials(path, tmp_path, request):
    pytest.importorskip("nbclient")
    code = path.read_text(encoding="utf-8")
    skip_without_extras(code)
    data = request.getfixturevalue("data_path") if "lk.search_" in code else None
    notebook = executed(path, tmp_path, data)
    for cell in notebook.cells:
        if cell.cell_type == "code" and re.search(
            r"\.(plot\w*|scatter|errorbar|barh)\(", cell.source
        ):
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)
