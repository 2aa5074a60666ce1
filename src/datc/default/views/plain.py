"""Fronts with no filters: the values, the spectrum, and single numbers such as the level."""

import torch
from torch import Tensor, nn

from datc.default.views.sliding import shortened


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
