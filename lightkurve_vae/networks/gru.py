"""The paper's bidirectional GRU, started so that it learns in a few thousand steps."""

import torch
from torch import nn

from .landmarks import set_landmarks


class BidirectionalGRU(nn.GRU):
    """Two bidirectional layers over (time, batch, feature), with memory spanning ``steps``."""

    def __init__(self, features: int, width: int, steps: int, landmarks: bool = True) -> None:
        super().__init__(features, width, num_layers=2, bidirectional=True)
        with torch.no_grad():
            for name, value in self.named_parameters():
                if name.startswith("weight_hh"):
                    for gate in value.split(width):
                        nn.init.orthogonal_(gate)
                elif name.startswith("bias"):
                    value.zero_()
                if name.startswith("bias_ih"):
                    half = value[width : width + width // 2]
                    half.uniform_(1, steps / 2 + 1).log_()
        if landmarks:
            set_landmarks(self, steps)
