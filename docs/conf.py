"""The pages are plain Markdown, so that a repository host shows them. Sphinx's needs go here."""

import re
import shutil
from pathlib import Path

import lightkurve_vae

project = "lightkurve_vae"
author = "The lightkurve_vae developers"
copyright = f"2027, {author}"
release = lightkurve_vae.__version__

extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc"]
exclude_patterns = ["_build", "**/.ipynb_checkpoints"]
default_role = "py:obj"
myst_heading_anchors = 3
nb_execution_mode = "off"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"
html_theme = "pydata_sphinx_theme"
html_sidebars = {"**": []}

# Sphinx reads nothing outside its own folder, so it gets a copy of the tutorials.
DOCS = Path(__file__).parent
shutil.rmtree(DOCS / "tutorials", ignore_errors=True)
shutil.copytree(DOCS.parent / "tutorials", DOCS / "tutorials")


def with_docstrings(table):
    """A table of api.md, and after it the docstring of each name in its first column."""
    heading, _, *rows = (line.split("|")[1:-1] for line in table[0].splitlines())
    kind, lines = heading[0].strip(), ["```{eval-rst}"]
    for row in rows:
        name = f"lightkurve_vae.{row[0].strip(' `')}"
        if kind == "Function":
            lines.append(f".. autofunction:: {name}")
            continue
        # Users do not make results themselves, so those show no arguments.
        lines.append(f".. autoclass:: {name}{'()' * (kind == 'Result')}")
        if members := row[2].replace("`", "").strip():
            lines.append(f"   :members: {members}")
    return "\n".join([table[0], *lines, "```", ""])


def adapt_page(app, name, source):
    """Point links at that copy, and give each page that lists others its table of contents."""
    page = source[0].replace("](../tutorials/", "](tutorials/").replace("](../docs/", "](../")
    if name == "api":
        page = re.sub(r"(?:^\|.*\n)+", with_docstrings, page, flags=re.MULTILINE)
    listed = {
        "index": dict.fromkeys(re.findall(r"^\| \[.+?\]\(([\w-]+)\.md\)", page, re.MULTILINE)),
        "tutorials": ["tutorials/*"],
        "results": ["results/*"],
    }
    if name in listed:
        page += "\n".join(["\n```{toctree}", ":hidden:", ":glob:", "", *listed[name], "```"])
    source[0] = page


def setup(app):
    app.connect("source-read", adapt_page)
