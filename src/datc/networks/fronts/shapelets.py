"""How closely a series matches, anywhere, stretches drawn from the data."""

import math
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from datc.data.saveable import saveable
from datc.networks.fronts.sliding import coarsened, draw_channels, pool_windows, spacings, windows

_TAPS = 23
_SHAPELETS = 64
_SPACINGS = 6
_CHANNELS = 3


@saveable
class ShapeletBank(nn.Module):
    """The distance from each shapelet to the window most like it, both normalised."""

    def __init__(self, shapelets: Tensor, channels: list[int], spacing: tuple) -> None:
        super().__init__()
        self.shapelets = nn.Buffer(shapelets)  # (count, channels × taps)
        self.channels, self.spacing = channels, spacing

    @classmethod
    def draw(cls, sample: Tensor, size: int, spacing: tuple, rng: np.random.Generator) -> Self:
        channels = draw_channels(sample.shape[1], rng, _CHANNELS)
        taps = windows(coarsened(sample[:, channels], spacing[0]), size, spacing[1])
        places = (torch.as_tensor(rng.integers(n, size=8 * _SHAPELETS)) for n in taps.shape[:2])
        drawn = taps[tuple(places)]
        # Lively stretches more often than flat ones, which say little.
        lively = drawn.var(2, correction=0).sum(1).add(1e-12).log() / 2
        chosen = (lively + lively.new_tensor(rng.gumbel(size=len(drawn)))).topk(_SHAPELETS).indices
        return cls(_normalised(drawn[chosen]), channels, spacing)

    def forward(self, signal: Tensor) -> Tensor:
        size = self.shapelets.shape[1] // len(self.channels)
        taps = windows(coarsened(signal[:, self.channels], self.spacing[0]), size, self.spacing[1])
        nearest = pool_windows(taps, self._nearest, torch.minimum)
        return (nearest + self.shapelets.square().sum(1)).clamp(min=1e-3).sqrt()

    def _nearest(self, taps: Tensor) -> Tensor:
        shapes = _normalised(taps)
        norms = torch.linalg.vector_norm(shapes, dim=2, keepdim=True).square_()
        return (shapes @ (-2 * self.shapelets.T)).add_(norms).amin(1)


def draw_shapelets(sample: Tensor, rng: np.random.Generator) -> list[nn.Module]:
    length = sample.shape[2]
    size = min(_TAPS, length // 2 | 1)
    widest = 0.8 * length / max(size - 1, 1)
    return [ShapeletBank.draw(sample, size, one, rng) for one in spacings(widest, _SPACINGS)]


def _normalised(taps: Tensor) -> Tensor:
    """Centred and near unit length; a flat window stays near zero, and its noise small."""
    taps = taps.contiguous()
    centred = (taps - taps.mean(-1, keepdim=True)).flatten(-2)
    norm = torch.linalg.vector_norm(centred, dim=-1, keepdim=True)
    return centred.div_(norm.add_(0.03 * math.sqrt(centred.shape[-1])))
