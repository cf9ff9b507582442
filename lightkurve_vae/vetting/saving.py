"""Writing a result's page to a file."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..output.atomic import replacing, require_folder_for
from .report import checked_report_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 100


class Saveable:
    """For results that have a ``headline``, a ``plot`` of a whole figure, and an HTML repr."""

    @property
    def headline(self) -> str:
        raise NotImplementedError

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        raise NotImplementedError

    def _repr_html_(self) -> str:
        raise NotImplementedError

    def save(self, path: str | Path) -> None:
        """Write the page to a file.

        Parameters
        ----------
        path : str or Path
            Its suffix chooses the format: ``.png``, ``.pdf``, or ``.html`` for one
            self-contained file, which is the quickest to write.
        """
        from matplotlib.figure import Figure

        suffix = checked_report_path(path).suffix.lower()
        if suffix == ".html":
            self.to_html(path)
            return
        with replacing(path) as scratch:
            self.plot(Figure()).savefig(scratch, format=suffix[1:], dpi=_DOTS_PER_INCH)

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
                scratch.write_text(page, encoding="utf-8")
        return page
