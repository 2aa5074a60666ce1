"""Plain numbers that are measured of every series, and the ranges in which they are usual."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from datc.default.views.sliding import shortened
from datc.default.views.view import squashed
from datc.networks.clustering import Batch

_COMPANY = 3  # fitted series that make a value usual
_LAGS = (1, 2, 4, 8, 16, 32)
# The gap that is never odd, in asinh(level), log(scale), log(length) and log(structure).
_MARGINS = (1.5, math.log(3), math.log(1.8), 0.2)


class Summary(NamedTuple):
    """What is measured of every series, whatever the views."""

    numbers: Tensor  # (n, 2 × channels + 2): levels, scales, length and structure
    outline: Tensor
    correlations: Tensor
    values: Tensor  # in the data's units, averaged down


def summarise(batch: Batch) -> Summary:
    values, level, scale, length, _ = batch
    _, n_channels, steps = values.shape
    mean = values.mean(2, keepdim=True)
    shape = values - mean
    deviation = shape.norm(dim=2, keepdim=True) / math.sqrt(steps)
    # What is left of a constant after its mean is taken away is rounding.
    deviation *= deviation > 1e-6 * mean.abs()
    shape *= (deviation > 0) / deviation.clamp(min=1e-30)
    lagged = [(shape[..., lag:] * shape[..., :-lag]).mean(2) for lag in _LAGS if 2 * lag <= steps]
    # Like the autocorrelations, this is near 0 for white noise.
    spikiness = 3 * (math.sqrt(2 / math.pi) - shape.abs().mean(2))
    correlations = torch.cat([*lagged, spikiness], 1)
    numbers = (
        torch.addcmul(level, scale, mean)[..., 0].asinh(),
        (scale * deviation + 1e-12)[..., 0].log(),
        length.log()[:, None],
        (correlations.square().mean(1, keepdim=True) + 1e-6).log() / 2,
    )
    outline = shortened(shape, min(16, max(256 // n_channels, 2))).flatten(1)
    in_units = torch.addcmul(level, shortened(values, min(48, max(256 // n_channels, 2))), scale)
    return Summary(torch.cat(numbers, 1), outline, correlations, squashed(in_units).flatten(1))


class Ranges(nn.Module):
    """For each number, the distance to its third nearest fitted value, over a limit."""

    def __init__(self, known: Tensor, limits: Tensor) -> None:
        super().__init__()
        self.known = nn.Buffer(known)  # (numbers, fitted series), each row sorted
        self.limits = nn.Buffer(limits)

    @classmethod
    def fit(cls, numbers: Tensor) -> "Ranges":
        known = numbers.T.sort().values.contiguous()
        n, margins = known.shape[1], margins_of(numbers)
        spread = known[:, 3 * n // 4] - known[:, n // 4]
        return cls(known, margins + torch.minimum(0.75 * spread, 3 * margins))

    def forward(self, numbers: Tensor) -> Tensor:
        """The strangeness of level, scale, length and structure, of shape (n, 4)."""
        given, n = numbers.T.contiguous(), self.known.shape[1]
        count = min(_COMPANY, n)
        after = torch.searchsorted(self.known, given)
        # The nearest values are one of the runs of sorted values that touch the number's place.
        starts = (after[..., None] - torch.arange(count + 1, device=after.device)).flatten(1)
        starts = starts.clamp(0, n - count)
        low, high = (
            self.known.gather(1, ends).view(*given.shape, -1)
            for ends in (starts, starts + count - 1)
        )
        gaps = torch.maximum(given[..., None] - low, high - given[..., None]).amin(2).T
        return worst_of_each(gaps / self.limits)


def margins_of(numbers: Tensor) -> Tensor:
    n_channels = numbers.shape[-1] // 2 - 1
    level, scale, *others = _MARGINS
    return numbers.new_tensor([level] * n_channels + [scale] * n_channels + others)


def worst_of_each(gaps: Tensor) -> Tensor:
    """From all the numbers, on the last axis, to level, scale, length and structure."""
    n_channels = gaps.shape[-1] // 2 - 1
    parts = gaps.split([n_channels, n_channels, 1, 1], dim=-1)
    return torch.stack([part.amax(-1) for part in parts], -1)
