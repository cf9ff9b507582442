"""The one training loop: seeded, validated, and resumed from a checkpoint after a kill."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from tqdm import tqdm

from ..models.archive import raise_as_damaged
from ..networks.tensors import Batch, seeded
from ..output.atomic import replacing


@dataclass(frozen=True)
class Schedule:
    """Adam for so many ``epochs``, at a constant ``rate`` or in one cycle that peaks there."""

    epochs: int
    batch_size: int
    rate: float
    one_cycle: bool = True
    clip: float | None = 1.0
    weight_decay: float = 0.0

    def rate_at(self, progress: float) -> float:
        if not self.one_cycle:
            return self.rate
        rising = 0.04 + 0.96 * progress / 0.1
        return self.rate * min(rising, (1 + math.cos(math.pi * max(progress - 0.1, 0) / 0.9)) / 2)


def fit(
    module: Any,
    training: Batch,
    validation: Batch,
    schedule: Schedule,
    *,
    seed: int = 0,
    checkpoint: Path | None = None,
    device: str | None = None,
    progress: bool = True,
    keep_best: bool = False,
) -> list[dict[str, float]]:
    """Minimise ``module.loss(**batch)``, and return each epoch's losses.

    The module is left on the CPU, at its last epoch or, with ``keep_best``, its best one.
    """
    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    run = _fingerprint(module, training, schedule, seed) if checkpoint else ""
    module.to(device)
    training, validation = ({k: v.to(device) for k, v in d.items()} for d in (training, validation))
    optimiser = torch.optim.AdamW(
        module.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    history = (
        _resume(checkpoint, run, module, optimiser) if checkpoint and checkpoint.exists() else []
    )
    best = None
    epochs = range(len(history), schedule.epochs)
    bar = tqdm(
        epochs, initial=len(history), total=schedule.epochs, unit="epoch", disable=not progress
    )
    for epoch in bar:
        # Each epoch has its own seed, so a resumed run is the same as an unbroken one.
        with seeded(seed * 100_003 + epoch):
            loss = _train_epoch(module, optimiser, training, schedule, epoch)
        if not math.isfinite(loss):
            raise ValueError(f"Training diverged in epoch {epoch + 1}. Try a lower rate.")
        module.eval()
        held_out = float(
            in_batches(lambda **b: module.loss(**b).expand(_rows(b)), validation).mean()
        )
        if keep_best and all(held_out < past["validation"] for past in history):
            best = {name: value.clone() for name, value in module.state_dict().items()}
        history.append({"training": loss, "validation": held_out})
        bar.set_postfix(history[-1], refresh=False)
        if checkpoint:
            _save(checkpoint, run, module, optimiser, history)
    if best:
        module.load_state_dict(best)
    module.cpu().eval()
    return history


def in_batches(function: Callable[..., Tensor], data: Batch) -> Tensor:
    with torch.no_grad():
        return torch.cat(
            [
                function(**{name: value[start : start + 256] for name, value in data.items()})
                for start in range(0, _rows(data), 256)
            ]
        )


def _rows(data: Batch) -> int:
    return len(next(iter(data.values())))


def _train_epoch(
    module: Any, optimiser: torch.optim.Optimizer, data: Batch, schedule: Schedule, epoch: int
) -> float:
    module.train()
    batches = torch.randperm(_rows(data)).tensor_split(math.ceil(_rows(data) / schedule.batch_size))
    total = 0.0
    for step, rows in enumerate(batches):
        optimiser.param_groups[0]["lr"] = schedule.rate_at(
            (epoch + step / len(batches)) / schedule.epochs
        )
        optimiser.zero_grad()
        loss = module.loss(**{name: value[rows] for name, value in data.items()})
        loss.backward()
        if schedule.clip:
            nn.utils.clip_grad_norm_(module.parameters(), schedule.clip)
        optimiser.step()
        total += loss.item()
    return total / len(batches)


def _fingerprint(module: Any, data: Batch, schedule: Schedule, seed: int) -> str:
    digest = hashlib.sha256(json.dumps([module.settings, asdict(schedule), seed]).encode())
    for tensor in data.values():
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()


def _save(path: Path, run: str, module: nn.Module, optimiser: Any, history: list[Any]) -> None:
    tensors = {f"module/{name}": value for name, value in module.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with replacing(path) as scratch:
        copies = {name: value.detach().cpu().clone() for name, value in tensors.items()}
        save_file(copies, scratch, {"run": run, "history": json.dumps(history)})


def _resume(path: Path, run: str, module: nn.Module, optimiser: Any) -> list[dict[str, float]]:
    groups: dict[str, Batch] = {}
    with raise_as_damaged(path, SafetensorError), safe_open(path, "pt") as file:
        notes = file.metadata()
        for key in file.keys():  # noqa: SIM118 (not a dict)
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key)
    if notes["run"] != run:
        raise ValueError(
            f"{path} is the checkpoint of a run with other data or settings. Repeat that run to "
            "finish it, or delete the file to start afresh."
        )
    module.load_state_dict(groups.pop("module"))
    state = {int(index): values for index, values in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return json.loads(notes["history"])
