"""How far a series lies from the fitted ones, in units of what those leave between themselves.

A strangeness above 1 makes a series unfamiliar. The views that the answers weigh judge its shape.
A few plain numbers are judged whatever the answers, so that junk is caught by any model.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.data.saveable import saveable
from datc.networks.clustering import Batch
from datc.training.run import Run, make_rng
from datc.views.closed_form import principal_axes
from datc.views.fronts.sliding import shortened
from datc.views.view import Trace, largest_products

_NEIGHBOURS = 3
_AXES = 64
_LAGS = (1, 2, 4, 8, 16, 32)
_OUTLINE_WEIGHT, _CORRELATION_WEIGHT = 0.05, 0.1  # beside views whose weights sum to 1
_LEAST_DISTANCE = 0.02  # of the data's spread; less is rounding, or a copy
_LEAST_LIMIT = 1.3  # times the usual distance
# The gap that is never odd, in asinh(level), log(scale), log(length) and log(structure).
_MARGINS = (1.5, math.log(3), math.log(1.8), 0.2)


class Summary(NamedTuple):
    """What is measured of every series, whatever the views."""

    numbers: Tensor  # (n, 2 × channels + 2): levels, scales, length and structure
    outline: Tensor
    correlations: Tensor


def summarise(batch: Batch) -> Summary:
    values, level, scale, length = batch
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
    return Summary(torch.cat(numbers, 1), outline, correlations)


@saveable
class Ranges(nn.Module):
    """For each number, the distance to its third nearest fitted value, over a limit."""

    def __init__(self, known: Tensor, limits: Tensor) -> None:
        super().__init__()
        self.known = nn.Buffer(known)  # (numbers, fitted series), each row sorted
        self.limits = nn.Buffer(limits)

    @classmethod
    def fit(cls, numbers: Tensor) -> "Ranges":
        known = numbers.T.sort().values.contiguous()
        n_channels, n = len(known) // 2 - 1, known.shape[1]
        level, scale, *others = _MARGINS
        margins = known.new_tensor([level] * n_channels + [scale] * n_channels + others)
        spread = known[:, 3 * n // 4] - known[:, n // 4]
        return cls(known, margins + torch.minimum(0.75 * spread, 3 * margins))

    def forward(self, numbers: Tensor) -> Tensor:
        """The strangeness of level, scale, length and structure, of shape (n, 4)."""
        given, n = numbers.T.contiguous(), self.known.shape[1]
        count = min(_NEIGHBOURS, n)
        after = torch.searchsorted(self.known, given)
        # The nearest values are one of the runs of sorted values that touch the number's place.
        starts = (after[..., None] - torch.arange(count + 1, device=after.device)).flatten(1)
        starts = starts.clamp(0, n - count)
        low, high = (
            self.known.gather(1, ends).view(*given.shape, -1)
            for ends in (starts, starts + count - 1)
        )
        gaps = torch.maximum(given[..., None] - low, high - given[..., None]).amin(2).T
        n_channels = len(given) // 2 - 1
        parts = (gaps / self.limits).split([n_channels, n_channels, 1, 1], dim=1)
        return torch.stack([part.amax(1) for part in parts], 1)


@saveable
class Neighbourhood(nn.Module):
    """The distance to the three nearest fitted series, against the usual and the local one.

    What the axes leave out of two series is taken to lie at right angles, so that their squared
    distance is size + size' − 2 y·y'. `known` has a row (y', −size' / 2) for each fitted series.
    """

    def __init__(self, known: Tensor, allowance: Tensor) -> None:
        super().__init__()
        self.known = nn.Buffer(known)
        self.allowance = nn.Buffer(allowance)  # the distance from each that is just familiar

    @classmethod
    def fit(cls, trace: Trace) -> tuple["Neighbourhood", Tensor]:
        """Also returns the strangeness of the fitted series, each judged by the others."""
        known = torch.cat([trace.coordinates, -trace.size[:, None] / 2], 1)
        distance, rows = _nearest(trace, known)
        is_distinct = distance > 0  # copies, such as idle days, say nothing of what is usual
        if not is_distinct.any():
            is_distinct = ~is_distinct
        usual = distance[is_distinct].median().clamp(min=_LEAST_DISTANCE)
        # Capped, or one or two oddities among the fitted series would vouch for their kind.
        cap = distance.topk(min(_NEIGHBOURS + 1, len(distance))).values[-1]
        expected = (usual + distance.minimum(cap)) / 2
        ratio = distance / expected[rows].mean(1)
        limit = _limit(ratio[is_distinct])
        return cls(known, expected * limit), ratio / limit

    def forward(self, trace: Trace) -> Tensor:
        distance, rows = _nearest(trace, self.known)
        return distance / self.allowance[rows].mean(1)


def _nearest(trace: Trace, known: Tensor) -> tuple[Tensor, Tensor]:
    """The mean distance to the nearest known series but the series itself, and their rows."""
    y, size = trace
    count = min(_NEIGHBOURS + 1, len(known))
    products, rows = largest_products(F.pad(y, (0, 1), value=1.0), known, count)
    others = known[rows]
    apart = (others[..., :-1] - y[:, None]).norm(dim=2)
    apart += ((-2 * others[..., -1]).sqrt() - size[:, None].sqrt()).abs()
    is_copy = apart < _LEAST_DISTANCE / 4
    distances = (size[:, None] - 2 * products).clamp(min=0).sqrt() * ~is_copy
    distances, order = distances.sort(stable=True)
    # The first copy is taken for the series itself. Without one, the farthest is left out.
    kept = torch.arange(max(count - 1, 1), device=y.device) + is_copy.any(1, keepdim=True)
    kept = kept.clamp(max=count - 1)
    return distances.gather(1, kept).mean(1), rows.gather(1, order.gather(1, kept))


def _limit(ratios: Tensor) -> Tensor:
    """The 99th percentile, kept between two fences that a few odd series cannot move.

    The lower fence spares clean data, and rises where few series make the tail uncertain. The
    upper one lets more than a hundredth of the fitted series be odd.
    """
    middle, high, top = ratios.quantile(ratios.new_tensor([0.5, 0.9, 0.99]))
    near = 2.5 + 100 / len(ratios)
    low_fence, high_fence = (middle + far * (high - middle) for far in (near, near + 4))
    return top.clamp(low_fence, high_fence).clamp(min=_LEAST_LIMIT)


@saveable
class Familiarity(nn.Module):
    """The strangeness of level, scale, length and shape, of shape (n, 4).

    `fitted` has the greatest of the four for each series of the pool, or NaN if it was left out.
    """

    def __init__(
        self,
        ranges: Ranges,
        neighbourhood: Neighbourhood,
        centre: Tensor,
        gains: Tensor,
        axes: Tensor,
        fitted: Tensor,
    ) -> None:
        super().__init__()
        self.ranges, self.neighbourhood = ranges, neighbourhood
        self.centre, self.gains = nn.Buffer(centre), nn.Buffer(gains)
        self.axes, self.fitted = nn.Buffer(axes), nn.Buffer(fitted)

    @classmethod
    def fit(
        cls, summary: Summary, traces: list[Trace], weights: list[float], rows: Tensor
    ) -> "Familiarity":
        """From the pool's summary and its trace in each weighed view; `rows` are the familiar."""
        fitted = summary.numbers.new_full((len(summary.numbers),), math.nan)
        summary = Summary(*(part[rows] for part in summary))
        centre = torch.cat(summary[1:], 1).mean(0)
        traces = [Trace(y[rows], size[rows]) for y, size in traces] + _traces(summary, centre)
        shares = centre.new_tensor([*weights, _OUTLINE_WEIGHT, _CORRELATION_WEIGHT])
        gains = shares / (torch.stack([one.size.mean() for one in traces]) + 1e-6)
        joint, size = _joined(traces, gains)
        # A generator of its own, so that the same weights always give the same result.
        axes = principal_axes(joint, _AXES, Run(joint.device, joint.dtype, make_rng(0)))[1]
        neighbourhood, shape = Neighbourhood.fit(Trace(joint @ axes, size))
        ranges = Ranges.fit(summary.numbers)
        fitted[rows] = _by_aspect(ranges(summary.numbers), shape).amax(1)
        return cls(ranges, neighbourhood, centre, gains, axes, fitted)

    def forward(self, batch: Batch, traces: list[Trace]) -> Tensor:
        summary = summarise(batch)
        joint, size = _joined(traces + _traces(summary, self.centre), self.gains)
        shape = self.neighbourhood(Trace(joint @ self.axes, size))
        return _by_aspect(self.ranges(summary.numbers), shape)


def _by_aspect(numbers: Tensor, shape: Tensor) -> Tensor:
    # Some views move with level, scale and length, which is then no fault of the shape.
    shape = torch.where((numbers[:, :3] > 1).any(1), shape.clamp(max=1), shape)
    return torch.cat([numbers[:, :3], numbers[:, 3:].maximum(shape[:, None])], 1)


def _traces(summary: Summary, centre: Tensor) -> list[Trace]:
    widths = [part.shape[1] for part in summary[1:]]
    parts = (torch.cat(summary[1:], 1) - centre).split(widths, dim=1)
    return [Trace(part, part.square().sum(1)) for part in parts]


def _joined(traces: list[Trace], gains: Tensor) -> Trace:
    """One space in which each part's mean squared length is its weight."""
    parts = [one.coordinates * gain for one, gain in zip(traces, gains.sqrt(), strict=True)]
    return Trace(torch.cat(parts, 1), torch.stack([one.size for one in traces], 1) @ gains)
