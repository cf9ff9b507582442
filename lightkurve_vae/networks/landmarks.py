"""Fixed first-layer units that tell a GRU where the middle of the view is.

From random weights, a GRU spends most of its training on learning to count to the transit. Here
one unit per direction is a clock, and a few others read it and switch on for a box around the
middle. They are ordinary GRU weights, so the architecture stays the paper's.
"""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

BOXES_PER_DIRECTION = 8
_SATURATED = 20.0


def set_landmarks(gru: nn.GRU, steps: int) -> None:
    width, boxes = gru.hidden_size, BOXES_PER_DIRECTION
    reset, keep, new = (gate * width + width - 1 - np.arange(boxes + 1) for gate in range(3))
    clock = width - 1
    reaches = np.maximum(np.arange(1, 2 * boxes + 1), np.geomspace(1, steps / 9, 2 * boxes).round())
    decay = 1 - 1 / steps
    gain = 2 * _SATURATED * steps / decay ** (steps / 2)
    trainable = torch.ones(3 * width)
    trainable[np.concatenate([reset, keep, new])] = 0

    for way, reach in (("", reaches[::2]), ("_reverse", reaches[1::2])):
        parameters = [
            getattr(gru, f"{name}_l0{way}")
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        ]
        _, weight, bias, echo_bias = parameters
        with torch.no_grad():
            for parameter in parameters:
                parameter[trainable == 0] = 0
                parameter.register_hook(partial(_only, trainable))
            bias[new[0]], bias[keep[0]] = _SATURATED, math.log(steps - 1)
            # A box holds its 0 until the keep gate opens, and is 1 until the reset gate closes.
            for gate, step in ((keep, steps // 2 - reach), (reset, (steps + 1) // 2 + reach)):
                weight[gate[1:], clock] = -gain
                bias[gate[1:]] = torch.tensor(gain * (1 - decay ** (step - 0.5))).float()
            echo_bias[new[1:]] = _SATURATED


def _only(rows: Tensor, gradient: Tensor) -> Tensor:
    return gradient * rows.to(gradient.device).view(-1, *[1] * (gradient.dim() - 1))
