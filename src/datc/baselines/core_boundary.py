"""Auto-CB's split of the series into a core and a boundary."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def share_of(n: int, share: float) -> int:
    """⌈share·n⌉, where a product such as 0.07 × 100 counts as the whole number it stands for."""
    return math.ceil(round(share * n, 6))


def certainty_rank(q: Tensor) -> Tensor:
    """What the score learns: the rank, from 0 to 1, of the gap between a row's two largest q."""
    first, second = F.pad(q, (0, 1)).topk(2).values.T  # padded, as there may be one cluster
    return (first - second).argsort(stable=True).argsort().to(q.dtype) / max(len(q) - 1, 1)


def choose_core(scores: Tensor, clusters: Tensor, size: int) -> Tensor:
    """A mask of the `size` best-scoring series, among them the best of every cluster."""
    priority = scores.cpu().numpy().astype(float)
    order = np.argsort(-priority, kind="stable")
    priority[order[np.unique(clusters.cpu().numpy()[order], return_index=True)[1]]] = np.inf
    core = np.zeros(len(priority), dtype=bool)
    core[np.argsort(-priority, kind="stable")[:size]] = True
    return torch.as_tensor(core, device=scores.device)
