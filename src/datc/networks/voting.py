"""Labelling by a vote of the nearest labelled points."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from datc.networks.clustering import ClusterNetwork

_CHUNK_PAIRS = 2**22


def nearest_voters(points: Tensor, electorate: Tensor, n_voters: int) -> Tensor:
    """For each point the rows of its nearest voters by cosine distance, nearest first."""
    directions = F.normalize(electorate).T
    chunks = points.split(max(1, _CHUNK_PAIRS // len(electorate)))
    return torch.cat([(chunk @ directions).topk(n_voters).indices for chunk in chunks])


def tally(ballots: Tensor, n_clusters: int) -> Tensor:
    """Votes for each cluster, from (n, voters) ballots that are ordered nearest voter first.

    A cluster gets a small fraction of a vote more the nearer its nearest voter is, to break ties.
    """
    n_voters = ballots.shape[1]
    nearness = torch.arange(n_voters, 0, -1, device=ballots.device, dtype=torch.float64)
    nearness = (nearness / (1000 * n_voters)).expand_as(ballots)
    none = nearness.new_zeros(len(ballots), n_clusters)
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
