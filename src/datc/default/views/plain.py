"""Fronts with no filters: the values, the spectrum, and single numbers such as the level."""

import numpy as np
import torch
from torch import Tensor, nn

from datc.default.views.sliding import shortened
from datc.networks.tracing import is_traced

_QUANTILES, _SORTED = 9, 128
_OCTAVES = 11  # of the eigenvalues that are told apart


class Outline(nn.Module):
    """The values, averaged down to at most `steps`."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.steps = steps

    def forward(self, signal: Tensor) -> Tensor:
        return shortened(signal, self.steps).flatten(1)


class Spectrum(nn.Module):
    """The root of the amplitude in at most `bands` bands of frequency."""

    def __init__(self, bands: int) -> None:
        super().__init__()
        self.bands = bands

    def forward(self, signal: Tensor) -> Tensor:
        parts = torch.view_as_real(torch.fft.rfft(signal, norm="ortho")).square()
        power = parts[..., 0] + parts[..., 1]
        # Low frequencies keep bands of their own, since most of a series' shape is there.
        fine = self.bands // 2
        if power.shape[2] > self.bands:
            power = torch.cat([power[..., :fine], shortened(power[..., fine:], fine)], 2)
        return (power + 1e-6).sqrt().sqrt().flatten(1)


class Quantiles(nn.Module):
    """How each channel's values, and its steps from one to the next, are distributed."""

    def forward(self, signal: Tensor) -> Tensor:
        # Every few of a long series are enough, and far quicker to sort.
        every = signal.shape[2] // _SORTED + 1
        steps = torch.diff(signal, prepend=signal[..., :1])
        both = torch.cat([signal[..., ::every], steps[..., ::every]], 1)
        places = torch.linspace(0, both.shape[2] - 1, _QUANTILES, device=signal.device).long()
        if both.device.type == "cpu" and not is_traced():  # NumPy sorts ten times as fast
            both = torch.from_numpy(np.sort(both.numpy(force=True)))
        else:
            both = both.sort().values
        values, steps = both[..., places].chunk(2, 1)
        return torch.cat([values, (4 * steps).asinh()], 1).flatten(1)


class Covariation(nn.Module):
    """The logarithm of the channels' covariance matrix: how strong they are, alone and together.

    Each (1 − C / trace)^(2^k) is a step at one size of eigenvalue, and their sum a staircase in its
    logarithm. That takes a few products, where eigenvectors are slow and cannot be exported.
    """

    def forward(self, signal: Tensor) -> Tensor:
        centred = signal - signal.mean(2, keepdim=True)
        eye = torch.eye(signal.shape[1], dtype=signal.dtype, device=signal.device)
        covariance = centred @ centred.mT / signal.shape[2] + 1e-3 * eye
        trace = (covariance * eye).sum((1, 2), keepdim=True)
        step, logarithm = eye - covariance / trace, trace.log2() * eye
        for _ in range(_OCTAVES):
            step, logarithm = step @ step, logarithm - step
        return logarithm.flatten(1)


class Harmonics(nn.Module):
    """Waves of a number per channel, so that near values are alike at several resolutions."""

    def __init__(self, centre: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(centre), nn.Buffer(spread)

    @classmethod
    def draw(cls, sample: Tensor) -> "Harmonics":
        centre = sample.mean(0)
        return cls(centre, (sample - centre).abs().mean(0).clamp(min=1e-3))

    def forward(self, signal: Tensor) -> Tensor:
        frequencies = signal.new_tensor([0.5, 0.9, 1.5, 2.5, 4.5])
        angles = ((signal - self.centre) / self.spread).asinh() * frequencies
        return torch.cat([angles.cos(), angles.sin()], 2).flatten(1)
