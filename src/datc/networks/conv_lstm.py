"""The temporal autoencoder of Huo et al. (2025): three convolutions and a BiLSTM, mirrored."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.data.saveable import saveable

_STRIDE = 8  # of the three convolutions together


def _normalised(layer: nn.Conv1d | nn.ConvTranspose1d) -> list[nn.Module]:
    return [layer, nn.BatchNorm1d(layer.out_channels), nn.LeakyReLU()]


@saveable
class ConvLSTMEncoder(nn.Module):
    """(n, channels, length) to (n, latent_size), times a `scale` fixed after pretraining."""

    scale: Tensor

    def __init__(self, channels: int, length: int, latent_size: int = 32) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            *_normalised(nn.Conv1d(channels, 32, 4, stride=2, padding=1)),
            *_normalised(nn.Conv1d(32, 64, 2, stride=2)),
            *_normalised(nn.Conv1d(64, 128, 2, stride=2)),
        )
        self.lstm = nn.LSTM(128, 32, batch_first=True, bidirectional=True)
        self.read_out = nn.Linear(math.ceil(length / _STRIDE) * 64, latent_size)
        self.register_buffer("scale", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        x = F.pad(x, (0, -x.shape[2] % _STRIDE), mode="replicate")
        states, _ = self.lstm(self.convolutions(x).mT)
        return self.read_out(F.leaky_relu(states).flatten(1)) * self.scale


class ConvLSTMDecoder(nn.Module):
    """An unscaled latent back to (n, channels, length)."""

    def __init__(self, channels: int, length: int, latent_size: int = 32) -> None:
        super().__init__()
        self.length = length
        self.expand = nn.Linear(latent_size, math.ceil(length / _STRIDE) * 64)
        self.lstm = nn.LSTM(64, 64, batch_first=True, bidirectional=True)
        self.convolutions = nn.Sequential(
            *_normalised(nn.ConvTranspose1d(128, 64, 2, stride=2)),
            *_normalised(nn.ConvTranspose1d(64, 32, 2, stride=2)),
            nn.ConvTranspose1d(32, channels, 4, stride=2, padding=1),
        )

    def forward(self, z: Tensor) -> Tensor:
        states, _ = self.lstm(self.expand(z).unflatten(1, (-1, 64)))
        return self.convolutions(F.leaky_relu(states).mT)[..., : self.length]
