"""From a torch module to a model file, and back."""

import inspect
import io
import warnings
from typing import Any

import safetensors.torch
import torch
from torch import nn

from .classifier import Classifiers
from .grids import NAMES_IN_FILES
from .multiview import MultiViewAutoencoder
from .recurrent import RecurrentAutoencoder
from .tensors import Batch, seeded


class _Method(nn.Module):
    def __init__(self, module: nn.Module, name: str) -> None:
        super().__init__()
        self.module, self.name = module, name

    def forward(self, *inputs: torch.Tensor) -> Any:
        return getattr(self.module, self.name)(*inputs)


def arguments(method: Any, data: Batch) -> Batch:
    """The part of ``data`` that a method takes."""
    return {name: data[name] for name in inspect.signature(method).parameters if name in data}


def export(module: Any, example: Batch) -> dict[str, bytes]:
    """The module's weights, and an ONNX graph for each of its ``GRAPHS``."""
    module.eval()
    weights = {name: value.contiguous() for name, value in module.state_dict().items()}
    blobs = {"weights.safetensors": safetensors.torch.save(weights)}
    for graph, name in module.GRAPHS.items():
        inputs = {
            key: value[:1] for key, value in arguments(getattr(module, name), example).items()
        }
        names = [NAMES_IN_FILES.get(key, key) for key in inputs]
        # The tracing exporter keeps a GRU as one fast operator, and writes no source paths.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Method(module, name).eval(),
                tuple(inputs.values()),
                buffer := io.BytesIO(),  # type: ignore[arg-type]
                input_names=names,
                dynamic_axes={key: {0: "batch"} for key in names},
                opset_version=17,
                dynamo=False,
            )
        blobs[f"{graph}.onnx"] = buffer.getvalue()
    return blobs


def build(settings: dict[str, Any], seed: int = 0) -> Any:
    """A freshly initialised module."""
    classes = {"multiview": MultiViewAutoencoder, "classifiers": Classifiers}
    with seeded(seed):
        return classes.get(settings["kind"], RecurrentAutoencoder)(**settings)


def restore(settings: dict[str, Any], weights: bytes) -> Any:
    module = build(settings)
    module.load_state_dict(safetensors.torch.load(weights))
    return module.eval()
