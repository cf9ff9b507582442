"""The one file format of maps and networks: a zip of a recipe, arrays and graphs. No pickles."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..output.atomic import replacing, require_folder_for

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent / "bundled"
SUFFIXES = {"map": ".lpp", "autoencoder": ".vae", "classifier": ".net"}
# The key in a bundled model's recipe of the commit, the seed and the data that made it.
PROVENANCE = "provenance"
T = TypeVar("T")
_SYMPTOMS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    NotImplementedError,
    OSError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, eq=False)
class Archive:
    """``recipe`` says what the model is and how it was made; ``blobs`` are files by name."""

    recipe: dict[str, Any]
    arrays: Mapping[str, Any] = field(default_factory=dict)
    blobs: Mapping[str, bytes] = field(default_factory=dict)

    @cached_property
    def _members(self) -> dict[str, bytes]:
        recipe = {"format_version": FORMAT_VERSION} | self.recipe
        members = {"recipe.json": json.dumps(recipe, indent=1, sort_keys=True).encode()}
        for name, array in sorted(self.arrays.items()):
            np.save(buffer := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        return members | dict(sorted(self.blobs.items()))

    @cached_property
    def label(self) -> str:
        """The model's name and a hash of its content, for users to cite."""
        content = self
        if PROVENANCE in self.recipe:
            # The same weights keep their label, whichever commit remade them.
            recipe = {key: value for key, value in self.recipe.items() if key != PROVENANCE}
            content = replace(self, recipe=recipe)
        digest = hashlib.sha256(b"".join(content._members.values())).hexdigest()
        return f"{self.recipe['name']}@{digest[:12]}"

    def save(self, path: str | Path) -> None:
        with replacing(require_folder_for(path)) as scratch, zipfile.ZipFile(scratch, "w") as file:
            for name, content in self._members.items():
                # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
                file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    @classmethod
    def read(cls, path: str | Path, content: str) -> "Archive":
        """Open a file that should hold a ``content``: one of the keys of ``SUFFIXES``."""
        with open(path, "rb") as handle:
            is_pickle = handle.read(1) == b"\x80"
        members = {}
        if not is_pickle:
            with raise_as_damaged(path), zipfile.ZipFile(path) as file:
                members = {name: file.read(name) for name in file.namelist()}
        if is_pickle or any(name.endswith(".pkl") for name in members):
            raise ValueError(
                f"{path} is a pickle, which could run code when opened. Only files written by "
                "LPPMap.save or lkv.train are read."
            )
        with raise_as_damaged(path):
            recipe = json.loads(members.pop("recipe.json"))
            version, found = int(recipe.pop("format_version")), recipe["content"]
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{path} is in a newer format (version {version}; this release reads up to "
                f"{FORMAT_VERSION}). Upgrade lightkurve_vae."
            )
        if found != content:
            raise ValueError(f"{path} holds a model of type '{found}', not '{content}'.")
        with raise_as_damaged(path):
            arrays = {
                name.removesuffix(".npy"): np.load(
                    io.BytesIO(members.pop(name)), allow_pickle=False
                )
                for name in list(members)
                if name.endswith(".npy")
            }
        return cls(recipe, arrays, members)


@contextmanager
def raise_as_damaged(path: str | Path, *also: type[Exception]) -> Iterator[None]:
    """Turn whatever a malformed file provokes into one error that names it."""
    errors: tuple[type[Exception], ...] = (*_SYMPTOMS, *also)
    try:
        yield
    except errors as error:
        raise ValueError(f"{path} is damaged or is not a model file ({error!r}).") from error


def locate(name: Any, content: str) -> Path:
    """The file of a bundled name or of a user's path."""
    suffix = SUFFIXES[content]
    if isinstance(name, str) and name in _bundled(suffix):
        return BUNDLED / (name + suffix)
    if isinstance(name, str | Path) and Path(name).is_file():
        return Path(name)
    raise ValueError(f"{name!r} is neither a file nor a bundled {content} {_bundled(suffix)}.")


@lru_cache
def _bundled(suffix: str) -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*" + suffix))


def cached(opener: Callable[[Path], T], path: Path) -> T:
    """Open a file once, and again whenever it has been rewritten."""
    status = path.stat()
    return _open(opener, path.absolute(), status.st_mtime_ns, status.st_size, status.st_ino)


@lru_cache(maxsize=16)
def _open(opener: Callable[[Path], Any], path: Path, *version: int) -> Any:
    return opener(path)
