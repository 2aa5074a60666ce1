"""Windows over series, served in pieces that fit the processor's cache."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from datc.networks.tracing import pieces

_MAX_CHANNELS = 12  # that one bank of filters reads, so that its cost does not grow with more
_ENOUGH_POSITIONS = 256
_POSITIONS_AT_ONCE = 2**14
_MAX_STRIDE = 5  # so that every step stays in some window


def shortened(signal: Tensor, steps: int) -> Tensor:
    """Averaged down to at most this many steps."""
    if signal.shape[2] <= steps:
        return signal
    factor, rest = divmod(int(signal.shape[2]), steps)
    return F.adaptive_avg_pool1d(signal, steps) if rest else coarsened(signal, factor)


def coarsened(signal: Tensor, factor: int) -> Tensor:
    """The means of runs of `factor` steps, the last of which may be shorter."""
    if factor == 1:
        return signal
    whole = signal.shape[2] // factor * factor
    runs = signal[..., :whole].unflatten(2, (-1, factor)).contiguous()
    means = runs @ signal.new_full((factor,), 1 / factor)  # several times as fast as avg_pool1d
    if whole == signal.shape[2]:
        return means
    return torch.cat([means, signal[..., whole:].mean(2, keepdim=True)], 2)


def of_channels(signal: Tensor, channels: list[int]) -> Tensor:
    return signal if len(channels) == signal.shape[1] else signal[:, channels]


def spacings(widest: float, count: int) -> list[tuple[int, int]]:
    """(coarsening, dilation) for up to `count` gaps between taps, from 1 to `widest` steps.

    Taps far apart need not be read at every step, so a wide gap is a narrow one on a coarser
    series. That also averages out the noise between the taps.
    """
    gaps = np.unique(np.geomspace(1, max(widest, 1), count).astype(int)).tolist()
    return list(dict.fromkeys((gap // 2, 2) if gap > 3 else (1, gap) for gap in gaps))


def draw_channels(
    n_channels: int, rng: np.random.Generator, most: int = _MAX_CHANNELS
) -> list[int]:
    return sorted(rng.permutation(n_channels)[:most].tolist())


@dataclass(frozen=True)
class Sliding:
    """The windows of `size` taps over some series. A long series skips positions."""

    signal: Tensor  # (n, channels, steps)
    size: int
    dilation: int
    stride: int

    @classmethod
    def over(cls, signal: Tensor, size: int, dilation: int, padding: int = 0) -> "Sliding":
        stride = min(max(signal.shape[2] // _ENOUGH_POSITIONS, 1), _MAX_STRIDE)
        return cls(F.pad(signal, (padding, padding)) if padding else signal, size, dilation, stride)

    @property
    def n_positions(self) -> int:
        return (self.signal.shape[2] - self._span) // self.stride + 1

    @property
    def taps(self) -> Tensor:
        """A view of shape (n, positions, channels, size)."""
        return self.signal.unfold(2, self._span, self.stride)[..., :: self.dilation].transpose(1, 2)

    def products(self, filters: Tensor, bias: Tensor | None = None) -> Tensor:
        """Of each window with filters (count, channels × size), as (n, positions, count)."""
        if self.signal.device.type != "cpu":  # cuDNN would round to TF32, by torch's default
            return F.linear(self.taps.flatten(2), filters, bias)
        # Only a two-dimensional convolution keeps the filters on the last axis, as is fastest.
        weight = filters.unflatten(1, (-1, 1, self.size)).clone(memory_format=torch.channels_last)
        found = F.conv2d(
            self.signal[:, :, None], weight, bias, (1, self.stride), dilation=(1, self.dilation)
        )
        return found.squeeze(2).mT  # in a graph, writing into a selection would be a slow scatter

    def pool(
        self, pool: Callable[["Sliding"], Tensor], join: Callable[[Tensor, Tensor], Tensor]
    ) -> Tensor:
        """Apply `pool` to pieces of the windows, and `join` the pieces of one long series."""
        at_once = _POSITIONS_AT_ONCE if self.signal.device.type == "cpu" else 2**19
        steps = (at_once - 1) * self.stride + self._span
        starts = range(0, self.n_positions * self.stride, at_once * self.stride)
        pooled = []
        for series in pieces(self.signal, max(1, at_once // self.n_positions)):
            parts = (replace(self, signal=series[..., start : start + steps]) for start in starts)
            pooled.append(reduce(join, map(pool, parts)))
        return torch.cat(pooled)

    @property
    def _span(self) -> int:
        return (self.size - 1) * self.dilation + 1
