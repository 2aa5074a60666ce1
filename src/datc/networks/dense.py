"""The dense autoencoder of Xie et al. (2016): d-500-500-2000-10, mirrored."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WIDTHS = (500, 500, 2000, 10)


class Dense(nn.Linear):
    """A linear layer for (n, features), with Glorot's initial weights."""

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda or x.dtype != torch.float32 or min(self.weight.shape) < 32:
            return super().forward(x)
        # As a 1×1 convolution the product goes to oneDNN, twice as fast as BLAS on AMD cores.
        image = x[None, None].permute(0, 3, 1, 2)
        product = F.conv2d(image, self.weight[..., None, None], self.bias)
        return product.permute(0, 2, 3, 1).flatten(0, 2)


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
