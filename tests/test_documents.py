"""The tutorials, the README and the manual run as they are written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if EXAMPLE.search(page.read_text())
]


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
    code = "\n".join(EXAMPLE.findall(page.read_text()))
    skip_without_extras(code)
    exec(compile(code, page.name, "exec"), namespace := {})
    assert "lkv" in namespace


@pytest.mark.parametrize("path", sorted(ROOT.glob("tutorials/*.ipynb")), ids=lambda path: path.stem)
def test_tutorials(path, tmp_path, request):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    skip_without_extras(code)
    if "search_lightcurve" in code:
        folder = str(request.getfixturevalue("data_path"))
        stand_in = (
            f"import sys, pathlib, lightkurve; sys.path.append({str(ROOT / 'tests')!r})\n"
            "from offline_archive import searcher\n"
            f"lightkurve.search_lightcurve = searcher(pathlib.Path({folder!r}))"
        )
        notebook.cells.insert(0, nbformat.v4.new_code_cell(stand_in))
    nbclient.NotebookClient(
        notebook, timeout=600, resources={"metadata": {"path": tmp_path}}
    ).execute()
    nbformat.write(notebook, tmp_path / path.name)
    for cell in notebook.cells:
        if cell.cell_type == "code" and re.search(
            r"\.(plot\w*|scatter|errorbar|barh)\(", cell.source
        ):
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)
