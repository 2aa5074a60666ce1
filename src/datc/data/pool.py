"""The sample of a large data set that is trained on and asked about."""

import numpy as np

from datc.data.panel import Panel, row_chunks
from datc.data.preparation import Preparation

_CELLS = 64
_SEGMENTS = 16


def draw_pool(
    panel: Panel, preparation: Preparation, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted usable rows: all if they fit, else a sample that leans towards unusual series.

    A uniform sample of 5,000 in a million misses a kind of 100 more often than not. So a tenth
    of the places go to the series that are least like a first, uniform sample. Also returns a
    mask of the rows from that sample, which alone give shares without bias.
    """
    usable = np.flatnonzero(panel.usable)
    if len(usable) <= size:
        return usable, np.ones(len(usable), bool)
    from sklearn.cluster import kmeans_plusplus  # slow to import, and most fits need neither
    from sklearn.metrics import pairwise_distances_argmin_min

    uniform = rng.choice(len(usable), size - size // 10, replace=False)
    per_series = preparation.values_per_series(panel)

    def outlines(rows: np.ndarray) -> np.ndarray:
        return _outline(*preparation(panel.take(usable[rows])))

    usual = np.concatenate([outlines(uniform[r]) for r in row_chunks(len(uniform), per_series)])
    unit = usual.std(axis=0) + 1e-3
    cells = kmeans_plusplus(usual / unit, min(_CELLS, len(usual)), random_state=0)[0]
    counts = np.bincount(pairwise_distances_argmin_min(usual / unit, cells)[0])
    # A cell that an oddity founded would hide the rest of its kind.
    cells = cells[: len(counts)][counts >= min(5, counts.max())]
    oddness = np.concatenate(
        [
            pairwise_distances_argmin_min(outlines(rows) / unit, cells)[1]
            for rows in row_chunks(len(usable), per_series)
        ]
    )
    # Drawn, not ranked, so that one odd kind cannot take every place.
    priority = 8 * np.log(oddness + 1e-9) + rng.gumbel(size=len(usable))
    priority[uniform] = np.inf
    chosen = np.sort(np.argpartition(-priority, size)[:size])
    return usable[chosen], np.isin(chosen, uniform)


def _outline(
    values: np.ndarray, level: np.ndarray, scale: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """A cheap description: coarse shape, roughness, extremes, level, scale and length."""
    edges = np.unique(np.linspace(0, values.shape[2], _SEGMENTS + 1).astype(int))
    coarse = np.add.reduceat(values, edges[:-1], axis=2) / np.diff(edges)
    roughness = np.abs(np.diff(values)).sum(axis=2, keepdims=True) / values.shape[2]
    extremes = values.max(axis=2, keepdims=True), values.min(axis=2, keepdims=True)
    parts = np.concatenate([coarse, roughness, *extremes, np.arcsinh(level), np.log1p(scale)], 2)
    return np.column_stack([parts.reshape(len(values), -1), np.log(lengths)]).astype(np.float32)
