"""The sequence-to-sequence network of Ma et al. (2019): dilated GRUs in, one GRU out."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.layers import pad_to_multiple

_DILATION_GROWTH = 4


class DilatedGRU(nn.Module):
    """A GRU on (steps, n, features) in which step t continues from the state at t − dilation."""

    def __init__(self, features: int, units: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.gru = nn.GRU(features, units)

    def forward(self, x: Tensor) -> Tensor:
        # The interleaved subsequences are independent, so they run side by side as one batch.
        steps, n, features = x.shape
        padded = F.pad(x, (0, 0, 0, 0, 0, -steps % self.dilation))
        states, _ = self.gru(padded.reshape(-1, self.dilation * n, features))
        return states.reshape(len(padded), n, -1)[:steps]


class DilatedGRUEncoder(nn.Module):
    """(n, channels, length) to the last states of all layers in both directions, (n, width).

    One recurrent step reads `stride` values of each channel.
    """

    def __init__(self, channels: int, length: int, widths: Sequence[int], stride: int) -> None:
        super().__init__()
        self.channels, self.length, self.widths, self.stride = channels, length, widths, stride
        steps = math.ceil(length / stride)
        features = [channels * stride, *widths]
        layers = [
            (features[depth], units, _DILATION_GROWTH**depth)
            for depth, units in enumerate(widths)
            if depth == 0 or _DILATION_GROWTH**depth < steps
        ]
        self.width = 2 * sum(units for _, units, _ in layers)
        self.forwards = nn.ModuleList(DilatedGRU(*layer) for layer in layers)
        self.backwards = nn.ModuleList(DilatedGRU(*layer) for layer in layers)

    def forward(self, x: Tensor) -> Tensor:
        steps = pad_to_multiple(x, self.stride).unflatten(2, (-1, self.stride))
        steps = steps.permute(2, 0, 1, 3).flatten(2)
        last = []
        for stack, states in ((self.forwards, steps), (self.backwards, steps.flip(0))):
            for layer in stack:
                states = layer(states)
                last.append(states[-1])
        return torch.cat(last, dim=1)


class GRUDecoder(nn.Module):
    """A state back to (n, channels, length), each step fed the output of the one before."""

    def __init__(self, channels: int, length: int, width: int, stride: int) -> None:
        super().__init__()
        self.length, self.stride = length, stride
        self.cell = nn.GRUCell(channels * stride, width)
        self.read_out = nn.Linear(width, channels * stride)

    def forward(self, state: Tensor) -> Tensor:
        outputs = [state.new_zeros(len(state), self.cell.input_size)]
        for _ in range(math.ceil(self.length / self.stride)):
            state = self.cell(outputs[-1], state)
            outputs.append(self.read_out(state))
        steps = torch.stack(outputs[1:], dim=2).unflatten(1, (-1, self.stride))
        return steps.mT.flatten(2)[..., : self.length]
