"""Writing a result's page to a file."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..output.atomic import replacing, require_folder_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..plots.sheet import Sheet

SUFFIXES = (".png", ".pdf", ".html")


class Saveable:
    """For results that have a ``headline``, a sheet of plots, and an HTML repr."""

    @property
    def headline(self) -> str:
        raise NotImplementedError

    def _sheet(self) -> "Sheet":
        raise NotImplementedError

    def _repr_html_(self) -> str:
        raise NotImplementedError

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """The whole page as one figure.

        Parameters
        ----------
        figure : matplotlib.figure.Figure, optional
            An empty figure to draw in, which is resized. A new one by default.
        """
        return self._sheet().figure(figure)

    def save(self, path: str | Path) -> None:
        """Write the page to a file.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format: ``.png``, ``.pdf``, or ``.html`` for one
            self-contained file.
        """
        if checked_report_path(path).suffix.lower() == ".html":
            self.to_html(path)
            return
        with replacing(path) as scratch:
            self._sheet().save(scratch)

    def to_html(self, path: str | Path | None = None) -> str:
        """The result as a self-contained web page.

        Parameters
        ----------
        path : str or Path, optional
            A file to write it to as well.
        """
        from .html_page import document

        page = document(self.headline, self._repr_html_())
        if path is not None:
            with replacing(require_folder_for(path)) as scratch:
                scratch.write_text(page, encoding="utf-8", errors="replace")
        return page


def checked_report_path(path: str | Path) -> Path:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"A report's file name must end in one of {SUFFIXES}, unlike {path}.")
    return require_folder_for(path)
