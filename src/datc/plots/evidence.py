"""The network behind the heatmap."""

import torch
from torch import Tensor, nn

from datc.networks.clustering import Batch

_FILTERS = 32
_KNOTS = 8
_KNOT_HEIGHT = 4  # a knot covers a fraction of the series, and would learn that much more slowly


def shape_and_level(batch: Batch) -> Tensor:
    """Each channel z-normalised, then each in the units of the whole data set."""
    return torch.cat([batch.values, torch.asinh(batch.values * batch.scale + batch.level)], dim=1)


class EvidenceNetwork(nn.Module):
    """Scores each cluster at each step. `examples` are the `shape_and_level` of its data."""

    def __init__(self, examples: Tensor, n_clusters: int) -> None:
        super().__init__()
        # What all series have in common would swamp the differences between clusters.
        self.usual = examples.mean(dim=0)
        variance = (examples - self.usual).square().mean(dim=(0, 2))
        self.spread = variance.sqrt().clamp(min=1e-3)[:, None]
        self.convolutions = nn.Sequential(
            nn.Conv1d(examples.shape[1], _FILTERS, 7, padding="same"),
            nn.ReLU(),
            nn.Conv1d(_FILTERS, _FILTERS, 5, padding="same"),
            nn.ReLU(),
            nn.Conv1d(_FILTERS, _FILTERS, 3, padding="same"),
            nn.ReLU(),
        )
        # A feature's weight is a constant plus a broken line over time.
        places = torch.linspace(0, _KNOTS - 1, examples.shape[2])
        hats = (1 - (places - torch.arange(_KNOTS)[:, None]).abs()).clamp(min=0)
        self.basis = torch.cat([torch.ones_like(places)[None], _KNOT_HEIGHT * hats])
        self.weights = nn.Parameter(torch.zeros(n_clusters, _FILTERS, len(self.basis)))

    def forward(self, batch: Batch) -> Tensor:
        """The means of `scores` over time, (n, clusters), without the cost of forming them."""
        pooled = self._features(batch) @ self.basis.T / self.basis.shape[1]
        return pooled.flatten(1) @ self.weights.flatten(1).T

    def scores(self, batch: Batch) -> Tensor:
        """Of shape (n, clusters, length)."""
        return torch.einsum("nft,gft->ngt", self._features(batch), self.weights @ self.basis)

    def _features(self, batch: Batch) -> Tensor:
        return self.convolutions((shape_and_level(batch) - self.usual) / self.spread)
