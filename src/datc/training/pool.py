"""The sample of a large data set that is trained on and asked about."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from datc.data.panel import Panel, row_chunks
from datc.networks.clustering import squared_distances
from datc.training.preparation import Preparation

_CELLS = 64
_SEGMENTS = 16


def draw_pool(
    panel: Panel,
    preparation: Preparation,
    size: int,
    rng: np.random.Generator,
    device: torch.device,
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted usable rows: all if they fit, else a sample that leans towards unusual series.

    A uniform sample of 5,000 in a million misses a kind of 100 more often than not. So a tenth
    of the places go to the series that are least like a first, uniform sample. Also returns a
    mask of the rows from that sample, which alone give shares without bias.
    """
    usable = np.flatnonzero(panel.usable)
    if len(usable) <= size:
        return usable, np.ones(len(usable), bool)
    from sklearn.cluster import kmeans_plusplus  # slow to import, and most fits do not need it

    uniform = rng.choice(len(usable), size - size // 10, replace=False)

    def outlines(rows: np.ndarray) -> Iterator[Tensor]:
        for run in row_chunks(len(rows), preparation.values_per_series(panel)):
            yield _outline(*preparation(panel.take(rows[run]), device))

    usual = torch.cat(list(outlines(usable[uniform])))
    centre, unit = usual.mean(0), usual.std(0, correction=0) + 1e-3
    usual = (usual - centre) / unit
    founders = kmeans_plusplus(usual.numpy(force=True), min(_CELLS, len(usual)), random_state=0)[1]
    cells = usual[torch.as_tensor(founders)]
    counts = squared_distances(usual, cells).argmin(1).bincount(minlength=len(cells))
    # A cell that an oddity founded would hide the rest of its kind.
    cells = cells[counts >= counts.max().clamp(max=5)]
    gaps = [squared_distances((part - centre) / unit, cells).amin(1) for part in outlines(usable)]
    oddness = torch.cat(gaps).sqrt().numpy(force=True)
    # Drawn, not ranked, so that one odd kind cannot take every place.
    priority = 8 * np.log(oddness + 1e-9) + rng.gumbel(size=len(usable))
    priority[uniform] = np.inf
    chosen = np.sort(np.argpartition(-priority, size)[:size])
    return usable[chosen], np.isin(chosen, uniform)


def _outline(values: Tensor, level: Tensor, scale: Tensor, lengths: Tensor) -> Tensor:
    """A cheap description: coarse shape, roughness, extremes, level, scale and length."""
    coarse = F.adaptive_avg_pool1d(values, min(_SEGMENTS, values.shape[2]))
    roughness = values.diff().abs().sum(2, keepdim=True) / values.shape[2]
    extremes = values.amax(2, keepdim=True), values.amin(2, keepdim=True)
    parts = torch.cat([coarse, roughness, *extremes, level.asinh(), scale.log1p()], 2)
    return torch.cat([parts.flatten(1), lengths.log()[:, None]], 1).float()
