"""A bidirectional GRU that trains nearly twice as fast on a CPU as torch's own.

Torch records a dozen small operations per time step and direction. Here both directions advance
together and the backward pass works in place. The weights and the results are torch's own.
"""

from typing import Any

import torch
from torch import Tensor, nn

from .landmarks import set_landmarks


class _Layer(torch.autograd.Function):
    """One layer, both ways. Tensors are (direction, time, batch, feature)."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, w_in: Tensor, b_in: Tensor, w_back: Tensor, b_back: Tensor
    ) -> Tensor:
        _, steps, batch, _ = inputs.shape
        width = w_back.shape[2]
        gates = torch.baddbmm(b_in[:, None], inputs.flatten(1, 2), w_in.mT)
        gates = gates.view(2, steps, batch, 3 * width)
        echoes = inputs.new_empty(2, steps, batch, width)
        states = inputs.new_zeros(2, steps + 1, batch, width)
        fed_back = inputs.new_empty(2, batch, 3 * width)
        back_gates, back_new = fed_back.split(2 * width, dim=-1)
        weight, bias, state = w_back.mT.contiguous(), b_back[:, None], states[:, 0]
        for both, reset, keep, new, echo, after in _steps(
            gates[..., : 2 * width], *gates.split(width, dim=-1), echoes, states[:, 1:]
        ):
            torch.baddbmm(bias, state, weight, out=fed_back)
            both.add_(back_gates).sigmoid_()
            torch.mul(reset, back_new, out=echo)
            new.copy_(torch.add(new, echo).tanh_())
            state = torch.lerp(new, state, keep, out=after)
        ctx.saved = inputs, w_in, w_back, gates, echoes, states
        return states[:, 1:]

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, ...]:
        inputs, w_in, w_back, gates, echoes, states = ctx.saved
        del ctx.saved
        width = w_back.shape[2]
        d_state = torch.zeros_like(states[:, 0])
        # Each gate is overwritten by its gradient, and each echo by that of the proposed state.
        for d_gates, reset, keep, new, echo, before, arriving in reversed(
            _steps(gates, *gates.split(width, dim=-1), echoes, states[:, :-1], upstream)
        ):
            d_state += arriving
            kept = d_state * keep
            d_new = torch.ops.aten.tanh_backward(d_state - kept, new)
            d_keep, d_reset = (before - new).mul_(kept), d_new * echo
            torch.addcmul(d_keep, d_keep, keep, value=-1, out=keep)
            torch.mul(d_new, reset, out=new)
            torch.addcmul(d_reset, d_reset, reset, value=-1, out=reset)
            echo.copy_(d_new)
            d_state = kept.baddbmm_(d_gates, w_back)
        rows = gates.flatten(1, 2)
        d_w_back, d_b_back = rows.mT @ states[:, :-1].flatten(1, 2), rows.sum(1)
        gates[..., 2 * width :] = echoes
        d_inputs = (rows @ w_in).view_as(inputs)
        return d_inputs, rows.mT @ inputs.flatten(1, 2), rows.sum(1), d_w_back, d_b_back


def _steps(*tensors: Tensor) -> list[tuple[Tensor, ...]]:
    return list(zip(*(tensor.unbind(1) for tensor in tensors), strict=True))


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

    def run(self, sequence: Tensor) -> Tensor:
        """The last layer's states at every step, the forward direction first."""
        if not (self.training and sequence.device.type == "cpu"):
            return self(sequence)[0]
        for layer in range(self.num_layers):
            parameters = (
                torch.stack([getattr(self, f"{name}_l{layer}{way}") for way in ("", "_reverse")])
                for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
            )
            both_ways = torch.stack([sequence, sequence.flip(0)])
            forward, backward = _Layer.apply(both_ways, *parameters)
            sequence = torch.cat([forward, backward.flip(0)], dim=-1)
        return sequence
