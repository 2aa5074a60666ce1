"""How far a series lies from the fitted ones, in units of what those leave between themselves.

A strangeness above 1 makes a series unfamiliar. The views that the answers weigh judge its shape.
A few plain numbers are judged whatever the answers, so that junk is caught by any model.
"""

import math

import torch
from torch import Tensor, nn

from datc.default.views.neighbourhood import Neighbourhood, as_if_new
from datc.default.views.ranges import Ranges, Summary, margins_of, summarise, worst_of_each
from datc.default.views.view import Trace, principal_axes
from datc.networks.clustering import Batch
from datc.training.run import Run, make_rng

_AXES, _PLAIN_AXES = 64, 16
_PLAIN_LIMIT = 3.5  # times the usual distance, at which it ranks like a series that is nearly odd
_OUTLINE_WEIGHT, _CORRELATION_WEIGHT = 0.03, 0.05  # beside views whose weights sum to 1


class Sizes(nn.Module):
    """Level and scale, against those of a series' neighbours in shape.

    A flat day normalises to noise, which much resembles; but little else is as small.
    """

    def __init__(self, known: Tensor, limits: Tensor) -> None:
        super().__init__()
        self.known, self.limits = nn.Buffer(known), nn.Buffer(limits)

    @classmethod
    def fit(cls, numbers: Tensor, neighbours: Tensor) -> "Sizes":
        # Where size has nothing to do with shape, neighbours differ in it, and the limit is wide.
        own = cls(numbers, numbers.new_ones(2))(numbers, neighbours)
        return cls(numbers, (1.5 * own.quantile(0.99, dim=0)).clamp(min=1))

    def forward(self, numbers: Tensor, neighbours: Tensor) -> Tensor:
        gaps = (numbers[:, None] - self.known[neighbours]).abs()
        return worst_of_each(gaps / margins_of(numbers))[..., :2].amin(1) / self.limits


class PlainDistance(nn.Module):
    """From the values of the nearest fitted series. It stays below 1, so it only ranks.

    The views are built to overlook small changes, such as a usual day at two thirds of its height.
    """

    def __init__(self, centre: Tensor, axes: Tensor, neighbourhood: Neighbourhood) -> None:
        super().__init__()
        self.centre, self.axes = nn.Buffer(centre), nn.Buffer(axes)
        self.neighbourhood = neighbourhood

    @classmethod
    def fit(cls, values: Tensor, spans: Tensor) -> tuple["PlainDistance", Tensor]:
        """Also returns what `forward` would of these series."""
        centre = values.mean(0)
        axes = _axes(values - centre, _PLAIN_AXES)
        neighbourhood = Neighbourhood.plain(_trace(values - centre, axes), spans)
        return cls(centre, axes, neighbourhood), _below_one(neighbourhood.get_buffer("own"))

    def forward(self, values: Tensor) -> Tensor:
        return _below_one(self.neighbourhood(_trace(values - self.centre, self.axes))[0])


