"""How often random dilated filters fire: what patterns a series has, wherever they are."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.views.sliding import Sliding, coarsened, draw_channels, of_channels, spacings

_TAPS = 9
_SPACINGS = 6


class FilterBank(nn.Module):
    """For each filter, the share of positions above its threshold less the share below."""

    def __init__(
        self, weight: Tensor, bias: Tensor, channels: list[int], slope: bool, spacing: tuple
    ) -> None:
        super().__init__()
        self.weight, self.bias = nn.Buffer(weight), nn.Buffer(bias)
        self.channels, self.slope, self.spacing = channels, slope, spacing

    @classmethod
    def draw(
        cls, sample: Tensor, count: int, slope: bool, spacing: tuple, rng: np.random.Generator
    ) -> Self:
        channels = draw_channels(sample.shape[1], rng)
        weight = rng.normal(size=(len(channels), _TAPS, count))
        weight -= weight.mean(1, keepdims=True)
        lot = rng.random((len(channels), 1, count))
        weight *= (lot < 2 / len(channels)) | (lot == lot.min(0))  # about two channels a filter
        weight /= np.abs(weight).sum((0, 1))
        filters = sample.new_tensor(weight.reshape(-1, count))
        taps = _windows(sample, channels, slope, spacing).taps
        places = (torch.as_tensor(rng.integers(size, size=count)) for size in taps.shape[:2])
        responses = (taps[tuple(places)].flatten(1) * filters.T).sum(1)
        # Off the sampled response itself, where rounding would decide the sign.
        jitter = sample.new_tensor(rng.normal(0, 1e-3, count)) * (responses.std() + 1e-3)
        return cls(filters, jitter - responses, channels, slope, spacing)

    def forward(self, signal: Tensor) -> Tensor:
        windows = _windows(signal, self.channels, self.slope, self.spacing)
        return windows.pool(self._count, torch.add) / windows.n_positions

    def _count(self, windows: Sliding) -> Tensor:
        return windows.products(self.weight.T, self.bias).sign_().sum(1)


def draw_convolutions(sample: Tensor, count: int, rng: np.random.Generator) -> list[nn.Module]:
    """Banks at several spacings, on the series and on its slope."""
    length = sample.shape[2]
    return [
        FilterBank.draw(sample, count, slope, spacing, rng)
        for slope in (False, True)[:length]
        for spacing in spacings((length - 1) / (_TAPS - 1), _SPACINGS)
    ]


def _windows(signal: Tensor, channels: list[int], slope: bool, spacing: tuple) -> Sliding:
    factor, dilation = spacing
    signal = coarsened(of_channels(signal, channels), factor)
    padding = _TAPS // 2 * dilation
    return Sliding.over(signal.diff() if slope else signal, _TAPS, dilation, padding)
