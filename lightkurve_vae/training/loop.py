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
from torch.optim.lr_scheduler import ConstantLR, LRScheduler, OneCycleLR
from tqdm import tqdm

from ..models.archive import raise_as_damaged
from ..networks.tensors import Batch, seeded
from ..output.atomic import replacing

# The share of a cycle in which the rate rises: enough to keep the first steps from diverging.
_WARM_UP = 0.1


@dataclass(frozen=True)
class Schedule:
    """Adam for this many ``epochs``, at a constant ``rate`` or in one cycle that peaks there."""

    epochs: int
    batch_size: int
    rate: float
    one_cycle: bool = True
    clip: float | None = 1.0
    weight_decay: float = 0.0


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
        module.parameters(), schedule.rate, weight_decay=schedule.weight_decay, fused=True
    )
    history = (
        _resume(checkpoint, run, module, optimiser) if checkpoint and checkpoint.exists() else []
    )
    steps = math.ceil(_rows(training) / schedule.batch_size)
    scheduler = _scheduler(optimiser, schedule, steps, len(history))
    best = None
    epochs = range(len(history), schedule.epochs)
    bar = tqdm(
        epochs, initial=len(history), total=schedule.epochs, unit="epoch", disable=not progress
    )
    for epoch in bar:
        # Each epoch has its own seed, so a resumed run is the same as an unbroken one.
        with seeded(seed * 100_003 + epoch):
            loss = _train_epoch(module, scheduler, training, schedule, epoch)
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


def _scheduler(
    optimiser: torch.optim.Optimizer, schedule: Schedule, steps: int, epochs_done: int
) -> LRScheduler:
    """At the place that an unbroken run of ``steps`` per epoch would have reached."""
    if not schedule.one_cycle:
        return ConstantLR(optimiser, factor=1.0)
    # Torch needs both phases of the cycle to have some length, however short the run.
    total = max(schedule.epochs * steps, round(2 / _WARM_UP))
    options: dict[str, Any] = {"pct_start": _WARM_UP, "cycle_momentum": False}
    OneCycleLR(optimiser, schedule.rate, total, **options)  # writes the rates that resuming reads
    return OneCycleLR(
        optimiser, schedule.rate, total, last_epoch=epochs_done * steps - 1, **options
    )


def _train_epoch(
    module: Any, scheduler: LRScheduler, data: Batch, schedule: Schedule, epoch: int
) -> float:
    module.train()
    batches = torch.randperm(_rows(data)).tensor_split(math.ceil(_rows(data) / schedule.batch_size))
    optimiser, total = scheduler.optimizer, 0.0
    for rows in batches:
        optimiser.zero_grad()
        loss = module.loss(**{name: value[rows] for name, value in data.items()})
        loss.backward()
        if schedule.clip:
            nn.utils.clip_grad_norm_(module.parameters(), schedule.clip)
        optimiser.step()
        scheduler.step()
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
