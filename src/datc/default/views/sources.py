"""Views that use a series' source: how it differs from that source's usual series, and which it is.

They are made from the codes of the other views, so they need no further pass over the series.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.default.views.view import LIFT, NeighbourMap, draw_graph_start, fit_graph, principal_axes
from datc.training.run import Run

_LEAST_SHARE = 0.03  # of the variance that sources must explain, beyond what chance would
_AXES = 8  # of the differences within a source, along which its variety is measured
_VARIETY = 0.3, 0.6  # against the usual source's: where trust in its mean begins, and is full
_SIGNS = 128  # of a source's own code; two sources' are then nearly at right angles


class Centring(nn.Module):
    """Takes each source's usual series away, in a few views at once.

    A source's mean is its usual series only if it has the variety of the others. That of a source
    with one kind, or with a few series, would be mistaken for an average one.
    """

    def __init__(self, axes: Tensor, spreads: Tensor, usual_variety: float, noise: float) -> None:
        super().__init__()
        self.axes, self.spreads = nn.Buffer(axes), nn.Buffer(spreads)  # a spread for each view
        self.usual_variety = usual_variety
        self.noise = noise  # the variance within a source, over that between sources

    @classmethod
    def fit(cls, codes: Sequence[Tensor], source: Tensor, run: Run) -> Self | None:
        """None if the sources differ no more than any sets of series do."""
        points, counts = _points(codes), source.bincount()
        if not 1 < len(counts) <= len(source) / 2:
            return None
        within = points - _sums(points, source)[source] / counts[source, None]
        left = within.square().sum() / (len(source) - len(counts))
        explained = float(1 - left / points.var(0).sum().clamp(min=1e-12))
        if explained < _LEAST_SHARE or left < 1e-6:
            return None
        variances, axes = principal_axes(within, _AXES, run)
        axes = axes / (variances + 1e-3 * variances[0]).sqrt()
        parts = within.split([code.shape[1] - 1 for code in codes], dim=1)
        spreads = torch.stack([part.square().sum(1).mean().sqrt() for part in parts]) + 1e-3
        usual = _variety(within @ axes, source)[source].median().clamp(min=1e-3)
        return cls(axes, spreads, float(usual), 1 / explained - 1)

    def offsets(self, codes: Sequence[Tensor], source: Tensor) -> tuple[Tensor, Tensor]:
        """For sources numbered from 0, what to take away, and how far their means are trusted."""
        points, counts = _points(codes), source.bincount()[:, None]
        means, (low, high) = _sums(points, source) / counts, _VARIETY
        variety = _variety((points - means[source]) @ self.axes, source) / self.usual_variety
        trust = ((variety - low) / (high - low)).clamp(0, 1)
        return means * trust[:, None] * counts / (counts + self.noise), trust

    def forward(self, codes: Sequence[Tensor], offsets: Tensor) -> list[Tensor]:
        """The codes without each series' row of `offsets`."""
        parts = (_points(codes) - offsets).split([code.shape[1] - 1 for code in codes], dim=1)
        scaled = (part / spread for part, spread in zip(parts, self.spreads, strict=True))
        return [F.normalize(F.pad(part, (0, 1), value=LIFT)) for part in scaled]


@dataclass(frozen=True)
class SourceViews:
    """Of one pool. The tables have a row for each of its sources, and a last for any other."""

    centring: Centring
    centred: list[int]  # which of the other codes
    known: Tensor  # the sorted numbers of the pool's sources, as the panel has them
    offsets: Tensor
    trust: Tensor
    signs: Tensor
    graphs: list[NeighbourMap]

    @classmethod
    def fit(
        cls, codes: Sequence[Tensor], centred: list[int], source: Tensor, run: Run
    ) -> tuple[Self, list[Tensor]] | None:
        """With what `describe` would give of these series."""
        chosen, is_given = [codes[at] for at in centred], source >= 0
        known, numbers = source[is_given].unique(return_inverse=True)
        given = [code[is_given] for code in chosen]
        if not chosen or (centring := Centring.fit(given, numbers, run)) is None:
            return None
        offsets, trust = centring.offsets(given, numbers)
        signs = F.normalize(run.tensor(run.rng.choice([-1.0, 1.0], (len(known), _SIGNS))))
        tables = (torch.cat([one, torch.zeros_like(one[:1])]) for one in (offsets, trust, signs))
        views = cls(centring, centred, known, *tables, [])  # type: ignore[arg-type, call-arg]
        *plain, own = views.describe(codes, source)
        starts = [draw_graph_start(len(code), run) for code in plain]
        graphs, placed = zip(*map(fit_graph, plain, starts), strict=True)
        views.graphs.extend(graphs)
        return views, [*plain, *placed, own]

    def places(self, source: Tensor) -> Tensor:
        """The row of the tables for each series."""
        at = torch.searchsorted(self.known, source).clamp(max=len(self.known) - 1)
        return at.where(self.known[at] == source, len(self.known))

    def describe(self, codes: Sequence[Tensor], source: Tensor) -> list[Tensor]:
        """The centred codes, then their graphs', and last the source's own."""
        places = self.places(source)
        plain = self.centring([codes[at] for at in self.centred], self.offsets[places])
        placed = [graph(code) for graph, code in zip(self.graphs, plain, strict=False)]
        return [*plain, *placed, self.signs[places]]


def variances_within(values: Tensor, source: Tensor) -> Tensor:
    """For each source, the mean squared distance of its rows from their mean."""
    counts = source.bincount().clamp(min=1)
    means = _sums(values, source) / counts[:, None]
    return _sums((values - means[source]).square().sum(1), source) / counts


def _points(codes: Sequence[Tensor]) -> Tensor:
    """Side by side, as they were before they were put on the sphere."""
    return torch.cat([LIFT * code[:, :-1] / code[:, -1:] for code in codes], 1)


def _sums(values: Tensor, source: Tensor) -> Tensor:
    return values.new_zeros(int(source.max()) + 1, *values.shape[1:]).index_add_(0, source, values)


def _variety(within: Tensor, source: Tensor) -> Tensor:
    """The square of a source's mean deviation along its own axes: low if any of them lack."""
    freedom = (source.bincount() - 1).clamp(min=1)[:, None, None]
    covariances = _sums(within[:, :, None] * within[:, None], source) / freedom
    return torch.linalg.eigvalsh(covariances).clamp(min=0).sqrt().mean(1).square()
