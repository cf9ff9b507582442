"""Where an evaluation's tables and plots go."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


class Output:
    """A folder that gets one Markdown file per table, which is also printed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def table(self, name: str, rows: Iterable[dict[str, Any]], digits: int = 3) -> None:
        frame = pd.DataFrame(rows)

        def cell(value: Any) -> str:
            if isinstance(value, float):
                return "" if pd.isna(value) else f"{value:.{digits}f}"
            return str(value)

        body = [
            [cell(value) for value in row] for row in frame.astype(object).itertuples(index=False)
        ]
        lines = [list(frame.columns), ["---"] * frame.shape[1], *body]
        text = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        path = self.path / f"{name}.md"
        # The manual's pages say around each table how it was measured. Those words stay.
        page = path.read_text(encoding="utf-8") if path.exists() else ""
        page, found = _TABLE.subn(lambda _: text, page, count=1)
        path.write_text(page if found else page + text, encoding="utf-8")
        print(f"\n{name}\n{text}", flush=True)

    def plot(self, name: str, figure: Figure) -> None:
        figure.savefig(self.path / f"{name}.png", dpi=90)
