"""What every fitted model is: an encoder, and centres in its latent space."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Batch(NamedTuple):
    """Prepared series. `values * scale + level` restores what normalising took away."""

    values: Tensor  # (n, channels, length)
    level: Tensor  # (n, channels, 1)
    scale: Tensor  # (n, channels, 1)
    length: Tensor  # (n,), before resampling


def squared_distances(first: Tensor, second: Tensor) -> Tensor:
    """Between all rows of two matrices, without an (n, m, d) temporary."""
    norms = first.square().sum(1, keepdim=True) + second.square().sum(1)
    return torch.addmm(norms, first, second.T, alpha=-2).clamp(min=0)


def student_log_assign(z: Tensor, centres: Tensor) -> Tensor:
    """log q: the soft assignment of DEC, by Student's t kernel."""
    return torch.log_softmax(-squared_distances(z, centres).log1p(), dim=1)


class ClusterNetwork(nn.Module):
    """Embeds series and assigns them softly to centres by Student's t kernel."""

    def __init__(self, encoder: nn.Module, centres: Tensor) -> None:
        super().__init__()
        self.encoder = encoder
        self.centres = nn.Parameter(centres)

    def forward(self, batch: Batch) -> Tensor:
        """The embedding z, of shape (n, d)."""
        return self.encoder(batch.values)

    def with_strangeness(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """z, and how strange level, scale, length and shape are: above 1 is unfamiliar."""
        z = self(batch)
        return z, z.new_zeros(len(z), 4)

    @property
    def pool_strangeness(self) -> Tensor | None:
        """That of each series of the pool among the others; None if the network cannot tell."""
        return None

    def log_assign(self, z: Tensor) -> Tensor:
        """log q, of shape (n, clusters)."""
        return student_log_assign(z, self.centres)

    def log_confidence(self, z: Tensor) -> Tensor:
        """The log of what `predict_proba` reports, up to a constant for each series."""
        return self.log_assign(z)
