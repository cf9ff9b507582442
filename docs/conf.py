import lightkurve_vae

project = "lightkurve_vae"
author = "The lightkurve_vae developers"
copyright = f"2027, {author}"
release = lightkurve_vae.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
exclude_patterns = ["_build", "results/*"]
default_role = "py:obj"
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
html_theme = "pydata_sphinx_theme"
html_sidebars = {"**": []}
