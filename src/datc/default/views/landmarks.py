"""Distances to a few whole series, after the best shift or the best warping of time."""

import math

import torch
from scipy.fft import next_fast_len
from torch import Tensor, nn
from torch.nn import functional as F

from datc.default.views.sliding import shortened
from datc.networks.tracing import is_traced, pieces

_SHIFT_STEPS, _SHIFT_LANDMARKS = 128, 48
_WARP_STEPS, _WARP_LANDMARKS = 48, 32


class ShiftDistances(nn.Module):
    """One less the highest cross-correlation with each landmark, as in k-Shape."""

    def __init__(self, landmarks: Tensor) -> None:
        super().__init__()
        self.landmarks = nn.Buffer(landmarks)

    @classmethod
    def draw(cls, sample: Tensor) -> "ShiftDistances":
        steps = min(_SHIFT_STEPS, max(2048 // sample.shape[1], 16))
        return cls(_unit(shortened(sample[:_SHIFT_LANDMARKS], steps)))

    def forward(self, signal: Tensor) -> Tensor:
        steps = int(self.landmarks.shape[2])
        reach, signal = steps // 2, _unit(shortened(signal, steps))
        if is_traced():  # few runtimes have complex numbers
            return (1.02 - F.conv1d(signal, self.landmarks, padding=reach).amax(2)).sqrt()
        size = next_fast_len(steps + reach, real=True)
        landmarks = torch.fft.rfft(self.landmarks, size).conj().resolve_conj()
        # Padded in front, so that the shifts from -reach to reach come first.
        spectra = torch.fft.rfft(F.pad(signal, (reach, 0)), size)
        best = []
        for piece in spectra.split(_series_at_once(signal, 24)):
            cross = piece[:, None, 0] * landmarks[:, 0]
            for channel in range(1, piece.shape[1]):
                cross.addcmul_(piece[:, None, channel], landmarks[:, channel])
            best.append(torch.fft.irfft(cross, size)[..., : 2 * reach + 1].amax(2))
        return (1.02 - torch.cat(best)).sqrt()


class WarpDistances(nn.Module):
    """Dynamic time warping to each landmark, within a band.

    Each step of the series moves 0, 1 or 2 steps along the landmark. A row of the table then
    depends on the last row alone, and is computed at once.
    """

    def __init__(self, landmarks: Tensor) -> None:
        super().__init__()
        self.landmarks = nn.Buffer(landmarks)

    @classmethod
    def draw(cls, sample: Tensor) -> "WarpDistances":
        return cls(shortened(sample[:_WARP_LANDMARKS], _WARP_STEPS).clone())

    def forward(self, signal: Tensor) -> Tensor:
        parts = pieces(shortened(signal, _WARP_STEPS), _series_at_once(signal, 128))
        distances = torch.cat([self._warp(part) for part in parts]).clamp(min=0)
        return (distances + 0.1 * distances.mean(1, keepdim=True) + 1e-6).sqrt()

    def _warp(self, signal: Tensor) -> Tensor:
        count, _, steps = map(int, self.landmarks.shape)
        reach = math.ceil(steps / 7)
        y = F.pad(self.landmarks, (reach, reach), mode="replicate").permute(2, 0, 1)
        # (-2y, |y|²)·(x, 1) is the squared distance less |x|², which every path pays alike.
        y = torch.cat([-2 * y, y.square().sum(2, keepdim=True)], 2).flatten(0, 1)
        x = F.pad(signal, (0, 0, 0, 1), value=1.0).permute(2, 1, 0).contiguous()
        bands = y.unfold(0, (2 * reach + 1) * count, count).mT
        ends = (_paths_by_pooling if is_traced() else _paths_in_place)(bands, x, count)
        return ends.amin(0).T + signal.square().sum((1, 2))[:, None]


def _paths_in_place(bands: Tensor, x: Tensor, count: int) -> Tensor:
    """The cost of the cheapest path to each place of the last band, as (band, landmarks, n).

    `bands[step] @ x[step]` is the cost of each place at that step, for `count` landmarks.
    """
    rows = x.new_full((2, bands.shape[1] + 2 * count, x.shape[2]), math.inf)
    last, this = ((row[: -2 * count], row[count:-count], row[2 * count :]) for row in rows)
    inside = last[1].zero_()
    for band, values in zip(bands, x, strict=True):
        inside = torch.minimum(last[0], last[2], out=this[1]).clamp_max_(last[1])
        inside.addmm_(band, values)
        last, this = this, last
    return inside.unflatten(0, (-1, count))


def _paths_by_pooling(bands: Tensor, x: Tensor, count: int) -> Tensor:
    """The same for a graph, which cannot write in place and should have few operations."""
    best, *gains = (-bands @ x).view(bands.shape[0], 1, 1, bands.shape[1] // count, -1)
    for gain in gains:
        best = F.max_pool2d(best, (3, 1), 1, (1, 0)) + gain
    return -best.view(best.shape[2], count, -1)


def _series_at_once(signal: Tensor, in_cache: int) -> int:
    return in_cache if signal.device.type == "cpu" else 2**14


def _unit(signal: Tensor) -> Tensor:
    return F.normalize(signal, dim=(1, 2), eps=1e-6)  # type: ignore[arg-type]
