"""One run at a time on an output."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def sole_writer(target: Path) -> Iterator[bool]:
    """Gives whether the disk has locks. Some network disks have none, and the run goes on without.

    SQLite's lock works on every system, and ends with its process however that ends.
    """
    path = target.with_name(f".{target.name}.lock")
    # A disk without locks answers as if the lock were taken, so try one that nobody else knows.
    if not _can_lock(path.with_name(f"{path.name}.{os.urandom(4).hex()}")):
        yield False
        return
    try:
        lock = _locked(path)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise OSError(f"Cannot write {path}: {error}.") from error
        raise ValueError(
            f"Another run is writing {target}. Wait for it, or choose another output."
        ) from error
    try:
        yield True
    finally:
        lock.close()
        path.unlink(missing_ok=True)


def _can_lock(path: Path) -> bool:
    try:
        _locked(path).close()
    except sqlite3.OperationalError:
        return False
    finally:
        path.unlink(missing_ok=True)
    return True


def _locked(path: Path) -> sqlite3.Connection:
    lock = sqlite3.connect(path, timeout=0)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise
    return lock
