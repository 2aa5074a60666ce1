"""The dense autoencoder of Xie et al. (2016): d-500-500-2000-10, mirrored."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from datc.networks.layers import Dense

WIDTHS = (500, 500, 2000, 10)


class DenseEncoder(nn.Module):
    """(n, channels, length) to (n, widths[-1]), times a `scale` fixed after pretraining."""

    scale: Tensor

    def __init__(self, channels: int, length: int, widths: Sequence[int] = WIDTHS) -> None:
        super().__init__()
        self.channels, self.length, self.widths = channels, length, widths
        self.layers = nn.ModuleList(Dense(*pair) for pair in pairwise([channels * length, *widths]))
        self.register_buffer("scale", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        return self.activations(x)[-1]

    def activations(self, x: Tensor) -> list[Tensor]:
        """The output of every layer; the last is the latent."""
        *hidden, last = self.layers
        outputs = [x.flatten(1)]
        for layer in hidden:
            outputs.append(layer(outputs[-1]).relu())
        return [*outputs[1:], last(outputs[-1]) * self.scale]


class DenseDecoder(nn.Sequential):
    """An unscaled latent back to (n, channels, length)."""

    def __init__(self, channels: int, length: int, widths: Sequence[int] = WIDTHS) -> None:
        hidden = [part for pair in pairwise(widths[::-1]) for part in (Dense(*pair), nn.ReLU())]
        shape = nn.Unflatten(1, (channels, length))
        super().__init__(*hidden, Dense(widths[0], channels * length), shape)
