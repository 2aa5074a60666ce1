"""Band energies over time, for signals that oscillate too fast for their shape to say much."""

import math

import numpy as np
import torch
from torch import Tensor

from datc.default.views.sliding import shortened
from datc.networks.clustering import Batch

_FRAMES = 24
_MOST_BANDS, _ALL_BANDS = 20, 32  # of one channel, and of all together
_LEAST_STEPS, _CROSSINGS = 48, 30
_FLOOR = 1e-6  # of the data's variance


def band_energies(batch: Batch) -> Tensor:
    """Their logarithm, of shape (n, channels × bands, frames), less its mean.

    A series that was stretched keeps its pitch, as its bands are moved with it.
    """
    values, _, scale, length, _ = batch
    _, n_channels, steps = values.shape
    size = min(int(np.clip(2 ** round(math.log2(steps / 12)), 8, 1024)), steps)
    count = min(max(_ALL_BANDS // n_channels, 2), size // 4 + 1, _MOST_BANDS)
    window = torch.hann_window(size + 1, dtype=values.dtype, device=values.device)[1:]
    frames = values.unfold(2, size, max(size // 2, 1))
    frames = (frames - frames.mean(3, keepdim=True)) * window
    power = torch.view_as_real(torch.fft.rfft(frames)).square().sum(4).mT.flatten(1, 2)
    power = shortened(power, _FRAMES).unflatten(1, (n_channels, -1))
    # The share of each bin that lies in each band, whose widths grow with the frequency.
    edges = (torch.logspace(0, 1, count + 1, base=5).to(values) - 1) / 4 * (size // 2)
    edges = edges * (length / steps).clamp(max=1)[:, None] + 0.5
    bins = torch.arange(size // 2 + 1, device=values.device)
    shares = (edges[..., None] - bins + 0.5).clamp(0, 1).diff(dim=1)
    energies = shares[:, None] @ power * (scale[..., None] / size).square()
    energies = (energies + _FLOOR).log().flatten(1, 2)
    return energies - energies.mean((1, 2), keepdim=True)


def oscillates(values: Tensor) -> bool:
    """Whether the usual series crosses its mean so often that its bands are worth their time."""
    signs = (values - values.mean(2, keepdim=True)).sign()
    crossings = (signs.diff() != 0).sum(2).float().median(0).values
    return values.shape[2] >= _LEAST_STEPS and bool(crossings.mean() >= _CROSSINGS)
