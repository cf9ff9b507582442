"""One run at a time on an output."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def sole_writer(target: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process however that ends."""
    path = target.with_name(f".{target.name}.lock")
    with closing(sqlite3.connect(path, timeout=0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise OSError(f"Cannot write {path}: {error}.") from error
            raise ValueError(
                f"Another run is writing {target}. Wait for it, or choose another output."
            ) from error
        try:
            yield
        finally:
            lock.close()
            path.unlink(missing_ok=True)
