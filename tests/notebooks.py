"""Running the tutorials. ``python -m tests.notebooks DATA`` stores them with fresh outputs."""

import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).parent
TUTORIALS = sorted(TESTS.parent.glob("tutorials/*.ipynb"))
# It runs first and is not stored. It also takes lightkurve's warning, which names a local path.
SETUP = """
import sys, pathlib, lightkurve
if folder := {folder!r}:
    sys.path.append({tests!r})
    from offline_archive import stand_in_for_mast
    stand_in_for_mast(pathlib.Path(folder))
"""


def executed(path, scratch, data):
    """``data`` is the folder that stands in for MAST, or None."""
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    setup = SETUP.format(folder=data and str(Path(data).absolute()), tests=str(TESTS))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup))
    where = {"metadata": {"path": scratch}}
    nbclient.NotebookClient(notebook, timeout=600, record_timing=False, resources=where).execute()
    del notebook.cells[0]
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.execution_count -= 1
        for output in (output for output in cell.outputs if "execution_count" in output):
            output.execution_count -= 1
    return notebook


if __name__ == "__main__":
    import nbformat

    for tutorial in TUTORIALS:
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(executed(tutorial, folder, sys.argv[1]), tutorial)
