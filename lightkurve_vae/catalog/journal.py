"""The finished rows of a run, kept on disk until its output is whole."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightkurve import LightCurveCollection

from ..inputs.lists.signal_list import Entry, Row
from ..inputs.quantities import unmasked


class Journal:
    """Rows by star. A star's key covers all that decides its rows, so none can be stale."""

    def __init__(self, output: Path, settings: dict[str, Any], has_locks: bool = True) -> None:
        self.path = output.with_name(output.name + ".partial")
        self._settings = json.dumps(settings)
        with self._failing_as_disk():
            self._database = sqlite3.connect(
                f"{self.path.absolute().as_uri()}?nolock={not has_locks:d}", uri=True
            )
            try:
                self._database.execute(
                    "CREATE TABLE IF NOT EXISTS stars (key TEXT PRIMARY KEY, rows TEXT)"
                )
            except sqlite3.DatabaseError as error:
                self.close()
                if isinstance(error, sqlite3.OperationalError):
                    raise
                raise ValueError(
                    f"Cannot resume from {self.path} ({error}). Move it away."
                ) from error

    def key(self, star: list[Entry]) -> str:
        digest = hashlib.sha256(self._settings.encode())
        for entry in star:
            epoch = [getattr(entry.epoch_time, name, None) for name in ("jd1", "jd2", "scale")]
            numbers = [
                (getattr(x, "value", x), getattr(x, "unit", None))
                for x in (entry.period, entry.epoch_time, entry.duration)
            ]
            options = [entry.name, entry.time_format, entry.flux_unit, entry.stellar, entry.details]
            options += map(vars, entry.excluded)
            options += [entry.assumed_time_format, entry.assumed_flux_unit]
            digest.update(repr([epoch, numbers, options]).encode())
        # Light curves in memory may be equal, and still have a page each.
        digest.update(repr(star[0].file or star[0].row).encode())
        source = star[0].source
        for member in source if isinstance(source, tuple | LightCurveCollection) else [source]:
            digest.update(_signature(member))
        return digest.hexdigest()

    def get(self, key: str) -> list[Row] | None:
        found = self._database.execute("SELECT rows FROM stars WHERE key = ?", (key,)).fetchone()
        return found and json.loads(found[0])

    def add(self, stars: dict[str, list[Row]]) -> None:
        """Failures are left out, so that a resumed run tries them again."""
        good = [
            (key, json.dumps(rows))
            for key, rows in stars.items()
            if not all("error" in row for row in rows)
        ]
        with self._failing_as_disk(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO stars VALUES (?, ?)", good)

    def remove_if_empty(self) -> None:
        if self.path.exists() and not self._database.execute("SELECT 1 FROM stars").fetchone():
            self.remove()

    def close(self) -> None:
        self._database.close()

    def remove(self) -> None:
        self.close()
        self.path.unlink()

    @contextmanager
    def _failing_as_disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(
                f"Cannot write {self.path}: {error}. The rows finished so far are kept: make room "
                "on the disk, and run it again to resume."
            ) from error


def _signature(source: Any) -> bytes:
    if isinstance(source, Path):
        status = source.stat() if os.path.isfile(source) else None
        return repr([str(source), status and (status.st_size, status.st_mtime_ns)]).encode()
    columns = list(source.itercols())
    halves = [getattr(column, half, column) for column in columns for half in ("jd1", "jd2")]
    numbers = b"".join(unmasked(half).tobytes() for half in halves if half.dtype.kind in "fiu")
    return (
        numbers
        + repr([source.meta, [getattr(column, "unit", None) for column in columns]]).encode()
    )
