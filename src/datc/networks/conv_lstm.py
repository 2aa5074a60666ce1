"""The temporal autoencoder of Huo et al. (2025): three convolutions and a BiLSTM, mirrored.

The strided convolutions run as matrix products on rows ordered (LSTM step, series, position within
that step's eight values). Neighbours in time are then neighbouring rows, and no layer has to
reorder its input, which on a CPU costs more than the products.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.layers import pad_to_multiple

_STRIDE = 8  # of the three convolutions together


class ConvLSTMEncoder(nn.Module):
    """(n, channels, length) to (n, latent_size), times a `scale` fixed after pretraining."""

    scale: Tensor

    def __init__(self, channels: int, length: int, latent_size: int = 32) -> None:
        super().__init__()
        self.channels, self.length, self.latent_size = channels, length, latent_size
        sizes = (channels, 32, 4), (32, 64, 2), (64, 128, 2)
        self.convolutions = nn.ModuleList(nn.Conv1d(*size, stride=2) for size in sizes)
        self.norms = nn.ModuleList(nn.BatchNorm1d(filters) for _, filters, _ in sizes)
        self.lstm = nn.LSTM(128, 32, bidirectional=True)
        self.read_out = nn.Linear(math.ceil(length / _STRIDE) * 64, latent_size)
        self.register_buffer("scale", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        windows = F.pad(pad_to_multiple(x, _STRIDE), (1, 1)).unfold(2, 4, 2)
        rows = windows.unflatten(2, (-1, 4)).permute(2, 0, 3, 4, 1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            rows = F.leaky_relu_(_convolve(rows, convolution, norm))
        states, _ = self.lstm(rows.view(-1, x.shape[0], 128))
        return self.read_out(F.leaky_relu(states).transpose(0, 1).flatten(1)) * self.scale


class ConvLSTMDecoder(nn.Module):
    """An unscaled latent back to (n, channels, length)."""

    def __init__(self, channels: int, length: int, latent_size: int = 32) -> None:
        super().__init__()
        self.length = length
        self.expand = nn.Linear(latent_size, math.ceil(length / _STRIDE) * 64)
        self.lstm = nn.LSTM(64, 64, bidirectional=True)
        # Batch norm would take a bias away again.
        self.convolutions = nn.ModuleList(
            nn.ConvTranspose1d(2 * filters, filters, 2, stride=2, bias=False)
            for filters in (64, 32)
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(filters) for filters in (64, 32))
        self.write_out = nn.ConvTranspose1d(32, channels, 4, stride=2, padding=1)

    def forward(self, z: Tensor) -> Tensor:
        states, _ = self.lstm(self.expand(z).unflatten(1, (-1, 64)).transpose(0, 1))
        rows = F.leaky_relu(states).flatten(0, 1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            rows = F.leaky_relu_(norm(_widen(rows, convolution)))
        windows = _widen(rows, self.write_out).view(len(states), len(z), 4, 2, 2, -1)
        # Each window's second half overlaps the first half of the next.
        first, second = windows.permute(3, 1, 5, 0, 2, 4).flatten(3)
        x = (F.pad(first, (0, 2)) + F.pad(second, (2, 0)))[..., 1 : 1 + self.length]
        return x + self.write_out.get_parameter("bias")[:, None]


def _convolve(rows: Tensor, convolution: Any, norm: Any) -> Tensor:
    """Convolution and batch norm of (..., kernel, features), to (rows, filters)."""
    weight, bias = convolution.weight.mT.flatten(1), convolution.bias
    rows = rows.reshape(-1, weight.shape[1])
    if norm.training:
        return norm(F.linear(rows, weight, bias))
    gain = norm.weight * (norm.running_var + norm.eps).rsqrt()  # frozen, so it joins the weights
    return F.linear(rows, weight * gain[:, None], (bias - norm.running_mean) * gain + norm.bias)


def _widen(rows: Tensor, convolution: Any) -> Tensor:
    """What a transposed convolution makes of each row, as (rows × kernel, filters)."""
    return (rows @ convolution.weight.mT.flatten(1)).view(-1, convolution.out_channels)
