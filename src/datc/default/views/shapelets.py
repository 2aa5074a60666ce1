"""How closely a series matches, anywhere, stretches drawn from the data."""

import math
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.views.sliding import Sliding, coarsened, draw_channels, of_channels, spacings

_TAPS = 23
_SHAPELETS = 64
_SPACINGS = 6
_CHANNELS = 3


class ShapeletBank(nn.Module):
    """The distance from each shapelet to the window most like it, both normalised."""

    def __init__(self, shapelets: Tensor, channels: list[int], spacing: tuple) -> None:
        super().__init__()
        self.shapelets = nn.Buffer(shapelets)  # (count, channels × taps)
        self.channels, self.spacing = channels, spacing

    @classmethod
    def draw(cls, sample: Tensor, size: int, spacing: tuple, rng: np.random.Generator) -> Self:
        channels = draw_channels(sample.shape[1], rng, _CHANNELS)
        taps = _windows(sample, channels, size, spacing).taps
        places = (torch.as_tensor(rng.integers(n, size=8 * _SHAPELETS)) for n in taps.shape[:2])
        drawn = taps[tuple(places)]
        # Lively stretches more often than flat ones, which say little.
        lively = drawn.var(2, correction=0).sum(1).add(1e-12).log() / 2
        chosen = (lively + lively.new_tensor(rng.gumbel(size=len(drawn)))).topk(_SHAPELETS).indices
        centred, _, padded = _centred(drawn[chosen][:, None])
        return cls((centred / padded).T.contiguous(), channels, spacing)

    def forward(self, signal: Tensor) -> Tensor:
        size = self.shapelets.shape[1] // len(self.channels)
        windows = _windows(signal, self.channels, size, self.spacing)
        nearest = windows.pool(self._nearest, torch.minimum)
        return (nearest + self.shapelets.square().sum(1)).clamp(min=1e-3).sqrt()

    def _nearest(self, windows: Sliding) -> Tensor:
        # A shapelet sums to zero, so its product with a window is that with the centred window.
        products = windows.products(self.shapelets)
        norms, padded = (part.view(-1, products.shape[1], 1) for part in _centred(windows.taps)[1:])
        return products.mul_(-2 / padded).add_((norms / padded).square_()).amin(1)


def draw_shapelets(sample: Tensor, rng: np.random.Generator) -> list[nn.Module]:
    length = sample.shape[2]
    size = min(_TAPS, length // 2 | 1)
    widest = 0.8 * length / max(size - 1, 1)
    return [ShapeletBank.draw(sample, size, one, rng) for one in spacings(widest, _SPACINGS)]


def _windows(signal: Tensor, channels: list[int], size: int, spacing: tuple) -> Sliding:
    factor, dilation = spacing
    return Sliding.over(coarsened(of_channels(signal, channels), factor), size, dilation)


def _centred(taps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A column for each window less its mean, its length, and what normalises it.

    That is a little more than the length, so a flat window stays near zero, and its noise small.
    """
    # With the windows on the last axis, the sums below run over long contiguous rows.
    columns = taps.permute(2, 3, 0, 1).clone(memory_format=torch.contiguous_format).flatten(2)
    centred = columns.sub_(columns.mean(1, keepdim=True)).flatten(0, 1)
    norms = centred.square().sum(0).sqrt_()
    return centred, norms, norms + 0.03 * math.sqrt(len(centred))
