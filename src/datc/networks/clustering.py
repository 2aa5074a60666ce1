"""What every fitted model is: an encoder, and centres or voters in its latent space."""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.tracing import pieces

_CHUNK_PAIRS = 2**22


class Batch(NamedTuple):
    """Prepared series. `values * scale + level` restores what normalising took away."""

    values: Tensor  # (n, channels, length)
    level: Tensor  # (n, channels, 1)
    scale: Tensor  # (n, channels, 1)
    length: Tensor  # (n,), before resampling
    source: Tensor  # (n,), a number, or -1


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
        return z, z.new_zeros(z.shape[0], 4)

    @property
    def pool_strangeness(self) -> Tensor | None:
        """That of each series of the pool among the others; None if the network cannot tell."""
        return None

    def for_sources(self, panel: Any, run: Any) -> Self:
        """The network for a panel's series. `run(read, part)` applies this one to some of them."""
        return self

    def log_assign(self, z: Tensor) -> Tensor:
        """log q, of shape (n, clusters)."""
        return student_log_assign(z, self.centres)

    def log_confidence(self, z: Tensor) -> Tensor:
        """The log of what `predict_proba` reports, up to a constant for each series."""
        return self.log_assign(z)


def nearest_voters(points: Tensor, electorate: Tensor, n_voters: int) -> Tensor:
    """For each point the rows of its nearest voters by cosine distance, nearest first."""
    directions = F.normalize(electorate).T
    chunks = pieces(points, max(1, _CHUNK_PAIRS // len(electorate)))
    return torch.cat([(chunk @ directions).topk(n_voters).indices for chunk in chunks])


def tally(ballots: Tensor, n_clusters: int) -> Tensor:
    """Votes for each cluster, from (n, voters) ballots that are ordered nearest voter first.

    A cluster gets a small fraction of a vote more the nearer its nearest voter is, to break ties.
    """
    n_voters = ballots.shape[1]
    nearness = torch.arange(n_voters, 0, -1, device=ballots.device, dtype=torch.float64)
    nearness = (nearness / (1000 * n_voters)).expand_as(ballots)
    none = nearness.new_zeros(ballots.shape[0], n_clusters)
    votes = none.scatter_add(1, ballots, torch.ones_like(nearness))
    return votes + none.scatter_reduce(1, ballots, nearness, "amax")


class VotingNetwork(ClusterNetwork):
    """Assigns a series by the vote of the embedded series nearest to it, not by the centres."""

    electorate: Tensor
    ballots: Tensor

    def __init__(
        self,
        encoder: nn.Module,
        centres: Tensor,
        electorate: Tensor,
        ballots: Tensor,
        n_voters: int,
    ) -> None:
        super().__init__(encoder, centres)
        self.register_buffer("electorate", electorate)
        self.register_buffer("ballots", ballots)
        self.n_voters = n_voters

    def log_confidence(self, z: Tensor) -> Tensor:
        voters = nearest_voters(z, self.electorate, self.n_voters)
        return tally(self.ballots[voters], len(self.centres)).log().to(z.dtype)