class Familiarity(nn.Module):
    """The strangeness of level, scale, length and shape, of shape (n, 4).

    `fitted` has the greatest of the four for each series of the pool, or NaN if it was left out.
    """

    def __init__(
        self,
        ranges: Ranges,
        neighbourhood: Neighbourhood,
        sizes: Sizes,
        centre: Tensor,
        gains: Tensor,
        axes: Tensor,
        fitted: Tensor,
        plain: PlainDistance | None,
    ) -> None:
        super().__init__()
        self.ranges, self.neighbourhood, self.sizes = ranges, neighbourhood, sizes
        self.centre, self.gains = nn.Buffer(centre), nn.Buffer(gains)
        self.axes, self.fitted, self.plain = nn.Buffer(axes), nn.Buffer(fitted), plain

    @classmethod
    def fit(
        cls,
        summary: Summary,
        traces: list[Trace],
        weights: list[float],
        spans: Tensor,
        rows: Tensor,
    ) -> "Familiarity":
        """From the pool's summary and its trace in each weighed view; `rows` are the familiar."""
        fitted = summary.numbers.new_full((len(summary.numbers),), math.nan)
        summary = Summary(*(part[rows] for part in summary))
        centre = torch.cat(summary[1:3], 1).mean(0)
        traces = [Trace(y[rows], size[rows]) for y, size in traces] + _traces(summary, centre)
        shares = centre.new_tensor([*weights, _OUTLINE_WEIGHT, _CORRELATION_WEIGHT])
        variances = torch.stack([one.size.mean() for one in traces])
        # Where all series are the same, rounding must not be blown up into a difference.
        gains = shares / variances.where(variances > 1e-6, 100)
        joint, size = _joined(traces, gains)
        axes = _axes(joint, _AXES)
        as_new = _joined([Trace(as_if_new(one), one.size) for one in traces], gains)[0]
        as_new = as_if_new(Trace(as_new @ axes, as_new.square().sum(1)))
        neighbourhood, near = Neighbourhood.fit(Trace(joint @ axes, size), as_new, spans[rows])
        ranges, sizes = Ranges.fit(summary.numbers), Sizes.fit(summary.numbers, near)
        plain, distance = PlainDistance.fit(summary.values, spans[rows])
        familiarity = cls(ranges, neighbourhood, sizes, centre, gains, axes, fitted, plain)
        shape = neighbourhood.get_buffer("own").maximum(distance)
        fitted[rows] = familiarity._by_aspect(summary.numbers, shape, near).amax(1)
        return familiarity

    def forward(self, batch: Batch, traces: list[Trace]) -> Tensor:
        summary = summarise(batch)
        joint, size = _joined(traces + _traces(summary, self.centre), self.gains)
        shape, near = self.neighbourhood(Trace(joint @ self.axes, size))
        if self.plain is not None:
            shape = shape.maximum(self.plain(summary.values))
        return self._by_aspect(summary.numbers, shape, near)

    def _by_aspect(self, numbers: Tensor, shape: Tensor, neighbours: Tensor) -> Tensor:
        overall = self.ranges(numbers)
        # Some views move with level, scale and length, which is then no fault of the shape.
        shape = torch.where((overall[:, :3] > 1).any(1), shape.clamp(max=1), shape)
        # An odd shape has no true neighbours, whose size could be held against it. Squared,
        # so that sizes well within their limit leave the ranking to the shape.
        sizes = self.sizes(numbers, neighbours).square() * (shape <= 1)[:, None]
        return overall.maximum(torch.cat([sizes, overall[:, 2:3], shape[:, None]], 1))


def _traces(summary: Summary, centre: Tensor) -> list[Trace]:
    widths = [part.shape[1] for part in summary[1:3]]
    parts = (torch.cat(summary[1:3], 1) - centre).split(widths, dim=1)
    return [Trace(part, part.square().sum(1)) for part in parts]


def _joined(traces: list[Trace], gains: Tensor) -> Trace:
    """One space in which each part's mean squared length is its weight."""
    parts = [one.coordinates * gain for one, gain in zip(traces, gains.sqrt(), strict=True)]
    return Trace(torch.cat(parts, 1), torch.stack([one.size for one in traces], 1) @ gains)


def _axes(centred: Tensor, count: int) -> Tensor:
    """With a generator of its own, so that the same weights always give the same result."""
    return principal_axes(centred, count, Run(centred.device, centred.dtype, make_rng(0)))[1]


def _trace(centred: Tensor, axes: Tensor) -> Trace:
    """As root mean squares, so that a distance means the same at any length."""
    width = centred.shape[1]
    return Trace(centred @ axes / math.sqrt(width), centred.square().sum(1) / width)


def _below_one(distance: Tensor) -> Tensor:
    return (1 + (_PLAIN_LIMIT / distance) ** 4) ** -0.25
