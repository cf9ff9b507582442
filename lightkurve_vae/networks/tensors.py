"""Batches of tensors, and seeding."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

Batch = dict[str, torch.Tensor]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's random state is the caller's again afterwards."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
