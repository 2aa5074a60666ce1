"""How far a series lies from its nearest fitted ones, against how far those lie apart."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.default.views.view import Trace, largest_products

_NEIGHBOURS = 3
_LEAST_DISTANCE = 0.02  # of the data's spread; less is rounding, or a copy
_LEAST_LIMIT = 1.3  # times the usual distance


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
    def fit(cls, trace: Trace, spans: Tensor) -> tuple["Neighbourhood", Tensor, Tensor]:
        """Also returns what `forward` would of the fitted series, each judged by the others.

        Windows whose `spans` overlap are more alike than any new one will be, so they do not count.
        """

        def overlapping(run: slice) -> Tensor:
            first, stop = spans[run, :1], spans[run, 1:]
            return (first < spans[:, 1]) & (spans[:, 0] < stop) & (first != spans[:, 0])

        known = torch.cat([trace.coordinates, -trace.size[:, None] / 2], 1)
        distance, rows = _nearest(trace, known, overlapping if spans.any() else None)
        is_distinct = distance > 0  # copies, such as idle days, say nothing of what is usual
        if not is_distinct.any():
            is_distinct = ~is_distinct
        usual = distance[is_distinct].median().clamp(min=_LEAST_DISTANCE)
        # Capped, or one or two oddities among the fitted series would vouch for their kind.
        cap = distance.topk(min(_NEIGHBOURS + 1, len(distance))).values[-1]
        expected = (usual + distance.minimum(cap)) / 2
        ratio = distance / expected[rows].mean(1)
        limit = _limit(ratio[is_distinct])
        return cls(known, expected * limit), ratio / limit, rows

    def forward(self, trace: Trace) -> tuple[Tensor, Tensor]:
        """The strangeness of each series, and the rows of its neighbours."""
        distance, rows = _nearest(trace, self.known)
        return distance / self.allowance[rows].mean(1), rows


def _nearest(
    trace: Trace, known: Tensor, hidden: Callable[[slice], Tensor] | None = None
) -> tuple[Tensor, Tensor]:
    """The mean distance to the nearest known series but the series itself, and their rows."""
    y, size = trace
    count = min(_NEIGHBOURS + 1, len(known))
    vectors = F.pad(y, (0, 1), value=1.0)
    rows = largest_products(vectors, known, count, hidden)[1]
    others = known[rows]
    apart = (others[..., :-1] - y[:, None]).norm(dim=2)
    apart += ((-2 * others[..., -1]).sqrt() - size[:, None].sqrt()).abs()
    is_copy = apart < _LEAST_DISTANCE / 4
    products = (others * vectors[:, None]).sum(2)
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
    near = 2.5 + 150 / len(ratios)
    low_fence, high_fence = (middle + far * (high - middle) for far in (near, near + 4))
    return top.clamp(low_fence, high_fence).clamp(min=_LEAST_LIMIT)
