"""How far a series lies from its nearest fitted ones, against how far those lie apart."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.default.views.view import Trace, largest_products

_NEIGHBOURS = 3
_LEAST_DISTANCE = 0.02  # of the data's spread; less is rounding, or a copy
_LEAST_LIMIT = 1.3  # times the usual distance
_FAMILY = 0.02  # the share of the series that one subject, recording or day may make alike
_NO_FAMILIES = 1.12  # how much further the neighbours beyond that share lie, where none does
_PROBES = 256

Hidden = Callable[[slice], Tensor] | None


class Neighbourhood(nn.Module):
    """The distance to the nearest fitted series, against the usual and the local one.

    What the axes leave out of two series is taken to lie at right angles, so that their squared
    distance is size + size' − 2 y·y'. `known` has a row (y', −size' / 2) for each fitted series,
    and `own` its strangeness among the others.
    """

    own: Tensor | None

    def __init__(
        self, known: Tensor, allowance: Tensor, own: Tensor | None, count: int | None
    ) -> None:
        super().__init__()
        self.known, self.count = nn.Buffer(known), count or _NEIGHBOURS
        self.allowance = nn.Buffer(allowance)  # the distance from each that is just familiar
        self.register_buffer("own", own)

    @classmethod
    def fit(cls, trace: Trace, as_new: Tensor, spans: Tensor) -> tuple["Neighbourhood", Tensor]:
        """Also returns the rows of each fitted series' neighbours.

        `as_new` has the coordinates that they would have, had the axes been fitted without them.
        """
        known, hidden = _known(trace), _overlapping(spans)
        distance, rows, _ = _nearest(trace, known, _NEIGHBOURS, hidden, as_new)
        usual, is_distinct = _usual(distance)
        # Capped, or one or two oddities among the fitted series would vouch for their kind.
        cap = distance.topk(min(_NEIGHBOURS + 1, len(distance))).values[-1]
        expected = (usual + distance.minimum(cap)) / 2
        ratio = distance / expected[rows].mean(1)
        limit = _limit(ratio[is_distinct]) * _room_for_families(trace, as_new, spans)
        return cls(known, expected * limit, ratio / limit, _NEIGHBOURS), rows

    @classmethod
    def plain(cls, trace: Trace, spans: Tensor) -> "Neighbourhood":
        """The distance to the very nearest, in units of the usual one."""
        distance = _nearest(trace, known := _known(trace), 1, _overlapping(spans))[0]
        usual = _usual(distance)[0]
        return cls(known, usual.repeat(len(known)), distance / usual, 1)

    def forward(self, trace: Trace) -> tuple[Tensor, Tensor]:
        """The strangeness of each series, and the rows of its neighbours."""
        distance, rows, itself = _nearest(trace, self.known, self.count)
        ratio = distance / self.allowance[rows].mean(1)
        return ratio if self.own is None else ratio.where(itself < 0, self.own[itself]), rows


def as_if_new(trace: Trace) -> Tensor:
    """Principal axes lean towards the series that they were fitted to, the weak ones most.

    So those seem nearer to each other than a new series would. This undoes that, to first order.
    """
    squares = trace.coordinates.square()
    left_out = (trace.size - squares.sum(1)).clamp(min=0)
    return trace.coordinates * (1 - left_out[:, None] / (squares.sum(0) + 1e-12)).clamp(min=0)


def _known(trace: Trace) -> Tensor:
    return torch.cat([trace.coordinates, -trace.size[:, None] / 2], 1)


def _overlapping(spans: Tensor, rows: Tensor | slice = slice(None)) -> Hidden:
    """Windows that overlap are more alike than any new one will be, so they do not count."""

    def hidden(run: slice) -> Tensor:
        first, stop = spans[rows][run].split(1, dim=1)
        return (first < spans[:, 1]) & (spans[:, 0] < stop) & (first != spans[:, 0])

    return hidden if spans.any() else None


def _usual(distance: Tensor) -> tuple[Tensor, Tensor]:
    """With the mask of the series that count. Copies, such as idle days, say nothing of it."""
    is_distinct = distance > 0
    if not is_distinct.any():
        is_distinct = ~is_distinct
    return distance[is_distinct].median().clamp(min=_LEAST_DISTANCE), is_distinct


def _nearest(
    trace: Trace, known: Tensor, wanted: int, hidden: Hidden = None, as_new: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """The mean distance to the nearest known series but itself, their rows, and its own or -1."""
    y, size = trace
    count = min(wanted + 1, len(known))
    vectors = F.pad(y if as_new is None else as_new, (0, 1), value=1.0)
    rows = largest_products(vectors, known, count, hidden)[1]
    others = known[rows]
    apart = (others[..., :-1] - y[:, None]).norm(dim=2)
    apart += ((-2 * others[..., -1]).sqrt() - size[:, None].sqrt()).abs()
    is_copy = apart < _LEAST_DISTANCE / 4
    products = (others * vectors[:, None]).sum(2)
    distances = (size[:, None] - 2 * products).clamp(min=0).sqrt() * ~is_copy
    distances, order = distances.sort(stable=True)
    rows, is_known = rows.gather(1, order), is_copy.any(1)
    # The first copy is taken for the series itself. Without one, the farthest is left out.
    kept = torch.arange(max(count - 1, 1), device=y.device) + is_known[:, None]
    kept = kept.clamp(max=count - 1)
    return distances.gather(1, kept).mean(1), rows.gather(1, kept), rows[:, 0].where(is_known, -1)


def _limit(ratios: Tensor) -> Tensor:
    """The 99th percentile, kept between two fences that a few odd series cannot move.

    The lower fence spares clean data, and rises where few series make the tail uncertain. The
    upper one lets more than a hundredth of the fitted series be odd.
    """
    middle, high, top = ratios.quantile(ratios.new_tensor([0.5, 0.9, 0.99]))
    near = 2.5 + 150 / len(ratios)
    low_fence, high_fence = (middle + far * (high - middle) for far in (near, near + 4))
    return top.clamp(low_fence, high_fence).clamp(min=_LEAST_LIMIT)


def _room_for_families(trace: Trace, as_new: Tensor, spans: Tensor) -> Tensor:
    """Where series come in families, the nearest are siblings, which a new subject lacks."""
    n, rows = len(as_new), slice(None, None, len(as_new) // _PROBES + 1)
    vectors, count = F.pad(as_new[rows], (0, 1), value=1.0), int(_FAMILY * n) + _NEIGHBOURS + 1
    products = largest_products(vectors, _known(trace), min(count, n), _overlapping(spans, rows))[0]
    distances = (trace.size[rows, None] - 2 * products[:, min(1, n - 1) :]).clamp(min=0).sqrt()
    near, far = distances[:, :_NEIGHBOURS].mean(1), distances[:, -_NEIGHBOURS:].mean(1)
    steepness = (far / near.clamp(min=_LEAST_DISTANCE)).nan_to_num(1, 1).median()
    return (steepness / _NO_FAMILIES).clamp(1, 1.3).square()
