"""Running the ONNX graphs of a saved network."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ..networks.grids import NAMES_IN_FILES
from ..numerics.arrays import Floats
from .archive import BUNDLED, Archive, raise_as_damaged

Inputs = dict[str, Floats]
T = TypeVar("T")
_BATCH = 32
_NAMES_IN_CODE = {saved: name for name, saved in NAMES_IN_FILES.items()}


@dataclass(frozen=True, eq=False)
class Deferred(Generic[T]):
    """A result that still waits for its network, so that many can share one batch."""

    network: "Network"
    graph: str
    inputs: Inputs
    finish: Callable[..., T]

    def result(self) -> T:
        return run_together([self])[0]


def run_together(waiting: Sequence[Deferred[T]]) -> list[T]:
    """Finish results that wait for the same graph."""
    outputs = waiting[0].network.run(waiting[0].graph, [one.inputs for one in waiting])
    return [one.finish(*row) for one, *row in zip(waiting, *outputs, strict=True)]


class Network:
    """A model file whose graphs are started on first use."""

    def __init__(self, archive: Archive, path: Path) -> None:
        self.archive, self.path = archive, path
        self._sessions: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A bundled model travels by name, so that pickled results stay small.
        if self.is_bundled:
            return type(self).load, (self.path.stem,)
        return type(self), (self.archive, self.path)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    @classmethod
    def load(cls, source: Any) -> "Network":
        raise NotImplementedError

    @property
    def is_bundled(self) -> bool:
        """Whether it came with the package."""
        return self.path.parent == BUNDLED.absolute()

    @property
    def label(self) -> str:
        """The model's name and a hash of its content."""
        return self.archive.label

    @property
    def recipe(self) -> dict[str, Any]:
        """The architecture, schedule and data with which the model was made."""
        return self.archive.recipe

    def to_torch(self) -> Any:
        """The ``torch.nn.Module`` with these weights. Needs the ``train`` extra."""
        from ..networks.export import restore

        return restore(self.recipe["settings"], self.archive.blobs["weights.safetensors"])

    def run(self, graph: str, rows: Sequence[Inputs]) -> list[Floats]:
        """Each output of a graph, with one row per row of inputs."""
        session = self._sessions.get(graph) or self._start(graph)
        names = {x.name: _NAMES_IN_CODE.get(x.name, x.name) for x in session.get_inputs()}
        batches = []
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            feed = {
                name: np.array([row[key] for row in batch], np.float32)
                for name, key in names.items()
            }
            batches.append(session.run(None, feed))
        outputs = [np.concatenate(parts, dtype=float) for parts in zip(*batches, strict=True)]
        if not all(np.isfinite(output).all() for output in outputs):
            raise ValueError(f"{self.label} gave no finite answer: the input is far out of range.")
        return outputs

    def _start(self, graph: str) -> Any:
        # Unless this is set before its import, onnxruntime reports usage and keeps a device ID.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Threads gain little on networks this small, and would compete with the workers.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # onnxruntime's errors share no base class but Exception.
        with raise_as_damaged(self.path, Exception):
            session = onnxruntime.InferenceSession(
                self.archive.blobs[f"{graph}.onnx"], options, providers=["CPUExecutionProvider"]
            )
        return self._sessions.setdefault(graph, session)
