"""Writing a file so that a failure leaves the old one whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A scratch path that takes the place of ``path`` once the block has finished."""
    target = Path(path).expanduser()
    scratch = target.with_name(f".{target.stem}.{os.getpid()}.part{target.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        # A full disk names no file, and other faults name the scratch one.
        raise type(error)(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def leaving_no_empty_folders(folder: Path) -> Iterator[None]:
    """Afterwards, remove those on the way to ``folder`` that are new and were not filled."""
    new = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        yield
    finally:
        with suppress(OSError):
            for path in new:
                path.rmdir()


def require_folder_for(path: str | Path) -> Path:
    """Refuse, before any long work, a path that could not be written afterwards."""
    target = Path(path).expanduser()
    if target.is_dir() or not target.parent.is_dir():
        raise ValueError(f"Cannot write {target}: it must name a file in a folder that exists.")
    try:
        # Permission bits do not show a disk that is mounted read-only.
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise ValueError(f"Cannot write in {target.parent}: {error.strerror}.") from error
    return target
