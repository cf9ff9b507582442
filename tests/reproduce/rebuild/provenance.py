"""What each bundled model records of its making."""

import hashlib
import subprocess
from dataclasses import replace
from pathlib import Path

from lightkurve_vae.models.archive import PROVENANCE, SUFFIXES, Archive

from ..data_folder import DataFolder

# All that a model may learn from.
_SOURCES = ("kepler_folds/*", "tess_folds/*", "lightcurves/*", "survey/*", "stars.csv")


def current_commit() -> str:
    """It ends in "-dirty" if the code has been changed since. The models themselves may have."""

    def git(*arguments: str) -> str:
        top = Path(__file__).parents[3]
        return subprocess.check_output(["git", *arguments], cwd=top, text=True).strip()

    changed = git("status", "--porcelain", "--", "lightkurve_vae/*.py", "tests/reproduce/*.py")
    return git("rev-parse", "HEAD") + ("-dirty" if changed else "")


def data_hash(data: DataFolder) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _SOURCES for path in data.path.glob(pattern)):
        digest.update(path.relative_to(data.path).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def stamp(path: Path, commit: str, seed: int, data: DataFolder) -> None:
    content = next(name for name, suffix in SUFFIXES.items() if suffix == path.suffix)
    archive = Archive.read(path, content)
    made = {"commit": commit, "seed": seed, "data_sha256": data_hash(data)}
    replace(archive, recipe=archive.recipe | {PROVENANCE: made}).save(path)
