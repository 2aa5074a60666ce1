"""Windows over series, served in pieces that fit the processor's cache."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

_MAX_CHANNELS = 12  # that one bank of filters reads, so that its cost does not grow with more
_ENOUGH_POSITIONS = 256
_MAX_STRIDE = 5  # so that every step stays in some window


def shortened(signal: Tensor, steps: int) -> Tensor:
    """Averaged down to at most this many steps."""
    return F.adaptive_avg_pool1d(signal, steps) if signal.shape[2] > steps else signal


def coarsened(signal: Tensor, factor: int) -> Tensor:
    """The means of runs of `factor` steps."""
    return F.avg_pool1d(signal, factor, ceil_mode=True) if factor > 1 else signal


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


def windows(signal: Tensor, size: int, dilation: int, padding: int = 0) -> Tensor:
    """A view of shape (n, positions, channels, size), in which a long series skips positions."""
    stride = min(max(signal.shape[2] // _ENOUGH_POSITIONS, 1), _MAX_STRIDE)
    padded = F.pad(signal, (padding, padding)) if padding else signal
    return padded.unfold(2, (size - 1) * dilation + 1, stride)[..., ::dilation].transpose(1, 2)


def pool_windows(
    taps: Tensor, pool: Callable[[Tensor], Tensor], join: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """Apply `pool` to pieces of `windows`, and `join` the pieces of one long series."""
    positions = 4096 * torch.get_num_threads() if taps.device.type == "cpu" else 2**19
    pooled = []
    for series in taps.split(max(1, positions // taps.shape[1])):
        first, *others = map(pool, series.split(positions, dim=1))
        for other in others:
            first = join(first, other)
        pooled.append(first)
    return torch.cat(pooled)
