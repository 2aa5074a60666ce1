"""The loss of Huo et al. (2025), σ·L1 + (1 − σ)·L2, and its parts."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional as F

from datc.networks.clustering import squared_distances
from datc.training.loop import Terms


def target_distribution(q: Tensor, whole: Tensor | None = None) -> Tensor:
    """DEC's sharpened target p. It divides by the clusters' sizes, so a batch needs the whole q."""
    sizes = (q if whole is None else whole).sum(0)
    return F.normalize(q.square() / sizes.clamp(min=1e-12), p=1, dim=1).detach()


def clustering_loss(log_q: Tensor, p: Tensor) -> Tensor:
    """L1: KL(p‖q), summed over clusters and averaged over series."""
    return F.kl_div(log_q, p, reduction="batchmean")


def pair_loss(z: Tensor, must: Tensor, cannot: Tensor, delta: float) -> Tensor:
    """L2, given symmetric weights for the must-link and the cannot-link pairs among z's rows."""
    squared = squared_distances(z, z)
    shortfall = F.relu(delta - (squared + 1e-12).sqrt())  # the root has no slope at 0
    return (must * squared + cannot * shortfall.square()).sum() / 2


@dataclass(frozen=True)
class PublishedLoss:
    """The weight σ of the clustering term, and the margin δ between cannot-link series."""

    sigma: float
    delta: float

    def terms(self, clustering: Tensor, pairs: Tensor) -> Terms:
        total = self.sigma * clustering + (1 - self.sigma) * pairs
        return {"loss": total, "clustering": clustering, "pairs": pairs}
